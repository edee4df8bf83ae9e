#include "common/sorting_network_gpu.h"
#include "median.h"

/* Calls `visit` with each key of a voxel's window. */
template <class function>
IMF_FN void for_each_key(imf_src src, const ball_row *rows, ball window, int x, int y, int z,
                         function visit)
{
    for (int r = 0; r < window.row_count; r++) {
        const ball_row row = rows[r];
        if (!is_row_inside(src, row, y, z))
            continue;
        const int last = imf_min(x + row.half, src.width - 1);
        for (int at = imf_max(x - row.half, 0); at <= last; at++)
            visit(key_of(src.type, imf_get_raw(src, at, y + row.dy, z + row.dz)));
    }
}

/* A pass settles two bits, and starts at the highest in which the keys differ. */
IMF_FN uint32_t select_median(imf_src src, const ball_row *rows, ball window, int x, int y, int z)
{
    int count = 0;
    uint32_t least = ~0u, greatest = 0;
    for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
        count++;
        least = min(least, key);
        greatest = max(greatest, key);
    });

    const int rank = (count - 1) / 2, unknown_bits = (33 - __clz(least ^ greatest)) & ~1;
    uint32_t lower = unknown_bits == 32 ? 0 : least >> unknown_bits << unknown_bits;
    for (int shift = unknown_bits - 2; shift >= 0; shift -= 2) {
        int below[3] = {};
        for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
            IMF_UNROLL
            for (uint32_t i = 0; i < 3; i++)
                below[i] += key < (lower | (i + 1) << shift);
        });
        lower |= (uint32_t)((below[0] <= rank) + (below[1] <= rank) + (below[2] <= rank)) << shift;
    }
    if (count & 1)
        return raw_of(src.type, lower);

    int up_to_lower = 0;
    uint32_t next = greatest;
    for_each_key(src, rows, window, x, y, z, [&](uint32_t key) {
        up_to_lower += key <= lower;
        next = key > lower ? min(next, key) : next;
    });
    return mean_of_keys(src.type, lower, up_to_lower > rank + 1 ? lower : next);
}

/* The threads take the tile's voxels in raster order, so that a narrow tile fills its warps. */
IMF_TUNED_KERNEL(MEDIAN_BY_BITS)
{
    const int width = tile.x1 - tile.x0;
    for (int i = threadIdx.x; i < width * (tile.y1 - tile.y0); i += blockDim.x) {
        const int x = tile.x0 + i % width, y = tile.y0 + i / width;
        imf_put_raw(dst, x, y, tile.z,
                    select_median(src, rows, window, x, y, tile.z + window.src_z));
    }
}

/* Places that the window does not fill get the least and the greatest key in turn. The middle word
 * is then the median, or the lower of the two middle keys. */
template <int VOXELS>
IMF_FN void load_window(uint32_t (&words)[VOXELS], const uint8_t *centre, const network_taps &taps,
                        imf_type type)
{
    IMF_UNROLL
    for (int i = 0; i < VOXELS; i++) {
        const uint8_t *at = centre + taps.bytes[i];
        uint32_t word;
        if (type == IMF_F32)
            word = key_of(type, __ldg((const uint32_t *)at));
        else if (type == IMF_U16)
            word = __ldg((const uint16_t *)at) + __ldg((const uint16_t *)at + 1) * 0x10000u;
        else
            word = __ldg(at) + __ldg(at + 1) * 0x10000u;
        words[i] = word;
    }
    if (taps.count == VOXELS)
        return;
    const uint32_t even_filler = taps.count & 1 ? ~0u : 0;
    IMF_UNROLL
    for (int i = 1; i < VOXELS; i++)
        if (i >= taps.count)
            words[i] = i & 1 ? ~even_filler : even_filler;
}

IMF_FN void store_two_medians(uint8_t *out, const network_taps &taps, uint32_t lower,
                              uint32_t upper)
{
    IMF_UNROLL
    for (int i = 0; i < 2; i++) {
        const uint32_t median =
            median_of_keys(IMF_U16, taps.count, lower >> 16 * i & 0xffff, upper >> 16 * i & 0xffff);
        if (taps.type == IMF_U16)
            ((uint16_t *)out)[i] = median;
        else
            out[i] = median;
    }
}

template <bool PACKED, int VOXELS>
IMF_FN void sort_window(const uint8_t *centre, uint8_t *out, const network_taps &taps)
{
    uint32_t words[VOXELS];
    if (!PACKED)
        load_window(words, centre, taps, IMF_F32);
    else if (taps.type == IMF_U16)
        load_window(words, centre, taps, IMF_U16);
    else
        load_window(words, centre, taps, IMF_U8);
    sort_words<PACKED, 0, VOXELS / 2>(words);
    sort_words<PACKED, VOXELS / 2, VOXELS - VOXELS / 2>(words);

    const uint32_t lower = words[VOXELS / 2], upper = words[VOXELS / 2 + 1];
    if (PACKED)
        store_two_medians(out, taps, lower, upper);
    else
        *(uint32_t *)out = median_of_keys(IMF_F32, taps.count, lower, upper);
}

template <int VOXELS>
IMF_FN void filter_by_network(imf_tile tile, imf_src_u8 src, imf_dst_u8 dst,
                              const network_taps &taps)
{
    const int thread = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    if (thread >= tile.x1 || y >= tile.y1)
        return;
    const int64_t x = taps.left + thread * voxels_for_a_thread(taps.type);
    const int64_t byte = x * imf_type_size(taps.type);
    const uint8_t *centre = IMF_ROW(src, y, tile.z) + byte;
    uint8_t *out = IMF_ROW(dst, y, tile.z) + byte;
    if (taps.type == IMF_F32)
        sort_window<false, VOXELS>(centre, out, taps);
    else
        sort_window<true, VOXELS>(centre, out, taps);
}

#define DEFINE_NETWORK(voxels)                                                                     \
    IMF_TUNED_KERNEL(MEDIAN_NETWORK(voxels))                                                       \
    {                                                                                              \
        filter_by_network<voxels>(tile, src, dst, taps);                                           \
    }

DEFINE_NETWORK(7)
DEFINE_NETWORK(19)
DEFINE_NETWORK(33)
DEFINE_NETWORK(63)
DEFINE_NETWORK(125)
