/* The size of a volume whose rows are numbered on through its planes. */
#ifndef KERNELS_COMMON_VOLUME_SIZE_H
#define KERNELS_COMMON_VOLUME_SIZE_H

#include <imgfilter/kernel.h>

typedef struct volume_size {
    int32_t width, height, depth;
} volume_size;

/* Returns whether a box, from its least corner to just beyond its greatest, has a voxel on the
 * border. A volume of one slice has no top or bottom. */
IMF_FN bool touches_border(volume_size size, const int32_t least[3], const int32_t end[3])
{
    const bool in_plane =
        least[0] == 0 || least[1] == 0 || end[0] == size.width || end[1] == size.height;
    return in_plane || (size.depth > 1 && (least[2] == 0 || end[2] == size.depth));
}

#endif
