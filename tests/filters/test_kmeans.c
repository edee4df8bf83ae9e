/* Holds kmeans to the plain version on random images. The command line, the table's round trip
 * and the photographs are in tests/cli/test_kmeans.py. */
#include "plain_kmeans.h"
#include "support/chains.h"

#include "kmeans/exact_sum.h"
#include "kmeans/kmeans.h"
#include "kmeans/lab.h"

#include <stdlib.h>

typedef struct trial {
    plain_problem problem;
    memory_image *image;
    imf_image shape;
    int k;
    char settings[160], roi[64];
} trial;

/* Waves with a little noise, so that some patches lie in one cluster and some in several. */
static void draw_scene(memory_image *image, random_state *r)
{
    const imf_image shape = image->source.info.shape;
    const double white = imf_white(shape.type), noise = 0.02 + 0.2 * pow(random_unit(r), 4);
    for (int color = 0; color < shape.colors; color++) {
        const double across = random_unit(r) / 20, down = random_unit(r) / 20;
        for (int y = 0; y < shape.height; y++) {
            for (int x = 0; x < shape.width; x++) {
                const double wave = 0.39 + 0.39 * sin(x * across + y * down + color);
                const double v = (wave + noise * random_unit(r)) * white;
                set_sample(image, x, y, color, shape.type == IMF_F32 ? v : floor(v));
            }
        }
    }
}

static void punch_holes(memory_image *image, random_state *r)
{
    const imf_image shape = image->source.info.shape;
    const bool with_nan = shape.type == IMF_F32 && random_between(r, 0, 1);
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const bool hole = (x / 20 + y / 24) % 3 == 1 && (x < 60 || random_between(r, 0, 1));
            if (image_has_alpha(&shape))
                set_sample(image, x, y, shape.colors, hole ? 0 : 1);
            if (with_nan && x % 37 == 5 && y % 3 == 0)
                set_sample(image, x, y, y % shape.colors, y % 2 ? NAN : -INFINITY);
        }
    }
}

static trial make_trial(random_state *r, int width, int height, int k)
{
    image_info info = image_info_make(random_between(r, IMF_U8, IMF_F32), width, height,
                                      random_bits(r) % 3 ? 3 : 1);
    info.shape.flags |= random_bits(r) % 4 ? 0 : IMF_IMAGE_ALPHA;
    trial t = {.image = memory_image_new(&info), .shape = info.shape, .k = k};
    ck_assert_ptr_nonnull(t.image);
    draw_scene(t.image, r);
    punch_holes(t.image, r);

    static const double weights[][2] = {{1, 0}, {1, 0}, {2.5, 0}, {1, 1}, {0.3, 0.05}, {0, 2}};
    const double *weight = weights[random_between(r, 0, 5)];
    const bool lab = random_bits(r) % 3 == 0;
    imf_rect area = {0, 0, width, height};
    if (random_bits(r) % 4 == 0) {
        area = (imf_rect){width / 7, height / 5, width - width / 3, height - height / 4};
        snprintf(t.roi, sizeof t.roi, "%d,%d,%d,%d", area.x, area.y, area.width, area.height);
    }
    t.problem = (plain_problem){t.image, area, lab, weight[0], weight[1]};
    snprintf(t.settings, sizeof t.settings, "k=%d space=%s color-weight=%g distance-weight=%g", k,
             lab ? "lab" : "rgb", weight[0], weight[1]);
    return t;
}

static chain_result run_trial(const trial *t, const char *fitting, const char *output)
{
    char chain[320];
    snprintf(chain, sizeof chain, "kmeans %s %s output=%s", t->settings, fitting, output);
    return run_chain(chain, t->image, *t->roi ? t->roi : NULL);
}

