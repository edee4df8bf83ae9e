/* Writes the rows as a PNG holds them: Paeth's differences, or indexes into a palette. */
#include "png_filters.h"
#include "png_write.h"

/* Writes a sample's bytes, the high one first, and returns where the next go. */
IMF_FN uint8_t *filter_sample(imf_src src, int x, int y, int z, uint8_t *to)
{
    const uint32_t own = imf_get_raw(src, x, y, z);
    const uint32_t left = x > 0 ? imf_get_raw(src, x - 1, y, z) : 0;
    const uint32_t up = y > 0 ? imf_get_raw(src, x, y - 1, z) : 0;
    const uint32_t corner = x > 0 && y > 0 ? imf_get_raw(src, x - 1, y - 1, z) : 0;
    for (int shift = src.type == IMF_U16 ? 8 : 0; shift >= 0; shift -= 8) {
        const int predicted =
            paeth((uint8_t)(left >> shift), (uint8_t)(up >> shift), (uint8_t)(corner >> shift));
        *to++ = (uint8_t)((own >> shift) - predicted);
    }
    return to;
}

/* Over pixels. `alpha` is read only if a pixel has room for it. */
IMF_KERNEL(png_write_paeth, (imf_src, colors), (imf_src, alpha), (png_stream_layout, layout),
           (uint8_t *, stream))
{
    uint8_t *row = stream + y * layout.row_size;
    if (x == 0)
        row[0] = FILTER_PAETH;
    uint8_t *to = row + 1 + x * layout.pixel_size;
    const uint8_t *end = to + layout.pixel_size;
    for (int plane = 0; plane < colors.depth; plane++)
        to = filter_sample(colors, x, y, plane, to);
    if (to < end)
        filter_sample(alpha, x, y, 0, to);
}

/* Over the bytes of the rows. Differences between indexes mean nothing, so there is no filter.
 * A colour that the palette lacks sets `is_refused`. */
IMF_KERNEL(png_write_indexes, (imf_src_u8, colors), (const png_palette *, palette),
           (png_stream_layout, layout), (uint8_t *, stream), (void *, output))
{
    const int bits = palette->bits, per_byte = 8 / bits;
    const int pixels = imf_min(per_byte, colors.width - x * per_byte);
    uint32_t packed = 0;
    for (int i = 0; i < pixels; i++) {
        const uint8_t *at = IMF_ROW(colors, y, 0) + x * per_byte + i;
        const uint32_t color = at[0] << 16 | at[colors.stride] << 8 | at[2 * colors.stride];
        int found = 0;
        for (int step = 1 << (bits - 1); step > 0; step /= 2)
            if (found + step < palette->count && palette->colors[found + step] >> 8 <= color)
                found += step;
        if (palette->colors[found] >> 8 != color)
            imf_atomic_add64(&((piece_totals *)output)->is_refused, 1);
        packed |= (palette->colors[found] & 0xff) << (8 - bits * (i + 1));
    }
    uint8_t *row = stream + y * layout.row_size;
    if (x == 0)
        row[0] = FILTER_NONE;
    row[1 + x] = (uint8_t)packed;
}
