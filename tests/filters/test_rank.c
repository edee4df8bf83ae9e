#include "plain_rank.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum texture { NOISE, FEW_LEVELS, SLOPE, EXTREMES, TEXTURES } texture;

static float sample_of(texture kind, float noise, int x, int y, imf_type type, random_state *r)
{
    static const float special[] = {NAN, NAN, INFINITY, -INFINITY, -0.0f, 0, 3e38f, 1e-40f};
    if (kind == FEW_LEVELS)
        return (float)random_between(r, 0, 2) * 20;
    if (kind == SLOPE)
        return (float)((x + 2 * y) % 240 + random_between(r, 0, 15));
    if (kind == EXTREMES && type != IMF_F32)
        return random_between(r, 0, 9) == 0 ? noise : type == IMF_U8 ? 255 : 65535;
    if (kind == EXTREMES && x % 50 > 40 && y % 30 > 20)
        return NAN;
    if (kind == EXTREMES && random_between(r, 0, 99) == 0)
        return special[random_between(r, 0, 7)];
    return noise;
}

/* Changes the first plane of an image of noise. */
static memory_image *with_texture(memory_image *image, texture kind, random_state *r)
{
    const imf_image *shape = shape_of(image);
    for (int y = 0; y < shape->height; y++)
        for (int x = 0; x < shape->width; x++)
            set_sample(image, x, y, 0,
                       sample_of(kind, sample_at(image, x, y, 0), x, y, shape->type, r));
    return image;
}

static memory_image *textured(texture kind, imf_type type, int width, int height)
{
    random_state r = {(uint64_t)width * height + type};
    return with_texture(noise_image(type, width, height, 1), kind, &r);
}

static void describe(char *chain, size_t size, rank_step step)
{
    static const char *const names[RANK_KINDS] = {"mean", "variance", "min",
                                                  "max",  "median",   "remove-outliers"};
    const int length = snprintf(chain, size, "%s radius=%.17g", names[step.kind], step.radius);
    if (step.kind == OUTLIERS)
        snprintf(chain + length, size - length, " threshold=%g which=%s", step.threshold,
                 step.dark ? "dark" : "bright");
}

static imf_rect all_of(const memory_image *image)
{
    return (imf_rect){0, 0, shape_of(image)->width, shape_of(image)->height};
}

/* Filters `selection`, and holds the pixels of `checked`, a part of it, to the plain filter's. */
static void check_part(memory_image *in, rank_step step, imf_rect selection, imf_rect checked)
{
    const imf_image *shape = shape_of(in);
    char chain[100], roi[64], what[256];
    describe(chain, sizeof chain, step);
    snprintf(roi, sizeof roi, "%d,%d,%d,%d", selection.x, selection.y, selection.width,
             selection.height);
    snprintf(what, sizeof what, "%s on %s of %d x %d of type %d", chain, roi, shape->width,
             shape->height, shape->type);

    chain_result result = run_chain(chain, in, roi);
    memory_image *expected = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int plane = 0; plane < shape->colors; plane++) {
        const plain_plane from = read_plain_plane(in, plane);
        const plain_plane to = read_plain_plane(result.image, plane);
        plain_rank(from, to, checked, step);
        store_plain_plane(expected, plane, to);
        free(from.samples);
    }
    assert_close_image(result.image, expected, 0, what);
    memory_image_free(expected);
    chain_result_free(&result);
    memory_image_free(in);
}

static void check_whole(memory_image *in, rank_step step)
{
    check_part(in, step, all_of(in), all_of(in));
}

START_TEST(random_filters_equal_the_plain_ones)
{
    random_state r = {_i};
    for (int round = 0; round < 40; round++) {
        rank_step step = {.kind = _i, .radius = random_unit(&r) * (round % 4 ? 4 : 11)};
        step.threshold = (float)random_between(&r, 0, 40);
        step.dark = random_between(&r, 0, 1);
        memory_image *image = random_noise(&r, 100);
        with_texture(image, random_between(&r, 0, TEXTURES - 1), &r);
        imf_rect area = all_of(image);
        if (round % 3 == 0) {
            area.x = random_between(&r, 0, area.width - 1);
            area.y = random_between(&r, 0, area.height - 1);
            area.width = random_between(&r, 1, area.width - area.x);
            area.height = random_between(&r, 1, area.height - area.y);
        }
        check_part(image, step, area, area);
    }
}