/* The Center cell follows the row's last number, and leaves out the axes that have no weight. */
static plain_point center_in(const trial *t, const char *table, int row)
{
    for (int line = 0; line <= row; line++)
        table = strchr(table, '\n') + 1;
    plain_point center = {{0}};
    for (int axis = 0; axis < PLAIN_AXES; axis++) {
        if (axis < 3 ? axis < t->shape.colors && t->problem.color_weight > 0
                     : t->problem.distance_weight > 0) {
            table = strchr(table, '=') + 1;
            center.at[axis] = strtod(table, NULL);
        }
    }
    return center;
}

typedef struct measured {
    plain_point center;
    double pixels, error, sums[PLAIN_AXES];
} measured;

/* Checks that each pixel has its nearest centre, and sums the clusters. */
static void measure_labels(const trial *t, const memory_image *labels, measured *clusters, int k)
{
    const plain_problem *p = &t->problem;
    for (int y = 0; y < t->shape.height; y++) {
        for (int x = 0; x < t->shape.width; x++) {
            const int label = (int)sample_at(labels, x, y, 0);
            if (label > k || (label != 0) != plain_counts(p, x, y))
                ck_abort_msg("%s: label %d at %d, %d", t->settings, label, x, y);
            if (label == 0)
                continue;
            measured *own = &clusters[label - 1];
            const plain_point point = plain_point_at(p, x, y);
            const double distance = plain_distance(p, point, own->center);
            const double least = pow(fmax(0, sqrt(distance) * (1 - 1e-5) - (p->lab ? 2e-3 : 0)), 2);
            for (int i = 0; i < k; i++)
                if (plain_distance(p, point, clusters[i].center) < least)
                    ck_abort_msg("%s: %d, %d is nearer to %d", t->settings, x, y, i + 1);
            own->pixels++;
            own->error += distance;
            for (int color = 0; color < t->shape.colors; color++)
                own->sums[color] += sample_at(t->image, x, y, color);
            own->sums[3] += x + 0.5;
            own->sums[4] += y + 0.5;
        }
    }
}

static void check_table(const trial *t, const char *table, const measured *clusters, int k)
{
    static const char *const names[] = {"Red", "Green", "Blue"};
    static const double luma[] = {0.299, 0.587, 0.114};
    double total = 0, darker = -1;
    for (int i = 0; i < k; i++)
        total += clusters[i].pixels;
    for (int i = 0; i < k; i++) {
        const measured *c = &clusters[i];
        ck_assert_double_eq(table_number(table, i, "Cluster"), i + 1);
        ck_assert_double_eq(table_number(table, i, "Pixels"), c->pixels);
        ck_assert_double_eq(table_number(table, i, "Fraction"), c->pixels / total);
        ck_assert_double_eq(table_number(table, i, "X"), c->sums[3] / c->pixels);
        ck_assert_double_eq(table_number(table, i, "Y"), c->sums[4] / c->pixels);
        const double per_pixel = t->problem.lab ? 1e-3 : 1e-9 * imf_white(t->shape.type);
        ck_assert_double_eq_tol(table_number(table, i, "Error"), c->error,
                                1e-4 * c->error + per_pixel * c->pixels);
        double brightness = 0;
        for (int color = 0; color < imf_min(t->shape.colors, 3); color++) {
            const double mean =
                table_number(table, i, t->shape.colors == 3 ? names[color] : "Gray");
            if (t->shape.type == IMF_F32)
                ck_assert_double_eq_tol(mean, c->sums[color] / c->pixels, 2e-7);
            else
                ck_assert_double_eq(mean, c->sums[color] / c->pixels);
            brightness += luma[color] * mean;
        }
        ck_assert_double_ge(brightness, darker);
        darker = brightness;
    }
}

static int label_at(const trial *t, const memory_image *labels, int x, int y)
{
    return x < t->shape.width && y < t->shape.height ? (int)sample_at(labels, x, y, 0) : 0;
}

