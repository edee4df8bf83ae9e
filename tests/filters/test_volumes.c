#include "plain_volumes.h"
#include "varied_images.h"

#include "graph/run.h"

#include <math.h>
#include <stdio.h>

/* The filter must give `expected` both when it has the whole volume at once, and when it streams
 * a few slices at a time. Frees both images. */
static void assert_streams(const char *text, memory_image *in, memory_image *expected, int slices)
{
    chain_result streamed =
        try_chain_with(NULL, text, in, &(run_options){.most_slices_per_call = slices});
    assert_ok(streamed.image, streamed.err);
    assert_close_image(streamed.image, expected, 0, text);
    chain_result_free(&streamed);
    assert_chain_turns(text, in, NULL, expected);
}

/* Sides are often 1, and one volume in five is wider than a GPU's warp or the CPU's strip takes. */
static memory_image *random_volume(random_state *r, imf_type type, int deepest)
{
    const bool is_wide = random_between(r, 0, 4) == 0;
    const int width = is_wide ? random_between(r, 500, 600) : random_between(r, 1, 40);
    memory_image *volume = new_volume(type, width, random_between(r, 1, is_wide ? 4 : 12),
                                      random_between(r, 1, is_wide ? 3 : deepest));
    fill_with_noise(volume, r);
    return volume;
}

static void scatter(memory_image *volume, random_state *r, float value, int count)
{
    const imf_image *shape = shape_of(volume);
    for (int i = 0; i < count; i++) {
        const int x = random_between(r, 0, shape->width - 1);
        const int y = random_between(r, 0, shape->height - 1);
        set_sample(volume, x, y, random_between(r, 0, shape->depth - 1), value);
    }
}

static const char *const ranks[] = {"median", "mean", "min", "max", "variance"};

/* These reach each of the GPU's sorting networks, full and part empty, and pass the largest. */
static const double windows[][3] = {{1, 1, 1},   {1.5, 1.5, 1.5}, {2, 2, 2}, {2.3, 2.3, 2.3},
                                    {3, 3, 3},   {4, 3, 2.4},     {2, 2, 1}, {3.5, 3.2, 3},
                                    {0, 0.9, 2}, {19, 1, 0},      {0, 0, 0}};

START_TEST(rank_filters_match_plain)
{
    random_state r = {_i};
    for (size_t w = 0; w < COUNT_OF(windows); w++) {
        for (imf_type type = IMF_U8; type <= IMF_F32; type++) {
            memory_image *in = random_volume(&r, type, 9);
            const float specials[] = {NAN, INFINITY, -INFINITY, 0.0f, -0.0f};
            for (size_t i = 0; type == IMF_F32 && w % 2 && i < COUNT_OF(specials); i++)
                scatter(in, &r, specials[i], 4);
            char text[100];
            snprintf(text, sizeof text, "%s-3d radius=%g radius-y=%g radius-z=%g", ranks[_i],
                     windows[w][0], windows[w][1], windows[w][2]);
            assert_streams(text, in, plain_rank_3d(in, ranks[_i], windows[w]), 1 + (int)w % 3);
        }
    }
}

/* The random volumes are too low for a large window to fit in them whole. A GPU's warp treats all
 * its windows as cut if one is, so the rows are longer than two warps. */
START_TEST(medians_match_plain_away_from_the_border)
{
    random_state r = {0};
    for (size_t w = 0; w < 6; w++) {
        for (imf_type type = IMF_U8; type <= IMF_F32; type++) {
            memory_image *in = new_volume(type, 132 + type, 8, 7);
            fill_with_noise(in, &r);
            char text[100];
            snprintf(text, sizeof text, "median-3d radius=%g radius-y=%g radius-z=%g",
                     windows[w][0], windows[w][1], windows[w][2]);
            assert_streams(text, in, plain_rank_3d(in, "median", windows[w]), 3);
        }
    }
}

/* On a GPU these have one to 32 threads for a voxel, and the last is too large for shared
 * memory. A few neighbouring values leave most of the keys' bits alike. */
START_TEST(large_medians_match_plain)
{
    static const double radii[][3] = {
        {3.2, 3.2, 3.2}, {5, 5, 5}, {7, 7, 7}, {19, 19, 19}, {2, 45, 40}};
    random_state r = {_i};
    for (imf_type type = IMF_U8; type <= IMF_F32; type++) {
        memory_image *in =
            radii[_i][1] > 10 ? new_volume(type, 35, 3, 4) : new_volume(type, 270, 7, 6);
        fill_with_noise(in, &r);
        FOR_EACH_SAMPLE (in, x, y, z)
            if (x > 100)
                set_sample(in, x, y, z, (float)(x > 240 ? 7 : 130 + 4 * random_between(&r, 0, 2)));
        char text[100];
        snprintf(text, sizeof text, "median-3d radius=%g radius-y=%g radius-z=%g", radii[_i][0],
                 radii[_i][1], radii[_i][2]);
        assert_streams(text, in, plain_rank_3d(in, "median", radii[_i]), 3);
    }
}

