/* Makes the lists of voxels.h. */
#include "voxels.h"

IMF_FN uint32_t members_in_word(imf_src_u32 bits, int height, int which, int word, int row)
{
    uint32_t continued = 0;
    if (which == STRETCH_STARTS_X)
        continued = left_neighbors(bits, word, row);
    else if (which == STRETCH_STARTS_Y && row % height > 0)
        continued = BITS_WORD(bits, word, row - 1);
    else if (which == STRETCH_STARTS_Z && row >= height)
        continued = BITS_WORD(bits, word, row - height);
    return BITS_WORD(bits, word, row) & ~continued;
}

/* Over the mask's words, whose rows go on through planes of `height`. */
IMF_KERNEL(count_set_entries, (imf_src_u32, bits), (int, height), (set_rule, rule),
           (uint32_t *, counts))
{
    const uint32_t members = members_in_word(bits, height, rule.which, x, y);
    counts[y * (bits.width - 2) + x] = rule.is_split ? count_bits(members) : members != 0;
}

/* Over the mask's words. `earlier` counts the entries before each word's. */
IMF_KERNEL(list_set_entries, (imf_src_u32, bits), (int, height), (set_rule, rule),
           (const uint32_t *, earlier), (voxel_word *, list))
{
    const uint32_t number = (uint32_t)(y * (bits.width - 2) + x);
    uint32_t left = members_in_word(bits, height, rule.which, x, y);
    for (voxel_word *entry = list + earlier[number]; left; entry++) {
        const voxel_word word = {number, rule.is_split ? left & -left : left};
        *entry = word;
        left ^= word.members;
    }
}

/* Over a gathered list: moves the members into it, which leaves `pending` empty. */
IMF_KERNEL(take_pending_voxels, (voxel_word *, list), (uint32_t *, pending))
{
    list[x].members = pending[list[x].number];
    pending[list[x].number] = 0;
}
