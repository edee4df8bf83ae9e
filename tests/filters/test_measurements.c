/* ImageJ's own answers are under tests/imagej. These tests cover what small images cannot: objects
 * that a GPU leaves to the host, more objects than one portion, and what ImageJ does not have. */
#include "test_measurements.h"

#include "masks.h"
#include "varied_images.h"

#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

chain_result run_with_image(const char *chain, memory_image *image, const char *name,
                            const memory_image *other)
{
    char whole[512];
    snprintf(whole, sizeof whole, "%s %s=%s", chain, name, save_tiff(other, "other.tif"));
    return run_chain(whole, image, NULL);
}

void assert_cell(const char *table, int row, const char *column, double expected)
{
    const double actual = table_number(table, row, column);
    if (!(fabs(actual - expected) <= 1e-12 * fabs(expected)))
        ck_abort_msg("%s of row %d is %.17g, not %.17g", column, row, actual, expected);
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float commonest(const float *sorted, int count)
{
    int best = 0, most = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end] == sorted[first])
            end++;
        if (end - first > most) {
            best = first;
            most = end - first;
        }
    }
    return sorted[best];
}

/* Checks a row against the values of the pixels that have `label`, taken one by one. */
static void assert_values(const char *table, int row, const memory_image *labels, int label,
                          const memory_image *image)
{
    float *values = new_array((size_t)width_of(image) * height_of(image), sizeof *values);
    int n = 0;
    double sum = 0, weighted_x = 0, second = 0, fourth = 0;
    FOR_EACH_SAMPLE (image, x, y, plane) {
        if (sample_at(labels, x, y, plane) != (float)label)
            continue;
        sum += values[n] = sample_at(image, x, y, plane);
        weighted_x += (double)x * values[n++];
    }
    for (int i = 0; i < n; i++) {
        second += pow(values[i] - sum / n, 2) / n;
        fourth += pow(values[i] - sum / n, 4) / n;
    }
    qsort(values, (size_t)n, sizeof *values, by_value);
    const bool is_float = image->planes.type == IMF_F32;
    assert_cell(table, row, "Area", n);
    assert_cell(table, row, "RawIntDen", sum);
    assert_cell(table, row, "XM", weighted_x / sum + 0.5);
    assert_cell(table, row, "Median",
                is_float ? (values[(n - 1) / 2] + values[n / 2]) / 2 : values[n / 2]);
    if (!is_float)
        assert_cell(table, row, "Mode", commonest(values, n));
    ck_assert_double_eq_tol(table_number(table, row, "Kurt"), fourth / second / second - 3, 1e-8);
    free(values);
}

/* Each label has more runs than a GPU thread takes, and the first has more pixels too. */
START_TEST(large_scattered_labels_match_plain_sums)
{
    random_state r = {_i};
    memory_image *labels = new_image(IMF_U16, 601, 403, 1), *image = new_image(_i, 601, 403, 1);
    fill_with_noise(image, &r);
    static const int choices[8] = {7, 7, 7, 7, 7, 0, 300, 65535};
    FOR_EACH_SAMPLE (labels, x, y, plane)
        set_sample(labels, x, y, plane, (float)choices[random_between(&r, 0, 7)]);

    chain_result result = run_with_image("regions extra=all", image, "labels", labels);
    ck_assert_int_eq(table_rows(result.table), 3);
    for (int row = 0; row < 3; row++) {
        const int label = row ? choices[5 + row] : choices[0];
        assert_cell(result.table, row, "Region", label);
        assert_values(result.table, row, labels, label, image);
    }
    chain_result_free(&result);
    memory_image_free(labels);
    memory_image_free(image);
}

