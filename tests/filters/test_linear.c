#include "plain_linear.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_gaussian(memory_image *input, double sigma)
{
    char chain[64];
    snprintf(chain, sizeof chain, "gaussian sigma=%.17g", sigma);
    assert_chain_turns(chain, input, NULL, plain_gaussian(input, sigma));
}

static double random_sigma(random_state *r)
{
    const double limits[] = {2, 8.5, 8.5, 20, 20, 100, 1000};
    return 0.01 + random_unit(r) * limits[random_between(r, 0, 6)];
}

START_TEST(gaussian_equals_the_plain_one)
{
    random_state r = {1};
    for (int i = 0; i < 150; i++) {
        const double sigma = random_sigma(&r);
        check_gaussian(random_noise(&r, 200), sigma);
    }
}

/* The share that a line's last sample gets changes at a length of twice the radius. */
START_TEST(gaussian_is_right_at_every_short_length)
{
    for (int length = 1; length < 45; length++) {
        check_gaussian(noise_image(IMF_F32, length, 45 - length, 1), 2);
        check_gaussian(noise_image(IMF_F32, 2 * length + 30, 120 - 2 * length, 1), 10);
    }
}

START_TEST(gaussian_has_no_seams)
{
    const double sigmas[] = {1, 8.5, 9, 13, 17, 50};
    for (int i = 0; i < 6; i++) {
        check_gaussian(noise_image(IMF_U8 + i % 3, 2307, 21, 1), sigmas[i]);
        check_gaussian(noise_image(IMF_U8 + i % 3, 21, 2307, 1), sigmas[i]);
    }
}

START_TEST(gaussian_takes_an_image_too_tall_for_one_grid_or_one_strip)
{
    check_gaussian(noise_image(IMF_U8, 3, 70001, 1), 1);
    check_gaussian(noise_image(IMF_U8, 65, 70001, 1), 9);
}

START_TEST(gaussian_of_sigma_zero_changes_nothing)
{
    const float samples[] = {1, NAN, -3, INFINITY, 5, 6};
    assert_chain_turns("gaussian sigma=0", image_of(IMF_F32, 3, 2, samples), NULL,
                       image_of(IMF_F32, 3, 2, samples));
}

START_TEST(unsharp_equals_the_plain_one)
{
    random_state r = {2};
    for (int i = 0; i < 50; i++) {
        memory_image *input = random_noise(&r, 150);
        const double sigma = random_sigma(&r), weight = random_between(&r, 0, 99) / 100.0;
        char chain[96];
        snprintf(chain, sizeof chain, "unsharp sigma=%.17g weight=%g", sigma, weight);
        assert_chain_turns(chain, input, NULL, plain_unsharp(input, sigma, (float)weight));
    }
}

START_TEST(three_by_three_filters_equal_the_plain_ones)
{
    const char *names[] = {"smooth", "sharpen", "edges"};
    random_state r = {3};
    for (int i = 0; i < 120; i++) {
        memory_image *input = random_noise(&r, 200);
        assert_chain_turns(names[i % 3], input, NULL, plain_three_by_three(input, names[i % 3]));
    }
}

/* Whole-number weights are summed in floats where that is exact, and others in doubles. */
static void check_convolve(memory_image *input, int width, int height, random_state *r)
{
    const plain_plane kernel = new_plain_plane(width, height);
    const bool normalize = random_between(r, 0, 1);
    const float unit = (const float[]){1, 0.25f, 0.013f, 1001}[random_between(r, 0, 3)];
    char *chain = malloc(64 + 20 * (size_t)width * height);
    ck_assert_ptr_nonnull(chain);
    char *end = chain + sprintf(chain, "convolve normalize=%d kernel=", normalize);
    for (int i = 0; i < width * height; i++) {
        kernel.samples[i] = unit * (float)random_between(r, -2, 4);
        end += sprintf(end, "%.9g%c", kernel.samples[i], (i + 1) % width ? ',' : '/');
    }
    assert_chain_turns(chain, input, NULL, plain_convolve(input, kernel, normalize));
    free(chain);
    free(kernel.samples);
}

