/* Images past 65,535 rows, or blocks of a CUDA grid, and, with the argument "large", of 32-bit
 * offsets.
 *
 * The image is black but for a patch at its far end, so the far end of a local filter's output
 * must be what it makes of a short image with the same end. The large image needs 24 GB. */
#include "support/chains.h"

enum { PATCH = 48, SHORT_HEIGHT = 320 };

static const char *const chains[] = {
    "invert",
    "gamma gamma=0.7",
    "math op=add value=9",
    "calculate op=multiply with=@input",
    "convert type=gray8",
    "enhance-contrast saturated=0 normalize=true",
    "gaussian sigma=2",
    "gaussian sigma=9",
    "unsharp",
    "smooth + sharpen + edges",
    "convolve kernel=1,2,1",
    "mean radius=1",
    "median radius=2",
    "min radius=1 + max radius=3",
    "remove-outliers radius=1",
    "variance radius=1",
    "subtract-background radius=12",
    "flip axis=horizontal",
    "flip axis=vertical + rotate angle=180",
    "rotate angle=90 + rotate angle=270",
    "threshold lower=30000 + close + fill-holes",
    "threshold lower=9000 + distance-map",
    "threshold lower=9000 + watershed",
    "threshold lower=40000 + particles min-size=2 show=mask",
    "threshold lower=9000 + convert type=gray16 + kmeans k=2 restarts=1",
};

static int width = 53, height = 70000;

static memory_image *with_patch(int rows)
{
    memory_image *image = new_image(IMF_U16, width, rows, 1);
    random_state r = {3};
    for (int y = rows - PATCH; y < rows; y++)
        for (int x = width - PATCH; x < width; x++)
            set_sample(image, x, y, 0, (float)random_between(&r, 0, 65535));
    return image;
}

static chain_result run_on_tall_image(const char *text)
{
    static memory_image *tall;
    tall = tall ? tall : with_patch(height);
    const chain_result result = try_chain(text, tall, NULL);
    ck_assert_msg(result.image, "%s: %s", text, result.err.message);
    return result;
}

static void assert_same_far_end(const char *for_tall, const char *for_short)
{
    memory_image *low = with_patch(SHORT_HEIGHT);
    chain_result actual = run_on_tall_image(for_tall), expected = run_chain(for_short, low, NULL);
    const imf_buffer *a = &actual.image->planes, *e = &expected.image->planes;
    for (int up = 1; up <= 2 * PATCH; up++) {
        for (int x = 0; x < e->width; x++) {
            const float found = sample_at(actual.image, x, a->height - up, 0),
                        wanted = sample_at(expected.image, x, e->height - up, 0);
            if (found != wanted)
                ck_abort_msg("%s: (%d, %d) is %g, not %g", for_tall, x, a->height - up, found,
                             wanted);
        }
    }
    chain_result_free(&actual);
    chain_result_free(&expected);
    memory_image_free(low);
}

START_TEST(the_far_end_is_filtered_like_a_short_image)
{
    assert_same_far_end(chains[_i], chains[_i]);
}

START_TEST(the_far_end_is_cropped_and_resized_like_a_short_image)
{
    static const char *const beginnings[] = {
        "crop y=", "resize width=40 height=", "resize width=40 average=false height="};
    char for_tall[64], for_short[64];
    snprintf(for_tall, sizeof for_tall, "%s%d", beginnings[_i], height / 2);
    snprintf(for_short, sizeof for_short, "%s%d", beginnings[_i], SHORT_HEIGHT / 2);
    assert_same_far_end(for_tall, for_short);
}

START_TEST(the_far_end_is_measured)
{
    memory_image *low = with_patch(SHORT_HEIGHT);
    chain_result actual = run_on_tall_image("measure"), expected = run_chain("measure", low, NULL);
    ck_assert_double_eq(table_number(actual.table, 0, "Area"), (double)width * height);
    ck_assert_double_eq_tol(table_number(actual.table, 0, "Mean") * height,
                            table_number(expected.table, 0, "Mean") * SHORT_HEIGHT, 1e-6);
    chain_result_free(&actual);
    chain_result_free(&expected);
    memory_image_free(low);
}

void add_tests(TCase *tests)
{
    const char *argument = suite_arguments()[0];
    if (argument && strcmp(argument, "large") == 0) {
        width = 16001;
        height = 68000;
    } else if (testing_gpu()) {
        height = 600000; /* more than 65,535 blocks of several rows */
    }
    tcase_add_loop_test(tests, the_far_end_is_filtered_like_a_short_image, 0, COUNT_OF(chains));
    tcase_add_loop_test(tests, the_far_end_is_cropped_and_resized_like_a_short_image, 0, 3);
    tcase_add_test(tests, the_far_end_is_measured);
}
