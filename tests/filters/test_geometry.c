#include "plain_geometry.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const interpolations[] = {"none", "bilinear", "bicubic"};

static imf_rect whole(const memory_image *image)
{
    return (imf_rect){0, 0, shape_of(image)->width, shape_of(image)->height};
}

static imf_rect random_part(random_state *r, const memory_image *image)
{
    const imf_rect all = whole(image);
    const int x = random_between(r, 0, all.width - 1), y = random_between(r, 0, all.height - 1);
    return (imf_rect){x, y, random_between(r, 1, all.width - x),
                      random_between(r, 1, all.height - y)};
}

static void check_resize(memory_image *input, plain_resizing how)
{
    char chain[128], roi[64];
    snprintf(chain, sizeof chain, "resize width=%d height=%d interpolation=%s average=%d",
             how.width, how.height, interpolations[how.interpolation], how.average);
    snprintf(roi, sizeof roi, "%d,%d,%d,%d", how.source.x, how.source.y, how.source.width,
             how.source.height);
    assert_chain_turns(chain, input, roi, plain_resize(input, how));
}

static int random_target(random_state *r, int source)
{
    const int limits[] = {1, 4, source, source, 3 * source, 150};
    return random_between(r, 0, 7) ? random_between(r, 1, limits[random_between(r, 0, 5)]) : source;
}

START_TEST(resize_equals_the_plain_one)
{
    random_state r = {1};
    for (int i = 0; i < 400; i++) {
        memory_image *input = random_noise(&r, 90);
        plain_resizing how = {i % 4 ? whole(input) : random_part(&r, input), 0, 0, i % 3,
                              i % 5 < 3};
        how.width = random_target(&r, how.source.width);
        how.height = random_target(&r, how.source.height);
        check_resize(input, how);
    }
}

/* Sides over 65,536 are done in parts, and a tall image is averaged in strips of columns. */
START_TEST(resize_has_no_seams)
{
    static const struct {
        int width, height, new_width, new_height;
        bool average;
    } sizes[] = {{900, 4, 70001, 5, false},  {4, 900, 5, 70001, false}, {900, 9, 70001, 4, true},
                 {70001, 3, 69000, 5, true}, {900, 3, 70001, 1, true},  {70, 70001, 66, 300, true}};
    random_state r = {2};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        memory_image *input = new_image(IMF_U16, sizes[i].width, sizes[i].height, 1);
        fill_with_noise(input, &r);
        check_resize(input, (plain_resizing){whole(input), sizes[i].new_width, sizes[i].new_height,
                                             PLAIN_BICUBIC, sizes[i].average});
    }
}

/* The images are large enough for several of the CPU's runs and bands. */
START_TEST(rotate_by_equals_the_plain_one)
{
    random_state r = {3};
    for (int i = 0; i < 60; i++) {
        memory_image *input = random_noise(&r, 300);
        if (shape_of(input)->width == 1 || shape_of(input)->height == 1) {
            memory_image_free(input);
            continue;
        }
        const int angle = i % 4 ? random_between(&r, 1, 359) : 45 * random_between(&r, 1, 7);
        char chain[128];
        snprintf(chain, sizeof chain, "rotate-by angle=%d interpolation=%s", angle,
                 interpolations[i % 3]);
        assert_chain_turns(chain, input, NULL, plain_rotate(input, angle, i % 3));
    }
}

/* The CPU finds the median of up to 125 samples in one way, and of more in another. A GPU gives
 * a bin of 1,024 or more a block of its own. */
START_TEST(bin_equals_the_plain_one)
{
    static const int blocks[][2] = {{2, 2},  {3, 1},   {1, 4},   {3, 3},  {25, 5},
                                    {9, 14}, {20, 20}, {300, 4}, {7, 150}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        const int width = blocks[i][0], height = blocks[i][1];
        for (int is_mean = 0; is_mean < 2; is_mean++) {
            memory_image *input =
                noise_image(_i, (width * height > 999 ? 3 : 37) * width + 1, 9 * height, 1);
            char chain[128];
            snprintf(chain, sizeof chain, "bin x=%d y=%d method=%s", width, height,
                     is_mean ? "mean" : "median");
            assert_chain_turns(chain, input, NULL, plain_bin(input, width, height, is_mean));
        }
    }
}

