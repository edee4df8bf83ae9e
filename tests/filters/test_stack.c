#include "test_joined_slices.h"
#include "varied_images.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX, MIN, MEAN, SUM, STD, MEDIAN, METHODS };
enum { MOST_SLICES = 12 };

static const char *const chains[] = {"z-project method=max",  "z-project method=min",
                                     "z-project method=mean", "z-project method=sum",
                                     "z-project method=std",  "z-project method=median"};

static int nan_last(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Unrounded; `v` is left sorted. */
static float plain_projection(int method, imf_type type, float *v, int n)
{
    float greatest = -FLT_MAX, least = FLT_MAX, float_sum = 0;
    double sum = 0, squares = 0, number_sum = 0, numbers = 0;
    for (int i = 0; i < n; i++) {
        greatest = fmaxf(greatest, v[i]);
        least = fminf(least, v[i]);
        float_sum += v[i];
        sum += v[i];
        squares += (double)v[i] * v[i];
        number_sum += isnan(v[i]) ? 0 : v[i];
        numbers += !isnan(v[i]);
    }
    qsort(v, n, sizeof *v, nan_last);
    const double spread = (n * squares - sum * sum) / n;
    const float results[] = {
        [MAX] = greatest,
        [MIN] = least,
        [MEAN] = type == IMF_F32 ? (float)(number_sum / numbers) : float_sum / n,
        [SUM] = float_sum,
        [STD] = spread > 0 ? (float)sqrt(spread / (n - 1)) : 0,
        [MEDIAN] = n % 2 ? v[n / 2] : (v[n / 2 - 1] + v[n / 2]) / 2,
    };
    return results[method];
}

static memory_image *blank_stack(const memory_image *like, imf_type type, int channels, int depth,
                                 int frames)
{
    image_info info = like->source.info;
    info.shape.type = type;
    info.shape.channels = channels;
    info.shape.depth = depth;
    info.shape.frames = frames;
    if (type != IMF_U16)
        info.shape.flags &= ~IMF_IMAGE_SIGNED;
    memory_image *image = memory_image_new(&info);
    ck_assert_ptr_nonnull(image);
    return image;
}

/* Projects a stack that is taken to have these dimensions along the middle one. */
static memory_image *plain_project(const memory_image *stack, int method, int channels, int n,
                                   int frames)
{
    const imf_type from = stack->planes.type;
    const bool floats = method > MEAN && !(method == MEDIAN && from == IMF_U8);
    const int planes = channels * stack->source.info.shape.colors;
    memory_image *out = blank_stack(stack, floats ? IMF_F32 : from, channels, 1, frames);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        float v[MOST_SLICES];
        for (int i = 0; i < n; i++)
            v[i] = sample_at(stack, x, y, plane % planes + (plane / planes * n + i) * planes) -
                   (floats ? zero_of(stack) : 0);
        const float result = plain_projection(method, from, v, n);
        set_sample(out, x, y, plane, out->planes.type == IMF_F32 ? result : floorf(result + 0.5f));
    }
    return out;
}

/* What becomes of the float sums or deviations of 8-bit RGB; frees them. */
static memory_image *plain_stretch(memory_image *floats)
{
    memory_image *out = image_like(floats, IMF_U8, 3);
    for (int plane = 0; plane < out->planes.depth; plane++) {
        const float factor = 255 / (float)extremes_of(floats, plane / 3 * 3, 3).high;
        const display_range range = extremes_of(floats, plane, 1);
        const double low = (float)range.low * factor, high = (float)range.high * factor;
        FOR_EACH_SAMPLE (out, x, y, each) {
            const double v = (sample_at(floats, x, y, each) * factor - low) * (255 / (high - low));
            if (each == plane && !isnan(v))
                set_sample(out, x, y, plane, (float)trunc(v + 0.5));
        }
    }
    memory_image_free(floats);
    return out;
}