/* Each has a sorting network of its own, or its own filling of a larger one. */
START_TEST(small_discs_have_the_right_median)
{
    for (int limit = 1; limit < 105; limit += limit < 69 ? 1 : 4)
        check_whole(textured(NOISE, _i, 7, 38),
                    (rank_step){.kind = MEDIAN, .radius = sqrt(limit - 0.5)});
}

/* A GPU reads the middle of a row in another way than its ends, and pairs pixels from an even x. */
START_TEST(networks_are_right_far_from_the_ends_and_from_an_odd_column)
{
    const imf_rect area = {131, 1, 138, 2};
    for (int radius = 1; radius <= 8; radius++)
        check_part(textured(NOISE, _i, 281, 9), (rank_step){.kind = MEDIAN, .radius = radius}, area,
                   area);
}

START_TEST(nan_and_infinity_are_treated_as_in_the_plain_filters)
{
    static const double radii[] = {0, 1, 2, 9};
    for (size_t i = 0; i < sizeof radii / sizeof *radii; i++)
        check_whole(textured(EXTREMES, IMF_F32, 270, 26),
                    (rank_step){.kind = _i, .radius = radii[i], .threshold = 100});
}

START_TEST(long_rows_and_columns_have_no_seams)
{
    const rank_step step = {.kind = _i, .radius = 2};
    for (imf_type type = IMF_U8; type <= IMF_F32; type++)
        check_whole(textured(NOISE, type, 4200, 3), step);
    check_whole(textured(NOISE, IMF_U8 + _i % 3, 1, 66000), step);
}

/* The plain filter is too slow for all of it; the pixels checked lie where tiles meet. */
START_TEST(large_medians_equal_the_plain_ones)
{
    static const struct {
        double radius;
        int tile_side;
    } sizes[] = {{30, 64}, {75, 64}, {100, 56}};
    const imf_type type = IMF_U8 + _i % 3;
    const int corner = sizes[_i / 3].tile_side - 2;
    memory_image *image = textured(type == IMF_F32 ? EXTREMES : _i / 3, type, 130, 80);
    check_part(image, (rank_step){.kind = MEDIAN, .radius = sizes[_i / 3].radius}, all_of(image),
               (imf_rect){corner, corner, 4, 4});
}

/* Nearly white images take the sums past 32 bits. */
START_TEST(large_windows_equal_the_plain_ones)
{
    for (imf_type type = IMF_U8; type <= IMF_F32; type++) {
        memory_image *image = textured(type == IMF_F32 ? NOISE : EXTREMES, type, 700, 9);
        check_part(image, (rank_step){.kind = _i, .radius = 150}, all_of(image),
                   (imf_rect){0, 7, 3, 2});
        image = textured(type == IMF_F32 ? NOISE : EXTREMES, type, 2500, 3);
        check_part(image, (rank_step){.kind = _i, .radius = 100}, all_of(image),
                   (imf_rect){2040, 1, 16, 1});
    }
    check_whole(textured(NOISE, IMF_U8 + (_i + 1) % 3, 2, 1),
                (rank_step){.kind = _i, .radius = 1000});
}

START_TEST(discs_have_imagejs_sizes)
{
    static const struct {
        const char *chain;
        int pixels;
    } discs[] = {{"max radius=0", 5},   {"max radius=1.49", 9}, {"max radius=1.5", 13},
                 {"max radius=2", 21},  {"max radius=2.5", 29}, {"max radius=5", 89},
                 {"max radius=10", 325}};
    memory_image *dot = new_image(IMF_U8, 25, 25, 1);
    set_sample(dot, 12, 12, 0, 1);
    chain_result grown = run_chain(discs[_i].chain, dot, NULL);
    int pixels = 0;
    for (int i = 0; i < 25 * 25; i++)
        pixels += (int)sample_at(grown.image, i % 25, i / 25, 0);
    ck_assert_int_eq(pixels, discs[_i].pixels);
    chain_result_free(&grown);
    memory_image_free(dot);
}

START_TEST(an_outlier_is_strictly_beyond_the_threshold)
{
    static const float before[] = {100, 150, 100, 100, 151, 100, 100, 49, 100};
    static const float after[] = {100, 150, 100, 100, 100, 100, 100, 49, 100};
    assert_chain_turns("remove-outliers radius=1 threshold=50", image_of(IMF_U8, 9, 1, before),
                       NULL, image_of(IMF_U8, 9, 1, after));
}

