#include "test_levels.h"
#include "varied_images.h"

#include <math.h>
#include <stdlib.h>

/* An image with a selection: none, a rectangle, or scattered pixels within one. */
typedef struct trial {
    memory_image *image, *inside;
    const char *roi;
    char rectangle[64];
    double *values; /* the finite gray values selected, in ascending order */
    int count;
} trial;

static double gray_at(const memory_image *image, int x, int y)
{
    if (image->planes.depth == 1)
        return sample_at(image, x, y, 0);
    double mean = 0;
    for (int color = 0; color < 3; color++)
        mean += sample_at(image, x, y, color) * (1.0 / 3);
    return image->planes.type == IMF_F32 ? (float)mean : trunc(mean + 0.5);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void choose_selection(trial *t, random_state *r)
{
    const int width = t->image->planes.width, height = t->image->planes.height;
    const int kind = random_between(r, 0, 2);
    imf_rect area = {0, 0, width, height};
    if (kind > 0) {
        area.x = random_between(r, 0, width / 4);
        area.y = random_between(r, 0, height / 4);
        area.width -= area.x + random_between(r, 0, width / 4);
        area.height -= area.y + random_between(r, 0, height / 4);
    }
    t->inside = new_image(IMF_U8, width, height, 1);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            set_sample(t->inside, x, y, 0, kind < 2 || x == area.x || random_between(r, 0, 1));
    snprintf(t->rectangle, sizeof t->rectangle, "%d,%d,%d,%d", area.x, area.y, area.width,
             area.height);
    t->roi = kind == 0 ? NULL : kind == 1 ? t->rectangle : save_tiff(t->inside, "selection.tif");
}

static void begin_trial(trial *t, const image_info *info, bool infinities, random_state *r)
{
    *t = (trial){.image = varied_image(info, infinities, r)};
    choose_selection(t, r);
    t->values = malloc(sizeof(double) * info->shape.width * info->shape.height);
    ck_assert_ptr_nonnull(t->values);
    FOR_EACH_SAMPLE (t->inside, x, y, plane) {
        if (sample_at(t->inside, x, y, plane) && isfinite(gray_at(t->image, x, y)))
            t->values[t->count++] = gray_at(t->image, x, y);
    }
    qsort(t->values, t->count, sizeof(double), ascending);
}

static void end_trial(trial *t)
{
    memory_image_free(t->image);
    memory_image_free(t->inside);
    free(t->values);
}

static void assert_cell(const char *table, const char *column, double expected)
{
    ck_assert_double_eq_tol(table_number(table, 0, column), expected, 1e-9 * (1 + fabs(expected)));
}

static void check_measure(const trial *t)
{
    double mean = 0, squares = 0;
    for (int i = 0; i < t->count; i++)
        mean += t->values[i] / t->count;
    for (int i = 0; i < t->count; i++)
        squares += (t->values[i] - mean) * (t->values[i] - mean);

    chain_result result = run_chain("measure", t->image, t->roi);
    assert_same_image(result.image, t->image, "measure");
    assert_cell(result.table, "Area", t->count);
    if (t->count > 0) {
        assert_cell(result.table, "Mean", mean - zero_of(t->image));
        assert_cell(result.table, "StdDev", t->count > 1 ? sqrt(squares / (t->count - 1)) : 0);
        assert_cell(result.table, "Min", t->values[0] - zero_of(t->image));
        assert_cell(result.table, "Max", t->values[t->count - 1] - zero_of(t->image));
    }
    chain_result_free(&result);
}

START_TEST(measure_matches_plain)
{
    random_state r = {1};
    for (int i = 0; i < 120; i++) {
        const image_info info = i ? varied_shape(&r) : image_info_make(IMF_F32, 1, 140000, 1);
        trial t;
        begin_trial(&t, &info, true, &r);
        if (info.shape.colors > 1 && info.shape.type != IMF_U8)
            assert_refused("measure", t.image, "one channel at a time");
        else
            check_measure(&t);
        end_trial(&t);
    }
}

START_TEST(measure_names_the_unit_and_leaves_unknowns_empty)
{
    memory_image *image = ROW(IMF_F32, 1, 3);
    chain_result plain = run_chain("measure", image, NULL);
    assert_contains(plain.table, "Area,Mean,StdDev,Min,Max,Unit");
    assert_contains(plain.table, ",1,3,pixel");
    chain_result_free(&plain);

    imf_image *shape = &image->source.info.shape;
    shape->unit = shape->y_unit = "µm";
    shape->pixel_width = 0.5;
    shape->pixel_height = 3;
    chain_result calibrated = run_chain("measure", image, NULL);
    assert_cell(calibrated.table, "Area", 3);
    chain_result_free(&calibrated);

    chain_result none = run_chain("math op=divide value=0 + measure", image, NULL);
    assert_contains(none.table, ",0,,,,,µm");
    chain_result_free(&none);
    memory_image_free(image);
}

/* The start of the bin, among 256 over the selected values, that holds v. */
static double bin_start(const trial *t, double v)
{
    const double low = t->values[0], span = t->values[t->count - 1] - low;
    return span > 0 ? low + fmin(255, trunc(256 / span * (v - low))) * (span / 256) : low;
}

static memory_image *plain_normalize(const trial *t, double saturated)
{
    const imf_type type = t->image->planes.type;
    const int left_out = (int)(t->count * saturated / 200), most = white_of(t->image);
    double low = 0, high = 0;
    if (t->count > 0) {
        low = t->values[left_out];
        high = t->values[t->count - 1 - left_out];
        low = type == IMF_F32 ? bin_start(t, low) : low;
        high = type == IMF_F32 ? bin_start(t, high) : high;
    }
    const int levels = type == IMF_U8 && t->image->planes.depth == 3 ? 256 : most;
    memory_image *out = image_like(t->image, type, t->image->planes.depth);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        double v = sample_at(t->image, x, y, plane);
        if (low < high && type == IMF_F32 && !isnan(v))
            v = fmin(1, fmax(0, v - low) * (1 / (high - low)));
        if (low < high && type != IMF_F32 && sample_at(t->inside, x, y, 0))
            v = fmin(most, trunc(fmax(0, v - low) / (high - low) * levels));
        set_sample(out, x, y, plane, (float)v);
    }
    return out;
}