static void assert_size(const char *chain, const char *roi, int width, int height)
{
    memory_image *input = new_image(IMF_U8, 300, 200, 1);
    chain_result result = run_chain(chain, input, roi);
    ck_assert_int_eq(shape_of(result.image)->width, width);
    ck_assert_int_eq(shape_of(result.image)->height, height);
    chain_result_free(&result);
    memory_image_free(input);
}

START_TEST(sides_that_are_left_out_follow_from_the_others)
{
    assert_size("resize width=100", NULL, 100, 67);
    assert_size("resize height=50", NULL, 75, 50);
    assert_size("resize width=2", "0,0,300,10", 2, 1);
    assert_size("resize height=40", "5,5,10,20", 20, 40);
    assert_size("crop x=100", NULL, 200, 200);
    assert_size("crop y=30 width=7", NULL, 7, 170);
    assert_size("crop", "5,5,10,20", 10, 20);
    assert_size("rotate angle=180 + resize width=3", "5,5,10,20", 3, 2);
}

/* Pixel (x, y) of `area` comes from (x0 + xx * x + xy * y, y0 + yx * x + yy * y). */
typedef struct movement {
    int width, height;
    imf_rect area;
    int x0, xx, xy, y0, yx, yy;
} movement;

static void check_movement(const char *chain, memory_image *input, const char *roi, movement m)
{
    const imf_image *shape = shape_of(input);
    memory_image *expected = new_image(shape->type, m.width, m.height, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        for (int i = 0; i < m.width * m.height; i++) {
            const int x = i % m.width - m.area.x, y = i / m.width - m.area.y;
            const bool moves = x >= 0 && x < m.area.width && y >= 0 && y < m.area.height;
            const float v =
                moves ? sample_at(input, m.x0 + m.xx * x + m.xy * y, m.y0 + m.yx * x + m.yy * y, z)
                      : sample_at(input, i % m.width, i / m.width, z);
            set_sample(expected, i % m.width, i / m.width, z, v);
        }
    }
    assert_chain_turns(chain, input, roi, expected);
}

static void check_rotation(memory_image *input, int angle)
{
    const int w = shape_of(input)->width, h = shape_of(input)->height;
    if (angle == 90)
        check_movement("rotate angle=90", input, NULL,
                       (movement){h, w, {0, 0, h, w}, 0, 0, 1, h - 1, -1, 0});
    else if (angle == 180)
        check_movement("rotate angle=180", input, NULL,
                       (movement){w, h, {0, 0, w, h}, w - 1, -1, 0, h - 1, 0, -1});
    else
        check_movement("rotate angle=270", input, NULL,
                       (movement){h, w, {0, 0, h, w}, w - 1, 0, -1, 0, 1, 0});
}

START_TEST(rotate_moves_each_pixel)
{
    random_state r = {3};
    for (int i = 0; i < 90; i++)
        check_rotation(random_noise(&r, 260), 90 + i % 3 * 90);
    for (int angle = 90; angle < 360; angle += 90) {
        memory_image *tall = new_image(IMF_U8, 3, 70001, 1);
        fill_with_noise(tall, &r);
        check_rotation(tall, angle);
    }
}

START_TEST(flip_mirrors_the_selection_in_place)
{
    random_state r = {4};
    for (int i = 0; i < 120; i++) {
        memory_image *input = random_noise(&r, 200);
        const imf_rect all = whole(input), a = i % 3 ? random_part(&r, input) : all;
        char roi[64];
        snprintf(roi, sizeof roi, "%d,%d,%d,%d", a.x, a.y, a.width, a.height);
        const movement across = {all.width, all.height, a, a.x + a.width - 1, -1, 0, a.y, 0, 1};
        const movement down = {all.width, all.height, a, a.x, 1, 0, a.y + a.height - 1, 0, -1};
        check_movement(i % 2 ? "flip axis=horizontal" : "flip axis=vertical", input, roi,
                       i % 2 ? across : down);
    }
}