static void check_means(const trial *t, const memory_image *means, const memory_image *labels,
                        const measured *clusters)
{
    for (int plane = 0; plane < image_plane_count(&t->shape); plane++) {
        for (int y = 0; y < t->shape.height; y++) {
            for (int x = 0; x < t->shape.width; x++) {
                const int label = plane < t->shape.colors ? label_at(t, labels, x, y) : 0;
                double expected = sample_at(t->image, x, y, plane);
                if (label)
                    expected = clusters[label - 1].sums[plane] / clusters[label - 1].pixels;
                if (t->shape.type != IMF_F32)
                    expected = floor(expected + 0.5);
                const double actual = sample_at(means, x, y, plane);
                if (isnan(actual) != isnan(expected) || fabs(actual - expected) > 3e-7)
                    ck_abort_msg("%s: %g for %g at %d, %d", t->settings, actual, expected, x, y);
            }
        }
    }
}

static void check_boundaries(const trial *t, const memory_image *drawn, const memory_image *labels)
{
    for (int color = 0; color < t->shape.colors; color++) {
        for (int y = 0; y < t->shape.height; y++) {
            for (int x = 0; x < t->shape.width; x++) {
                const int own = label_at(t, labels, x, y), right = label_at(t, labels, x + 1, y);
                const int below = label_at(t, labels, x, y + 1);
                const bool inked = own && ((right && right != own) || (below && below != own));
                const float ink = color < 2 ? imf_white(t->shape.type) : 0;
                if (sample_at(drawn, x, y, color) !=
                    (inked ? ink : sample_at(t->image, x, y, color)))
                    ck_abort_msg("%s: wrong outline at %d, %d", t->settings, x, y);
            }
        }
    }
}

static void check_outputs(trial t, const char *fitting)
{
    chain_result labels = run_trial(&t, fitting, "labels"), means = run_trial(&t, fitting, "mean");
    ck_assert_str_eq(means.table, labels.table);
    ck_assert_int_eq(labels.image->source.info.shape.type, t.k < 256 ? IMF_U8 : IMF_U16);
    const int k = table_rows(labels.table);
    ck_assert_int_le(k, t.k);
    static measured clusters[MAX_CLUSTERS];
    for (int i = 0; i < k; i++)
        clusters[i] = (measured){.center = center_in(&t, labels.table, i)};
    measure_labels(&t, labels.image, clusters, k);
    check_table(&t, labels.table, clusters, k);
    check_means(&t, means.image, labels.image, clusters);
    if (t.shape.type != IMF_F32) {
        chain_result drawn = run_trial(&t, fitting, "boundaries");
        check_boundaries(&t, drawn.image, labels.image);
        chain_result_free(&drawn);
    }
    chain_result_free(&labels);
    chain_result_free(&means);
    memory_image_free(t.image);
}

START_TEST(outputs_follow_from_the_centers)
{
    random_state r = {1};
    for (int round = 0; round < 60; round++) {
        const int width = random_between(&r, 1, 300), height = random_between(&r, 1, 60);
        char fitting[80];
        snprintf(fitting, sizeof fitting, "init=%s restarts=1 seed=%d iterations=%d",
                 round % 3 ? "spaced" : "kmeans++", round, random_between(&r, 0, 12));
        check_outputs(make_trial(&r, width, height, random_between(&r, 1, 13)), fitting);
    }
}

START_TEST(odd_sizes_and_many_clusters)
{
    static const int cases[][3] = {{1, 1, 8},     {1, 70000, 3}, {3000, 1, 5},  {2, 2, 300},
                                   {30, 20, 255}, {80, 48, 256}, {16, 16, 256}, {48, 40, 1024}};
    random_state r = {2};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        trial t = make_trial(&r, cases[i][0], cases[i][1], cases[i][2]);
        check_outputs(t, i % 2 ? "init=spaced iterations=3" : "restarts=1 iterations=3");
    }
}

