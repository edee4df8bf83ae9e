/* A step down adds the sample below each of the disc's columns, and takes out the one at its top.
 * The four samples that a group of columns gives a pixel are gathered in a word, so that one dot
 * product sums them and another their squares. */
#include "local_moments.h"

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

/* The sums over the window of each of a word's four pixels. */
typedef struct word_sums {
    uint32_t sum[4], squares[4];
} word_sums;

/* What column j of a group, in one of its rows, gives each pixel. */
IMF_FN uint32_t load_column(const uint32_t *group, uint32_t pitch, uint32_t row, int j)
{
    const uint32_t *at = (const uint32_t *)((const char *)group + (uint64_t)row * pitch);
    return j ? __byte_perm(__ldg(at), __ldg(at + 1), 0x3210 + 0x1111 * j) : __ldg(at);
}

IMF_FN void add_columns(word_sums *sums, const uint32_t column[4])
{
    IMF_UNROLL
    for (int half = 0; half < 2; half++) {
        const uint32_t left = __byte_perm(column[0], column[1], half ? 0x7362 : 0x5140);
        const uint32_t right = __byte_perm(column[2], column[3], half ? 0x7362 : 0x5140);
        IMF_UNROLL
        for (int i = 2 * half; i < 2 * half + 2; i++) {
            const uint32_t samples = __byte_perm(left, right, i % 2 ? 0x7632 : 0x5410);
            sums->sum[i] = __dp4a(samples, 0x01010101u, sums->sum[i]);
            sums->squares[i] = __dp4a(samples, samples, sums->squares[i]);
        }
    }
}

IMF_FN void add_rows(word_sums *sums, const uint32_t *group, uint32_t pitch, const uint32_t rows[4])
{
    const uint4 row = __ldg((const uint4 *)rows);
    const uint32_t column[] = {
        load_column(group, pitch, row.x, 0), load_column(group, pitch, row.y, 1),
        load_column(group, pitch, row.z, 2), load_column(group, pitch, row.w, 3)};
    add_columns(sums, column);
}

IMF_FN word_sums sum_group(const uint32_t *group, uint32_t pitch, column_group rows)
{
    uint32_t tallest = 0;
    IMF_UNROLL
    for (int j = 0; j < 4; j++)
        tallest = max(tallest, rows.end[j] - rows.top[j]);
    word_sums sums = {};
#pragma unroll 2
    for (uint32_t down = 0; down < tallest; down++) {
        uint32_t column[4];
        IMF_UNROLL
        for (int j = 0; j < 4; j++) {
            const uint32_t row = rows.top[j] + down;
            column[j] = row < rows.end[j] ? load_column(group, pitch, row, j) : 0;
        }
        add_columns(&sums, column);
    }
    return sums;
}

/* Floats decide all but the pixels that are nearly at their level. */
IMF_FN bool is_above(int v, uint32_t sum, uint64_t squares, sliding_disc slide, local_rule rule)
{
    const float per_sample = 1.0f / (float)slide.window.count, mean = (float)sum * per_sample;
    const float spread = (float)(squares * slide.window.count - (uint64_t)sum * sum);
    const float deviation = sqrtf(spread) * per_sample, k = (float)rule.k;
    const float level = rule.method == LOCAL_SAUVOLA
                            ? mean * (1 + k * (deviation * (float)(1 / rule.r) - 1))
                            : mean + (rule.method == LOCAL_MEAN ? 0 : k * deviation) - rule.offset;
    const float gap = (float)(v ? v : -1) - level;
    if (fabsf(gap) > slide.margin && imf_is_finite(gap))
        return gap > 0;
    return is_above_moments(v, sum, (double)squares, slide.window, rule);
}

IMF_TUNED_KERNEL(MASK_BY_SLID_MOMENTS)
{
    const int word = tile.x0 + threadIdx.x, top = tile.y0 * slide.strip;
    if (word >= tile.x1)
        return;
    const uint32_t pitch = (uint32_t)padded.pitch;
    uint32_t sum[4] = {};
    uint64_t squares[4] = {};
    for (int g = 0; g < slide.groups; g++) {
        const word_sums part = sum_group(&IMF_AT(padded, word + g, top, tile.z), pitch, columns[g]);
        IMF_UNROLL
        for (int i = 0; i < 4; i++) {
            sum[i] += part.sum[i];
            squares[i] += part.squares[i];
        }
    }

    for (int y = top; y < top + imf_min(slide.strip, dst.height - top); y++) {
        const uint32_t *first = &IMF_AT(padded, word, y, tile.z);
        word_sums came = {}, went = {};
#pragma unroll 2
        for (int g = 0; g < slide.groups; g++) {
            add_rows(&came, first + g, pitch, columns[g].end);
            add_rows(&went, first + g, pitch, columns[g].top);
        }
        const uint32_t own = load_column(first + slide.left, pitch, slide.window.reach + 1, 0);
        uint32_t mask = 0;
        IMF_UNROLL
        for (int i = 0; i < 4; i++) {
            sum[i] += came.sum[i] - went.sum[i];
            squares[i] += (int32_t)(came.squares[i] - went.squares[i]);
            const bool above = is_above(own >> 8 * i & 255, sum[i], squares[i], slide, rule);
            mask |= (uint32_t)mask_value(rule, above) << 8 * i;
        }
        ((uint32_t *)IMF_ROW(dst, y, tile.z))[word] = mask; /* and perhaps the row's padding */
    }
}