START_TEST(crop_keeps_the_rectangle)
{
    random_state r = {5};
    for (int i = 0; i < 60; i++) {
        memory_image *input = random_noise(&r, 200);
        const imf_rect a = random_part(&r, input);
        char chain[96];
        snprintf(chain, sizeof chain, "crop x=%d y=%d width=%d height=%d", a.x, a.y, a.width,
                 a.height);
        check_movement(
            chain, input, NULL,
            (movement){a.width, a.height, {0, 0, a.width, a.height}, a.x, 1, 0, a.y, 0, 1});
    }
}

START_TEST(alpha_moves_with_the_colours)
{
    const char *chains[] = {
        "resize width=9", "resize width=50 height=9", "resize height=31", "crop x=3 y=2", "flip",
        "rotate",         "rotate angle=180"};
    image_info info = image_info_make(IMF_U8, 21, 13, 1);
    info.shape.flags |= IMF_IMAGE_ALPHA | IMF_IMAGE_PREMULTIPLIED;
    memory_image *input = memory_image_new(&info);
    ck_assert_ptr_nonnull(input);
    for (int i = 0; i < 2 * 21 * 13; i++)
        set_sample(input, i / 2 % 21, i / 2 / 21, i % 2, (float)(i / 2 * 37 % 256));

    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        chain_result result = run_chain(chains[i], input, NULL);
        const imf_image *out = shape_of(result.image);
        ck_assert(image_has_alpha(out));
        for (int y = 0; y < out->height; y++) {
            for (int x = 0; x < out->width; x++)
                ck_assert_float_eq(sample_at(result.image, x, y, 1),
                                   sample_at(result.image, x, y, 0));
        }
        chain_result_free(&result);
    }
    memory_image_free(input);
}

/* Of a 40 x 20 image at 300 x 150 dpi, whose pixels are 0.5 um by 2 s. */
static void assert_calibration(const char *chain, const char *roi, double origin_x,
                               const char *expected)
{
    image_info info = image_info_make(IMF_U8, 40, 20, 1);
    imf_image *in = &info.shape;
    in->unit = "um", in->pixel_width = 0.5, in->x_dpi = 300, in->origin_x = origin_x;
    in->y_unit = "s", in->pixel_height = 2, in->y_dpi = 150, in->origin_y = origin_x / 2;
    memory_image *input = memory_image_new(&info);
    ck_assert_ptr_nonnull(input);

    chain_result result = run_chain(chain, input, roi);
    const imf_image *out = shape_of(result.image);
    char actual[128];
    snprintf(actual, sizeof actual, "%g %s by %g %s from %g,%g at %g,%g", out->pixel_width,
             out->unit, out->pixel_height, out->y_unit, out->origin_x, out->origin_y, out->x_dpi,
             out->y_dpi);
    ck_assert_str_eq(actual, expected);
    chain_result_free(&result);
    memory_image_free(input);
}

