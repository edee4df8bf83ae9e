#include "plain_point.h"

#include "point/quick_log.h"

static memory_image *any_image(bool infinities, random_state *r)
{
    const image_info info = varied_shape(r);
    return varied_image(&info, infinities, r);
}

START_TEST(gamma_matches_plain)
{
    random_state r = {1};
    for (int i = 0; i < 60; i++) {
        memory_image *image = any_image(true, &r);
        const double exponent = 0.05 + 4.95 * random_unit(&r);
        char chain[64];
        snprintf(chain, sizeof chain, "gamma gamma=%.17g", exponent);
        assert_chain_gives(chain, image, NULL, plain_gamma(image, exponent), 1);
        memory_image_free(image);
    }
}

START_TEST(math_matches_plain)
{
    static const char *const ops[] = {"add",    "subtract", "multiply", "divide",    "min", "max",
                                      "set",    "and",      "or",       "xor",       "log", "exp",
                                      "square", "sqrt",     "abs",      "reciprocal"};
    random_state r = {2};
    for (int i = 0; i < 16 * 25; i++) {
        const int op = i % 16;
        memory_image *image = any_image(true, &r);
        double value = (random_unit(&r) - 0.3) * pow(10, random_between(&r, 0, 6));
        if (op >= 7 || random_between(&r, 0, 9) == 0)
            value = floor(fabs(value));
        char chain[64];
        snprintf(chain, sizeof chain, "math op=%s value=%.17g", ops[op], value);
        if (op >= 10)
            *strrchr(chain, ' ') = 0;
        if (op >= 14 && image->planes.type != IMF_F32)
            assert_refused(chain, image, "32' before it");
        else
            assert_chain_gives(chain, image, NULL, plain_math(image, ops[op], value),
                               op == 10 || op == 11);
        memory_image_free(image);
    }
}

START_TEST(calculate_matches_plain)
{
    static const char *const ops[] = {"add", "subtract", "multiply", "divide",  "and",       "or",
                                      "xor", "min",      "max",      "average", "difference"};
    random_state r = {3};
    for (int i = 0; i < 11 * 20; i++) {
        memory_image *a = any_image(true, &r), *b = varied_image(&a->source.info, true, &r);
        const bool to_float = random_between(&r, 0, 2) == 0;
        char chain[512];
        snprintf(chain, sizeof chain, "calculate op=%s float=%d with=%s", ops[i % 11], to_float,
                 save_tiff(b, "second.tif"));
        assert_chain_gives(chain, a, NULL, plain_calculate(a, b, ops[i % 11], to_float), 0);
        memory_image_free(a);
        memory_image_free(b);
    }
}

START_TEST(convert_matches_plain)
{
    static const char *const names[] = {"gray8", "gray16", "gray32", "rgb", "rgb16", "rgb32"};
    random_state r = {4};
    for (int i = 0; i < 6 * 50; i++) {
        memory_image *image = any_image(i % 7 == 0, &r);
        char chain[64];
        snprintf(chain, sizeof chain, "convert type=%s", names[i % 6]);
        assert_chain_gives(chain, image, NULL,
                           plain_convert(image, IMF_U8 + i % 3, i % 6 < 3 ? 1 : 3), 0);
        memory_image_free(image);
    }
}

START_TEST(alpha_is_scaled_or_dropped)
{
    image_info info = image_info_make(IMF_U8, 1, 1, 3);
    info.shape.flags = IMF_IMAGE_ALPHA;
    memory_image *image = memory_image_new(&info), *opaque = new_image(IMF_U8, 1, 1, 3);
    ck_assert_ptr_nonnull(image);
    set_sample(image, 0, 0, 1, 90);
    set_sample(opaque, 0, 0, 1, 90);
    set_sample(image, 0, 0, 3, 100);

    chain_result deeper = run_chain("convert type=gray16", image, NULL);
    ck_assert_float_eq(sample_at(deeper.image, 0, 0, 0), 30);
    ck_assert_float_eq(sample_at(deeper.image, 0, 0, 1), 25700);
    chain_result_free(&deeper);
    assert_chain_gives("convert alpha=drop type=gray8", image, NULL, ROW(IMF_U8, 30), 0);
    assert_chain_turns("convert alpha=drop + convert type=rgb8", image, NULL, opaque);
}

