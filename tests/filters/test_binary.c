#include "plain_binary.h"
#include "support/chains.h"
#include "test_maxima.h"

#include "base/parallel.h"

#include <stdio.h>
#include <string.h>

START_TEST(morphology_matches_the_plain_version)
{
    static const char *const names[] = {"erode", "dilate", "open", "close"};
    random_state r = {1};
    for (int round = 0; round < 80; round++) {
        random_state twin = r;
        memory_image *mask = random_mask(&r, 100), *expected = random_mask(&twin, 100);
        const int kind = round % 4;
        const int iterations = random_between(&r, 1, 4), count = random_between(&r, 1, 8);
        imf_rect area = {0, 0, width_of(mask), height_of(mask)};
        if (round % 3 == 0) {
            area.x = random_between(&r, 0, area.width - 1);
            area.y = random_between(&r, 0, area.height - 1);
            area.width = random_between(&r, 1, area.width - area.x);
            area.height = random_between(&r, 1, area.height - area.y);
        }
        plain_morphology(expected, kind % 2, iterations, count, area);
        if (kind >= 2)
            plain_morphology(expected, !(kind % 2), iterations, count, area);

        char chain[64], roi[64];
        snprintf(chain, sizeof chain, "%s iterations=%d count=%d", names[kind], iterations, count);
        snprintf(roi, sizeof roi, "%d,%d,%d,%d", area.x, area.y, area.width, area.height);
        assert_chain_turns(chain, mask, round % 3 == 0 ? roi : NULL, expected);
    }
}

static const struct {
    const char *name;
    memory_image *(*plain)(const memory_image *);
} whole_image_filters[] = {
    {"fill-holes", plain_fill_holes},   {"distance-map", plain_distance_map},
    {"watershed", plain_watershed},     {"ultimate-points type=gray32", plain_ultimate_points},
    {"skeletonize", plain_skeletonize},
};

static void assert_matches_plain(int filter, memory_image *mask)
{
    assert_chain_turns(whole_image_filters[filter].name, mask, NULL,
                       whole_image_filters[filter].plain(mask));
}

START_TEST(random_masks_match_the_plain_version)
{
    random_state r = {2};
    for (int round = 0; round < 80; round++)
        assert_matches_plain(_i, random_mask(&r, 140));
}

START_TEST(awkward_masks_match_the_plain_version)
{
    assert_matches_plain(_i, new_image(IMF_U8, 40, 3, 1));
    assert_matches_plain(_i, filled_mask(1, 1));
    assert_matches_plain(_i, filled_mask(64, 32));
    assert_matches_plain(_i, checkerboard_mask(65));
    assert_matches_plain(_i, spiral_mask(47));
    assert_matches_plain(_i, dotted_mask(33, 64));
    assert_matches_plain(_i, dotted_mask(3, 66000));
}

START_TEST(distances_saturate_however_far_the_background_is)
{
    for (int tall = 0; tall < 2; tall++) {
        memory_image *line = filled_mask(tall ? 1 : 70000, tall ? 70000 : 1);
        set_sample(line, 0, 0, 0, 0);
        assert_chain_turns("distance-map", line, NULL, plain_distance_map(line));
    }
}

/* Its distances need more than 254 levels, and it is too large to be cut out. */
START_TEST(watershed_cuts_an_object_that_fills_the_image)
{
    memory_image *mask = filled_mask(620, 220);
    set_sample(mask, 300, 3, 0, 0);
    set_sample(mask, 310, 210, 0, 0);
    memory_image *expected = plain_watershed(mask);
    ck_assert_int_lt(count_foreground(expected), count_foreground(mask) - 200);
    assert_chain_turns("watershed", mask, NULL, expected);
}

/* Threads take the tiles of a flood in no fixed order. */
START_TEST(the_whole_device_floods_as_one_thread_does)
{
    const char *chain = _i == 0 ? "voronoi" : "watershed";
    random_state r = {5};
    memory_image *mask = noise_mask(&r, 500, _i == 0 ? 0.001 : 0.995);
    parallel_set_threads(1);
    chain_result serial = run_chain(chain, mask, NULL);
    parallel_set_threads(4);
    chain_result shared = run_chain(chain, mask, NULL);
    parallel_set_threads(0);
    assert_same_image(shared.image, serial.image, chain);
    chain_result_free(&serial);
    chain_result_free(&shared);
    memory_image_free(mask);
}

