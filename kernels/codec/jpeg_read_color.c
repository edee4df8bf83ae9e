/* From components to upright RGB, with the arithmetic of libjpeg's "fancy" upsampling and of its
 * colour tables. An item that ends a row writes into the row's padding. */
#include "jpeg_read.h"

#include <imgfilter/kernel.h>

/* Upsampling weighs the nearest sample by 3 and the next nearest by 1, each way. A direction that
 * is not interpolated takes the same sample for both. */
typedef struct chroma_rows {
    const uint8_t *nearest, *next;
    int last_x;
} chroma_rows;

IMF_FN int chroma_column(chroma_rows rows, int x)
{
    const int inside = imf_clamp(x, 0, rows.last_x);
    return 3 * rows.nearest[inside] + rows.next[inside];
}

IMF_FN void upsample(imf_src_u8 chroma, color_layout layout, int x0, int y, int z,
                     int samples[COLOR_ITEM_WIDTH])
{
    const bool blends_rows = layout.y_shift && layout.interpolates;
    const int nearest_y = y >> layout.y_shift;
    const int next_y =
        imf_clamp(nearest_y + (blends_rows ? y % 2 * 2 - 1 : 0), 0, chroma.height - 1);
    const chroma_rows rows = {IMF_ROW(chroma, nearest_y, z), IMF_ROW(chroma, next_y, z),
                              chroma.width - 1};
    /* libjpeg rounds up and down by turns, in a pattern of its own for each subsampling. */
    if (!layout.x_shift) {
        IMF_UNROLL
        for (int i = 0; i < COLOR_ITEM_WIDTH; i++)
            samples[i] = (chroma_column(rows, x0 + i) + 1 + y % 2) >> 2;
        return;
    }
    const int left_bias = layout.y_shift ? 8 : 4, right_bias = layout.y_shift ? 7 : 8;
    int columns[COLOR_ITEM_WIDTH / 2 + 2];
    IMF_UNROLL
    for (int i = 0; i < COLOR_ITEM_WIDTH / 2 + 2; i++)
        columns[i] = chroma_column(rows, x0 / 2 + i - 1);
    IMF_UNROLL
    for (int i = 0; i < COLOR_ITEM_WIDTH / 2; i++) {
        const int nearest = columns[i + 1];
        const int left = layout.interpolates ? columns[i] : nearest;
        const int right = layout.interpolates ? columns[i + 2] : nearest;
        samples[2 * i] = (3 * nearest + left + left_bias) >> 4;
        samples[2 * i + 1] = (3 * nearest + right + right_bias) >> 4;
    }
}

/* `scaled` has 16 bits of fraction. */
IMF_FN int add_to_luma(int luma, int scaled)
{
    return imf_clamp(luma + ((scaled + (1 << 15)) >> 16), 0, 255);
}

/* The first plane of `rgb` arrives holding the first component. */
IMF_KERNEL(jpeg_read_color, (imf_src_u8, chroma), (color_layout, layout), (imf_dst_u8, rgb))
{
    const int x0 = x * COLOR_ITEM_WIDTH;
    int second[COLOR_ITEM_WIDTH], third[COLOR_ITEM_WIDTH];
    upsample(chroma, layout, x0, y, 0, second);
    upsample(chroma, layout, x0, y, 1, third);

    const uint64_t lumas = *(const uint64_t *)&IMF_AT(rgb, x0, y, 0);
    uint64_t reds = 0, greens = 0, blues = 0;
    IMF_UNROLL
    for (int i = 0; i < COLOR_ITEM_WIDTH; i++) {
        const int luma = (int)(lumas >> 8 * i & 0xff), cb = second[i] - 128, cr = third[i] - 128;
        const int red = add_to_luma(luma, 91881 * cr);
        const int green = add_to_luma(luma, -22554 * cb - 46802 * cr);
        const int blue = add_to_luma(luma, 116130 * cb);
        reds |= (uint64_t)(layout.is_ycbcr ? red : luma) << 8 * i;
        greens |= (uint64_t)(layout.is_ycbcr ? green : second[i]) << 8 * i;
        blues |= (uint64_t)(layout.is_ycbcr ? blue : third[i]) << 8 * i;
    }
    *(uint64_t *)&IMF_AT(rgb, x0, y, 0) = reds;
    *(uint64_t *)&IMF_AT(rgb, x0, y, 1) = greens;
    *(uint64_t *)&IMF_AT(rgb, x0, y, 2) = blues;
}

/* `origin` is the byte of a stored plane that goes to the top left, and `right` and `down` are the
 * steps from there. */
IMF_POINT_KERNEL(jpeg_read_turn, (imf_src_u8, stored), (int64_t, origin), (int64_t, right),
                 (int64_t, down), (imf_dst_u8, upright))
{
    const uint8_t *line = IMF_ROW(stored, 0, z) + origin + y * down;
    const int x0 = x * TURN_ITEM_WIDTH;
    uint32_t samples = 0;
    IMF_UNROLL
    for (int i = 0; i < TURN_ITEM_WIDTH; i++)
        samples |= (uint32_t)line[imf_min(x0 + i, upright.width - 1) * right] << 8 * i;
    *(uint32_t *)&IMF_AT(upright, x0, y, z) = samples;
}