START_TEST(of_two_zeros_the_earlier_is_the_extreme)
{
    const float row[] = {-1, -0.0f, 0.0f, -0.0f}, expected[] = {-0.0f, -0.0f, -0.0f, 0.0f};
    memory_image *in = image_of(IMF_F32, 4, 1, row), *answer = image_of(IMF_F32, 4, 1, expected);
    chain_result result = run_chain("max-3d radius=1", in, NULL);
    assert_same_image(result.image, answer, "max-3d");
    chain_result_free(&result);
    memory_image_free(in);
    memory_image_free(answer);
}

START_TEST(gaussian_matches_plain)
{
    static const double sigmas[][3] = {{2, 2, 2},     {1, 1, 0},   {0, 0, 0.6},
                                       {0.7, 3, 8.5}, {9, 0, 1},   {0, 12, 9},
                                       {10, 10, 30},  {1, 1, 500}, {0, 0, 0}};
    random_state r = {1};
    for (size_t s = 0; s < COUNT_OF(sigmas); s++) {
        for (imf_type type = IMF_U8; type <= IMF_F32; type++) {
            memory_image *in = random_volume(&r, type, 40);
            char text[100];
            snprintf(text, sizeof text, "gaussian-3d sigma-x=%g sigma-y=%g sigma-z=%g",
                     sigmas[s][0], sigmas[s][1], sigmas[s][2]);
            assert_streams(text, in, plain_gaussian_3d(in, sigmas[s]), 1 + (int)s % 4);
        }
    }
}

START_TEST(a_large_sigma_streams_through_a_stack_deeper_than_its_reach)
{
    static const double sigmas[][3] = {{0, 0, 8.5}, {0, 0, 9}, {0, 0, 13}};
    random_state r = {2};
    for (size_t s = 0; s < COUNT_OF(sigmas); s++) {
        memory_image *in = new_volume(IMF_F32, 3, 2, 200);
        fill_with_noise(in, &r);
        char text[60];
        snprintf(text, sizeof text, "gaussian-3d sigma=0 sigma-z=%g", sigmas[s][2]);
        assert_streams(text, in, plain_gaussian_3d(in, sigmas[s]), 7);
    }
}

START_TEST(reslice_moves_every_sample)
{
    random_state r = {3};
    memory_image *in = new_volume(IMF_U8 + _i, 70, 67, 3);
    memory_image *top = new_volume(IMF_U8 + _i, 70, 3, 67),
                 *left = new_volume(IMF_U8 + _i, 66, 3, 65);
    fill_with_noise(in, &r);
    for (int z = 0; z < 3; z++) {
        for (int y = 0; y < 67; y++) {
            for (int x = 0; x < 70; x++) {
                set_sample(top, x, z, y, sample_at(in, x, y, z));
                if (x >= 5 && y >= 1)
                    set_sample(left, y - 1, z, x - 5, sample_at(in, x, y, z));
            }
        }
    }
    assert_chain_gives("reslice from=top", in, NULL, top, 0);
    assert_chain_turns("reslice from=left", in, "5,1,65,66", left);
}

static void calibrate(memory_image *image, double width, double height, double depth)
{
    imf_image *shape = &image->source.info.shape;
    shape->unit = shape->y_unit = "um";
    shape->pixel_width = width;
    shape->pixel_height = height;
    shape->pixel_depth = depth;
}

START_TEST(reslice_permutes_the_calibration)
{
    memory_image *in = new_volume(IMF_U8, 2, 3, 4);
    calibrate(in, 0.25, 0.5, 2);
    chain_result result = run_chain("reslice from=left", in, NULL);
    const imf_image *out = shape_of(result.image);
    ck_assert(out->pixel_width == 0.5 && out->pixel_height == 2 && out->pixel_depth == 0.25);
    chain_result_free(&result);
    memory_image_free(in);
}