/* Noise makes one object of most of the foreground, with peaks of very few heights. */
START_TEST(watershed_of_noise_matches_the_plain_version)
{
    static const double densities[] = {0.35, 0.42, 0.5, 0.65, 0.8, 0.95};
    random_state r = {3};
    for (size_t i = 0; i < sizeof densities / sizeof *densities; i++) {
        memory_image *mask = noise_mask(&r, 260, densities[i]);
        assert_chain_turns("watershed", mask, NULL, plain_watershed(mask));
    }
}

/* Small objects are cut out and split one by one, unless the mask also has a large one. */
START_TEST(small_objects_are_split_alike_beside_a_large_one)
{
    enum { SIDE = 140, SQUARE = 130 };
    random_state r = {6};
    for (int round = 0; round < 12; round++) {
        memory_image *small = random_mask(&r, SIDE);
        memory_image *mask = new_image(IMF_U8, SIDE + 1 + SQUARE, SIDE, 1);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < width_of(mask); x++)
                if (is_foreground(small, x, y) || (x > SIDE && y < SQUARE))
                    set_sample(mask, x, y, 0, 255);
        assert_chain_turns("watershed", mask, NULL, plain_watershed(mask));
        memory_image_free(small);
    }
}

/* Their bounds overlap, so a GPU has no room for all the cutouts at once. */
START_TEST(watershed_splits_many_slanting_objects)
{
    memory_image *mask = new_image(IMF_U8, 400, 90, 1);
    for (int y = 0; y < height_of(mask); y++)
        for (int x = 0; x < width_of(mask); x++)
            if ((x + y) % 7 < (y % 16 < 6 ? 5 : 3))
                set_sample(mask, x, y, 0, 255);
    assert_chain_turns("watershed", mask, NULL, plain_watershed(mask));
}

static memory_image *spiral_with_a_head(int side)
{
    memory_image *mask = spiral_mask(side);
    for (int i = 0; i < 25; i++)
        set_sample(mask, side / 2 - 2 + i % 5, side / 2 - 2 + i / 5, 0, 255);
    return mask;
}

/* Looking at every waiting pixel in every pass, this would take hours. */
START_TEST(watershed_floods_a_long_spiral_from_one_end)
{
    memory_image *mask = spiral_with_a_head(1001);
    chain_result result = run_chain("watershed", mask, NULL);
    ck_assert_int_gt(count_foreground(result.image), count_foreground(mask) - 20);
    ck_assert(is_foreground(result.image, 0, 0));
    chain_result_free(&result);
    memory_image_free(mask);

    mask = spiral_with_a_head(41);
    assert_chain_turns("watershed", mask, NULL, plain_watershed(mask));
}

/* The square is too large for a cutout, so the flood goes by tiles. One core finishes the level of
 * the spiral, which lies across a corner of theirs. */
START_TEST(floods_from_both_ends_of_a_spiral_meet_where_the_plain_ones_do)
{
    enum { SIDE = 41, LEFT = 30, TOP = 95, SQUARE = 135 };
    memory_image *spiral = spiral_with_a_head(SIDE), *mask = new_image(IMF_U8, 210, 140, 1);
    for (int i = 0; i < SIDE * SIDE; i++)
        set_sample(mask, LEFT + i % SIDE, TOP + i / SIDE, 0,
                   sample_at(spiral, i % SIDE, i / SIDE, 0));
    for (int i = 0; i < 25; i++)
        set_sample(mask, LEFT - i % 5, TOP - i / 5, 0, 255);
    for (int i = 0; i < SQUARE * SQUARE; i++)
        set_sample(mask, LEFT + SIDE + 2 + i % SQUARE, i / SQUARE, 0, 255);
    memory_image_free(spiral);
    assert_chain_turns("watershed", mask, NULL, plain_watershed(mask));
}

/* Its last level takes one step, and every pixel is on the rim. */
START_TEST(voronoi_lines_lie_where_imagej_draws_them_in_a_narrow_image)
{
    memory_image *mask = new_image(IMF_U8, 2, 22, 1), *expected = new_image(IMF_U8, 2, 22, 1);
    for (int x = 0; x < 2; x++) {
        set_sample(mask, x, 0, 0, 255);
        set_sample(mask, x, 21, 0, 255);
        set_sample(expected, x, 10, 0, 10);
    }
    assert_chain_turns("voronoi", mask, NULL, expected);
}

