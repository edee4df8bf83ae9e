/* Tells a particle's holes from the background round it.
 *
 * The parts of the background are connected at their sides. Each particle and each part has a
 * priority: all ones if it reaches the border of the image, and otherwise that less its top row. A
 * hole begins below the top of the particle round it, so it has the lower priority. */
#include "common/labelling.h"

#define BORDER_PRIORITY 0xffffffffu

/* Over words. */
IMF_KERNEL(invert_bits, (imf_src_u32, bits), (imf_dst_u32, inverse), (imf_rect, image))
{
    BITS_WORD(inverse, x, y) = ~BITS_WORD(bits, x, y) & bits_within(image, x, y);
}

/* Over runs. `priorities` starts as zeros. */
IMF_KERNEL(prioritize_by_top, (const pixel_run *, runs), (imf_rect, image),
           (uint32_t *, priorities))
{
    const pixel_run run = runs[x];
    const bool at_border = run.x0 == 0 || run.x1 == image.width || run.y == image.height - 1;
    raise_to(&priorities[run.object], BORDER_PRIORITY - (at_border ? 0 : run.y));
}

/* Over runs of background. */
IMF_KERNEL(fill_hole_bits, (const pixel_run *, runs), (const uint32_t *, priorities),
           (imf_dst_u32, bits))
{
    const pixel_run run = runs[x];
    if (priorities[run.object] == BORDER_PRIORITY)
        return;
    for (int word = run.x0 / 32; word <= (run.x1 - 1) / 32; word++)
        set_shared_bits(&BITS_WORD(bits, word, run.y),
                        bits_before(word, run.x1) & ~bits_before(word, run.x0));
}

typedef struct background_parts {
    imf_src_u32 bits;
    const uint32_t *earlier, *priorities;
    const pixel_run *runs;
} background_parts;

/* Returns whether a pixel next to a particle of the given priority lies outside its outer boundary.
 */
IMF_FN bool is_outside(background_parts parts, imf_dst_u8 image, int x, int y, uint32_t priority)
{
    if (x < 0 || y < 0 || x >= image.width || y >= image.height)
        return true;
    if (!bit_at(parts.bits, x, y))
        return false;
    const uint32_t run = runs_up_to(parts.bits, parts.earlier, x, y) - 1;
    return parts.priorities[parts.runs[run].object] >= priority;
}

/* ImageJ draws the top left corner of a pixel on that pixel. */
IMF_FN void draw_side(imf_dst_u8 dst, int x, int y, int dx, int dy)
{
    if (x < dst.width && y < dst.height)
        IMF_AT(dst, x, y, 0) = 255;
    if (x + dx < dst.width && y + dy < dst.height)
        IMF_AT(dst, x + dx, y + dy, 0) = 255;
}

/* Over the runs of particles: draws the outer boundaries of those that have a number. Items that
 * meet write the same value. */
IMF_KERNEL(draw_outer_boundaries, (const pixel_run *, runs), (const uint32_t *, numbers),
           (const uint32_t *, priorities), (imf_src_u32, background_bits),
           (const uint32_t *, background_earlier), (const uint32_t *, background_priorities),
           (const pixel_run *, background_runs), (imf_dst_u8, dst))
{
    const pixel_run run = runs[x];
    if (numbers[run.object] == 0)
        return;
    const background_parts parts = {background_bits, background_earlier, background_priorities,
                                    background_runs};
    const uint32_t priority = priorities[run.object];
    if (is_outside(parts, dst, run.x0 - 1, run.y, priority))
        draw_side(dst, run.x0, run.y, 0, 1);
    if (is_outside(parts, dst, run.x1, run.y, priority))
        draw_side(dst, run.x1, run.y, 0, 1);
    for (int column = run.x0; column < run.x1; column++) {
        if (is_outside(parts, dst, column, run.y - 1, priority))
            draw_side(dst, column, run.y, 1, 0);
        if (is_outside(parts, dst, column, run.y + 1, priority))
            draw_side(dst, column, run.y + 1, 1, 0);
    }
}