/* Returns false if there is nothing to compare, because the plain version lost a cluster. */
static bool compare_with_lloyd(const trial *t, int steps)
{
    plain_point expected[16];
    if (!plain_lloyd(&t->problem, steps, expected, t->k))
        return false;
    char fitting[80];
    snprintf(fitting, sizeof fitting, "init=spaced tolerance=0 iterations=%d", steps);
    chain_result result = run_trial(t, fitting, "labels");
    ck_assert_int_eq(table_rows(result.table), t->k);
    int numbers[16] = {0}, differing = 0;
    for (int row = 0; row < t->k; row++)
        numbers[plain_nearest(&t->problem, center_in(t, result.table, row), expected, t->k)] =
            row + 1;
    for (int y = 0; y < t->shape.height; y++) {
        for (int x = 0; x < t->shape.width; x++) {
            if (!plain_counts(&t->problem, x, y))
                continue;
            const plain_point point = plain_point_at(&t->problem, x, y);
            differing += sample_at(result.image, x, y, 0) !=
                         numbers[plain_nearest(&t->problem, point, expected, t->k)];
        }
    }
    /* A pixel within rounding of a boundary may fall on either side. */
    ck_assert_msg(differing <= t->shape.width * t->shape.height / 1000, "%s %s: %d labels differ",
                  t->settings, fitting, differing);
    chain_result_free(&result);
    return true;
}

START_TEST(spaced_start_agrees_with_plain_lloyd)
{
    random_state r = {3};
    int compared = 0;
    for (int round = 0; round < 40; round++) {
        const int width = random_between(&r, 70, 150), height = random_between(&r, 40, 70);
        const trial t = make_trial(&r, width, height, random_between(&r, 2, 9));
        /* Position alone is full of exact ties, which rounding decides. */
        if (t.problem.color_weight > 0)
            compared += compare_with_lloyd(&t, random_between(&r, 1, 20));
        memory_image_free(t.image);
    }
    ck_assert_int_ge(compared, 25);
}

/* With this many pixels and clusters, 8-bit RGB is fitted through its list of colours. The same
 * values in 16 bits are not, and since the sums are exact, must give the same labels. */
START_TEST(listing_the_colors_changes_no_label)
{
    random_state r = {5};
    image_info info = image_info_make(IMF_U8, 701, 600, 3);
    info.shape.flags |= _i ? IMF_IMAGE_ALPHA : 0;
    memory_image *narrow = memory_image_new(&info);
    info.shape.type = IMF_U16;
    memory_image *wide = memory_image_new(&info);
    ck_assert(narrow && wide);
    draw_scene(narrow, &r);
    punch_holes(narrow, &r);
    for (int plane = 0; plane < image_plane_count(&info.shape); plane++) {
        for (int y = 0; y < 600; y++) {
            for (int x = 0; x < 701; x++) {
                if (y == 0) /* a colour that takes several entries */
                    set_sample(narrow, x, y, plane, 255);
                set_sample(wide, x, y, plane, sample_at(narrow, x, y, plane));
            }
        }
    }
    const char *chain = "kmeans k=120 init=spaced iterations=3 tolerance=0 output=labels";
    const char *roi = _i ? "3,0,690,590" : NULL;
    chain_result listed = run_chain(chain, narrow, roi), plain = run_chain(chain, wide, roi);
    assert_same_image(listed.image, plain.image, chain);
    chain_result_free(&listed);
    chain_result_free(&plain);
    memory_image_free(narrow);
    memory_image_free(wide);
}

/* Runs kmeans on a flat image with a few odd pixels, and expects it back unchanged. */
static void expect_every_value_found(imf_type type, const float *values, int count,
                                     const char *chain)
{
    memory_image *image = new_image(type, 200, 150, 1);
    for (int y = 0; y < 150; y++)
        for (int x = 0; x < 200; x++)
            set_sample(image, x, y, 0, values[0]);
    for (int i = 1; i < count; i++)
        set_sample(image, 100 + 7 * i, 101, 0, values[i]);
    chain_result result = run_chain(chain, image, NULL);
    ck_assert_int_eq(table_rows(result.table), count);
    assert_same_image(result.image, image, chain);
    chain_result_free(&result);
    memory_image_free(image);
}

