#include "test_maxima.h"

#include "base/parallel.h"
#include "image/lut.h"
#include "plain_binary.h"
#include "support/chains.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Frees the image. */
static void assert_matches_plain(memory_image *image, float prominence, bool excludes_edges)
{
    char chain[96];
    snprintf(chain, sizeof chain, "find-maxima prominence=%.9g exclude-edges=%s output=tolerance",
             prominence, excludes_edges ? "true" : "false");
    const plain_maxima expected = plain_find_maxima(image, prominence, excludes_edges);
    /* One core searches in ImageJ's order, and many merge basins. */
    for (int threads = 1; threads <= 8; threads += 7) {
        parallel_set_threads(threads);
        chain_result result = run_chain(chain, image, NULL);
        assert_same_image(result.image, expected.summits, chain);
        ck_assert_int_eq(table_rows(result.table), expected.count);
        for (int i = 0; i < expected.count; i += 1 + i / 16) {
            const double x = table_number(result.table, i, "X"),
                         y = table_number(result.table, i, "Y");
            ck_assert_msg(y * width_of(image) + x == expected.points[i], "%s: row %d", chain, i);
        }
        chain_result_free(&result);
    }
    parallel_set_threads(0);
    memory_image_free(expected.summits);
    free(expected.points);
    memory_image_free(image);
}

/* Returns hills of whole heights from 0 to 7, with plateaus and many equal peaks. */
static memory_image *random_terraces(random_state *r, imf_type type)
{
    const int width = random_between(r, 1, 60), height = random_between(r, 1, 60);
    const float roughness = (float)random_unit(r) * 6;
    memory_image *image = new_image(type, width, height, 1);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const float left = x > 0 ? sample_at(image, x - 1, y, 0) : 4;
            const float above = y > 0 ? sample_at(image, x, y - 1, 0) : 4;
            const float level = (left + above) / 2 + roughness * ((float)random_unit(r) - 0.5f);
            set_sample(image, x, y, 0, fminf(fmaxf(rintf(level), 0), 7));
        }
    }
    return image;
}

START_TEST(terraces_match_the_plain_version)
{
    random_state r = {5};
    for (int round = 0; round < 120; round++)
        assert_matches_plain(random_terraces(&r, round % 2 ? IMF_U8 : IMF_U16), (float)(round % 5),
                             round % 3 == 0);
}

/* ImageJ then takes the peaks out of order, and loses or moves some of them. */
START_TEST(floats_that_share_a_sort_key_match_the_plain_version)
{
    random_state r = {6};
    for (int round = 0; round < 200; round++) {
        memory_image *image = random_terraces(&r, IMF_F32);
        const float offset = round % 2 ? 0 : -6, step = round % 4 < 2 ? 5e-7f : 1e-8f;
        for (int i = 0; i < width_of(image) * height_of(image); i++) {
            const int x = i % width_of(image), y = i / width_of(image);
            const float jitter = step * (float)random_between(&r, 0, round % 7 ? 2 : 0);
            set_sample(image, x, y, 0, sample_at(image, x, y, 0) + offset + jitter);
        }
        set_sample(image, 0, 0, 0, -100);
        assert_matches_plain(image, (float)(round % 5) / 2, round % 3 == 0);
    }
}

START_TEST(noise_matches_the_plain_version)
{
    random_state r = {7};
    memory_image *image = new_image(_i ? IMF_F32 : IMF_U16, 300, 200, 1);
    fill_with_noise(image, &r);
    assert_matches_plain(image, _i ? 300 : 20000, false);
}

/* It is too large for a GPU thread to search, and four pixels are equally near its middle. */
START_TEST(a_plateau_that_fills_the_image_has_one_point)
{
    memory_image *image = filled_mask(200, 200);
    for (int corner = 0; corner < 4; corner++)
        set_sample(image, corner % 2 * 199, corner / 2 * 199, 0, 0);
    assert_matches_plain(image, 10, false);
}

/* Returns a ridge that winds over the whole image and rises all the way. */
static memory_image *winding_ridge(int side)
{
    memory_image *image = new_image(IMF_F32, side, side, 1);
    float height = 1;
    for (int y = 0; y < side; y += 2) {
        const bool leftward = y % 4 == 2;
        for (int i = 0; i < side; i++)
            set_sample(image, leftward ? side - 1 - i : i, y, 0, height++);
        if (y + 1 < side)
            set_sample(image, leftward ? 0 : side - 1, y + 1, 0, height++);
    }
    return image;
}

/* Following every pixel's ascent to its end would take minutes. */
START_TEST(a_long_slope_has_one_maximum)
{
    memory_image *image = winding_ridge(801);
    parallel_set_threads(8);
    chain_result result = run_chain("find-maxima prominence=1000", image, NULL);
    parallel_set_threads(0);
    ck_assert_int_eq(table_rows(result.table), 1);
    ck_assert(is_foreground(result.image, 800, 800));
    chain_result_free(&result);
    memory_image_free(image);
}

