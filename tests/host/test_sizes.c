/* Images past the limits of a CUDA grid and, with the argument "large", of 32-bit offsets.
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
};

static int width = 53, height = 600000;

static memory_image *with_patch(int rows)
{
    memory_image *image = new_image(IMF_U16, width, rows, 1);
    random_state r = {3};
    for (int y = rows - PATCH; y < rows; y++)
        for (int x = width - PATCH; x < width; x++)
            set_sample(image, x, y, 0, (float)random_between(&r, 0, 65535));
    return image;
}

START_TEST(the_far_end_is_filtered_like_a_short_image)
{
    static memory_image *tall;
    tall = tall ? tall : with_patch(height);
    memory_image *low = with_patch(SHORT_HEIGHT);
    chain_result actual = try_chain(chains[_i], tall, NULL),
                 expected = run_chain(chains[_i], low, NULL);
    ck_assert_msg(actual.image, "%s: %s", chains[_i], actual.err.message);

    for (int up = 1; up <= 2 * PATCH; up++) {
        for (int x = 0; x < width; x++) {
            const float a = sample_at(actual.image, x, height - up, 0),
                        e = sample_at(expected.image, x, SHORT_HEIGHT - up, 0);
            if (a != e)
                ck_abort_msg("%s: (%d, %d) is %g, not %g", chains[_i], x, height - up, a, e);
        }
    }
    chain_result_free(&actual);
    chain_result_free(&expected);
    memory_image_free(low);
}
END_TEST

void add_tests(TCase *tests)
{
    const char *argument = suite_arguments()[0];
    if (argument && strcmp(argument, "large") == 0) {
        width = 16001;
        height = 68000;
    }
    tcase_add_loop_test(tests, the_far_end_is_filtered_like_a_short_image, 0, COUNT_OF(chains));
}