START_TEST(projections_match_plain)
{
    random_state r = {1};
    for (int i = 0; i < METHODS * 25; i++) {
        const int method = i % METHODS, kind = random_between(&r, 0, 4);
        const int n = random_between(&r, 2, kind < 3 ? MOST_SLICES : 4);
        /* Along each dimension alone; then a hyperstack with depth, and one without. */
        const int dimensions[][3] = {{n, 1, 1}, {1, n, 1}, {1, 1, n}, {2, n, 2}, {2, 1, n}};
        image_info info = varied_shape(&r);
        info.shape.channels = dimensions[kind][0];
        info.shape.depth = dimensions[kind][1];
        info.shape.frames = dimensions[kind][2];
        memory_image *stack = varied_image(&info, true, &r);
        memory_image *expected = plain_project(stack, method, kind < 3 ? 1 : 2, n, 1 + (kind == 3));
        if (image_type_bit(&info.shape) == IMF_RGB8 && expected->planes.type == IMF_F32)
            expected = plain_stretch(expected);
        assert_chain_gives(chains[method], stack, NULL, expected, 0);
        memory_image_free(stack);
    }
}

/* Too large for one band. Each row's median is its number, so a misplaced band shows. */
START_TEST(median_goes_through_a_large_stack_in_bands)
{
    enum { WIDTH = 4096, HEIGHT = 255, SLICES = 131 };
    image_info info = image_info_make(IMF_U8, WIDTH, HEIGHT, 1);
    memory_image *expected = new_image(IMF_U8, WIDTH, HEIGHT, 1);
    info.shape.depth = SLICES;
    memory_image *stack = memory_image_new(&info);
    ck_assert_ptr_nonnull(stack);
    const slice medians = memory_image_slice(expected, 0);
    for (int y = 0; y < HEIGHT; y++) {
        memset(slice_row(&medians, 0, y), y, WIDTH);
        for (int i = 0; i < SLICES; i++) {
            const slice pixels = memory_image_slice(stack, i);
            memset(slice_row(&pixels, 0, y), i == 7 ? y : i % 2 || i == 0 ? 255 : 0, WIDTH);
        }
    }
    assert_chain_turns(chains[MEDIAN], stack, NULL, expected);
}

START_TEST(channel_matches_plain)
{
    random_state r = {2};
    for (int i = 0; i < 40; i++) {
        image_info info = varied_shape(&r);
        const bool rgb = info.shape.colors == 3;
        const int count = rgb ? 3 : random_between(&r, 2, 4), index = random_between(&r, 1, count);
        info.shape.channels = rgb ? 1 : count;
        info.shape.depth = random_between(&r, 1, 3);
        info.shape.frames = random_between(&r, 1, 2);
        memory_image *stack = varied_image(&info, true, &r);
        info.shape.channels = info.shape.colors = 1;
        memory_image *expected = varied_image(&info, false, &r);
        FOR_EACH_SAMPLE (expected, x, y, plane) {
            set_sample(expected, x, y, plane, sample_at(stack, x, y, plane * count + index - 1));
        }

        char chain[32];
        snprintf(chain, sizeof chain, "channel index=%d", index);
        assert_chain_turns(chain, stack, NULL, expected);
    }
}

START_TEST(refusals_name_the_cause)
{
    memory_image *gray = new_image(IMF_U8, 2, 2, 1), *color = new_image(IMF_U8, 2, 2, 3);
    assert_refused("channel index=1", gray, "only one channel");
    assert_refused("channel index=4", color, "only 3 channels");
    assert_refused(chains[MAX], color, "only one slice");
    memory_image_free(gray);
    memory_image_free(color);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, projections_match_plain);
    tcase_add_test(tests, median_goes_through_a_large_stack_in_bands);
    tcase_add_test(tests, channel_matches_plain);
    tcase_add_test(tests, refusals_name_the_cause);
    add_joined_slice_tests(tests);
}
