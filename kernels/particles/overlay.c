/* Draws show=overlay: an image as 8-bit RGB, and the particles' outlines on it. */
#include "common/bits.h"
#include "common/runs.h"

/* Over dst: shows `low` as black and `high` as white. */
IMF_POINT_KERNEL(draw_backdrop, (imf_src, image), (float, low), (float, high), (imf_dst_u8, dst))
{
    const float value = imf_get(image, x, y, image.depth == 1 ? 0 : z);
    IMF_AT(dst, x, y, z) = (uint8_t)imf_round_to((value - low) * (255 / (high - low)), 255);
}

/* Over runs: colours the pixels of each numbered particle that have a side on the background. */
IMF_KERNEL(draw_outlines, (const pixel_run *, runs), (const uint32_t *, numbers),
           (imf_src_u32, bits), (imf_dst_u8, dst))
{
    const pixel_run run = runs[x];
    const uint32_t number = numbers[run.object];
    if (number == 0)
        return;
    /* Five bright hues in turn, as bits for red, green and blue, so that neighbours can be told
     * apart. */
    const uint32_t hue = 0x12563 >> 4 * ((number - 1) % 5);
    for (int column = run.x0; column < run.x1; column++) {
        if (column > run.x0 && column < run.x1 - 1 && bit_at(bits, column, run.y - 1) &&
            bit_at(bits, column, run.y + 1))
            continue;
        for (int color = 0; color < 3; color++)
            IMF_AT(dst, column, run.y, color) = hue >> color & 1 ? 255 : 0;
    }
}