START_TEST(quirks_and_display_ranges)
{
    assert_chain_turns("calculate op=multiply with=@input", ROW(IMF_U16, 3, 46340, 46341), NULL,
                       ROW(IMF_U16, 9, 65535, 0));
    assert_chain_turns("math op=add value=2147483647", ROW(IMF_U8, 0, 1), NULL,
                       ROW(IMF_U8, 255, 0));
    assert_chain_turns("math op=multiply value=1e300", ROW(IMF_U8, 0, 1), NULL, ROW(IMF_U8, 0, 0));
    assert_chain_turns("math op=divide value=0", ROW(IMF_U8, 0, 7), NULL, ROW(IMF_U8, 0, 7));
    assert_chain_turns("math op=exp", ROW(IMF_U8, 0, 255), NULL, ROW(IMF_U8, 1, 254));
    assert_chain_turns("math op=multiply value=0.5 + convert type=gray8", ROW(IMF_U16, 0, 1023),
                       NULL, ROW(IMF_U8, 0, 128));
    assert_chain_turns("math op=max value=511 + convert type=gray8", ROW(IMF_U16, 0, 1023), NULL,
                       ROW(IMF_U8, 0, 255));
    assert_chain_turns("convert type=gray32 + convert type=gray8", ROW(IMF_U8, 10, 20), NULL,
                       ROW(IMF_U8, 10, 20));
}

static memory_image *signed_row(float a, float b)
{
    memory_image *row = ROW(IMF_U16, a + 32768, b + 32768);
    row->source.info.shape.flags = IMF_IMAGE_SIGNED;
    return row;
}

START_TEST(signed_samples_count_as_their_values)
{
    assert_chain_turns("convert type=gray32 + convert type=gray8", signed_row(-100, 100), NULL,
                       ROW(IMF_U8, 0, 255));
    assert_chain_turns("math op=subtract value=50 + gamma", signed_row(-100, 100), NULL,
                       signed_row(0, 73));
    assert_chain_turns("math op=multiply value=2147483600", signed_row(0, 1), NULL,
                       signed_row(0, -32768));
}

START_TEST(refusals_name_the_cure)
{
    memory_image *image = ROW(IMF_U16, 1, 2);
    assert_refused("math op=add", image, "needs a value");
    assert_refused("math op=log value=2", image, "take no value");
    assert_refused("math op=and value=1.5", image, "whole number");
    assert_refused("math op=xor value=-1", image, "whole number");
    assert_refused("convert", image, "alpha=drop");
    assert_refused("convert type=gray8 + calculate op=add with=@input", image,
                   "convert type=gray16");
    memory_image_free(image);
}

START_TEST(quick_log_and_exp_have_eleven_digits)
{
    random_state r = {5};
    double worst = 0;
    for (int i = 0; i < 20000; i++) {
        const double power = (random_unit(&r) - 0.5) * (i % 2 ? 2 : 160), x = exp(power);
        worst = fmax(worst, fabs(quick_exp(power) / x - 1));
        worst = fmax(worst, fabs(quick_log((float)x) / log((double)(float)x) - 1));
    }
    ck_assert_double_le(worst, 1e-11);
}

START_TEST(invert_can_keep_within_the_extremes)
{
    assert_chain_turns("invert", ROW(IMF_U16, 100, 150, 900), NULL,
                       ROW(IMF_U16, 65435, 65385, 64635));
    assert_chain_turns("invert range=image", ROW(IMF_U16, 100, 150, 900), NULL,
                       ROW(IMF_U16, 900, 850, 100));
    assert_chain_turns("invert range=image", ROW(IMF_U16, 100, 150, 900), "0,0,2,1",
                       ROW(IMF_U16, 900, 850, 900));
    assert_chain_turns("invert range=image", ROW(IMF_U8, 100, 150), NULL, ROW(IMF_U8, 155, 105));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gamma_matches_plain);
    tcase_add_test(tests, math_matches_plain);
    tcase_add_test(tests, calculate_matches_plain);
    tcase_add_test(tests, convert_matches_plain);
    tcase_add_test(tests, alpha_is_scaled_or_dropped);
    tcase_add_test(tests, quirks_and_display_ranges);
    tcase_add_test(tests, signed_samples_count_as_their_values);
    tcase_add_test(tests, invert_can_keep_within_the_extremes);
    tcase_add_test(tests, refusals_name_the_cure);
    tcase_add_test(tests, quick_log_and_exp_have_eleven_digits);
}
