/* Makes the lists of voxels.h. */
#include "voxels.h"

/* Over the mask's words. */
IMF_KERNEL(mark_foreground_words, (imf_src_u32, bits), (uint32_t *, is_listed))
{
    is_listed[y * (bits.width - 2) + x] = BITS_WORD(bits, x, y) != 0;
}

/* Over the mask's words. `earlier` counts the listed words before each. */
IMF_KERNEL(list_foreground_words, (imf_src_u32, bits), (const uint32_t *, earlier),
           (voxel_word *, list))
{
    const voxel_word word = {(uint32_t)(y * (bits.width - 2) + x), BITS_WORD(bits, x, y)};
    if (word.members)
        list[earlier[word.number]] = word;
}

/* Over a gathered list: moves the members into it, which leaves `pending` empty. */
IMF_KERNEL(take_pending_voxels, (voxel_word *, list), (uint32_t *, pending))
{
    list[x].members = pending[list[x].number];
    pending[list[x].number] = 0;
}
