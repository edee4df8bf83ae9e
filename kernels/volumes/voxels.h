/* Work on some of a volume's voxels, at a cost that follows their number.
 *
 * The mask is held as bits, one tall plane of them. A set of voxels is a list of those words that
 * have any. In a split set each voxel has an entry to itself, which keeps all of a warp's lanes
 * busy. An array of values has an element for every voxel in raster order, but only those of the
 * foreground are ever touched. */
#ifndef KERNELS_VOLUMES_VOXELS_H
#define KERNELS_VOLUMES_VOXELS_H

#include "common/atomics.h"
#include "common/bits.h"
#include "common/volume_size.h"

typedef struct voxel_word {
    uint32_t number; /* in raster order */
    uint32_t members;
} voxel_word;

typedef struct voxel {
    int x, y, z;
    int row;   /* z * height + y */
    int index; /* row * width + x */
} voxel;

/* A stretch is a line of foreground that goes on as far as it can. */
enum { ALL_FOREGROUND, STRETCH_STARTS_X, STRETCH_STARTS_Y, STRETCH_STARTS_Z };

typedef struct set_rule {
    int32_t which; /* one of the above */
    int32_t is_split;
} set_rule;

/* Returns the voxel of the lowest bit in `members`. */
IMF_FN voxel first_voxel(volume_size size, uint32_t word_number, uint32_t members)
{
    const uint32_t words = words_in_row(size.width);
    voxel v;
    v.row = (int)(word_number / words);
    v.x = (int)(word_number % words) * 32 + lowest_bit(members);
    v.z = (int)((uint32_t)v.row / (uint32_t)size.height);
    v.y = v.row - v.z * size.height;
    v.index = v.row * size.width + v.x;
    return v;
}

IMF_FN uint32_t word_of_voxel(volume_size size, int x, int row)
{
    return (uint32_t)row * words_in_row(size.width) + (x >> 5);
}

/* A kernel whose body runs for each voxel `v` of a set. It takes the set's words, `item_bits`, the
 * mask's bits and the volume's `size` before its own parameters. The launch has a row for each
 * word: either one item that takes all its bits, or 32 that take one each. */
#define VOXEL_KERNEL(name, ...)                                                                    \
    IMF_FN void name##_at(voxel v, imf_src_u32 bits,                                               \
                          volume_size size IMF_EACH_(IMF_FORMAL_, __VA_ARGS__));                   \
    IMF_KERNEL(name, (const voxel_word *, set), (uint32_t, item_bits), (imf_src_u32, bits),        \
               (volume_size, size), __VA_ARGS__)                                                   \
    {                                                                                              \
        const voxel_word word = set[y];                                                            \
        for (uint32_t left = word.members & item_bits << x; left; left &= left - 1)                \
            name##_at(first_voxel(size, word.number, left), bits,                                  \
                      size IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                                   \
    }                                                                                              \
    IMF_FN void name##_at(voxel v, imf_src_u32 bits __attribute__((unused)),                       \
                          volume_size size __attribute__((unused))                                 \
                          IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

typedef struct round_tally {
    uint64_t best; /* the watershed raises it to the best way that a round finds; it starts at 0 */
    uint32_t word_count;
} round_tally;

/* A set that is being gathered has a word of `pending` for each of the mask's, a list of the words
 * that are not 0, and a tally. */
IMF_FN void add_to_set(uint32_t *pending, voxel_word *list, round_tally *tally,
                       uint32_t word_number, uint32_t members)
{
    if ((load_shared_word(&pending[word_number]) & members) == members)
        return;
#if IMF_GPU
    const uint32_t before = atomicOr(&pending[word_number], members);
#else
    const uint32_t before = __atomic_fetch_or(&pending[word_number], members, __ATOMIC_RELAXED);
#endif
    if (before == 0)
        list[imf_atomic_add(&tally->word_count, 1)].number = word_number;
}

#endif