/* Returns a row that rises to 30 at x = 1 and to 20 at x = 5, and dips to 2 between them. */
static memory_image *two_peaks(imf_type type)
{
    static const float samples[] = {10, 30, 10, 2, 10, 20, 10};
    memory_image *image = new_image(type, 7, 1, 1);
    for (int x = 0; x < 7; x++)
        set_sample(image, x, 0, 0, samples[x]);
    return image;
}

START_TEST(pixels_that_are_not_finite_are_left_out)
{
    const float gaps[] = {NAN, INFINITY, -INFINITY};
    memory_image *image = two_peaks(IMF_F32);
    set_sample(image, 3, 0, 0, gaps[_i]);
    assert_chain_gives("find-maxima prominence=100", image, NULL, drawn_mask(".#...#.|"), 0);
    assert_chain_turns("find-maxima output=segmented", image, NULL, drawn_mask("###.###|"));
}

START_TEST(light_and_dark_are_what_the_lookup_table_shows)
{
    imf_lut inverting;
    for (int i = 0; i < IMF_LUT_SIZE; i++)
        inverting.red[i] = inverting.green[i] = inverting.blue[i] = (uint8_t)(255 - i);
    memory_image *image = two_peaks(IMF_U8);
    image_set_luts(&image->source.info.shape, &inverting, 1);
    assert_refused("find-maxima lower=5", image, "lookup table");
    assert_chain_gives("find-maxima prominence=25", image, NULL, drawn_mask("...#...|"), 0);
    assert_chain_turns("find-maxima light=true", image, NULL, drawn_mask(".#...#.|"));
}

START_TEST(the_prominence_and_the_threshold_are_calibrated_values)
{
    float tenths[256];
    for (int i = 0; i < 256; i++)
        tenths[i] = (float)i / 10;
    memory_image *image = two_peaks(IMF_U8);
    image->source.info.shape.values = tenths;
    assert_chain_gives("find-maxima prominence=2", image, NULL, drawn_mask(".#.....|"), 0);
    assert_chain_turns("find-maxima prominence=1 lower=2.5", image, NULL, drawn_mask(".#.....|"));

    image = two_peaks(IMF_U16);
    image->source.info.shape.flags |= IMF_IMAGE_SIGNED;
    assert_chain_turns("find-maxima lower=-32743", image, NULL, drawn_mask(".#.....|"));
}

START_TEST(segments_ignore_the_selection_that_the_table_keeps_to)
{
    memory_image *image = two_peaks(IMF_U8), *expected = drawn_mask("###.###|");
    chain_result result = run_chain("find-maxima output=segmented", image, "4,0,3,1");
    assert_same_image(result.image, expected, "the segments");
    ck_assert_int_eq(table_rows(result.table), 1);
    ck_assert(table_number(result.table, 0, "X") == 5);
    chain_result_free(&result);
    memory_image_free(expected);
    memory_image_free(image);
}

/* The table is added in pieces, and these rows make several. */
START_TEST(many_maxima_are_listed_from_the_highest_down)
{
    enum { ACROSS = 50, COUNT = ACROSS * ACROSS, STEP = 7 };
    memory_image *image = new_image(IMF_U16, 2 * ACROSS, 2 * ACROSS, 1);
    for (int rank = 0; rank < COUNT; rank++) {
        const int dot = rank * STEP % COUNT;
        set_sample(image, dot % ACROSS * 2, dot / ACROSS * 2, 0, (float)(5000 - rank));
    }
    chain_result result = run_chain("find-maxima", image, NULL);
    ck_assert_int_eq(table_rows(result.table), COUNT);
    for (int rank = 0; rank < COUNT; rank += 31) {
        const int dot = rank * STEP % COUNT;
        ck_assert_int_eq((int)table_number(result.table, rank, "X"), dot % ACROSS * 2);
        ck_assert_int_eq((int)table_number(result.table, rank, "Y"), dot / ACROSS * 2);
    }
    chain_result_free(&result);
    memory_image_free(image);
}

START_TEST(what_has_no_meaning_is_refused)
{
    assert_refused("find-maxima light=true lower=3", NULL, "invert");
    memory_image *dyes = new_image(IMF_U16, 4, 4, 3);
    assert_refused("find-maxima", dyes, "rgb16");
    memory_image_free(dyes);
}

void add_maxima_tests(TCase *tests)
{
    tcase_add_test(tests, terraces_match_the_plain_version);
    tcase_add_test(tests, floats_that_share_a_sort_key_match_the_plain_version);
    tcase_add_loop_test(tests, noise_matches_the_plain_version, 0, 2);
    tcase_add_test(tests, a_plateau_that_fills_the_image_has_one_point);
    tcase_add_test(tests, a_long_slope_has_one_maximum);
    tcase_add_loop_test(tests, pixels_that_are_not_finite_are_left_out, 0, 3);
    tcase_add_test(tests, light_and_dark_are_what_the_lookup_table_shows);
    tcase_add_test(tests, the_prominence_and_the_threshold_are_calibrated_values);
    tcase_add_test(tests, segments_ignore_the_selection_that_the_table_keeps_to);
    tcase_add_test(tests, many_maxima_are_listed_from_the_highest_down);
    tcase_add_test(tests, what_has_no_meaning_is_refused);
}