/* It takes several rounds of passes, in which only some of the tiles change. */
START_TEST(a_thick_object_thins_across_tiles)
{
    memory_image *mask = filled_mask(230, 131);
    set_sample(mask, 190, 40, 0, 0);
    assert_chain_turns("skeletonize", mask, NULL, plain_skeletonize(mask));
}

START_TEST(expand_labels_matches_the_plain_version)
{
    static const imf_type types[] = {IMF_U8, IMF_U16, IMF_F32};
    static const double distances[] = {0, 1, 1.5, 2.3, 5, 17.5, 31.9, 32, 45.5, 40000};
    random_state r = {4};
    for (int round = 0; round < 60; round++) {
        const int width = random_between(&r, 1, 70), height = random_between(&r, 1, 70);
        memory_image *labels = new_image(types[round % 3], width, height, 1);
        for (int i = random_between(&r, 0, round % 7 ? 6 : 100); i > 0; i--) {
            const int x = random_between(&r, 0, width - 1), y = random_between(&r, 0, height - 1);
            set_sample(labels, x, y, 0, (float)i);
        }
        const double distance = distances[round % 10];
        const bool ring = round >= 30;
        char chain[64];
        snprintf(chain, sizeof chain, "expand-labels distance=%g ring=%s", distance,
                 ring ? "true" : "false");
        assert_chain_turns(chain, labels, NULL, plain_expand_labels(labels, distance, ring));
    }
}

START_TEST(signed_labels_keep_their_numbers_when_expanded)
{
    static const int before[] = {-2, 0, 0, 0, 7}, after[] = {-2, -2, 0, 7, 7};
    memory_image *labels = new_image(IMF_U16, 5, 1, 1);
    labels->source.info.shape.flags |= IMF_IMAGE_SIGNED;
    for (int x = 0; x < 5; x++)
        set_sample(labels, x, 0, 0, (float)(32768 + before[x]));
    chain_result result = run_chain("expand-labels", labels, NULL);
    ck_assert(result.image->source.info.shape.flags & IMF_IMAGE_SIGNED);
    for (int x = 0; x < 5; x++)
        ck_assert_float_eq(sample_at(result.image, x, 0, 0), (float)(32768 + after[x]));
    chain_result_free(&result);
    memory_image_free(labels);
}

START_TEST(labels_that_floats_cannot_tell_apart_are_not_expanded)
{
    memory_image *labels = new_image(IMF_F32, 5, 5, 1);
    labels->source.info.shape.flags |= IMF_IMAGE_WIDE_INTEGERS;
    set_sample(labels, 2, 2, 0, IMF_EXACT_INTEGER_LIMIT);
    assert_refused("expand-labels", labels, "cannot be told apart");
    memory_image_free(labels);
}

START_TEST(enlarge_shrinks_objects_from_the_border_too)
{
    assert_chain_turns("enlarge distance=-1", filled_mask(4, 3), NULL,
                       drawn_mask("....|.##.|....|"));
    assert_chain_turns("enlarge distance=0", drawn_mask("#..|.#.|"), NULL, drawn_mask("#..|.#.|"));
    assert_chain_turns("enlarge distance=254", drawn_mask("...|...|"), NULL,
                       drawn_mask("...|...|"));
}

START_TEST(outline_leaves_the_outermost_pixels)
{
    assert_chain_turns("outline edge=inner", filled_mask(4, 3), NULL,
                       drawn_mask("####|#..#|####|"));
    assert_chain_turns("outline", drawn_mask("#.#|"), NULL, drawn_mask("#.#|"));
}

/* The terrain is one object, too large for the GPU's smaller block. */
START_TEST(voronoi_draws_the_line_halfway_between_two_objects)
{
    memory_image *mask = new_image(IMF_U8, 401, 100, 1),
                 *expected = new_image(IMF_U16, 401, 100, 1);
    for (int y = 0; y < 100; y++) {
        set_sample(mask, 0, y, 0, 255);
        set_sample(mask, 400, y, 0, 255);
        set_sample(expected, 200, y, 0, 200);
    }
    assert_chain_turns("voronoi type=gray16", mask, NULL, expected);
}

