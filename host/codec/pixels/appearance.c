#include "codec/pixels/appearance.h"

void slice_apply_lut(const slice *from, const imf_lut *lut, const imf_buffer *into)
{
    const uint8_t *const tables[] = {lut->red, lut->green, lut->blue};
    const slice shown = {.colors = *into};
    for (int plane = 0; plane < into->depth; plane++) {
        for (int32_t y = 0; y < into->height; y++) {
            const uint8_t *indexes = slice_row(from, 0, y);
            uint8_t *colors = slice_row(&shown, plane, y);
            for (int32_t x = 0; x < into->width; x++)
                colors[x] = tables[plane][indexes[x]];
        }
    }
}

/* A filter may have left a colour above its alpha, and that becomes white. */
static uint32_t divide(uint32_t color, uint32_t alpha, uint32_t white)
{
    if (alpha == 0)
        return 0;
    return color < alpha ? (color * white + alpha / 2) / alpha : white;
}

static void divide_row(const void *colors, const void *alpha, void *into, imf_type type,
                       int32_t width)
{
    if (type == IMF_U8) {
        const uint8_t *c = colors, *a = alpha;
        for (int32_t x = 0; x < width; x++)
            ((uint8_t *)into)[x] = (uint8_t)divide(c[x], a[x], UINT8_MAX);
    } else {
        const uint16_t *c = colors, *a = alpha;
        for (int32_t x = 0; x < width; x++)
            ((uint16_t *)into)[x] = (uint16_t)divide(c[x], a[x], UINT16_MAX);
    }
}

void slice_divide_by_alpha(const slice *from, const imf_buffer *into)
{
    const slice divided = {.colors = *into};
    for (int plane = 0; plane < into->depth; plane++)
        for (int32_t y = 0; y < into->height; y++)
            divide_row(slice_row(from, plane, y), slice_row(from, into->depth, y),
                       slice_row(&divided, plane, y), into->type, into->width);
}