START_TEST(convolve_equals_the_plain_one)
{
    random_state r = {4};
    for (int i = 0; i < 80; i++) {
        memory_image *input = random_noise(&r, 130);
        check_convolve(input, 1 + 2 * (i % 5), 1 + 2 * (i % 4), &r);
    }
    check_convolve(noise_image(IMF_U16, 1100, 5, 1), 5, 3, &r);
    check_convolve(noise_image(IMF_F32, 70, 35, 1), 255, 9, &r);
    check_convolve(noise_image(IMF_U8, 5, 40, 1), 3, 255, &r);
}

/* The chain is split at spaces, so tabs and no-break spaces stand for them. */
START_TEST(kernels_are_read_as_people_type_them)
{
    const char *spellings[] = {
        "1,-2,3;4,5,6;7,8,0.5",
        "1,-2,3/4,5,6/7,8,.5/",
        "\t+1\t-2\t3\r\n4\t5\t6\r\n\r\n7\t8\t5e-1\r\n",
        "[1,\t\u22122,\t3;\t4,\u00a05,\t6;\t7,\t8,\t0.5]",
        "[[1,-2,3],\t[4,5,6],[7,8,0.5,],]",
        "[1\t-2\t3\\n4\t5\t6\\n7\t8\t0.5\\n]",
        "1,-2,3,4,5,6,7,8,0.5",
        "\ufeff1,-2,3\r\n4,5,6\r\n7,8,0.5\r\n",
    };
    const plain_plane kernel = {3, 3, (float[]){1, -2, 3, 4, 5, 6, 7, 8, 0.5f}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        char chain[128];
        snprintf(chain, sizeof chain, "convolve kernel=%s", spellings[i]);
        memory_image *input = noise_image(IMF_F32, 9, 7, 1);
        assert_chain_turns(chain, input, NULL, plain_convolve(input, kernel, true));
    }
}

START_TEST(bad_kernels_are_refused_with_the_reason)
{
    assert_refused("convolve", NULL, "kernel");
    assert_refused("convolve kernel=;", NULL, "the kernel is empty");
    assert_refused("convolve kernel=1,2", NULL, "2 wide and 1 high; both must be odd");
    assert_refused("convolve kernel=1,2,3,4", NULL, "4 wide and 1 high");
    assert_refused("convolve kernel=0,5;1,5;0,5", NULL, "write decimals with a point");
    assert_refused("convolve kernel=weights.txt", NULL, "give the weights themselves");
    assert_refused("convolve kernel=1,2,1;2,4;1,2,1", NULL, "row 2 has 2 numbers, but row 1 has 3");
    assert_refused("convolve kernel=1,,1", NULL, "comma with no number");
    assert_refused("convolve kernel=1;2x;1", NULL, "row 2: \"2x\" is not a number");
    assert_refused("convolve kernel=1,nan,1", NULL, "not a number");
    assert_refused("convolve kernel=1,1e39,1", NULL, "too large");
    assert_refused("convolve kernel=1/3,1/3,1/3", NULL, "write fractions as decimals");
    assert_refused("convolve kernel=1/4;2;1/4", NULL, "write fractions as decimals");
    assert_refused("convolve kernel=0,5\t1\t0,5", NULL, "write decimals with a point");

    char chain[600] = "convolve kernel=";
    for (size_t i = 0, end = strlen(chain); i < 257; i++, end += 2)
        memcpy(chain + end, "1;", 3);
    assert_refused(chain, NULL, "the limit is 255");
    memset(strchr(chain, '=') + 1, 'x', 520);
    assert_refused(chain, NULL, "is not a number");
}