START_TEST(calibration_follows_the_pixels)
{
    assert_calibration("resize width=20 height=80", NULL, 8, "1 um by 0.5 s from 4,16 at 150,600");
    assert_calibration("resize width=20", "2,1,10,5", 8, "0.25 um by 1 s from 12,6 at 600,300");
    assert_calibration("crop x=10 y=1", NULL, 8, "0.5 um by 2 s from -2,3 at 300,150");
    assert_calibration("flip axis=horizontal", NULL, 8, "0.5 um by 2 s from 31,4 at 300,150");
    assert_calibration("flip axis=vertical", NULL, 8, "0.5 um by 2 s from 8,15 at 300,150");
    assert_calibration("flip", "2,1,10,5", 8, "0.5 um by 2 s from 8,4 at 300,150");
    assert_calibration("rotate angle=90", NULL, 8, "2 s by 0.5 um from 15,8 at 150,300");
    assert_calibration("rotate angle=180", NULL, 8, "0.5 um by 2 s from 31,15 at 300,150");
    assert_calibration("rotate angle=270", NULL, 8, "2 s by 0.5 um from 4,31 at 150,300");
    assert_calibration("rotate angle=-90", NULL, 8, "2 s by 0.5 um from 4,31 at 150,300");
    assert_calibration("crop x=10 + flip + rotate", NULL, 0, "2 s by 0.5 um from 0,0 at 150,300");
}

START_TEST(impossible_requests_are_refused_with_the_reason)
{
    assert_refused("resize", NULL, "give a width, a height or both");
    assert_refused("resize width=0", NULL, "width");
    assert_refused("resize height=1000000000", NULL, "2000000000 x 1000000000");
    assert_refused("crop", NULL, "or a selection");
    assert_refused("crop x=20", NULL, "outside the image, which is 20 x 10");
    assert_refused("crop x=5 width=16", NULL, "there is room for 15 x 10");
    assert_refused("crop y=5 height=2147483647", NULL, "there is room for 20 x 5");
    assert_refused("rotate angle=45", NULL, "angle");
}

/* Each colour is flat where it can be seen, and noise where alpha is 0. */
START_TEST(transparent_pixels_add_no_colour_to_a_resized_image)
{
    const char *chains[] = {"resize width=9", "resize width=50 height=9", "resize height=31",
                            "resize width=47 interpolation=bicubic"};
    const imf_type type = _i;
    image_info info = image_info_make(type, 21, 13, 3);
    info.shape.flags |= IMF_IMAGE_ALPHA;
    memory_image *input = memory_image_new(&info);
    ck_assert_ptr_nonnull(input);
    fill_with_noise(input, &(random_state){1});
    const float white = type == IMF_U8 ? 255 : type == IMF_U16 ? 65535 : 1;
    for (int i = 0; i < 21 * 13; i++) {
        const int x = i % 21, y = i / 21;
        set_sample(input, x, y, 3, x < 6 ? white : x < 12 ? white / 3 : 0);
        for (int color = 0; color < 3 && x < 12; color++)
            set_sample(input, x, y, color, 100.0f + 50 * color);
    }

    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        chain_result result = run_chain(chains[i], input, NULL);
        const imf_image *out = shape_of(result.image);
        for (int at = 0; at < 3 * out->width * out->height; at++) {
            const int x = at / 3 % out->width, y = at / 3 / out->width, color = at % 3;
            if (sample_at(result.image, x, y, 3) > white / 300)
                ck_assert_float_eq_tol(sample_at(result.image, x, y, color), 100 + 50 * color, 0.1);
        }
        chain_result_free(&result);
    }
    memory_image_free(input);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, resize_equals_the_plain_one);
    tcase_add_test(tests, resize_has_no_seams);
    tcase_add_test(tests, rotate_by_equals_the_plain_one);
    tcase_add_loop_test(tests, bin_equals_the_plain_one, IMF_U8, IMF_F32 + 1);
    tcase_add_test(tests, sides_that_are_left_out_follow_from_the_others);
    tcase_add_test(tests, rotate_moves_each_pixel);
    tcase_add_test(tests, flip_mirrors_the_selection_in_place);
    tcase_add_test(tests, crop_keeps_the_rectangle);
    tcase_add_test(tests, alpha_moves_with_the_colours);
    tcase_add_loop_test(tests, transparent_pixels_add_no_colour_to_a_resized_image, IMF_U8,
                        IMF_F32 + 1);
    tcase_add_test(tests, calibration_follows_the_pixels);
    tcase_add_test(tests, impossible_requests_are_refused_with_the_reason);
}
