/* A step down adds the sample below each of the disc's columns, and takes out the one at its top.
 * The four samples that a group of columns gives a pixel are gathered in a word, so that one dot
 * product sums them and another their squares. */
#include "common/byte_products.h"
#include "common/map.h"
#include "common/rounding.h"
#include "local_moments.h"
#include "slid_sums_gpu.h"

IMF_TUNED_KERNEL(PAD_FOR_SLIDING)
{
    const int word = tile.x0 + threadIdx.x, x = 4 * (word - slide.left);
    if (word >= tile.x1)
        return;
#pragma unroll 4
    for (int y = tile.y0; y < tile.y1; y++) {
        const int inside = imf_clamp(y - slide.window.reach - 1, 0, src.height - 1);
        const uint8_t *row = IMF_ROW(src, inside, tile.z);
        uint32_t four = 0;
        if (x >= 0 && x <= src.width - 4)
            four = __ldg((const uint32_t *)(row + x));
        else
            for (int i = 0; i < 4; i++)
                four |= (uint32_t)row[imf_clamp(x + i, 0, src.width - 1)] << 8 * i;
        IMF_AT(padded, word, y, tile.z) = four;
    }
}

IMF_FN int64_t first_start(sliding_disc slide, int width, int height, int strip, int z)
{
    return ((int64_t)z * divide_up(height, slide.strip) + strip) * width;
}

IMF_TUNED_KERNEL(START_STRIPS)
{
    share_spans(slide.window);
    const int strip = tile.y0 + threadIdx.y;
    if (strip >= tile.y1)
        return;
    window_sums *own = starts + first_start(slide, src.width, src.height, strip, tile.z);
    slide_sums({PLANES_AS(IMF_U8, src), slide.window.reach, strip * slide.strip - 1, tile.z},
               tile.x0, tile.x1, [&](int x, window_sums sums) { own[x] = sums; });
}

/* The sums for the three pixels before a word, and for its own four. A thread loads only aligned
 * words, whose byte b is in the window of pixel b - p as a column of group p. */
struct word_sums {
    uint32_t sum[7], squares[7];
};

IMF_FN uint32_t load_word(const uint32_t *first, uint32_t pitch, uint32_t row, int word)
{
    asm volatile("" : "+r"(pitch)); /* or it is widened once, and every product is of 64 bits */
    return __ldg((const uint32_t *)((const char *)first + (uint64_t)row * pitch) + word);
}

IMF_FN void add_columns(word_sums &sums, int group, const uint32_t column[4])
{
    IMF_UNROLL
    for (int half = 0; half < 2; half++) {
        const uint32_t left = __byte_perm(column[0], column[1], half ? 0x7362 : 0x5140);
        const uint32_t right = __byte_perm(column[2], column[3], half ? 0x7362 : 0x5140);
        IMF_UNROLL
        for (int byte = 2 * half; byte < 2 * half + 2; byte++) {
            const uint32_t samples = __byte_perm(left, right, byte % 2 ? 0x7632 : 0x5410);
            const int i = 3 + byte - group;
            sums.sum[i] = add_byte_products(samples, 0x01010101u, sums.sum[i]);
            sums.squares[i] = add_byte_products(samples, samples, sums.squares[i]);
        }
    }
}

IMF_FN void add_rows(word_sums &sums, int group, const uint32_t *first, uint32_t pitch,
                     const uint32_t rows[4])
{
    const uint4 row = __ldg((const uint4 *)rows);
    const uint32_t column[] = {load_word(first, pitch, row.x, 0), load_word(first, pitch, row.y, 1),
                               load_word(first, pitch, row.z, 2),
                               load_word(first, pitch, row.w, 3)};
    add_columns(sums, group, column);
}

/* Returns the total for pixel i of the word, with what the next lane has for it. */
IMF_FN uint32_t pixel_total(const uint32_t (&sums)[7], int i)
{
    return sums[3 + i] + (i ? __shfl_down_sync(~0u, sums[i - 1], 1) : 0);
}

/* Were it inline, it would be most of the loop's code. */
static __device__ __noinline__ bool is_above_exactly(int v, uint32_t sum, uint64_t squares,
                                                     disc window, local_rule rule)
{
    return is_above_moments(v, sum, (double)squares, window, rule);
}

/* Floats decide all but the pixels that are nearly at their level. */
IMF_FN bool is_above(int v, uint32_t sum, uint64_t squares, sliding_disc slide, local_rule rule)
{
    const rough_level of = slide.level;
    float root = (float)(squares * (uint32_t)slide.window.count - (uint64_t)sum * sum);
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(root));
    const float level =
        fmaf((float)sum, fmaf(root, of.of_product, of.of_sum), fmaf(root, of.of_root, of.constant));
    const float gap = (float)(v ? v : -1) - level;
    if (fabsf(gap) > of.margin && fabsf(gap) < IMF_INFINITY)
        return gap > 0;
    return is_above_exactly(v, sum, squares, slide.window, rule);
}

IMF_TUNED_KERNEL(MASK_BY_SLID_MOMENTS)
{
    if (tile.x0 + threadIdx.y >= tile.x1)
        return;
    const int words = (dst.width - 1) / 4 + 1, top = tile.y0 * slide.strip;
    const int word = imf_min((tile.x0 + threadIdx.y) * SLIDING_SPAN + threadIdx.x, words);
    const uint32_t pitch = (uint32_t)padded.pitch;
    const window_sums *above = starts + first_start(slide, dst.width, dst.height, tile.y0, tile.z);
    uint32_t sum[4];
    uint64_t squares[4];
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        const window_sums start = above[min(4u * word + i, dst.width - 1u)];
        sum[i] = (uint32_t)start.sum;
        squares[i] = start.squares;
    }

    for (int y = top; y < top + imf_min(slide.strip, dst.height - top); y++) {
        const uint32_t *first = &IMF_AT(padded, word, y, tile.z);
        const uint32_t own = load_word(first, pitch, slide.window.reach + 1, slide.left);
        word_sums came = {}, went = {};
#pragma unroll 1
        for (int set = 0; set < slide.sets; set++) {
            IMF_UNROLL
            for (int group = 0; group < 4; group++) {
                add_rows(came, group, first + 4 * set, pitch, columns[4 * set + group].end);
                add_rows(went, group, first + 4 * set, pitch, columns[4 * set + group].top);
            }
        }
        IMF_UNROLL
        for (int i = 0; i < 7; i++) {
            came.sum[i] -= went.sum[i];
            came.squares[i] -= went.squares[i];
        }
        IMF_UNROLL
        for (int i = 0; i < 4; i++) {
            sum[i] += pixel_total(came.sum, i);
            squares[i] += (int32_t)pixel_total(came.squares, i);
        }
        if (threadIdx.x == SLIDING_SPAN || word == words)
            continue;
        uint32_t mask = 0;
        IMF_UNROLL
        for (int i = 0; i < 4; i++) {
            const bool above = is_above(own >> 8 * i & 255, sum[i], squares[i], slide, rule);
            mask |= (uint32_t)mask_value(rule, above) << 8 * i;
        }
        ((uint32_t *)IMF_ROW(dst, y, tile.z))[word] = mask; /* and perhaps the row's padding */
    }
}