START_TEST(few_colors_give_that_many_clusters)
{
    static const char *const chains[] = {"kmeans k=5 restarts=2", "kmeans k=20 restarts=1",
                                         "kmeans k=5 init=spaced",
                                         "kmeans k=9 restarts=1 iterations=1"};
    for (size_t i = 0; i < sizeof chains / sizeof *chains; i++) {
        expect_every_value_found(IMF_U8, (const float[]){7}, 1, chains[i]);
        expect_every_value_found(IMF_U8, (const float[]){200, 0, 201, 255, 1}, 5, chains[i]);
        expect_every_value_found(IMF_U16, (const float[]){65534, 0, 65535, 65533}, 4, chains[i]);
        expect_every_value_found(IMF_F32, (const float[]){0.1f, 1e30f, -0.3f, 0, 0.101f}, 5,
                                 chains[i]);
        expect_every_value_found(IMF_F32, (const float[]){3e-30f, 1e-30f, 2e-30f}, 3, chains[i]);
        expect_every_value_found(IMF_F32, (const float[]){3e38f, -3e38f, 1e38f}, 3, chains[i]);
    }
}

START_TEST(an_image_of_nan_has_no_clusters)
{
    memory_image *image = new_image(IMF_F32, 20, 1, 1);
    for (int x = 0; x < 20; x++)
        set_sample(image, x, 0, 0, NAN);
    chain_result result = run_chain("kmeans", image, NULL);
    ck_assert_int_eq(table_rows(result.table), 0);
    assert_same_image(result.image, image, "NaN");
    chain_result_free(&result);
    memory_image_free(image);
}

/* The worst case for a sum: as many patches as are allowed, each adding the most a word takes. */
START_TEST(sums_hold_four_gigapixels)
{
    const float values[] = {0x1.fffffep+16f, -0x1.fffffep+16f, BATCH * 65535.0f, 0x1p-149f};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        uint64_t words[CLUSTER_WORDS] = {0};
        const addend a = addend_of(values[i], SLOT_ERROR);
        words[a.word] = a.amount * (MAX_ADDENDS - 1);
        ck_assert_double_eq(sum_of(words, SLOT_ERROR), (double)values[i] * (MAX_ADDENDS - 1));
    }
}

START_TEST(lab_is_within_a_thousandth_of_its_definition)
{
    random_state r = {4};
    memory_image *image = new_image(IMF_U8, 4000, 1, 3);
    fill_with_noise(image, &r);
    const plain_problem problem = {.image = image, .lab = true};
    double worst = 0;
    for (int x = 0; x < 4000; x++) {
        const plain_point expected = plain_point_at(&problem, x, 0);
        const lab_color lab =
            lab_of_rgb(sample_at(image, x, 0, 0) / 255, sample_at(image, x, 0, 1) / 255,
                       sample_at(image, x, 0, 2) / 255);
        worst = fmax(worst, fabs(lab.l - expected.at[0]) + fabs(lab.a - expected.at[1]) +
                                fabs(lab.b - expected.at[2]));
    }
    ck_assert_double_lt(worst, 1e-3);
    memory_image_free(image);
}

/* The kernel's own shared arrays take well under the kilobyte that is left for them. */
START_TEST(the_search_for_the_most_clusters_fits_any_gpus_shared_memory)
{
    ck_assert_int_le(search_bytes(1024), 47 << 10);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_search_for_the_most_clusters_fits_any_gpus_shared_memory);
    tcase_add_test(tests, outputs_follow_from_the_centers);
    tcase_add_test(tests, odd_sizes_and_many_clusters);
    tcase_add_test(tests, spaced_start_agrees_with_plain_lloyd);
    tcase_add_loop_test(tests, listing_the_colors_changes_no_label, 0, 2);
    tcase_add_test(tests, few_colors_give_that_many_clusters);
    tcase_add_test(tests, an_image_of_nan_has_no_clusters);
    tcase_add_test(tests, sums_hold_four_gigapixels);
    tcase_add_test(tests, lab_is_within_a_thousandth_of_its_definition);
}
