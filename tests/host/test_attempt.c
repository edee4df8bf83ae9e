/* What the host does around a filter, seen through the filters of tests/plugins/probes. */
#include "support/chains.h"

#include <math.h>

enum { WIDTH = 13, HEIGHT = 7 };

static memory_image *noise(imf_type type, int colors, uint32_t flags, int slices)
{
    image_info info = image_info_make(type, WIDTH, HEIGHT, colors);
    info.shape.flags = flags;
    info.shape.depth = slices;
    memory_image *image = memory_image_new(&info);
    fill_with_noise(image, &(random_state){(uint64_t)type});
    return image;
}

static void assert_sample(const memory_image *image, int x, int y, int plane, float expected)
{
    if (sample_at(image, x, y, plane) != expected)
        ck_abort_msg("(%d, %d) of plane %d is %g, not %g", x, y, plane,
                     sample_at(image, x, y, plane), expected);
}

static float after_ramp(const memory_image *in, int x, int y, int plane, int place)
{
    const float sum = sample_at(in, x, y, plane) + (float)(place % 10) + 0.25f;
    const imf_type type = in->planes.type;
    return type == IMF_F32 ? sum : fminf(floorf(sum), type == IMF_U8 ? 255 : 65535);
}

START_TEST(a_filter_gets_the_layout_it_asks_for)
{
    const imf_type type = IMF_U8 + _i % 3;
    const bool interleaved = _i / 3 % 2;
    const int colors = _i / 12 ? 3 : 1;
    char text[96];
    snprintf(text, sizeof text, "ramp alpha=written layout=%s as-float=%d",
             interleaved ? "interleaved" : "dense", _i / 6 % 2);
    memory_image *in = noise(type, colors, IMF_IMAGE_ALPHA, 1);
    chain_result out = run_chain(text, in, NULL);

    for (int plane = 0; plane <= colors; plane++) {
        for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
            const int place = plane == colors ? pixel
                              : interleaved   ? pixel * colors + plane
                                              : plane * WIDTH * HEIGHT + pixel;
            assert_sample(out.image, pixel % WIDTH, pixel / WIDTH, plane,
                          after_ramp(in, pixel % WIDTH, pixel / WIDTH, plane, place));
        }
    }
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(alpha_passes_and_follows_a_change_of_type)
{
    memory_image *in = noise(IMF_U8, 1, IMF_IMAGE_ALPHA, 1);
    chain_result same = run_chain("invert", in, NULL),
                 wider = run_chain("convert type=gray16", in, NULL);
    for (int x = 0; x < WIDTH; x++) {
        assert_sample(same.image, x, 3, 0, 255 - sample_at(in, x, 3, 0));
        assert_sample(same.image, x, 3, 1, sample_at(in, x, 3, 1));
        assert_sample(wider.image, x, 3, 1, 257 * sample_at(in, x, 3, 1));
    }
    chain_result_free(&same);
    chain_result_free(&wider);
    memory_image_free(in);
}

START_TEST(a_selection_confines_a_filter_until_a_step_ends_it)
{
    memory_image *in = noise(IMF_U8, 3, 0, 2);
    chain_result confined = run_chain("invert", in, "2,1,5,3");
    chain_result ended = run_chain("ramp selection=ends + invert", in, "2,1,5,3"),
                 whole = run_chain("ramp + invert", in, NULL);
    for (int i = 0; i < WIDTH * HEIGHT * 6; i++) {
        const int x = i % WIDTH, y = i / WIDTH % HEIGHT, plane = i / WIDTH / HEIGHT;
        const float v = sample_at(in, x, y, plane);
        assert_sample(confined.image, x, y, plane,
                      x >= 2 && x < 7 && y >= 1 && y < 4 ? 255 - v : v);
    }
    assert_same_image(ended.image, whole.image, "after the selection ends");
    chain_result_free(&confined);
    chain_result_free(&ended);
    chain_result_free(&whole);
    memory_image_free(in);
}

static void assert_range(const char *text, memory_image *in, double low, double high)
{
    chain_result out = run_chain(text, in, NULL);
    ck_assert_double_eq(table_number(out.table, 0, "Low"), low);
    ck_assert_double_eq(table_number(out.table, 0, "High"), high);
    chain_result_free(&out);
}

START_TEST(the_range_is_carried_until_a_step_resets_it)
{
    memory_image *in = new_image(IMF_U16, 2, 1, 1);
    set_sample(in, 0, 0, 0, 100);
    set_sample(in, 1, 0, 0, 900);
    assert_range("ramp + tell-range", in, 100, 900);
    assert_range("ramp + invert + ramp + tell-range", in, 65535 - 901, 65535 - 100);
    in->source.info.range = (display_range){true, 5, 50};
    assert_range("ramp + tell-range", in, 5, 50);
    memory_image_free(in);
}

START_TEST(a_table_has_every_slice_though_a_later_step_skips_some)
{
    memory_image *in = noise(IMF_U8, 1, 0, 3);
    chain_result out = run_chain("tell-range label==1+\"a\",b + last-slice", in, NULL);
    ck_assert_str_eq(out.table, "File,Slice,N,Low,High,Label,Channel,Plane,Frame\r\n"
                                "image,1,1,0,255,\"'=1+\"\"a\"\",b\",1,1,1\r\n"
                                "image,2,2,0,255,\"'=1+\"\"a\"\",b\",1,2,1\r\n"
                                "image,3,3,0,255,\"'=1+\"\"a\"\",b\",1,3,1\r\n");
    ck_assert_int_eq(imf_slice_count(&out.image->source.info.shape), 1);
    assert_sample(out.image, 4, 5, 0, sample_at(in, 4, 5, 2));
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(a_second_image_may_have_another_size_if_the_filter_says_so)
{
    memory_image *in = new_image(IMF_U8, 2, 2, 1);
    set_sample(in, 0, 0, 0, 40);
    set_sample(in, 1, 0, 0, 70);
    set_sample(in, 0, 1, 0, 1);
    chain_result out = run_chain("crop y=1 + look-up table=@input", in, NULL);
    assert_sample(out.image, 0, 0, 0, 76);
    assert_sample(out.image, 1, 0, 0, 46);
    const chain_result refused = try_chain("crop y=1 + calculate op=add with=@input", in, NULL);
    assert_contains(refused.err.message, "is 2 x 2, but the image at this step is 2 x 1");
    chain_result_free(&out);
    memory_image_free(in);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_filter_gets_the_layout_it_asks_for, 0, 24);
    tcase_add_test(tests, alpha_passes_and_follows_a_change_of_type);
    tcase_add_test(tests, a_selection_confines_a_filter_until_a_step_ends_it);
    tcase_add_test(tests, the_range_is_carried_until_a_step_resets_it);
    tcase_add_test(tests, a_table_has_every_slice_though_a_later_step_skips_some);
    tcase_add_test(tests, a_second_image_may_have_another_size_if_the_filter_says_so);
}
