#include "test_levels.h"

#include "plain_clahe.h"
#include "varied_images.h"

#include "graph/run.h"

#include <math.h>
#include <stdio.h>

/* Repeats a gray image `times` times each way. */
static memory_image *tiled(const memory_image *image, int times)
{
    const imf_buffer tile = image->planes;
    memory_image *large = new_image(tile.type, tile.width * times, tile.height * times, 1);
    FOR_EACH_SAMPLE (large, x, y, plane)
        set_sample(large, x, y, plane, sample_at(image, x % tile.width, y % tile.height, 0));
    return large;
}

/* The sum of this image's samples passes 32 bits, and so does one count times its value. */
START_TEST(a_level_does_not_depend_on_the_size_of_the_image)
{
    static const char *const methods[] = {"default", "huang", "huang2", "isodata", "li"};
    char text[64];
    snprintf(text, sizeof text, "auto-threshold method=%s", methods[_i]);
    memory_image *row = ROW(IMF_U16, 0, 900, 2000, 9000, 41000, 52000, 60000);
    chain_result small = run_chain(text, row, NULL);
    assert_chain_turns(text, tiled(row, 256), NULL, tiled(small.image, 256));
    chain_result_free(&small);
    memory_image_free(row);
}

enum { MOST_BINS = 3300, SPIKES = 8 };

/* Each of the next functions has `bins` counts, and a 0 after them. */
static int plain_peaks(const double *heights, int bins, int *places)
{
    int peaks = *places = 0;
    for (int i = 1; i + 1 < bins; i++) {
        const bool is_peak = heights[i] > heights[i - 1] && heights[i] > heights[i + 1];
        peaks += is_peak;
        *places += is_peak ? i : 0;
    }
    return peaks;
}

/* For a histogram that does come to have two peaks. */
static int plain_intermodes(double *heights, int bins)
{
    int places;
    while (plain_peaks(heights, bins, &places) != 2) {
        double before = 0;
        for (int i = 0; i < bins; i++) {
            const double height = heights[i];
            heights[i] = (before + height + heights[i + 1]) / 3;
            before = height;
        }
    }
    return places / 2;
}

static int plain_minimum(double *heights, int bins)
{
    plain_intermodes(heights, bins);
    int valley = 1;
    while (heights[valley] >= heights[valley - 1] || heights[valley] > heights[valley + 1])
        valley++;
    return valley;
}

