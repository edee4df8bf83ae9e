/* Runs the plugin that is built against the headers of ABI 2. */
#include "support/chains.h"

enum { WIDTH = 9, HEIGHT = 7, DEPTH = 3 };

static const char *frozen(const char *filter)
{
    static char chain[8192];
    snprintf(chain, sizeof chain, "%s:%s", build_path("tests/abi/frozen_2.so"), filter);
    return chain;
}

/* Slice z holds slope * x + offsets[z], where x runs from `first_x` and stops at the last column.
 */
static memory_image *ramps(int slope, int first_x, const int offsets[DEPTH])
{
    image_info info = image_info_make(IMF_U8, WIDTH, HEIGHT, 1);
    info.shape.depth = DEPTH;
    info.shape.pixel_depth = 2.5;
    info.shape.frame_interval = 4;
    memory_image *image = memory_image_new(&info);
    for (int z = 0; z < DEPTH; z++)
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int moved = i % WIDTH + first_x, x = moved < WIDTH ? moved : WIDTH - 1;
            set_sample(image, i % WIDTH, i / WIDTH, z, (float)(slope * x + offsets[z]));
        }
    return image;
}

static memory_image *input(void)
{
    return ramps(1, 0, (int[]){10, 20, 40});
}

START_TEST(sees_the_description_and_the_roi)
{
    memory_image *in = input();
    chain_result result = run_chain(frozen("describe"), in, "polygon:1,1,6,2,3,5");
    assert_contains(result.table, "Depth,Interval,Luts,High,Kind,Vertex,Channel");
    assert_contains(result.table, ",2.5,4,0,255,3,5,1,3,1\r\n");
    chain_result_free(&result);
    memory_image_free(in);
}

START_TEST(reads_a_stack_in_each_way)
{
    assert_chain_turns(frozen("total"), input(), NULL, ramps(3, 0, (int[]){70, 70, 70}));
    assert_chain_turns(frozen("reverse"), input(), NULL, ramps(1, 0, (int[]){40, 20, 10}));
    assert_chain_turns(frozen("next"), input(), NULL, ramps(1, 0, (int[]){20, 40, 40}));
}

START_TEST(takes_many_planes_through_a_window)
{
    memory_image *in = input(), *expected = ramps(1, 1, (int[]){10, 20, 40});
    chain_result result = run_chain(frozen("right"), in, NULL);
    assert_same_image(result.image, expected, "right");
    ck_assert_int_eq(table_rows(result.table), DEPTH);
    ck_assert_double_eq(table_number(result.table, 2, "Slice"), 3);
    ck_assert_double_eq(table_number(result.table, 2, "Corner"), 41);
    chain_result_free(&result);
    memory_image_free(in);
    memory_image_free(expected);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sees_the_description_and_the_roi);
    tcase_add_test(tests, reads_a_stack_in_each_way);
    tcase_add_test(tests, takes_many_planes_through_a_window);
}