/* Balls that overlap, with some voxels changed at random. */
static memory_image *random_mask(random_state *r)
{
    const int width = random_between(r, 1, 70), height = random_between(r, 1, 16);
    const int depth = random_between(r, 1, 10), voxels = width * height * depth;
    memory_image *mask = new_volume(IMF_U8, width, height, depth);
    for (int balls = random_between(r, 0, 14); balls > 0; balls--) {
        const int centre = random_between(r, 0, voxels - 1), square = random_between(r, 2, 50);
        for (int i = 0; i < voxels; i++) {
            const int x = i % width, y = i / width % height, z = i / width / height;
            const int dx = x - centre % width, dy = y - centre / width % height;
            const int dz = z - centre / width / height;
            if (dx * dx + dy * dy + dz * dz <= square)
                set_sample(mask, x, y, z, 255);
        }
    }
    const int changed[] = {0, voxels / 100, voxels / 3};
    scatter(mask, r, 255, changed[random_between(r, 0, 2)]);
    scatter(mask, r, 0, changed[random_between(r, 0, 2)]);
    if (random_between(r, 0, 1))
        calibrate(mask, 0.3, random_between(r, 0, 1) ? 0.3 : 0.41, 0.1 + random_unit(r));
    return mask;
}

START_TEST(mask_filters_match_plain)
{
    random_state r = {4};
    for (int i = 0; i < 40; i++) {
        memory_image *mask = random_mask(&r);
        assert_chain_gives("particles-3d", mask, NULL, plain_labels_3d(mask, 26), 0);
        assert_chain_gives("particles-3d connectivity=6", mask, NULL, plain_labels_3d(mask, 6), 0);
        assert_chain_gives("fill-holes-3d", mask, NULL, plain_fill_holes_3d(mask), 0);
        assert_chain_gives("distance-map-3d", mask, NULL, plain_distance_map_3d(mask), 0);

        const double tolerances[] = {0.5, 0, 0.2, 1.5};
        char text[40];
        snprintf(text, sizeof text, "watershed-3d tolerance=%g", tolerances[i % 4]);
        assert_chain_turns(text, mask, NULL, plain_watershed_3d(mask, tolerances[i % 4]));
    }
}

/* Its ridge has many small peaks, and each passes its level on to those below. */
START_TEST(watershed_of_a_beaded_cone_matches_plain)
{
    enum { LENGTH = 64, SIDE = 13 };
    memory_image *mask = new_volume(IMF_U8, LENGTH, SIDE, SIDE);
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < LENGTH; x++)
                if (hypot(y - 6.3, z - 5.8) <= 1 + 4.5 * x / LENGTH - (x % 9 == 0))
                    set_sample(mask, x, y, z, 255);
    assert_chain_turns("watershed-3d tolerance=2.5", mask, NULL, plain_watershed_3d(mask, 2.5));
}

START_TEST(regions_of_the_particles_give_their_table)
{
    random_state r = {5};
    for (int i = 0; i < 10; i++) {
        memory_image *in = random_volume(&r, IMF_F32, 9);
        chain_result particles = run_chain(
            "threshold lower=800 + particles-3d connectivity=6 redirect=@input", in, NULL);
        chain_result regions = run_chain("threshold lower=800 + particles-3d connectivity=6 "
                                         "type=gray32 + regions-3d redirect=@input",
                                         in, NULL);
        ck_assert_msg(strcmp(particles.table, regions.table) == 0, "%.500s", regions.table);
        chain_result_free(&particles);
        chain_result_free(&regions);
        memory_image_free(in);
    }
}

START_TEST(more_than_65535_objects_need_gray32)
{
    enum { SIDE = 82, DOTS = SIDE / 2 * (SIDE / 2) * (SIDE / 2) };
    memory_image *dots = new_volume(IMF_U8, SIDE, SIDE, SIDE);
    for (int z = 0; z < SIDE; z += 2)
        for (int y = 0; y < SIDE; y += 2)
            for (int x = 0; x < SIDE; x += 2)
                set_sample(dots, x, y, z, 255);
    const char *const filters[] = {"particles-3d", "watershed-3d"};
    assert_refused(filters[_i], dots, "add type=gray32");

    char text[40];
    snprintf(text, sizeof text, "%s type=gray32", filters[_i]);
    chain_result result = run_chain(text, dots, NULL);
    ck_assert_float_eq(sample_at(result.image, SIDE - 2, SIDE - 2, SIDE - 2), DOTS);
    if (result.table)
        ck_assert_double_eq(table_number(result.table, DOTS - 1, "Z"), SIDE - 1.5);
    chain_result_free(&result);
    memory_image_free(dots);
}

START_TEST(objects_are_measured_a_portion_at_a_time)
{
    enum { SIDE = 52, OBJECTS = SIDE * SIDE * SIDE / 2 };
    memory_image *in = new_volume(_i ? IMF_F32 : IMF_U16, SIDE, SIDE, SIDE);
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = (y + z + 1) % 2; x < SIDE; x += 2)
                set_sample(in, x, y, z, (float)(1 + x + 100 * z));
    chain_result result = run_chain(
        "threshold lower=1 + particles-3d connectivity=6 type=gray32 redirect=@input", in, NULL);
    ck_assert_double_eq(table_number(result.table, 0, "Sum"), 2);
    ck_assert_double_eq(table_number(result.table, OBJECTS - 1, "Sum"), SIDE + 100 * (SIDE - 1));
    chain_result_free(&result);
    memory_image_free(in);
}