static bool is_in(imf_rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* Holds that the chain changes `changed` and `also` as it would with no selection, and no more. */
static void check_selection(const char *chain, memory_image *input, const char *roi,
                            imf_rect changed, imf_rect also)
{
    chain_result whole = run_chain(chain, input, NULL);
    const imf_image *shape = shape_of(input);
    memory_image *expected = new_image(shape->type, shape->width, shape->height, 1);
    for (int y = 0; y < shape->height; y++) {
        for (int x = 0; x < shape->width; x++) {
            const bool inside = is_in(changed, x, y) || is_in(also, x, y);
            set_sample(expected, x, y, 0, sample_at(inside ? whole.image : input, x, y, 0));
        }
    }
    chain_result_free(&whole);
    assert_chain_turns(chain, input, roi, expected);
}

START_TEST(a_selection_is_fed_by_the_pixels_around_it)
{
    const char *chains[] = {"gaussian sigma=3", "unsharp", "smooth",
                            "sharpen",          "edges",   "convolve kernel=1,2,3"};
    const imf_rect corner = {0, 0, 3, 2}, middle = {37, 11, 70, 25};
    for (int i = 0; i < 6; i++) {
        check_selection(chains[i], noise_image(IMF_U8 + i % 3, 120, 50, 1), "37,11,70,25", middle,
                        middle);
        check_selection(chains[i], noise_image(IMF_U16, 120, 50, 1), "0,0,3,2", corner, corner);
    }
}

/* The short lines then start at the selection, so the pixels are nearly those of the whole. */
START_TEST(a_large_sigma_blurs_a_selection_nearly_as_it_does_the_whole)
{
    memory_image *input = noise_image(IMF_U8, 300, 400, 3);
    for (int sigma = 9; sigma < 25; sigma += 5) {
        char chain[96];
        snprintf(chain, sizeof chain, "gaussian sigma=%d + crop x=101 y=150 width=90 height=70",
                 sigma);
        chain_result whole = run_chain(chain, input, NULL);
        chain_result part = run_chain(chain, input, "101,150,90,70");
        assert_close_image(part.image, whole.image, 1, chain);
        chain_result_free(&whole);
        chain_result_free(&part);
    }
    memory_image_free(input);
}

START_TEST(a_rectangle_one_pixel_short_of_the_border_is_overrun_as_in_imagej)
{
    const imf_rect area = {4, 3, 15, 6}, wider = {4, 3, 16, 6}, taller = {4, 3, 15, 7};
    check_selection("smooth", noise_image(IMF_U8, 20, 10, 1), "4,3,15,6", wider, taller);
    check_selection("edges", noise_image(IMF_U8, 20, 10, 1), "4,3,15,6", wider, taller);
    check_selection("sharpen", noise_image(IMF_U8, 20, 10, 1), "4,3,15,6", area, area);
    check_selection("edges", noise_image(IMF_U16, 20, 10, 1), "4,3,15,6", area, area);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gaussian_equals_the_plain_one);
    tcase_add_test(tests, gaussian_is_right_at_every_short_length);
    tcase_add_test(tests, gaussian_has_no_seams);
    tcase_add_test(tests, gaussian_takes_an_image_too_tall_for_one_grid_or_one_strip);
    tcase_add_test(tests, gaussian_of_sigma_zero_changes_nothing);
    tcase_add_test(tests, unsharp_equals_the_plain_one);
    tcase_add_test(tests, three_by_three_filters_equal_the_plain_ones);
    tcase_add_test(tests, convolve_equals_the_plain_one);
    tcase_add_test(tests, kernels_are_read_as_people_type_them);
    tcase_add_test(tests, bad_kernels_are_refused_with_the_reason);
    tcase_add_test(tests, a_selection_is_fed_by_the_pixels_around_it);
    tcase_add_test(tests, a_large_sigma_blurs_a_selection_nearly_as_it_does_the_whole);
    tcase_add_test(tests, a_rectangle_one_pixel_short_of_the_border_is_overrun_as_in_imagej);
}
