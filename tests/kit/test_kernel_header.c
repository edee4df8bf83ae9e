/* What kernel.h gives a kernel: elementary functions, constant tables, and windows. */
#include "support/chains.h"

#include <imgfilter/kernel.h>
#include <stdio.h>

static double last_places(double actual, long double exact)
{
    const double size = fabs((double)exact);
    return (double)(fabsl(actual - exact) / (nextafter(size, INFINITY) - size));
}

static double last_float_places(float actual, double exact)
{
    const float size = fabsf((float)exact);
    return fabs(actual - exact) / (nextafterf(size, INFINITY) - size);
}

#define assert_within(error, limit)                                                                \
    do {                                                                                           \
        if (!((error) <= (limit)))                                                                 \
            ck_abort_msg("%s is %g at x = %a, y = %a", #error, error, x, y);                       \
    } while (0)

START_TEST(functions_are_as_good_as_stated)
{
    static const double spans[] = {2, 20, 160, 1400};
    random_state r = {5};
    for (int i = 0; i < 100000; i++) {
        const double y = (random_unit(&r) - 0.5) * spans[i % 4] * (1 + 1e-9 * random_unit(&r));
        const double x = exp((random_unit(&r) - 0.5) * spans[i / 4 % 4]);
        assert_within(last_places(imf_log(x), logl(x)), 0.53);
        assert_within(last_places(imf_exp(y), expl(y)), 0.7);
        assert_within(last_places(imf_atan2(y, x), atan2l(y, x)), 0.6);
        assert_within(last_places(imf_atan2(x, y), atan2l(x, y)), 0.6);
        if (fabs(y * log(x)) < 700)
            assert_within(last_places(imf_pow(x, y), powl(x, y)), 0.7 + fabs(y) / 30);
        if (x <= 0x1p40) {
            assert_within(last_places(imf_sin(-x), sinl(-x)), 0.6);
            assert_within(last_places(imf_cos(x), cosl(x)), 0.6);
        }
        if (y < 88)
            assert_within(last_float_places(imf_expf((float)y), exp((double)(float)y)), 1.1);
        if (x > 1e-44 && x < 1e38)
            assert_within(last_float_places(imf_logf((float)x), log((double)(float)x)), 1.1);
    }
}

/* Zeros, infinities, NaN and signs must be exact; other numbers may be a last place off. */
static void assert_like(const char *name, double x, double y, double actual, double expected)
{
    const bool is_close = actual == expected || fabs(actual / expected - 1) < 0x1p-22;
    const bool is_alike = is_close && !signbit(actual) == !signbit(expected);
    ck_assert_msg(isnan(expected) ? isnan(actual) : is_alike, "%s of %g, %g is %g, not %g", name, x,
                  y, actual, expected);
}

START_TEST(edge_cases_are_those_of_the_c_library)
{
    static const double sizes[] = {0,  0x1p-1074, 1e-40, 0.5,   1,        2,  3,
                                   88, 709.5,     746,   1e308, INFINITY, NAN};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const double x = i % 2 ? -sizes[i / 2] : sizes[i / 2];
        assert_like("log", x, 0, imf_log(x), log(x));
        assert_like("exp", x, 0, imf_exp(x), exp(x));
        assert_like("logf", x, 0, imf_logf((float)x), logf((float)x));
        assert_like("expf", x, 0, imf_expf((float)x), expf((float)x));
        assert_like("sin", x, 0, imf_sin(x), fabs(x) > 0x1p40 ? NAN : sin(x));
        assert_like("cos", x, 0, imf_cos(x), fabs(x) > 0x1p40 ? NAN : cos(x));
        for (size_t j = 0; j < 2 * COUNT_OF(sizes); j++) {
            const double y = j % 2 ? -sizes[j / 2] : sizes[j / 2];
            assert_like("pow", x, y, imf_pow(x, y), pow(x, y));
            assert_like("atan2", x, y, imf_atan2(x, y), atan2(x, y));
        }
    }
}

START_TEST(whole_results_are_exact)
{
    for (double n = 1; n < 2000; n++) /* NOLINT(*-flp30-c, *.FloatLoopCounter) */
        ck_assert(imf_pow(n, 1) == n && imf_pow(n, 3) == n * n * n && imf_pow(n * n, 0.5) == n);
    ck_assert(imf_sin(IMF_PI / 2) == 1 && imf_cos(IMF_PI) == -1 && imf_expf(0) == 1);
    ck_assert(imf_atan2(1, 1) == IMF_PI / 4 && imf_atan2(0, -1) == IMF_PI);
}

static const char *with_plugin(const char *filter_and_parameters)
{
    static char text[1024];
    snprintf(text, sizeof text, "%s:%s", build_path("tests/kit/kit.so"), filter_and_parameters);
    return text;
}

static memory_image *noise(imf_type type, int width, int height, int colors)
{
    random_state r = {1};
    memory_image *image = new_image(type, width, height, colors);
    fill_with_noise(image, &r);
    return image;
}

