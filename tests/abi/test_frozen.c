/* Runs the plugin that is built against the headers of ABI 1. */
#include "support/chains.h"

enum { WIDTH = 21, HEIGHT = 10 };

static const char *frozen(const char *params)
{
    static char chain[8192];
    snprintf(chain, sizeof chain, "%s with=@input %s", build_path("tests/abi/frozen.so"), params);
    return chain;
}

static memory_image *ramp(int slope, int offset)
{
    memory_image *image = new_image(IMF_U8, WIDTH, HEIGHT, 1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(image, x, y, 0, (float)(slope * (x + y) + offset));
    return image;
}

static void assert_gives_ramp(const char *params, int slope, int offset, const char *row)
{
    memory_image *input = ramp(1, 0), *expected = ramp(slope, offset);
    chain_result result = run_chain(frozen(params), input, NULL);
    assert_same_image(result.image, expected, params);
    assert_contains(result.table, "Label,Total,Extra,Square,Channel,Plane,Frame\r\n");
    assert_contains(result.table, row);
    ck_assert_double_eq(result.image->source.info.range.low, 1);
    ck_assert_double_eq(result.image->source.info.range.high, 254);
    chain_result_free(&result);
    memory_image_free(input);
    memory_image_free(expected);
}

/* The input's samples add up to 3045. */
START_TEST(runs_with_its_defaults)
{
    assert_gives_ramp("", 2, 3, ",none,6720,0,400,1,1,1\r\n");
}

START_TEST(takes_every_kind_of_parameter)
{
    const char *path = scratch_path("extra.csv");
    FILE *csv = fopen(path, "w");
    ck_assert_ptr_nonnull(csv);
    fputs("a,b\n1,42\n", csv);
    fclose(csv);

    char params[4200];
    snprintf(params, sizeof params, "gain=4 offset=1 op=subtract label=old extra=%s", path);
    assert_gives_ramp(params, 3, 1, ",old,9345,42,400,1,1,1\r\n");
}

START_TEST(refuses_in_its_own_words)
{
    memory_image *input = ramp(1, 0);
    const chain_result result = try_chain(frozen("refuse=true label=this"), input, NULL);
    ck_assert_int_eq(result.err.status, IMF_ERR_USAGE);
    assert_contains(result.err.message, "refused this");
    memory_image_free(input);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_with_its_defaults);
    tcase_add_test(tests, takes_every_kind_of_parameter);
    tcase_add_test(tests, refuses_in_its_own_words);
}
