#include "plain_background.h"

#include <math.h>
#include <stdio.h>

/* The radii between two of these share a shrink factor. */
static const double radii[] = {0.0001, 10, 30, 100, 200};

static memory_image *flat(int width, int height, int colors, float value)
{
    memory_image *image = new_image(IMF_U8, width, height, colors);
    for (int i = 0; i < width * height * colors; i++)
        set_sample(image, i % width, i / width % height, i / width / height, value);
    return image;
}

static void check_against_plain(memory_image *in, double radius, bool light)
{
    char chain[80];
    snprintf(chain, sizeof chain, "subtract-background radius=%.17g light=%d", radius, light);
    assert_chain_turns(chain, in, NULL, plain_background(in, radius, light));
}

START_TEST(random_images_equal_the_plain_filter)
{
    random_state r = {_i};
    for (int round = 0; round < 40; round++) {
        const double fraction = round < 3 ? 1 : random_unit(&r);
        memory_image *image = random_noise(&r, 150);
        if (shape_of(image)->type == IMF_U8 && shape_of(image)->colors == 3)
            memory_image_free(image); /* not done plane by plane */
        else
            check_against_plain(image, radii[_i] + fraction * (radii[_i + 1] - radii[_i]),
                                round % 2);
    }
}

/* The second is the first that is too large for a GPU's shared memory. */
START_TEST(huge_balls_equal_the_plain_filter)
{
    random_state r = {_i};
    memory_image *image = new_image(IMF_U16, 330, 290, 1);
    fill_with_noise(image, &r);
    check_against_plain(image, _i ? 512 : 504, false);
}

/* Longer than the pieces in which either device works. */
START_TEST(long_rows_and_columns_have_no_seams)
{
    const int length = 4201 << _i;
    check_against_plain(noise_image(IMF_U8 + _i % 3, length, 3, 1), radii[_i] + 2, false);
    check_against_plain(noise_image(IMF_U8 + _i % 3, 3, 2 * length, 1), radii[_i] + 2, true);
}

START_TEST(nan_and_infinity_equal_the_plain_filter)
{
    memory_image *image = noise_image(IMF_F32, 90, 70, 1);
    for (int i = 0; i < 30 * 30; i++)
        set_sample(image, i % 30, 20 + i / 30, 0, NAN);
    set_sample(image, 60, 10, 0, INFINITY);
    set_sample(image, 80, 60, 0, -INFINITY);
    check_against_plain(image, radii[_i / 2] + 2, _i % 2);
}

START_TEST(the_largest_ball_equals_the_plain_one)
{
    check_against_plain(noise_image(IMF_U16, 40, 30, 1), 2000, false);
}

/* No wider than a cell, where ImageJ fails. */
START_TEST(a_narrow_image_loses_its_background)
{
    memory_image *image = flat(3, 40, 1, 80), *expected = flat(3, 40, 1, 0);
    set_sample(image, 1, 20, 0, 200);
    set_sample(expected, 1, 20, 0, 120);
    assert_chain_turns("subtract-background radius=50", image, NULL, expected);
}

START_TEST(rgb_keeps_its_hue)
{
    static const bool lit[][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
    memory_image *image = flat(40, 40, 3, 50), *expected = flat(40, 40, 3, 0);
    for (int color = 0; color < 3; color++) {
        set_sample(image, 20, 20, color, lit[_i][color] ? 250 : 0);
        set_sample(expected, 20, 20, color, lit[_i][color] ? 200 : 0);
    }
    assert_chain_turns("subtract-background radius=50", image, NULL, expected);
}

START_TEST(the_paraboloid_slides_past_nan_and_infinity)
{
    memory_image *image = new_image(IMF_F32, 200, 30, 1),
                 *expected = new_image(IMF_F32, 200, 30, 1);
    for (int i = 0; i < 200 * 30; i++)
        set_sample(image, i % 200, i / 200, 0, 50);
    static const float odd[] = {NAN, INFINITY, -INFINITY, 90};
    for (int i = 0; i < 4; i++) {
        set_sample(image, 20 + 40 * i, 15, 0, odd[i]);
        set_sample(expected, 20 + 40 * i, 15, 0, odd[i] - 50);
    }
    /* Whole numbers hide the arcs of the parabola over the gaps. */
    assert_chain_turns(
        "subtract-background paraboloid=true smooth=false radius=2000 + formula value=floor(a+0.5)",
        image, NULL, expected);
}

/* The paraboloid touches nearly every pixel of these hills, and passes under the spots. */
START_TEST(the_paraboloid_follows_gentle_hills)
{
    enum { WIDTH = 330, HEIGHT = 140 };
    memory_image *image = new_image(IMF_F32, WIDTH, HEIGHT, 1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(image, x, y, 0,
                       (float)(200 + 9 * cos(x / 40.0) + 4 * sin(y / 30.0) +
                               50 * (x % 47 == 9 && y % 31 == 9)));
    chain_result result =
        run_chain("subtract-background paraboloid=true smooth=false radius=20", image, NULL);
    for (int y = 4; y < HEIGHT - 4; y++)
        for (int x = 4; x < WIDTH - 4; x++)
            if (fabsf(sample_at(result.image, x, y, 0) - (x % 47 == 9 && y % 31 == 9 ? 50.0f : 0)) >
                0.2f)
                ck_abort_msg("%g is left at %d, %d", sample_at(result.image, x, y, 0), x, y);
    chain_result_free(&result);
    memory_image_free(image);
}

START_TEST(a_radius_past_the_limits_is_refused)
{
    assert_refused("subtract-background radius=0", NULL, "radius");
    assert_refused("subtract-background radius=2001", NULL, "radius");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_images_equal_the_plain_filter, 0, 4);
    tcase_add_loop_test(tests, long_rows_and_columns_have_no_seams, 0, 4);
    tcase_add_loop_test(tests, nan_and_infinity_equal_the_plain_filter, 0, 8);
    tcase_add_test(tests, the_largest_ball_equals_the_plain_one);
    tcase_add_loop_test(tests, huge_balls_equal_the_plain_filter, 0, 2);
    tcase_add_test(tests, a_narrow_image_loses_its_background);
    tcase_add_loop_test(tests, rgb_keeps_its_hue, 0, 4);
    tcase_add_test(tests, the_paraboloid_slides_past_nan_and_infinity);
    tcase_add_test(tests, the_paraboloid_follows_gentle_hills);
    tcase_add_test(tests, a_radius_past_the_limits_is_refused);
}