/* The kernel is vectorised, and under --gpu it also runs there. */
START_TEST(kernels_get_the_same_bits)
{
    memory_image *image = noise(IMF_F32, 300, 40, 1), *expected = new_image(IMF_F32, 300, 40, 1);
    for (int i = 0; i < 300 * 40; i++) {
        const int x = i % 300, y = i / 300;
        const float v = sample_at(image, x, y, 0), w = sample_at(image, 299 - x, y, 0) / 50;
        const uint64_t bits = imf_double_bits(imf_exp(v)) ^ imf_double_bits(imf_log(v)) ^
                              imf_double_bits(imf_pow(v, w)) ^ imf_double_bits(imf_sin(v)) ^
                              imf_double_bits(imf_cos(v)) ^ imf_double_bits(imf_atan2(v, w)) ^
                              imf_float_bits(imf_expf(v / 8)) ^ imf_float_bits(imf_logf(v));
        set_sample(expected, x, y, 0, (float)((bits ^ bits >> 22 ^ bits >> 44) & 0x3fffff));
    }
    assert_chain_turns(with_plugin("functions"), image, NULL, expected);
}

typedef struct window_case {
    imf_type type;
    int width, height, colors, reach_x, reach_y, disc;
    imf_rect area;
} window_case;

static const window_case window_cases[] = {
    {IMF_U8, 1, 1, 1, 3, 2, 0, {0, 0, 1, 1}},
    {IMF_U8, 300, 70, 3, 0, 0, 0, {0, 0, 300, 70}},
    {IMF_U16, 523, 37, 1, 2, 2, 5, {0, 0, 523, 37}},
    {IMF_F32, 330, 90, 1, 4, 1, 0, {7, 5, 300, 80}},
    {IMF_F32, 70, 18, 1, 60, 50, 0, {62, 15, 8, 3}},
    {IMF_F32, 30, 20, 1, 200, 150, 0, {20, 10, 3, 2}}, /* too large for shared memory */
};

static float clamped_at(const memory_image *image, const window_case *c, int x, int y, int z)
{
    return sample_at(image, imf_clamp(x, 0, c->width - 1), imf_clamp(y, 0, c->height - 1), z);
}

static float plain_fold(const memory_image *image, const window_case *c, int x, int y, int z)
{
    float sum = sample_at(image, x, y, z), count = 1;
    for (int dy = -c->reach_y; dy <= c->reach_y; dy++) {
        for (int dx = -c->reach_x; dx <= c->reach_x; dx++) {
            if (c->disc && dx * dx + dy * dy > c->disc)
                continue;
            sum += clamped_at(image, c, x + dx, y + dy, z) * (1 + (float)(3 * dx + dy) / 1000);
            count++;
        }
    }
    return sum / count;
}

static float plain_corners(const memory_image *image, const window_case *c, int x, int y, int z)
{
    const float weight = (const float[]){0.125f, 0.25f, 0.0625f, 0.5625f}[y & 3];
    return weight * clamped_at(image, c, x - c->reach_x, y + c->reach_y, z) +
           (1 - weight) * clamped_at(image, c, x + c->reach_x, y - c->reach_y, z);
}

START_TEST(windows_match_plain_loops)
{
    const window_case *c = &window_cases[_i / 2];
    const bool is_fold = _i % 2;
    memory_image *image = noise(c->type, c->width, c->height, c->colors);
    memory_image *expected = noise(c->type, c->width, c->height, c->colors);
    const imf_rect a = c->area;
    for (int i = 0; i < a.width * a.height * c->colors; i++) {
        const int x = a.x + i % a.width, y = a.y + i / a.width % a.height;
        const int z = i / a.width / a.height;
        const float v = (is_fold ? plain_fold : plain_corners)(image, c, x, y, z);
        set_sample(expected, x, y, z,
                   c->type == IMF_F32 ? v : (float)imf_round_to(v, imf_white(c->type)));
    }
    char words[128], roi[64];
    snprintf(words, sizeof words, "window kernel=%s x=%d y=%d disc=%d",
             is_fold ? "fold" : "corners", c->reach_x, c->reach_y, c->disc);
    snprintf(roi, sizeof roi, "%d,%d,%d,%d", a.x, a.y, a.width, a.height);
    assert_chain_turns(with_plugin(words), image, roi, expected);
}

START_TEST(a_reach_out_of_range_is_refused)
{
    assert_refused(with_plugin("window kernel=fold x=-1"), NULL, "from 0 to 1024");
    assert_refused(with_plugin("window kernel=fold disc=2000000000"), NULL, "from 0 to 1024");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, functions_are_as_good_as_stated);
    tcase_add_test(tests, edge_cases_are_those_of_the_c_library);
    tcase_add_test(tests, whole_results_are_exact);
    tcase_add_test(tests, kernels_get_the_same_bits);
    tcase_add_loop_test(tests, windows_match_plain_loops, 0, 2 * COUNT_OF(window_cases));
    tcase_add_test(tests, a_reach_out_of_range_is_refused);
}