/* The variances are 0 and 400, so only the unselected 1000 can become white. */
START_TEST(variance_sets_the_range_of_the_whole_result)
{
    static const float before[] = {0, 0, 0, 50, 1000};
    static const float after[] = {0, 0, 102, 13, 255};
    assert_chain_turns("variance radius=0 + convert type=gray8", image_of(IMF_U16, 5, 1, before),
                       "0,0,3,1", image_of(IMF_U8, 5, 1, after));
}

START_TEST(variance_in_a_shape_sets_the_range_as_enhance_contrast_would)
{
    const char *shape = "tests/imagej/inputs/selection-b_gray8_89x67.png";
    memory_image *image = textured(_i == IMF_F32 ? NOISE : SLOPE, _i, 89, 67);
    chain_result filtered = run_chain("variance", image, shape);
    chain_result expected =
        run_chain("enhance-contrast saturated=0.5 + convert type=gray8", filtered.image, NULL);
    chain_result result = run_chain("variance + convert type=gray8", image, shape);
    assert_same_image(result.image, expected.image, "variance + convert");
    chain_result_free(&result);
    chain_result_free(&expected);
    chain_result_free(&filtered);
    memory_image_free(image);
}

/* Wider than a tile of either device. At the last radius the squares' sums pass 32 bits. */
START_TEST(sauvola_follows_the_mean_and_variance_of_floats)
{
    static const int radii[] = {1, 15, 300};
    memory_image *image = textured(_i == 2 ? EXTREMES : SLOPE, IMF_U8, 2100, 11);
    char chain[80];
    snprintf(chain, sizeof chain, "convert type=gray32 + mean radius=%d", radii[_i]);
    chain_result means = run_chain(chain, image, NULL);
    snprintf(chain, sizeof chain, "convert type=gray32 + variance radius=%d", radii[_i]);
    chain_result variances = run_chain(chain, image, NULL);

    memory_image *expected = new_image(IMF_U8, 2100, 11, 1);
    for (int y = 0; y < 11; y++) {
        for (int x = 0; x < 2100; x++) {
            const double deviation = sqrt((double)sample_at(variances.image, x, y, 0));
            const double level =
                sample_at(means.image, x, y, 0) * (1 + 0.1 * (deviation / 128 - 1));
            set_sample(expected, x, y, 0, sample_at(image, x, y, 0) > trunc(level) ? 255 : 0);
        }
    }
    snprintf(chain, sizeof chain, "local-threshold method=sauvola k=0.1 radius=%d", radii[_i]);
    assert_chain_turns(chain, image, NULL, expected);
    chain_result_free(&means);
    chain_result_free(&variances);
}

/* Taller than the rows whose first sums a GPU takes together. The image spans 0 to 255 already. */
START_TEST(phansalkar_follows_the_mean_and_variance_of_floats)
{
    static const int radii[] = {1, 3, 15, 140};
    enum { WIDTH = 420, HEIGHT = 41 };
    memory_image *image = textured(NOISE, IMF_U8, WIDTH, HEIGHT);
    memory_image *scaled = new_image(IMF_F32, WIDTH, HEIGHT, 1);
    set_sample(image, 0, 0, 0, 0);
    set_sample(image, 1, 0, 0, 255);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(scaled, x, y, 0, sample_at(image, x, y, 0) * (float)(1.0 / 255));
    char chain[80];
    snprintf(chain, sizeof chain, "mean radius=%d", radii[_i]);
    chain_result means = run_chain(chain, scaled, NULL);
    snprintf(chain, sizeof chain, "variance radius=%d", radii[_i]);
    chain_result variances = run_chain(chain, scaled, NULL);

    memory_image *expected = new_image(IMF_U8, WIDTH, HEIGHT, 1);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double mean = sample_at(means.image, x, y, 0);
            const double deviation = sqrtf(sample_at(variances.image, x, y, 0));
            const double level = mean * (1 + 2 * exp(-10 * mean) + 0.25 * (deviation / 0.5 - 1));
            set_sample(expected, x, y, 0, sample_at(scaled, x, y, 0) > level ? 255 : 0);
        }
    }
    snprintf(chain, sizeof chain, "local-threshold method=phansalkar radius=%d", radii[_i]);
    assert_chain_turns(chain, image, NULL, expected);
    chain_result_free(&means);
    chain_result_free(&variances);
    memory_image_free(scaled);
}

