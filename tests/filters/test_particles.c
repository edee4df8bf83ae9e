#include "plain_particles.h"
#include "test_measurements.h"
#include "test_movies.h"
#include "varied_images.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static chain_result run_redirected(const char *chain, memory_image *mask, const memory_image *other)
{
    return run_with_image(chain, mask, "redirect", other);
}

static void assert_row(const char *table, int row, const plain_particle *p)
{
    assert_cell(table, row, "Area", p->area);
    assert_cell(table, row, "Mean", p->sum / p->area);
    assert_cell(table, row, "Min", p->min);
    assert_cell(table, row, "Max", p->max);
    assert_cell(table, row, "X", p->sum_x / p->area + 0.5);
    assert_cell(table, row, "Y", p->sum_y / p->area + 0.5);
    assert_cell(table, row, "BX", p->left);
    assert_cell(table, row, "BY", p->top);
    assert_cell(table, row, "Width", p->right - p->left + 1);
    assert_cell(table, row, "Height", p->bottom - p->top + 1);
    assert_cell(table, row, "Perim.", p->perimeter);
    assert_cell(table, row, "Circ.", fmin(1, 4 * M_PI * p->area / p->perimeter / p->perimeter));
}

typedef struct choices {
    int min_size, max_size;
    bool exclude_edges, shows_mask;
    const memory_image *redirect;
} choices;

static bool keeps(choices c, const plain_particle *p, const memory_image *mask)
{
    const bool at_edge = p->left == 0 || p->top == 0 || p->right == width_of(mask) - 1 ||
                         p->bottom == height_of(mask) - 1;
    return p->area >= c.min_size && (p->area <= c.max_size || c.max_size < c.min_size) &&
           !(c.exclude_edges && at_edge);
}

/* Frees the mask. */
static void assert_matches_plain(memory_image *mask, choices c)
{
    char chain[128];
    snprintf(chain, sizeof chain, "particles min-size=%d max-size=%d exclude-edges=%d show=%s",
             c.min_size, c.max_size, c.exclude_edges, c.shows_mask ? "mask" : "count-mask");
    chain_result result =
        c.redirect ? run_redirected(chain, mask, c.redirect) : run_chain(chain, mask, NULL);

    plain_particles plain = find_plain_particles(mask, c.redirect ? c.redirect : mask);
    int *numbers = new_array(plain.count + 1, sizeof(int)), kept = 0;
    for (int i = 0; i < plain.count; i++) {
        if (keeps(c, &plain.list[i], mask)) {
            assert_row(result.table, kept, &plain.list[i]);
            numbers[i + 1] = ++kept;
        }
    }
    ck_assert_int_eq(table_rows(result.table), kept);

    const int width = width_of(mask);
    memory_image *expected = new_image(c.shows_mask ? IMF_U8 : IMF_U16, width, height_of(mask), 1);
    for (int at = 0; at < width * height_of(mask); at++) {
        const int number = numbers[plain.labels[at]];
        set_sample(expected, at % width, at / width, 0, number && c.shows_mask ? 255 : number);
    }
    assert_same_image(result.image, expected, chain);
    free(numbers);
    free_plain_particles(&plain);
    chain_result_free(&result);
    memory_image_free(expected);
    memory_image_free(mask);
}

static const choices everything = {.max_size = INT32_MAX};

START_TEST(random_masks_match_the_plain_version)
{
    random_state r = {3};
    for (int round = 0; round < 100; round++) {
        memory_image *mask = random_mask(&r, 90), *other = NULL;
        if (round % 4) {
            other = new_image(round % 4, width_of(mask), height_of(mask), 1);
            fill_with_noise(other, &r);
        }
        const choices c = {random_between(&r, 0, 6), round % 3 ? 10000 : random_between(&r, 0, 30),
                           round % 5 == 0, round % 7 == 0, other};
        assert_matches_plain(mask, c);
        memory_image_free(other);
    }
}

/* Masks up to 512 x 512 have a kernel of their own, so the second is a pixel larger. */
START_TEST(limits_hold_on_either_side_of_the_small_size)
{
    random_state r = {4};
    memory_image *mask = new_image(IMF_U8, 512, 512 + _i, 1);
    FOR_EACH_SAMPLE (mask, x, y, plane)
        set_sample(mask, x, y, plane, random_unit(&r) < 0.38 ? 255 : 0);
    assert_matches_plain(mask, (choices){.min_size = 40, .max_size = 900, .exclude_edges = true});
}

/* The spiral's outline is too long for a GPU thread. */
START_TEST(awkward_masks_match_the_plain_version)
{
    assert_matches_plain(filled_mask(1, 1), everything);
    assert_matches_plain(filled_mask(512, 300), everything);
    assert_matches_plain(filled_mask(1, 70000), everything);
    assert_matches_plain(filled_mask(70000, 1), everything);
    assert_matches_plain(checkerboard_mask(501), everything);
    assert_matches_plain(spiral_mask(701), everything);
    assert_matches_plain(drawn_mask("#####|#...#|#.#.#|#...#|#####|"), everything);
}