static double class_fuzziness(const double *counts, int first, int end, int span)
{
    double count = 0, moment = 0, sum = 0;
    for (int i = first; i < end; i++) {
        count += counts[i];
        moment += i * counts[i];
    }
    for (int i = first; i < end; i++) {
        const double u = 1 / (1 + fabs(i - moment / count) / span);
        sum += u > 0.999999 ? 0 : counts[i] * (-u * log(u) - (1 - u) * log(1 - u));
    }
    return sum;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it stands in for methods that write. */
static int plain_huang(double *counts, int bins)
{
    int best = 0;
    double least = INFINITY;
    for (int level = 0; level < bins; level++) {
        const double fuzziness = class_fuzziness(counts, 0, level + 1, bins - 1) +
                                 class_fuzziness(counts, level + 1, bins, bins - 1);
        best = fuzziness < least ? level : best;
        least = fmin(least, fuzziness);
    }
    return best;
}

typedef int plain_method(double *counts, int bins);

/* The row's least value is 0. Frees it. */
static void assert_level(const char *text, plain_method *method, memory_image *row, int bins)
{
    double counts[MOST_BINS + 1] = {0};
    FOR_EACH_SAMPLE (row, x, y, plane)
        counts[(int)sample_at(row, x, y, plane)]++;
    const float level = (float)method(counts, bins);
    memory_image *mask = image_like(row, IMF_U8, 1);
    FOR_EACH_SAMPLE (row, x, y, plane)
        set_sample(mask, x, y, plane, sample_at(row, x, y, plane) > level ? 255 : 0);
    assert_chain_turns(text, row, NULL, mask);
}

/* Every value occurs, so the mask shows the level. The spikes lie near the two ends, where they
 * take some hundreds of rounds to merge. Past 2,048 bins the smoothing is done in parts, and the
 * third begins at 3,072. */
START_TEST(a_long_histogram_is_smoothed_as_a_whole)
{
    static const int lengths[] = {700, 2048, 2049, 3110};
    enum { SPIKE_PIXELS = 300 };
    const int bins = lengths[_i / 2];
    random_state r = {_i};
    memory_image *row = new_image(IMF_U16, bins + SPIKES * SPIKE_PIXELS, 1, 1);
    for (int x = 0; x < bins; x++)
        set_sample(row, x, 0, 0, (float)x);
    for (int spike = 0; spike < SPIKES; spike++) {
        const int inset = 10 + spike / 2 * (spike / 2 + 1) * 4 + random_between(&r, 0, 5);
        for (int i = 0; i < SPIKE_PIXELS; i++)
            set_sample(row, bins + spike * SPIKE_PIXELS + i, 0, 0,
                       (float)(spike % 2 ? inset : bins - 1 - inset));
    }
    if (_i % 2)
        assert_level("auto-threshold method=minimum", plain_minimum, row, bins);
    else
        assert_level("auto-threshold method=intermodes", plain_intermodes, row, bins);
}

START_TEST(huang_gives_the_least_fuzzy_of_all_levels)
{
    random_state r = {_i};
    const int bins = 40 << _i;
    memory_image *row = new_image(IMF_U16, 30 * bins, 1, 1);
    const double split = random_unit(&r), second_start = random_unit(&r);
    for (int x = 0; x < 30 * bins; x++) {
        const double hump = (random_unit(&r) + random_unit(&r)) / 2;
        const double place = random_unit(&r) < split ? hump / 2 : 1 - hump * second_start;
        set_sample(row, x, 0, 0, (float)(x < bins ? x : (int)(place * (bins - 1))));
    }
    assert_level("auto-threshold method=huang", plain_huang, row, bins);
}

START_TEST(few_values_need_no_method)
{
    assert_chain_turns("auto-threshold method=triangle ignore-black=true", ROW(IMF_U16, 0, 7, 7),
                       NULL, ROW(IMF_U8, 0, 255, 255));
    assert_chain_turns("auto-threshold ignore-black=true", ROW(IMF_U8, 0, 0), NULL,
                       ROW(IMF_U8, 0, 0));
    assert_chain_turns("auto-threshold ignore-black=true ignore-white=true dark=false",
                       ROW(IMF_U8, 0, 9, 255), NULL, ROW(IMF_U8, 255, 255, 0));
}

START_TEST(nan_background_keeps_what_threshold_selects)
{
    static const char *const settings[] = {"method=otsu", "method=li stack-histogram=true",
                                           "lower=0 upper=500"};
    random_state r = {_i};
    image_info info = image_info_make(IMF_F32, 530, 9, 1);
    info.shape.depth = 3;
    memory_image *stack = varied_image(&info, false, &r), *expected = image_like(stack, IMF_F32, 1);
    char text[80];
    snprintf(text, sizeof text, "threshold %s", settings[_i]);
    chain_result mask = run_chain(text, stack, NULL);
    FOR_EACH_SAMPLE (stack, x, y, z)
        set_sample(expected, x, y, z,
                   sample_at(mask.image, x, y, z) ? sample_at(stack, x, y, z) : NAN);
    snprintf(text, sizeof text, "nan-background %s", settings[_i]);
    assert_chain_turns(text, stack, NULL, expected);
    chain_result_free(&mask);
}

/* Each way of equalizing is taken with few bins and with many, over several patches or strips. */
static const struct {
    clahe_settings settings;
    int width, height;
} clahe_cases[] = {
    {{3, 256, 3, true}, 400, 20},     {{3, 1000, 200, true}, 20, 110},
    {{7, 256, 3, true}, 130, 90},     {{9, 100, 1, true}, 163, 100},
    {{31, 256, 3, true}, 530, 125},   {{33, 257, 2, true}, 100, 70},
    {{33, 2, 0.5f, true}, 20, 70},    {{301, 256, 3, true}, 420, 310},
    {{4095, 600, 3, true}, 350, 200}, {{3, 256, 3, false}, 37, 35},
    {{15, 256, 1.2f, false}, 35, 70}, {{41, 40, 3, false}, 50, 45},
    {{9, 1024, 30, false}, 19, 35},   {{4095, 256, 3, false}, 33, 9},
};

START_TEST(clahe_equals_the_plain_one)
{
    const clahe_settings s = clahe_cases[_i].settings;
    random_state r = {_i};
    memory_image *image = new_image(IMF_U8, clahe_cases[_i].width, clahe_cases[_i].height, 1);
    FOR_EACH_SAMPLE (image, x, y, z)
        set_sample(image, x, y, z, (float)((x + y + random_between(&r, 0, x % 40)) % 256));
    char text[80];
    snprintf(text, sizeof text, "clahe block=%d bins=%d slope=%g fast=%d", s.block, s.bins, s.slope,
             s.fast);
    assert_chain_turns(text, image, NULL, plain_clahe(image, s));
}

/* A selection's patches, strips and bands start at other rows, so a seam would show as a
 * difference. The last image has more grid points than the CPU takes at once. */
START_TEST(clahe_has_no_seams)
{
    static const char *const chains[] = {
        "clahe block=3 bins=8 slope=2", "clahe block=5 bins=8 fast=false", "clahe block=15 bins=8"};
    const char *text = chains[_i];
    random_state r = {3};
    memory_image *image = _i < 2 ? new_image(IMF_U8, 700, 160, 1) : new_image(IMF_U8, 42000, 35, 1);
    fill_with_noise(image, &r);
    chain_result whole = run_chain(text, image, NULL);
    FOR_EACH_SAMPLE (image, x, y, z)
        if (x < 3 || y < 17)
            set_sample(whole.image, x, y, z, sample_at(image, x, y, z));
    chain_result part = run_chain(text, image, _i < 2 ? "3,17,697,143" : "3,17,41997,18");
    assert_same_image(part.image, whole.image, text);
    chain_result_free(&part);
    chain_result_free(&whole);
    memory_image_free(image);
}

START_TEST(clahe_does_deep_colour_by_channel)
{
    const char *text = "display-range min=0 max=65535 + clahe block=9";
    random_state r = {4};
    memory_image *color = new_image(IMF_U16, 31, 20, 3), *gray = image_like(color, IMF_U16, 1);
    fill_with_noise(color, &r);
    chain_result all = run_chain(text, color, NULL);
    for (int channel = 0; channel < 3; channel++) {
        memory_image *expected = image_like(color, IMF_U16, 1);
        FOR_EACH_SAMPLE (gray, x, y, z) {
            set_sample(gray, x, y, z, sample_at(color, x, y, channel));
            set_sample(expected, x, y, z, sample_at(all.image, x, y, channel));
        }
        assert_chain_gives(text, gray, NULL, expected, 0);
    }
    chain_result_free(&all);
    memory_image_free(gray);
    memory_image_free(color);
}

/* The last frames of 16 bits span every value, so their counts take more than one round. */
START_TEST(frames_taken_together_give_what_each_gives_alone)
{
    static const char *const chains[] = {
        "auto-threshold method=otsu ignore-black=true", "clahe block=5 slope=40",
        "clahe block=7 bins=9 fast=false", "substack frames=2,1,3-140 + convert type=gray8"};
    random_state r = {_i};
    image_info info = image_info_make(_i % 2 ? IMF_U16 : IMF_U8, 13, 8, 1);
    info.shape.frames = 140;
    memory_image *movie = varied_image(&info, false, &r);
    set_sample(movie, 0, 0, 138, 0);
    set_sample(movie, 0, 0, 139, (float)white_of(movie));
    const char *text = chains[_i / 2];
    chain_result together = run_chain(text, movie, NULL);
    chain_result alone =
        try_chain_with(NULL, text, movie, &(run_options){.most_slices_per_call = 1});
    assert_ok(alone.image, alone.err);
    assert_same_image(together.image, alone.image, text);
    chain_result_free(&together);
    chain_result_free(&alone);
    memory_image_free(movie);
}

void add_level_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_level_does_not_depend_on_the_size_of_the_image, 0, 5);
    tcase_add_loop_test(tests, a_long_histogram_is_smoothed_as_a_whole, 0, 8);
    tcase_add_loop_test(tests, huang_gives_the_least_fuzzy_of_all_levels, 0, 6);
    tcase_add_test(tests, few_values_need_no_method);
    tcase_add_loop_test(tests, nan_background_keeps_what_threshold_selects, 0, 3);
    tcase_add_loop_test(tests, clahe_has_no_seams, 0, 3);
    tcase_add_loop_test(tests, clahe_equals_the_plain_one, 0, COUNT_OF(clahe_cases));
    tcase_add_loop_test(tests, frames_taken_together_give_what_each_gives_alone, 0, 8);
    tcase_add_test(tests, clahe_does_deep_colour_by_channel);
}