static int plain_otsu_level(const memory_image *image, int x, int y, int radius)
{
    int counts[256] = {0}, total = 0;
    for (int v = 0; v < shape_of(image)->height; v++) {
        for (int u = 0; u < shape_of(image)->width; u++) {
            const double dx = u - x + 0.5, dy = v - y + 0.5;
            if (dx * dx + dy * dy <= radius * radius) {
                counts[(int)sample_at(image, u, v, 0)]++;
                total++;
            }
        }
    }
    double mean = 0, share = 0, moment = 0, greatest = 0;
    for (int bin = 0; bin < 256; bin++)
        mean += bin * (1.0 / total * counts[bin]);
    int best = 0;
    for (int bin = 0; bin < 256; bin++) {
        share += 1.0 / total * counts[bin];
        moment += bin * (1.0 / total * counts[bin]);
        const double gap = mean * share - moment, variance = gap * (gap / (share * (1 - share)));
        if (variance > greatest) {
            greatest = variance;
            best = bin;
        }
    }
    return best;
}

/* A few evenly spaced levels make many ties, which only the rounding of doubles decides. */
START_TEST(otsu_equals_the_plain_one)
{
    static const int radii[] = {1, 2, 9, 100};
    enum { WIDTH = 21, HEIGHT = 70 };
    const int radius = radii[_i / TEXTURES];
    memory_image *image = textured(_i % TEXTURES, IMF_U8, WIDTH, HEIGHT);
    memory_image *expected = new_image(IMF_U8, WIDTH, HEIGHT, 1);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const int v = (int)sample_at(image, x, y, 0);
            set_sample(expected, x, y, 0,
                       v == 255 || v > plain_otsu_level(image, x, y, radius) ? 255 : 0);
        }
    }
    char chain[80];
    snprintf(chain, sizeof chain, "local-threshold method=otsu radius=%d", radius);
    assert_chain_turns(chain, image, NULL, expected);
}

START_TEST(a_local_threshold_refuses_what_its_method_would_ignore)
{
    assert_refused("local-threshold method=sauvola offset=3", NULL, "offset= is for mean");
    assert_refused("local-threshold method=mean contrast=3", NULL, "contrast= is for");
    assert_refused("local-threshold method=median k=0.3", NULL, "k= is for niblack");
    assert_refused("local-threshold method=niblack r=100", NULL, "r= is for phansalkar");
}

START_TEST(values_past_the_limits_are_refused)
{
    assert_refused("mean radius=1000.5", NULL, "radius");
    assert_refused("min radius=-1", NULL, "radius");
    assert_refused("median radius=101", NULL, "radius");
    assert_refused("local-threshold method=median radius=101", NULL, "at most 100");
    assert_refused("local-threshold method=otsu radius=101", NULL, "at most 100");
    assert_refused("remove-outliers radius=101", NULL, "radius");
    assert_refused("remove-outliers threshold=-1", NULL, "threshold");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_filters_equal_the_plain_ones, 0, RANK_KINDS);
    tcase_add_loop_test(tests, small_discs_have_the_right_median, IMF_U8, IMF_F32 + 1);
    tcase_add_loop_test(tests, networks_are_right_far_from_the_ends_and_from_an_odd_column, IMF_U8,
                        IMF_F32 + 1);
    tcase_add_loop_test(tests, nan_and_infinity_are_treated_as_in_the_plain_filters, 0, RANK_KINDS);
    tcase_add_loop_test(tests, long_rows_and_columns_have_no_seams, 0, OUTLIERS);
    tcase_add_loop_test(tests, large_medians_equal_the_plain_ones, 0, 9);
    tcase_add_loop_test(tests, large_windows_equal_the_plain_ones, 0, MEDIAN);
    tcase_add_loop_test(tests, discs_have_imagejs_sizes, 0, 7);
    tcase_add_test(tests, an_outlier_is_strictly_beyond_the_threshold);
    tcase_add_test(tests, variance_sets_the_range_of_the_whole_result);
    tcase_add_loop_test(tests, variance_in_a_shape_sets_the_range_as_enhance_contrast_would,
                        IMF_U16, IMF_F32 + 1);
    tcase_add_loop_test(tests, sauvola_follows_the_mean_and_variance_of_floats, 0, 3);
    tcase_add_loop_test(tests, phansalkar_follows_the_mean_and_variance_of_floats, 0, 4);
    tcase_add_loop_test(tests, otsu_equals_the_plain_one, 0, 4 * TEXTURES);
    tcase_add_test(tests, a_local_threshold_refuses_what_its_method_would_ignore);
    tcase_add_test(tests, values_past_the_limits_are_refused);
}
