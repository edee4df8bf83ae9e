/* Draws show=overlay: an image as 8-bit RGB, and the objects' outlines on it. */
#include "common/bits.h"
#include "common/runs.h"

/* Over dst: shows `low` as black and `high` as white. */
IMF_POINT_KERNEL(draw_backdrop, (imf_src, image), (float, low), (float, high), (imf_dst_u8, dst))
{
    const float value = imf_get(image, x, y, image.depth == 1 ? 0 : z);
    IMF_AT(dst, x, y, z) = (uint8_t)imf_round_to((value - low) * (255 / (high - low)), 255);
}

/* Five bright hues take turns, so that neighbours can be told apart. */
IMF_FN void draw_in_hue(imf_dst_u8 dst, int x, int y, uint32_t turn)
{
    const uint32_t hue = 0x12563 >> 4 * (turn % 5); /* a bit each for red, green and blue */
    for (int color = 0; color < 3; color++)
        IMF_AT(dst, x, y, color) = hue >> color & 1 ? 255 : 0;
}

/* Over runs: colours the pixels of each label that have a side on another value. */
IMF_KERNEL(draw_label_outlines, (const pixel_run *, runs), (imf_src, labels), (imf_dst_u8, dst))
{
    const pixel_run run = runs[x];
    const uint32_t label = imf_get_raw(labels, run.x0, run.y, 0);
    const bool is_on_border = run.y == 0 || run.y == labels.height - 1;
    for (int column = run.x0; column < run.x1; column++)
        if (is_on_border || column == run.x0 || column == run.x1 - 1 ||
            imf_get_raw(labels, column, run.y - 1, 0) != label ||
            imf_get_raw(labels, column, run.y + 1, 0) != label)
            draw_in_hue(dst, column, run.y, run.object);
}

/* Over runs: colours the pixels of each numbered particle that have a side on the background. */
IMF_KERNEL(draw_outlines, (const pixel_run *, runs), (const uint32_t *, numbers),
           (imf_src_u32, bits), (imf_dst_u8, dst))
{
    const pixel_run run = runs[x];
    const uint32_t number = numbers[run.object];
    if (number == 0)
        return;
    for (int column = run.x0; column < run.x1; column++) {
        if (column > run.x0 && column < run.x1 - 1 && bit_at(bits, column, run.y - 1) &&
            bit_at(bits, column, run.y + 1))
            continue;
        draw_in_hue(dst, column, run.y, number - 1);
    }
}
