/* What the host does to pixels around a filter. */
#include "pixel_ops_kernels.h"

#include "common/map.h"
#include "common/warp.h"

IMF_POINT_KERNEL(to_float, (imf_src, src), (imf_dst_f32, dst), (float, divisor))
{
    IMF_AT(dst, x, y, z) = imf_get(src, x, y, z) / divisor;
}

IMF_POINT_KERNEL(from_float, (imf_src_f32, src), (imf_dst, dst), (float, factor))
{
    imf_put(dst, x, y, z, IMF_AT(src, x, y, z) * factor);
}

/* Between planes and interleaved pixels: a step is the samples from one pixel to the next. */
IMF_KERNEL(repack, (imf_src, src), (int, src_step), (imf_dst, dst), (int, dst_step))
{
    imf_put_raw(dst, x * dst_step, y, z, imf_get_raw(src, x * src_step, y, z));
}

IMF_KERNEL(put_back_unselected, (imf_src, src), (imf_src_u8, selection), (imf_dst, dst))
{
    if (!IMF_AT(selection, x, y, 0))
        imf_put_raw(dst, x, y, z, imf_get_raw(src, x, y, z));
}

/* In a mask, each bit of a byte equals its neighbour. */
IMF_FN bool is_mask_chunk(const uint8_t *chunk)
{
    uint64_t words[2], differences = 0;
    memcpy(words, __builtin_assume_aligned(chunk, MASK_CHUNK), sizeof words);
    for (int i = 0; i < 2; i++)
        differences |= (words[i] ^ words[i] >> 1) & 0x7f7f7f7f7f7f7f7f;
    return !differences;
}

/* Over chunks of rows: a GPU's thread takes one, and the CPU all that a tile has in a row. `found`
 * becomes the greatest value that is neither 0 nor 255. */
IMF_TUNED_KERNEL(find_gray, IMF_BLOCK(256, 1), IMF_TILE(32, 8), (imf_src_u8, src),
                 (uint32_t *, found))
{
    const int x = tile.x0 + LANE, last = IMF_GPU ? x : tile.x1 - 1;
    for (int y = tile.y0 + WARP_INDEX; y < tile.y1 && x < tile.x1; y += BLOCK_WARPS) {
        const uint8_t *pixels = &IMF_AT(src, x * MASK_CHUNK, y, tile.z);
        if (IMF_GPU && is_mask_chunk(pixels))
            continue;
        const int length =
            (last - x) * MASK_CHUNK + imf_min(MASK_CHUNK, src.width - last * MASK_CHUNK);
        uint8_t most = 0; /* of the pixels plus one, which takes 255 round to 0 */
        for (int i = 0; i < length; i++) {
            const uint8_t raised = (uint8_t)(pixels[i] + 1);
            most = raised > most ? raised : most;
        }
        if (most > 1)
            imf_atomic_max(found, most - 1);
    }
}

IMF_POINT_KERNEL(select_nonzero, (imf_src, src), (imf_dst_u8, mask), (float, zero), (int, invert))
{
    const float v = imf_get(src, x, y, z);
    IMF_AT(mask, x, y, z) = ((v < zero) | (v > zero)) != invert ? 255 : 0;
}

/* An item is a chunk of a row. Only the first and last set pixel of a run can move an edge. */
IMF_KERNEL(find_bounds, (imf_src_u8, mask), (uint32_t *, edges))
{
    const uint8_t *row = IMF_ROW(mask, y, z);
    for (int i = x * MASK_CHUNK; i < imf_min((x + 1) * MASK_CHUNK, mask.width); i++) {
        if (row[i] && (i == 0 || !row[i - 1])) {
            imf_atomic_max(&edges[EDGE_LEFT], (uint32_t)(mask.width - i));
            imf_atomic_max(&edges[EDGE_TOP], (uint32_t)(mask.height - y));
            imf_atomic_max(&edges[EDGE_BOTTOM], (uint32_t)y + 1);
        }
        if (row[i] && (i + 1 == mask.width || !row[i + 1]))
            imf_atomic_max(&edges[EDGE_RIGHT], (uint32_t)i + 1);
    }
}

/* Plane z of `dst` becomes plane `picks[z]` of `src`, unless that is NO_PLANE. */
MAP_KERNEL(pick_planes, (imf_src, src), (imf_dst, dst), (const int32_t *, picks))
{
    if (picks[tile.z] != NO_PLANE)
        MAP(dst, in[0], color_plane(src, picks[tile.z]));
}
