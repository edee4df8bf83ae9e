/* The medians of small windows, by sorting networks. */
#include "common/sorting_network_gpu.h"
#include "median.h"

enum { ROTATED_THREADS = 16 };

/* A thread's first voxel. `z` counts the planes of src. */
struct window_place {
    const uint8_t *centre;
    int x, y, z;
    bool is_cut; /* the border cuts some window of the warp */
};

IMF_FN uint32_t load_key(const uint8_t *at, int voxel, imf_type type)
{
    if (type == IMF_F32)
        return key_of(type, __ldg((const uint32_t *)at));
    return type == IMF_U16 ? __ldg((const uint16_t *)at + voxel) : __ldg(at + voxel);
}

/* blockDim.z is a 1 that the compiler cannot see, as in greater_by_sum. */
template <int COUNT>
IMF_FN void load_whole(uint32_t (&words)[COUNT], window_place at, const tap_list &taps,
                       imf_type type)
{
    IMF_UNROLL
    for (int i = 0; i < COUNT; i++) {
        const uint8_t *tap = at.centre + taps.bytes[i];
        words[i] = load_key(tap, 0, type);
        if (type != IMF_F32)
            words[i] = multiply_add(load_key(tap, 1, type), blockDim.z << 16, words[i]);
    }
}

/* Each byte is 128 more than the room that there is along its axis, as far as a window reaches. So
 * with a step taken off, its top bit says whether the step stays inside. */
IMF_FN uint32_t pack_room(int first_x, int second_x, int y, int z)
{
    const int most = MAX_BALL_RADIUS + 1;
    return 0x80808080 +
           pack_axes(min(first_x, most), min(second_x, most), min(y, most), min(z, most));
}

template <int COUNT>
IMF_FN void load_cut(uint32_t (&words)[COUNT], uint32_t &filler, window_place at, imf_src_u8 src,
                     const tap_list &taps, imf_type type)
{
    const uint32_t before = pack_room(at.x, at.x + 1, at.y, at.z);
    const uint32_t after = pack_room(src.width - 1 - at.x, src.width - 2 - at.x,
                                     src.height - 1 - at.y, src.depth - 1 - at.z);
    IMF_UNROLL
    for (int i = 0; i < COUNT; i++) {
        const uint32_t outside = ~((before + taps.axes[i]) & (after - taps.axes[i]));
        uint32_t word = 0, missing = 0;
        IMF_UNROLL
        for (int voxel = 0; voxel < voxels_for_a_thread(type); voxel++) {
            if (outside & (0x80800000 | 0x80 << 8 * voxel))
                missing |= type == IMF_F32 ? ~0u : 0xffffu << 16 * voxel;
            else
                word |= load_key(at.centre + taps.bytes[i], voxel, type) << 16 * voxel;
        }
        words[i] = word | (filler & missing);
        filler ^= missing;
    }
}

/* Places that the window does not fill get the least and the greatest key in turn, as `filler`
 * changes from 0. The middle word is then the median, or the lower of the two middle keys. At the
 * end, `filler` is not 0 for a window with an even count. */
template <int COUNT>
IMF_FN void load_half(uint32_t (&words)[COUNT], uint32_t &filler, window_place at, imf_src_u8 src,
                      const tap_list &taps, imf_type type)
{
    if (at.is_cut)
        load_cut(words, filler, at, src, taps, type);
    else
        load_whole(words, at, taps, type);
    if (taps.count == COUNT)
        return;
    IMF_UNROLL
    for (int i = 0; i < COUNT; i++) {
        if (i < taps.count)
            continue;
        words[i] = filler;
        filler = ~filler;
    }
}

template <bool PACKED, int COUNT>
IMF_FN void sort_half(uint32_t (&words)[COUNT], uint32_t &filler, window_place at, imf_src_u8 src,
                      const tap_list &taps, imf_type type)
{
    if (!PACKED)
        load_half(words, filler, at, src, taps, IMF_F32);
    else if (type == IMF_U16)
        load_half(words, filler, at, src, taps, IMF_U16);
    else
        load_half(words, filler, at, src, taps, IMF_U8);
    sort_words<PACKED, 0, COUNT>(words);
}

/* Returns the middle key of two sorted lists, or with NEXT the one after it. Of all the ways to
 * take that many keys from the lists' starts, the right one has the least greatest key. */
template <bool PACKED, int NEXT, int HALF>
IMF_FN uint32_t middle_key(const uint32_t (&a)[HALF], const uint32_t (&b)[HALF + 1])
{
    uint32_t least = NEXT ? ~0u : b[HALF];
    IMF_UNROLL
    for (int i = 0; i < HALF; i++)
        least = lesser_word<PACKED>(least, greater_word<PACKED>(a[i], b[HALF - 1 + NEXT - i]));
    return least;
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
IMF_FN void sort_windows(window_place at, imf_src_u8 src, imf_dst_u8 dst, uint8_t *out,
                         const network_taps &taps)
{
    uint32_t shared[VOXELS / 2], own[VOXELS / 2 + 1], shared_filler = 0;
    sort_half<PACKED>(shared, shared_filler, at, src, taps.shared, taps.type);
#pragma unroll 1
    for (int row = 0; row < taps.rows && at.y + row < dst.height; row++, out += dst.pitch) {
        uint32_t is_even = shared_filler;
        sort_half<PACKED>(own, is_even, at, src, taps.own[row], taps.type);
        const uint32_t lower = middle_key<PACKED, 0>(shared, own);
        const uint32_t upper = is_even ? middle_key<PACKED, 1>(shared, own) : lower;
        if (PACKED)
            store_two_medians(out, taps.type, is_even, lower, upper);
        else
            *(uint32_t *)out =
                is_even ? mean_of_keys(IMF_F32, lower, upper) : raw_of(IMF_F32, lower);
    }
}

IMF_FN bool is_near_an_end(int first, int count, int reach, int length)
{
    return first < reach || length - first < count + reach;
}

/* The threads are rotated along a row, so that one warp has both of its ends and their extra work.
 */
template <int VOXELS>
IMF_FN void filter_by_network(imf_tile tile, imf_src_u8 src, imf_dst_u8 dst,
                              const network_taps &taps)
{
    const int column = tile.x0 + threadIdx.x, row = tile.y0 + threadIdx.y;
    if (column >= tile.x1 || row >= tile.y1)
        return;
    const int step = voxels_for_a_thread(taps.type);
    const int threads = step == 1 ? src.width : src.width - src.width / 2;
    const int turn = imf_min(ROTATED_THREADS, threads);
    const int x = step * (column < turn ? column + (threads - turn) : column - turn);
    const int y = row * taps.rows, z = tile.z + taps.window.src_z;
    const bool is_cut = is_near_an_end(x, step, taps.window.reach_x, src.width) ||
                        is_near_an_end(y, taps.rows, taps.window.reach_y, src.height) ||
                        is_near_an_end(z, 1, taps.window.reach_z, src.depth);

    const int64_t byte = (int64_t)x * imf_type_size(taps.type);
    const uint8_t *centre = IMF_ROW(src, y, z) + byte;
    asm("" : "+l"(centre)); /* or the compiler adds its terms up again for each tap */
    const window_place at = {centre, x, y, z, __any_sync(__activemask(), is_cut) != 0};
    uint8_t *out = IMF_ROW(dst, y, tile.z) + byte;
    if (taps.type == IMF_F32)
        sort_windows<false, VOXELS>(at, src, dst, out, taps);
    else
        sort_windows<true, VOXELS>(at, src, dst, out, taps);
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