/* So many runs are summed in several copies of the object's record. */
START_TEST(an_object_of_very_many_runs_is_measured_whole)
{
    enum { WIDTH = 70, SIDE = 124, VOXELS = WIDTH * SIDE * SIDE / 2 };
    memory_image *board = new_volume(IMF_U8, WIDTH, SIDE, SIDE + 1);
    for (int z = 1; z <= SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = (y + z) % 2; x < WIDTH; x += 2)
                set_sample(board, x, y, z, 255);
    chain_result result = run_chain("particles-3d redirect=@input", board, NULL);
    const struct {
        const char *column;
        double value;
    } expected[] = {{"Voxels", VOXELS}, {"X", WIDTH / 2.0},     {"Z", SIDE / 2.0 + 1},
                    {"BZ", 1},          {"Width", WIDTH},       {"Depth", SIDE},
                    {"Min", 255},       {"Sum", 255.0 * VOXELS}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_double_eq(table_number(result.table, 0, expected[i].column), expected[i].value);
    chain_result_free(&result);
    memory_image_free(board);
}

START_TEST(a_threshold_before_a_volume_must_say_which_histogram)
{
    random_state r = {6};
    memory_image *in = new_volume(IMF_U8, 6, 5, 4);
    fill_with_noise(in, &r);
    assert_refused("threshold + erode + particles-3d", in, "stack-histogram=true");
    assert_refused("threshold method=otsu + fill-holes-3d", in, "stack-histogram=false");
    assert_refused("auto-threshold + fill-holes-3d", in, "auto-threshold stack-histogram=true");
    assert_refused("convert type=gray32 + nan-background + mean-3d", in, "nan-background stack");
    const char *const decided[] = {"auto-threshold stack-histogram=true + fill-holes-3d",
                                   "auto-threshold stack-histogram=false + fill-holes-3d",
                                   "threshold stack-histogram=true + fill-holes-3d",
                                   "threshold stack-histogram=false + fill-holes-3d",
                                   "threshold lower=9 + fill-holes-3d",
                                   "median-3d + threshold"};
    for (size_t i = 0; i < COUNT_OF(decided); i++) {
        chain_result result = run_chain(decided[i], in, NULL);
        chain_result_free(&result);
    }
    memory_image_free(in);
}

START_TEST(refusals_name_the_cause)
{
    memory_image *mask = new_volume(IMF_U8, 4, 4, 4), *color = new_image(IMF_U8, 4, 4, 3);
    assert_refused("median-3d radius=26", mask, "use a radius below 25");
    assert_refused("convert type=gray8 + threshold lower=1 + particles-3d redirect=@input", color,
                   "one channel at a time");
    calibrate(mask, 1e-6, 1e-6, 1);
    assert_refused("distance-map-3d", mask, "check the calibration");
    calibrate(mask, 1, 1, 1);
    mask->source.info.shape.z_unit = "sec";
    assert_refused("watershed-3d", mask, "calibrated=false");
    assert_refused("particles-3d", mask, "its depth in 'sec'");
    memory_image_free(mask);
    memory_image_free(color);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rank_filters_match_plain, 0, COUNT_OF(ranks));
    tcase_add_test(tests, medians_match_plain_away_from_the_border);
    tcase_add_loop_test(tests, large_medians_match_plain, 0, 5);
    tcase_add_test(tests, of_two_zeros_the_earlier_is_the_extreme);
    tcase_add_test(tests, gaussian_matches_plain);
    tcase_add_test(tests, a_large_sigma_streams_through_a_stack_deeper_than_its_reach);
    tcase_add_loop_test(tests, reslice_moves_every_sample, 0, 3);
    tcase_add_test(tests, reslice_permutes_the_calibration);
    tcase_add_test(tests, mask_filters_match_plain);
    tcase_add_test(tests, watershed_of_a_beaded_cone_matches_plain);
    tcase_add_test(tests, regions_of_the_particles_give_their_table);
    tcase_add_loop_test(tests, more_than_65535_objects_need_gray32, 0, 2);
    tcase_add_loop_test(tests, objects_are_measured_a_portion_at_a_time, 0, 2);
    tcase_add_test(tests, an_object_of_very_many_runs_is_measured_whole);
    tcase_add_test(tests, a_threshold_before_a_volume_must_say_which_histogram);
    tcase_add_test(tests, refusals_name_the_cause);
}