START_TEST(no_objects_give_a_header_and_no_rows)
{
    memory_image *mask = new_image(IMF_U8, 5, 4, 1);
    chain_result result = run_chain("particles redirect=@input show=overlay", mask, NULL);
    assert_contains(result.table, "N,Area,Mean,Min,Max,X,Y,BX,BY,Width,Height,Perim.,Circ.,Unit");
    ck_assert_int_eq(table_rows(result.table), 0);
    chain_result_free(&result);
    assert_matches_plain(mask, everything);
}

/* So many particles are also measured in more than one portion. */
START_TEST(more_particles_than_16_bits_need_floats)
{
    memory_image *mask = dotted_mask(512, 514), *other = new_image(IMF_U8, 512, 514, 1);
    set_sample(other, 510, 512, 0, 7);
    chain_result result = run_redirected("particles type=gray32 extra=median", mask, other);
    memory_image_free(other);
    assert_cell(result.table, 65791, "Mean", 7);
    assert_cell(result.table, 65791, "Median", 7);
    ck_assert_int_eq(table_rows(result.table), 65792);
    assert_cell(result.table, 65791, "N", 65792);
    assert_cell(result.table, 65791, "BY", 512);
    ck_assert_int_eq(sample_at(result.image, 510, 512, 0), 65792);
    assert_refused("particles", mask, "type=gray32");
    chain_result_free(&result);
    memory_image_free(mask);
}

START_TEST(lengths_are_calibrated_but_limits_are_not)
{
    memory_image *mask = drawn_mask("#....|..###|..###|");
    chain_result result = run_chain("particles min-size=2", mask, NULL);
    assert_contains(result.table, ",pixel");
    chain_result_free(&result);

    imf_image *shape = &mask->source.info.shape;
    shape->unit = shape->y_unit = "nm";
    shape->pixel_width = 3;
    shape->pixel_height = 4;
    shape->origin_x = 1;
    result = run_chain("particles min-size=2 max-size=6", mask, NULL);
    ck_assert_int_eq(table_rows(result.table), 1);
    assert_contains(result.table, ",nm");
    assert_cell(result.table, 0, "Area", 72);
    assert_cell(result.table, 0, "X", 7.5);
    assert_cell(result.table, 0, "BY", 4);
    assert_cell(result.table, 0, "Perim.", 18 + 16 - 4 * 2);
    chain_result_free(&result);
    memory_image_free(mask);
}

START_TEST(samples_that_are_not_finite_add_no_area)
{
    memory_image *mask = drawn_mask("###.#|"), *other = new_image(IMF_F32, 5, 1, 1);
    const float values[5] = {-2, INFINITY, 1, 0, NAN};
    for (int x = 0; x < 5; x++)
        set_sample(other, x, 0, 0, values[x]);
    chain_result result = run_redirected("particles", mask, other);
    assert_cell(result.table, 0, "Area", 2);
    assert_cell(result.table, 0, "Mean", -0.5);
    assert_cell(result.table, 0, "Max", 1);
    assert_cell(result.table, 0, "X", 1.5);
    assert_cell(result.table, 1, "Area", 0);
    ck_assert(isnan(table_number(result.table, 1, "Min")));
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(other);
}

START_TEST(signed_and_colour_images_are_measured_as_their_values)
{
    memory_image *mask = filled_mask(2, 1);
    memory_image *gray = new_image(IMF_U16, 2, 1, 1), *rgb = new_image(IMF_U8, 2, 1, 3);
    gray->source.info.shape.flags |= IMF_IMAGE_SIGNED;
    set_sample(gray, 1, 0, 0, 32770);
    set_sample(rgb, 0, 0, 2, 200);
    set_sample(rgb, 1, 0, 1, 100);

    chain_result result = run_redirected("particles", mask, gray);
    assert_cell(result.table, 0, "Mean", -16383);
    assert_cell(result.table, 0, "Min", -32768);
    assert_cell(result.table, 0, "Max", 2);
    chain_result_free(&result);
    result = run_redirected("particles", mask, rgb);
    assert_cell(result.table, 0, "Min", 33);
    assert_cell(result.table, 0, "Max", 67);
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(gray);
    memory_image_free(rgb);
}

START_TEST(a_shaped_selection_cuts_particles_and_has_an_edge)
{
    memory_image *mask = drawn_mask("........|.####.#.|........|........|");
    memory_image *shape = drawn_mask("##.#####|##.#####|########|########|");
    const char *roi = save_tiff(shape, "shape.tif");
    chain_result result = run_chain("particles", mask, roi);
    ck_assert_int_eq(table_rows(result.table), 3);
    chain_result_free(&result);
    result = run_chain("particles exclude-edges=true", mask, roi);
    ck_assert_int_eq(table_rows(result.table), 1);
    assert_cell(result.table, 0, "BX", 6);
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(shape);
}

