/* Sets of a volume's voxels, as volumes/voxels.h describes them, and launches over them. */
#ifndef PLUGINS_VOLUMES_VOXEL_SETS_H
#define PLUGINS_VOLUMES_VOXEL_SETS_H

#include "../common/volume_objects.h"

#include "volumes/voxels.h"

typedef struct voxel_set {
    imf_buffer bits; /* the whole mask's */
    imf_buffer words;
    int32_t word_count;
    bool is_split;
} voxel_set;

/* Lists the voxels that `which` names, ALL_FOREGROUND or one of the STRETCH_STARTS, from the bits
 * of the job's src. The set is empty on failure. */
voxel_set list_voxels(const imf_job *job, imf_buffer bits, int which);

/* Launches a VOXEL_KERNEL over a set that is not empty. */
#define launch_voxels(job, kernel, set, ...)                                                       \
    imf_launch(job, kernel, over_voxels(job, set), (set).words, bits_of_item(job, set),            \
               (set).bits, size_of_volume((job)->in), __VA_ARGS__)

imf_extent over_voxels(const imf_job *job, voxel_set set);
uint32_t bits_of_item(const imf_job *job, voxel_set set);

/* These allocate an array with an element for each voxel, or a zeroed one for each word. */
imf_buffer alloc_for_voxels(const imf_job *job, imf_type type);
imf_buffer alloc_for_words(const imf_job *job, voxel_set set);

/* The set that kernels gather with add_to_set, for the next round of some work. */
typedef struct next_round {
    imf_buffer pending, list, tally;
    imf_buffer other_list; /* that of the round at hand */
    imf_buffer bits;
    uint64_t best; /* of the last tally that was taken */
} next_round;

/* Only voxels of `foreground` may be added. */
next_round prepare_rounds(const imf_job *job, voxel_set foreground);

/* Returns the voxels gathered so far, and starts afresh. The set lasts until the next call. It is
 * empty if the job has failed or been cancelled. */
voxel_set take_round(const imf_job *job, next_round *next);

#endif