START_TEST(voronoi_of_a_mask_of_one_value_is_black)
{
    assert_chain_turns("voronoi", new_image(IMF_U8, 40, 3, 1), NULL, new_image(IMF_U8, 40, 3, 1));
    assert_chain_turns("voronoi", filled_mask(40, 3), NULL, new_image(IMF_U8, 40, 3, 1));
}

START_TEST(a_spiral_has_no_hole_until_it_is_closed)
{
    assert_chain_turns("fill-holes", spiral_mask(1001), NULL, spiral_mask(1001));
    memory_image *closed = spiral_mask(1001);
    set_sample(closed, 0, 1, 0, 255);
    assert_chain_turns("fill-holes", closed, NULL, filled_mask(1001, 1001));
}

START_TEST(a_hole_does_not_leak_through_a_corner)
{
    assert_chain_turns("fill-holes", drawn_mask(".#..|#.#.|.#..|"), NULL,
                       drawn_mask(".#..|###.|.#..|"));
}

START_TEST(nothing_changes_beside_a_selection_that_stops_just_short_of_the_border)
{
    assert_chain_turns("dilate", drawn_mask("...|.#.|...|"), "0,0,2,2", drawn_mask("##.|##.|...|"));
}

START_TEST(what_is_no_mask_is_refused)
{
    static const char *const names[] = {"erode",       "dilate",          "open",
                                        "close",       "outline",         "fill-holes",
                                        "skeletonize", "distance-map",    "enlarge distance=1",
                                        "watershed",   "ultimate-points", "voronoi"};
    memory_image *patches = filled_mask(9, 9), *ramp = filled_mask(9, 9);
    set_sample(patches, 4, 4, 0, 1);
    for (int i = 0; i < 9 * 9; i++)
        set_sample(ramp, i % 9, i / 9, 0, (float)i);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_refused(names[i], patches, "takes a mask");
        assert_refused(names[i], patches, "it looks like labels");
        assert_refused(names[i], ramp, "add 'threshold' before it");
    }
    memory_image_free(patches);
    memory_image_free(ramp);
}

void add_tests(TCase *tests)
{
    const int filters = sizeof whole_image_filters / sizeof *whole_image_filters;
    tcase_add_test(tests, morphology_matches_the_plain_version);
    tcase_add_loop_test(tests, random_masks_match_the_plain_version, 0, filters);
    tcase_add_loop_test(tests, awkward_masks_match_the_plain_version, 0, filters);
    tcase_add_test(tests, distances_saturate_however_far_the_background_is);
    tcase_add_test(tests, watershed_cuts_an_object_that_fills_the_image);
    tcase_add_loop_test(tests, the_whole_device_floods_as_one_thread_does, 0, 2);
    tcase_add_test(tests, watershed_of_noise_matches_the_plain_version);
    tcase_add_test(tests, small_objects_are_split_alike_beside_a_large_one);
    tcase_add_test(tests, watershed_splits_many_slanting_objects);
    tcase_add_test(tests, watershed_floods_a_long_spiral_from_one_end);
    tcase_add_test(tests, floods_from_both_ends_of_a_spiral_meet_where_the_plain_ones_do);
    tcase_add_test(tests, a_thick_object_thins_across_tiles);
    tcase_add_test(tests, expand_labels_matches_the_plain_version);
    tcase_add_test(tests, signed_labels_keep_their_numbers_when_expanded);
    tcase_add_test(tests, labels_that_floats_cannot_tell_apart_are_not_expanded);
    tcase_add_test(tests, enlarge_shrinks_objects_from_the_border_too);
    tcase_add_test(tests, outline_leaves_the_outermost_pixels);
    tcase_add_test(tests, voronoi_draws_the_line_halfway_between_two_objects);
    tcase_add_test(tests, voronoi_lines_lie_where_imagej_draws_them_in_a_narrow_image);
    tcase_add_test(tests, voronoi_of_a_mask_of_one_value_is_black);
    tcase_add_test(tests, a_spiral_has_no_hole_until_it_is_closed);
    tcase_add_test(tests, a_hole_does_not_leak_through_a_corner);
    tcase_add_test(tests, nothing_changes_beside_a_selection_that_stops_just_short_of_the_border);
    tcase_add_test(tests, what_is_no_mask_is_refused);
    add_maxima_tests(tests);
}