static uint32_t color_at(const memory_image *image, int x, int y)
{
    uint32_t color = 0;
    for (int plane = 0; plane < 3; plane++)
        color = color << 8 | (uint32_t)sample_at(image, x, y, plane);
    return color;
}

START_TEST(the_overlay_outlines_the_particles_that_are_kept)
{
    memory_image *mask = drawn_mask("###.##.#|###.....|###.....|");
    chain_result result = run_chain("particles min-size=2 show=overlay", mask, NULL);
    ck_assert_uint_eq(color_at(result.image, 1, 0), 0xffff00);
    ck_assert_uint_eq(color_at(result.image, 2, 1), 0xffff00);
    ck_assert_uint_eq(color_at(result.image, 1, 1), 0xffffff);
    ck_assert_uint_eq(color_at(result.image, 3, 0), 0);
    ck_assert_uint_eq(color_at(result.image, 4, 0), 0x00ffff);
    ck_assert_uint_eq(color_at(result.image, 7, 0), 0xffffff);
    chain_result_free(&result);

    memory_image *dim = new_image(IMF_U16, 8, 3, 1);
    set_sample(dim, 1, 1, 0, 200);
    set_sample(dim, 7, 2, 0, 1000);
    result = run_redirected("particles show=overlay", mask, dim);
    ck_assert_uint_eq(color_at(result.image, 0, 0), 0xffff00);
    ck_assert_uint_eq(color_at(result.image, 1, 1), 0x333333);
    ck_assert_uint_eq(color_at(result.image, 7, 2), 0xffffff);
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(dim);
}

START_TEST(the_overlay_stretches_a_dim_image_and_writes_numbers)
{
    memory_image *mask = new_image(IMF_U8, 40, 30, 1), *dim = new_image(IMF_U8, 40, 30, 1);
    FOR_EACH_SAMPLE (mask, x, y, plane) {
        const bool inside = x >= 10 && x < 25 && y >= 5 && y < 20;
        set_sample(mask, x, y, plane, inside ? 255 : 0);
        set_sample(dim, x, y, plane, x == 39 ? 20 : inside ? 12 : 10);
    }
    set_sample(dim, 0, 0, 0, 255); /* a hot pixel */
    chain_result result = run_redirected("particles show=overlay numbers=true", mask, dim);
    static const char *const one[] = {"..   ..", ".  # ..", ". ## ..", ".  # ..", ".. # ..",
                                      ".. # ..", ".  #  .", ". ### .", ".     ."};
    for (int y = 0; y < 9; y++) {
        for (int x = 0; x < 7; x++) {
            const uint32_t color = one[y][x] == '#' ? 0xffffff : one[y][x] == ' ' ? 0 : 0x333333;
            ck_assert_uint_eq(color_at(result.image, 14 + x, 8 + y), color);
        }
    }
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(dim);
}

START_TEST(refusals_say_what_to_do)
{
    memory_image *image = filled_mask(9, 9);
    assert_refused("crop x=0 y=0 width=4 height=4 + particles show=overlay", image, "redirect=");
    set_sample(image, 4, 4, 0, 1);
    assert_refused("particles", image,
                   "mask of 0 and 255, and this image holds 1; it looks like labels");
    for (int i = 0; i < 9 * 9; i++)
        set_sample(image, i % 9, i / 9, 0, (float)i);
    assert_refused("particles", image, "add 'threshold' before it");
    memory_image_free(image);

    image_info two_channels = image_info_make(IMF_U8, 9, 9, 1);
    two_channels.shape.channels = 2;
    image = memory_image_new(&two_channels);
    ck_assert_ptr_nonnull(image);
    assert_refused("channel index=2 + particles show=overlay", image, "redirect=");
    memory_image_free(image);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_masks_match_the_plain_version);
    tcase_add_loop_test(tests, limits_hold_on_either_side_of_the_small_size, 0, 2);
    tcase_add_test(tests, awkward_masks_match_the_plain_version);
    tcase_add_test(tests, no_objects_give_a_header_and_no_rows);
    tcase_add_test(tests, more_particles_than_16_bits_need_floats);
    tcase_add_test(tests, lengths_are_calibrated_but_limits_are_not);
    tcase_add_test(tests, samples_that_are_not_finite_add_no_area);
    tcase_add_test(tests, signed_and_colour_images_are_measured_as_their_values);
    tcase_add_test(tests, a_shaped_selection_cuts_particles_and_has_an_edge);
    tcase_add_test(tests, the_overlay_outlines_the_particles_that_are_kept);
    tcase_add_test(tests, the_overlay_stretches_a_dim_image_and_writes_numbers);
    tcase_add_test(tests, refusals_say_what_to_do);
    add_measurement_tests(tests);
    add_movie_tests(tests);
}