/* A lone object's ranks come from histograms, and those of several from a sort. */
START_TEST(a_second_label_does_not_change_the_ranks_of_the_first)
{
    random_state r = {_i};
    memory_image *labels = filled_mask(61, 40 + _i), *image = new_image(IMF_F32, 61, 40 + _i, 1);
    fill_with_noise(image, &r);
    set_sample(image, 3, 3, 0, NAN);
    set_sample(image, 4, 3, 0, -INFINITY);
    set_sample(labels, 0, 0, 0, 0);
    chain_result alone = run_with_image("regions extra=median,mode", image, "labels", labels);
    set_sample(labels, 0, 0, 0, 1);
    chain_result second = run_with_image("regions extra=median,mode", image, "labels", labels);
    assert_cell(alone.table, 0, "Median", table_number(second.table, 1, "Median"));
    assert_cell(alone.table, 0, "Mode", table_number(second.table, 1, "Mode"));
    chain_result_free(&alone);
    chain_result_free(&second);
    memory_image_free(labels);
    memory_image_free(image);
}

START_TEST(an_object_that_fills_the_image_is_the_same_to_each_filter)
{
    random_state r = {5};
    memory_image *mask = filled_mask(600, 450), *image = new_image(_i, 600, 450, 1);
    fill_with_noise(image, &r);
    chain_result results[] = {
        run_with_image("particles extra=all", mask, "redirect", image),
        run_with_image("regions extra=all", mask, "redirect", image),
        run_chain("measure extra=all", image, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_values(results[i].table, 0, mask, 255, image);
        assert_cell(results[i].table, 0, "Feret", 750);
        assert_cell(results[i].table, 0, "MinFeret", 450);
        assert_cell(results[i].table, 0, "Solidity", 1);
        chain_result_free(&results[i]);
    }
    memory_image_free(mask);
    memory_image_free(image);
}

/* A spiral has one loop, which the two filters find in different ways. They begin it at different
 * sides, which may cut one corner more or less. */
START_TEST(a_spiral_has_the_same_outline_as_a_particle_and_as_a_region)
{
    memory_image *mask = spiral_mask(301);
    chain_result particle = run_chain("particles extra=feret", mask, NULL);
    chain_result region = run_chain("regions extra=feret", mask, NULL);
    ck_assert_double_eq_tol(table_number(region.table, 0, "Perim."),
                            table_number(particle.table, 0, "Perim."), 0.6);
    assert_cell(region.table, 0, "Feret", 301 * sqrt(2));
    assert_cell(particle.table, 0, "Feret", 301 * sqrt(2));
    chain_result_free(&particle);
    chain_result_free(&region);
    memory_image_free(mask);
}

START_TEST(more_labels_than_a_portion_keep_their_rows)
{
    memory_image *mask = dotted_mask(512, 514), *image = new_image(IMF_U8, 512, 514, 1);
    set_sample(image, 510, 512, 0, 7);
    chain_result result =
        run_with_image("particles type=gray32 + regions extra=median,feret,center-of-mass", mask,
                       "redirect", image);
    ck_assert_int_eq(table_rows(result.table), 65792);
    assert_cell(result.table, 65791, "Region", 65792);
    assert_cell(result.table, 65791, "Median", 7);
    assert_cell(result.table, 65791, "FeretX", 510);
    assert_cell(result.table, 65791, "YM", 512.5);
    chain_result_free(&result);
    memory_image_free(mask);
    memory_image_free(image);
}

START_TEST(count_goes_by_centroids)
{
    memory_image *cells = ROW(IMF_F32, 9, 9, 9, 0, 2.5f, 2.5f, 2.5f, 2.5f, NAN, -4, 70000);
    /* Focus 4 is split, and its centroid lies in the background between its parts. */
    memory_image *foci = ROW(IMF_U8, 1, 0, 4, 0, 4, 2, 3, 3, 3, 5, 0);
    chain_result result = run_with_image("regions labels=@input", cells, "count", foci);
    ck_assert_int_eq(table_rows(result.table), 3);
    static const double expected[3][2] = {{2.5, 2}, {9, 1}, {70000, 0}};
    for (int row = 0; row < 3; row++) {
        assert_cell(result.table, row, "Region", expected[row][0]);
        assert_cell(result.table, row, "Count", expected[row][1]);
    }
    chain_result_free(&result);
    memory_image_free(cells);
    memory_image_free(foci);
}

START_TEST(count_takes_the_particles_of_a_mask)
{
    memory_image *cells = ROW(IMF_U8, 1, 1, 1, 1, 0, 2, 2, 2, 3);
    memory_image *foci = ROW(IMF_U8, 255, 0, 255, 255, 0, 0, 255, 0, 0);
    chain_result result = run_with_image("regions", cells, "count", foci);
    for (int row = 0; row < 3; row++)
        assert_cell(result.table, row, "Count", 2 - row);
    chain_result_free(&result);
    memory_image_free(cells);
    memory_image_free(foci);
}

START_TEST(regions_are_cut_by_a_selection)
{
    memory_image *labels = ROW(IMF_U8, 1, 1, 2, 2, 2, 3);
    chain_result result = run_chain("regions", labels, "3,0,3,1");
    ck_assert_int_eq(table_rows(result.table), 2);
    assert_cell(result.table, 0, "Region", 2);
    assert_cell(result.table, 0, "Area", 2);
    assert_same_image(result.image, labels, "regions");
    chain_result_free(&result);
    memory_image_free(labels);
}

START_TEST(signed_labels_and_values_are_their_numbers)
{
    memory_image *image = ROW(IMF_U16, 32770, 32770, 32768, 5, 32771);
    image->source.info.shape.flags |= IMF_IMAGE_SIGNED;
    chain_result regions = run_chain("regions extra=median,std", image, NULL);
    ck_assert_int_eq(table_rows(regions.table), 2);
    assert_cell(regions.table, 1, "Region", 3);
    assert_cell(regions.table, 0, "Median", 2);
    chain_result limited = run_chain("measure lower=0 extra=mode", image, NULL);
    assert_cell(limited.table, 0, "Mean", 1.75);
    assert_cell(limited.table, 0, "StdDev", sqrt(4.75 / 3));
    assert_cell(limited.table, 0, "Mode", 2);
    chain_result_free(&regions);
    chain_result_free(&limited);
    memory_image_free(image);
}

typedef enum label_kind { CLASSES, SPOTS, OWN_LABELS, RINGS, PICTURE, FRACTIONS } label_kind;

static float sample_of_kind(label_kind kind, int x, int y, random_state *r)
{
    switch (kind) {
    case CLASSES:
        return (float)random_between(r, 1, 32);
    case SPOTS:
        return random_between(r, 0, 19) ? 0 : (float)random_between(r, 1, 40);
    case OWN_LABELS:
        return (float)(64 * y + x + 1);
    case RINGS:
        return roundf(hypotf((float)x, (float)y));
    case PICTURE:
        return (float)((x / 16 == y / 16 ? 150 : 20) + random_between(r, 0, 19));
    default:
        return x < 32 ? 0.5f : 2;
    }
}

START_TEST(only_a_picture_is_refused_as_labels)
{
    memory_image *image = new_image(_i == FRACTIONS ? IMF_F32 : IMF_U16, 64, 64, 1);
    random_state r = {1};
    for (int i = 0; i < 64 * 64; i++)
        set_sample(image, i % 64, i / 64, 0, sample_of_kind(_i, i % 64, i / 64, &r));
    static const int counts[] = {32, 40, 64 * 64, 89, 40, 2};
    static const char *const chains[][2] = {{"regions", "regions labels=@input"},
                                            {"regions-3d", "regions-3d labels=@input"}};
    for (int i = 0; i < 2; i++) {
        if (_i >= PICTURE)
            assert_refused(chains[i][0], image, _i == PICTURE ? "scattered" : "not all whole");
        chain_result result = run_chain(chains[i][_i >= PICTURE], image, NULL);
        ck_assert_int_eq(table_rows(result.table), counts[_i]);
        chain_result_free(&result);
    }
    memory_image_free(image);
}

START_TEST(an_intensity_calibration_gives_the_values)
{
    static float values[256];
    for (int i = 0; i < 256; i++)
        values[i] = 100 - (float)(i * i);
    memory_image *image = ROW(IMF_U8, 1, 1, 2, 4, 5);
    image->source.info.shape.values = values;
    chain_result result = run_chain(_i ? "measure extra=all" : "measure", image, NULL);
    assert_cell(result.table, 0, "Mean", 100 - 47 / 5.0);
    assert_cell(result.table, 0, "Min", 75);
    assert_cell(result.table, 0, "Max", 99);
    if (_i) {
        assert_cell(result.table, 0, "Median", 96);
        assert_cell(result.table, 0, "Mode", 99);
        assert_cell(result.table, 0, "IntDen", 453);
        assert_cell(result.table, 0, "RawIntDen", 13);
    }
    chain_result_free(&result);
    memory_image_free(image);
}

START_TEST(a_centroid_leaves_nan_out_unless_an_ellipse_is_fitted)
{
    memory_image *image = ROW(IMF_F32, NAN, NAN, 1, 3);
    chain_result plain = run_chain("measure extra=centroid", image, NULL);
    chain_result fitted = run_chain("measure extra=centroid,ellipse", image, NULL);
    assert_cell(plain.table, 0, "X", 3);
    assert_cell(fitted.table, 0, "X", 2);
    chain_result_free(&plain);
    chain_result_free(&fitted);
    memory_image_free(image);
}

START_TEST(extras_come_in_one_order_and_only_once)
{
    static const char *const cases[][2] = {
        {"measure extra=median,STD,,bounds,", ",Min,Max,Unit,BX,BY,Width,Height,Median"},
        {"particles extra=shape,centroid,std", ",Circ.,Unit,StdDev,AR,Round,Solidity"},
        {"regions extra=mode count=@input", ",Circ.,Unit,Mode,Count"},
        {"particles summarize=true extra=shape,bounds",
         "N,Count,Total Area,Average Size,%Area,Mean,Perim.,Circ.,Unit,Solidity"},
    };
    memory_image *mask = filled_mask(3, 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        chain_result result = run_chain(cases[i][0], mask, NULL);
        assert_contains(result.table, cases[i][1]);
        chain_result_free(&result);
    }
    memory_image_free(mask);
}

/* Values that differ only in their last digits would cancel in plain sums of squares. */
START_TEST(colocalize_pairs_channels_within_each_frame)
{
    image_info info = image_info_make(IMF_F32, 4, 3, 1);
    info.shape.channels = info.shape.frames = 2;
    memory_image *image = memory_image_new(&info);
    ck_assert_ptr_nonnull(image);
    FOR_EACH_SAMPLE (image, x, y, plane)
        set_sample(image, x, y, plane, (float)(16000000 + (plane == 3 ? -1 : 1) * (x + 5 * y)));

    chain_result one =
        run_chain("channel index=1 + colocalize with=@input with-channel=2", image, NULL);
    ck_assert_int_eq(table_rows(one.table), 2);
    ck_assert_double_eq_tol(table_number(one.table, 0, "Pearson"), 1, 1e-9);
    ck_assert_double_eq_tol(table_number(one.table, 1, "Pearson"), -1, 1e-9);
    chain_result both = run_chain("colocalize with=@input with-channel=1", image, NULL);
    for (int row = 0; row < 4; row++)
        ck_assert_double_eq_tol(table_number(both.table, row, "Pearson"), row == 3 ? -1 : 1, 1e-9);
    assert_refused("channel index=1 + colocalize with=@input", image, "with-channel=");
    assert_refused("colocalize with=@input with-channel=3", image, "only 2");
    chain_result_free(&one);
    chain_result_free(&both);
    memory_image_free(image);
}

START_TEST(a_profile_has_both_ends_and_is_0_beyond_the_image)
{
    memory_image *image = ROW(IMF_U8, 10, 20, 40);
    chain_result line = run_chain("profile line=-1.5,0,3.5,0", image, NULL);
    static const double expected[] = {0, 10, 15, 30, 40, 0};
    ck_assert_int_eq(table_rows(line.table), COUNT_OF(expected));
    for (int row = 0; row < (int)COUNT_OF(expected); row++)
        assert_cell(line.table, row, "Value", expected[row]);
    chain_result_free(&line);
    memory_image_free(image);

    image = new_image(IMF_U16, 2, 201, 1);
    FOR_EACH_SAMPLE (image, x, y, plane)
        set_sample(image, x, y, plane, (float)(x * y));
    chain_result columns = run_chain("profile", image, "1,10,1,191");
    assert_cell(columns.table, 0, "Value", 105);
    chain_result_free(&columns);
    memory_image_free(image);
}

START_TEST(measuring_refuses_what_cannot_work)
{
    assert_refused("measure extra=ferret", NULL, "'ferret'; it takes all, std, mode, centroid, c");
    assert_refused("measure lower=1 limit=otsu", NULL, "leave out limit=");
    assert_refused("measure lower=2 upper=1", NULL, "above upper=");
    assert_refused("measure dark=false", NULL, "limit=");
    assert_refused("particles min-circularity=0.6 max-circularity=0.5", NULL, "no particle");
    assert_refused("profile line=1,2,3", NULL, "X1,Y1,X2,Y2");
    assert_refused("profile line=1,2,nan,4", NULL, "X1,Y1,X2,Y2");
    assert_refused("profile line=1,2,1,2", NULL, "half a pixel");
    assert_refused("particles numbers=true", NULL, "show=overlay");
    assert_refused("particles type=gray32 show=mask", NULL, "count mask");

    memory_image *color = new_image(IMF_U8, 4, 4, 3);
    assert_refused("measure lower=1", color, "gray");
    assert_refused("regions", color, "labels=");
    memory_image_free(color);

    memory_image *wide = ROW(IMF_F32, 1, 1 << 24);
    wide->source.info.shape.flags |= IMF_IMAGE_WIDE_INTEGERS;
    assert_refused("regions", wide, "cannot be told apart");
    memory_image_free(wide);
}

/* The sums round at every step, and those of signed samples wander across powers of two. */
START_TEST(threads_add_a_large_object_up_as_one_does)
{
    static const imf_type types[] = {IMF_U8, IMF_U16, IMF_U16, IMF_F32};
    random_state r = {(uint64_t)_i + 1};
    image_info info = image_info_make(types[_i], 801, 700, 1);
    info.shape.flags |= _i == 2 ? IMF_IMAGE_SIGNED : 0;
    memory_image *image = varied_image(&info, false, &r);
    const char *chain = "measure extra=skewness,kurtosis,center-of-mass";
    parallel_set_threads(1);
    chain_result serial = run_chain(chain, image, NULL);
    parallel_set_threads(8);
    chain_result shared = run_chain(chain, image, NULL);
    parallel_set_threads(0);
    ck_assert_str_eq(shared.table, serial.table);
    chain_result_free(&serial);
    chain_result_free(&shared);
    memory_image_free(image);
}

void add_measurement_tests(TCase *tests)
{
    tcase_add_loop_test(tests, threads_add_a_large_object_up_as_one_does, 0, 4);
    tcase_add_loop_test(tests, large_scattered_labels_match_plain_sums, IMF_U8, IMF_F32 + 1);
    tcase_add_loop_test(tests, an_object_that_fills_the_image_is_the_same_to_each_filter, IMF_U8,
                        IMF_F32 + 1);
    tcase_add_loop_test(tests, a_second_label_does_not_change_the_ranks_of_the_first, 0, 2);
    tcase_add_test(tests, a_spiral_has_the_same_outline_as_a_particle_and_as_a_region);
    tcase_add_test(tests, more_labels_than_a_portion_keep_their_rows);
    tcase_add_test(tests, count_goes_by_centroids);
    tcase_add_test(tests, count_takes_the_particles_of_a_mask);
    tcase_add_test(tests, regions_are_cut_by_a_selection);
    tcase_add_test(tests, signed_labels_and_values_are_their_numbers);
    tcase_add_loop_test(tests, only_a_picture_is_refused_as_labels, 0, FRACTIONS + 1);
    tcase_add_loop_test(tests, an_intensity_calibration_gives_the_values, 0, 2);
    tcase_add_test(tests, a_centroid_leaves_nan_out_unless_an_ellipse_is_fitted);
    tcase_add_test(tests, extras_come_in_one_order_and_only_once);
    tcase_add_test(tests, colocalize_pairs_channels_within_each_frame);
    tcase_add_test(tests, a_profile_has_both_ends_and_is_0_beyond_the_image);
    tcase_add_test(tests, measuring_refuses_what_cannot_work);
}