START_TEST(normalize_matches_plain)
{
    random_state r = {2};
    for (int i = 0; i < 120; i++) {
        const image_info info = varied_shape(&r);
        trial t;
        begin_trial(&t, &info, i % 4 == 0, &r);
        const double saturated = i % 10 ? random_between(&r, 0, 400) / 8.0 : 100;
        char chain[64];
        snprintf(chain, sizeof chain, "enhance-contrast normalize=true saturated=%g", saturated);
        assert_chain_gives(chain, t.image, t.roi, plain_normalize(&t, saturated), 0);
        end_trial(&t);
    }
}

/* stack-histogram counts every sample. In the second image, the rows that guide the search for the
 * tails are the only ones with any contrast. */
START_TEST(large_images_get_the_limits_of_a_whole_histogram)
{
    random_state r = {7};
    memory_image *image = new_image(IMF_U16, 1101, 1000, 1);
    FOR_EACH_SAMPLE (image, x, y, plane) {
        const int spread = _i == 1 && y % 31 ? 50 : 5000;
        set_sample(image, x, y, plane, (float)(9000 + random_between(&r, -spread, spread)));
    }
    const char *roi = _i == 2 ? "3,5,1090,990" : NULL;
    chain_result whole =
        run_chain("enhance-contrast normalize=true saturated=1 stack-histogram=true", image, roi);
    chain_result quick = run_chain("enhance-contrast normalize=true saturated=1", image, roi);
    assert_same_image(quick.image, whole.image, "enhance-contrast");
    chain_result_free(&whole);
    chain_result_free(&quick);
    memory_image_free(image);
}

/* With a limit, the sums come from a histogram. Those of the taller image pass 2^53, and round. */
START_TEST(bright_images_are_summed_as_by_a_histogram)
{
    random_state r = {8};
    memory_image *image = new_image(IMF_U16, 70000, _i ? 36 : 2, 1);
    FOR_EACH_SAMPLE (image, x, y, plane)
        set_sample(image, x, y, plane, (float)random_between(&r, 65000, 65535));
    chain_result counted = run_chain("measure lower=0", image, NULL);
    chain_result summed = run_chain("measure", image, NULL);
    ck_assert_str_eq(summed.table, counted.table);
    chain_result_free(&counted);
    chain_result_free(&summed);
    memory_image_free(image);
}

START_TEST(contrast_may_change_only_the_range)
{
    assert_chain_turns("enhance-contrast saturated=50", ROW(IMF_U16, 0, 100, 355, 9000), NULL,
                       ROW(IMF_U16, 0, 100, 355, 9000));
    assert_chain_turns("enhance-contrast saturated=50 + convert type=gray8",
                       ROW(IMF_U16, 0, 100, 200, 355, 9000), NULL,
                       ROW(IMF_U8, 0, 0, 100, 255, 255));
    /* Weights of 2, 1 and 1 put the middles at 2, 5 and 7 eighths. */
    assert_chain_turns("enhance-contrast equalize=true", ROW(IMF_U8, 9, 9, 9, 9, 10, 200), NULL,
                       ROW(IMF_U8, 64, 64, 64, 64, 159, 223));
    assert_chain_turns("enhance-contrast equalize=true", ROW(IMF_U16, 9, 9, 9, 9, 10, 60000), NULL,
                       ROW(IMF_U16, 16384, 16384, 16384, 16384, 40959, 57343));
}

