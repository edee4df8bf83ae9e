#include "codec/pixels/palette_kind.h"

#include <math.h>
#include <stdlib.h>

/* A palette that changes by less than this from end to end is flat, and no ramp. */
enum { MIN_RAMP_RISE = 32 };

static bool is_gray(palette_color color)
{
    return color.rgba[0] == color.rgba[1] && color.rgba[0] == color.rgba[2];
}

static bool is_black_or_white(palette_color color)
{
    return is_gray(color) && (color.rgba[0] == 0 || color.rgba[0] == UINT8_MAX);
}

/* Whether the palette runs evenly between black or white and another colour. Programs round the
 * entries of a ramp in different ways, so each may be off by one. */
static bool is_ramp(const palette_color *palette, int count)
{
    if (count < IMF_LUT_SIZE)
        return false;
    const palette_color first = palette[0], last = palette[count - 1];
    if (!is_black_or_white(first) && !is_black_or_white(last))
        return false;

    bool rises = false;
    for (int c = 0; c < 3; c++) {
        const int rise = last.rgba[c] - first.rgba[c];
        rises = rises || abs(rise) >= MIN_RAMP_RISE;
        for (int i = 0; i < count; i++)
            if (fabs(first.rgba[c] + (double)rise * i / (count - 1) - palette[i].rgba[c]) > 1)
                return false;
    }
    return rises;
}

static bool is_all_gray(const palette_color *palette, int count)
{
    for (int i = 0; i < count; i++)
        if (!is_gray(palette[i]))
            return false;
    return true;
}

palette_kind palette_classify(const palette_color *palette, int count, palette_meaning requested)
{
    if (requested == PALETTE_COLORS)
        return PALETTE_IS_COLORS;
    if (requested == PALETTE_INDICES)
        return PALETTE_IS_LABELS;
    if (is_ramp(palette, count))
        return PALETTE_IS_RAMP;
    if (is_all_gray(palette, count))
        return PALETTE_IS_GRAY;
    return requested == PALETTE_LABELS ? PALETTE_IS_LABELS : PALETTE_IS_UNDECIDED;
}

void palette_describe(palette_kind kind, imf_image *shape)
{
    shape->colors = kind == PALETTE_IS_COLORS || kind == PALETTE_IS_UNDECIDED ? 3 : 1;
    if (kind == PALETTE_IS_UNDECIDED)
        shape->flags |= IMF_IMAGE_UNDECIDED_PALETTE;
    if (kind == PALETTE_IS_LABELS)
        shape->flags &= ~(uint32_t)(IMF_IMAGE_ALPHA | IMF_IMAGE_PREMULTIPLIED);
}

void palette_to_lut(const palette_color *palette, int count, imf_lut *lut)
{
    *lut = (imf_lut){0};
    for (int i = 0; i < IMF_LUT_SIZE && i < count; i++) {
        const int entry = count > IMF_LUT_SIZE ? i * (count - 1) / (IMF_LUT_SIZE - 1) : i;
        lut->red[i] = palette[entry].rgba[0];
        lut->green[i] = palette[entry].rgba[1];
        lut->blue[i] = palette[entry].rgba[2];
    }
}
