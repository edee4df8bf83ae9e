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

enum { ROTATED_THREADS = 16 };

/* A thread's first voxel. `z` counts the planes of src. */
struct window_place {
    const uint8_t *centre;
    int x, y, z;
};

IMF_FN uint32_t load_key(const uint8_t *at, int voxel, imf_type type)
{
    if (type == IMF_F32)
        return key_of(type, __ldg((const uint32_t *)at));
    return type == IMF_U16 ? __ldg((const uint16_t *)at + voxel) : __ldg(at + voxel);
}

/* Places that the window does not fill get the least and the greatest key in turn. The middle word
 * is then the median, or the lower of the two middle keys. These two return the next filler, which
 * is not 0 for a window with an even count. */
template <int VOXELS>
IMF_FN uint32_t load_whole_window(uint32_t (&words)[VOXELS], window_place at,
                                  const network_taps &taps, imf_type type)
{
    IMF_UNROLL
    for (int i = 0; i < VOXELS; i++) {
        words[i] = load_key(at.centre + taps.bytes[i], 0, type);
        if (type != IMF_F32)
            words[i] += load_key(at.centre + taps.bytes[i], 1, type) * 0x10000u;
    }
    if (taps.window.voxels == VOXELS)
        return 0;
    IMF_UNROLL
    for (int i = 1; i < VOXELS; i++)
        if (i >= taps.window.voxels)
            words[i] = i & 1 ? 0 : ~0u;
    return 0;
}

template <int VOXELS>
IMF_FN uint32_t load_cut_window(uint32_t (&words)[VOXELS], window_place at, imf_src_u8 src,
                                const network_taps &taps, imf_type type)
{
    uint32_t filler = 0;
    IMF_UNROLL
    for (int i = 0; i < VOXELS; i++) {
        const bool has_row = i < taps.window.voxels &&
                             (uint32_t)(at.y + taps.dy[i]) < (uint32_t)src.height &&
                             (uint32_t)(at.z + taps.dz[i]) < (uint32_t)src.depth;
        uint32_t word = 0, missing = 0;
        IMF_UNROLL
        for (int voxel = 0; voxel < voxels_for_a_thread(type); voxel++) {
            if (has_row && (uint32_t)at.x + voxel + taps.dx[i] < (uint32_t)src.width)
                word |= load_key(at.centre + taps.bytes[i], voxel, type) << 16 * voxel;
            else
                missing |= type == IMF_F32 ? ~0u : 0xffffu << 16 * voxel;
        }
        words[i] = word | (filler & missing);
        filler ^= missing;
    }
    return filler;
}

template <int VOXELS>
IMF_FN uint32_t load_window(uint32_t (&words)[VOXELS], window_place at, imf_src_u8 src,
                            const network_taps &taps, imf_type type)
{
    const ball window = taps.window;
    const bool is_cut = at.x < window.reach_x ||
                        src.width - at.x < window.reach_x + voxels_for_a_thread(type) ||
                        at.y < window.reach_y || src.height - at.y <= window.reach_y ||
                        at.z < window.reach_z || src.depth - at.z <= window.reach_z;
    if (__any_sync(__activemask(), is_cut))
        return load_cut_window(words, at, src, taps, type);
    return load_whole_window(words, at, taps, type);
}

/* The second voxel may be in a row's padding. */
IMF_FN void store_two_medians(uint8_t *out, imf_type type, uint32_t is_even, uint32_t lower,
                              uint32_t upper)
{
    const uint32_t both = __vavgu2(lower, (upper & is_even) | (lower & ~is_even));
    if (type == IMF_U16)
        *(uint32_t *)out = both;
    else
        *(uint16_t *)out = __byte_perm(both, 0, 0x20);
}

template <bool PACKED, int VOXELS>
IMF_FN void sort_window(window_place at, imf_src_u8 src, uint8_t *out, const network_taps &taps)
{
    uint32_t words[VOXELS];
    const uint32_t is_even = !PACKED                ? load_window(words, at, src, taps, IMF_F32)
                             : taps.type == IMF_U16 ? load_window(words, at, src, taps, IMF_U16)
                                                    : load_window(words, at, src, taps, IMF_U8);
    sort_words<PACKED, 0, VOXELS / 2>(words);
    sort_words<PACKED, VOXELS / 2, VOXELS - VOXELS / 2>(words);

    const uint32_t lower = words[VOXELS / 2], upper = words[VOXELS / 2 + 1];
    if (PACKED)
        store_two_medians(out, taps.type, is_even, lower, upper);
    else
        *(uint32_t *)out = is_even ? mean_of_keys(IMF_F32, lower, upper) : raw_of(IMF_F32, lower);
}

/* The threads are rotated along a row, so that one warp has both of its ends and their extra work.
 */
template <int VOXELS>
IMF_FN void filter_by_network(imf_tile tile, imf_src_u8 src, imf_dst_u8 dst,
                              const network_taps &taps)
{
    const int thread = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    if (thread >= tile.x1 || y >= tile.y1)
        return;
    const int step = voxels_for_a_thread(taps.type), threads = (src.width - 1) / step + 1;
    const int turn = imf_min(ROTATED_THREADS, threads);
    const int x = step * (thread < turn ? thread + (threads - turn) : thread - turn);
    const int z = tile.z + taps.window.src_z;
    const int64_t byte = (int64_t)x * imf_type_size(taps.type);
    const window_place at = {IMF_ROW(src, y, z) + byte, x, y, z};
    uint8_t *out = IMF_ROW(dst, y, tile.z) + byte;
    if (taps.type == IMF_F32)
        sort_window<false, VOXELS>(at, src, out, taps);
    else
        sort_window<true, VOXELS>(at, src, out, taps);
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