static memory_image *plain_mask(const memory_image *image, double lower, double upper)
{
    memory_image *mask = image_like(image, IMF_U8, 1);
    FOR_EACH_SAMPLE (mask, x, y, plane) {
        const float v = sample_at(image, x, y, plane);
        set_sample(mask, x, y, plane, v >= lower && v <= upper ? 255 : 0);
    }
    return mask;
}

static memory_image *plain_mean_threshold(const trial *t)
{
    const imf_type type = t->image->planes.type;
    const display_range range =
        type == IMF_U8 ? (display_range){true, 0, 255} : extremes_of(t->image, 0, 1);
    const double span = range.high - range.low;
    const double factor = type == IMF_F32 ? 255 / span : 256 / (span + 1);
    double count = 0, sum = 0;
    FOR_EACH_SAMPLE (t->inside, x, y, plane) {
        const double bin = trunc((sample_at(t->image, x, y, 0) - range.low) * factor + 0.5);
        count += sample_at(t->inside, x, y, plane);
        sum += sample_at(t->inside, x, y, plane) * (isnan(bin) ? 0 : fmin(bin, 255));
    }
    const double lower = range.low + fmin(floor(sum / count) + 1, 255) / 255 * span;
    return plain_mask(t->image, type == IMF_F32 ? (float)lower : floor(lower + 0.5), INFINITY);
}

START_TEST(threshold_matches_plain)
{
    random_state r = {3};
    for (int i = 0; i < 120; i++) {
        image_info info = varied_shape(&r);
        info.shape.colors = 1;
        trial t;
        begin_trial(&t, &info, false, &r);
        assert_chain_gives("threshold method=mean", t.image, t.roi, plain_mean_threshold(&t), 0);

        const int zero = zero_of(t.image), reach = info.shape.type == IMF_U16 ? 140000 : 600;
        const double lower = random_between(&r, -20, reach) / 2.0;
        const double upper = lower + random_between(&r, 0, reach) / 4.0;
        char chain[96];
        snprintf(chain, sizeof chain, "threshold lower=%.2f upper=%.2f", lower - zero,
                 upper - zero);
        assert_chain_gives(chain, t.image, t.roi, plain_mask(t.image, lower, upper), 0);
        end_trial(&t);
    }
}

START_TEST(a_limit_may_stand_alone)
{
    assert_chain_turns("threshold lower=0.1", ROW(IMF_F32, 0, 0.1f, NAN, INFINITY), NULL,
                       ROW(IMF_U8, 0, 255, 0, 255));
    assert_chain_turns("threshold upper=0.1", ROW(IMF_F32, -INFINITY, 0.1f, NAN, 1), NULL,
                       ROW(IMF_U8, 255, 255, 0, 0));
    assert_chain_turns("threshold lower=256", ROW(IMF_U8, 0, 255), NULL, ROW(IMF_U8, 0, 0));
    assert_chain_turns("threshold upper=-0.5", ROW(IMF_U8, 0, 255), NULL, ROW(IMF_U8, 0, 0));
}

START_TEST(refusals_name_the_cure)
{
    memory_image *gray = ROW(IMF_F32, 1, 2), *color = new_image(IMF_U8, 2, 2, 3);
    assert_refused("threshold", color, "convert type=gray8");
    assert_refused("threshold method=otsu lower=1", gray, "leave out method=");
    assert_refused("threshold dark=false upper=1", gray, "leave out method=");
    assert_refused("threshold lower=2 upper=1", gray, "lower= is above upper=");
    assert_refused("enhance-contrast equalize=true", gray, "convert type=gray16");
    memory_image_free(gray);
    memory_image_free(color);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, measure_matches_plain);
    tcase_add_test(tests, measure_names_the_unit_and_leaves_unknowns_empty);
    tcase_add_test(tests, normalize_matches_plain);
    tcase_add_loop_test(tests, large_images_get_the_limits_of_a_whole_histogram, 0, 3);
    tcase_add_loop_test(tests, bright_images_are_summed_as_by_a_histogram, 0, 2);
    tcase_add_test(tests, contrast_may_change_only_the_range);
    tcase_add_test(tests, threshold_matches_plain);
    tcase_add_test(tests, a_limit_may_stand_alone);
    tcase_add_test(tests, refusals_name_the_cure);
    add_level_tests(tests);
}
