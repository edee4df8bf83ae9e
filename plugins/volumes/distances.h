/* Launches the exact distance transform, for distance-map-3d and watershed-3d. */
#ifndef PLUGINS_VOLUMES_DISTANCES_H
#define PLUGINS_VOLUMES_DISTANCES_H

#include "voxel_sets.h"

#include "volumes/distance.h"

#define CALIBRATED_PARAM(params)                                                                   \
    {                                                                                              \
        IMF_BOOL(params, calibrated),                                                              \
            .initial = true, .help = "Use the voxel's real sides; if false, voxels are unit cubes" \
    }

typedef struct voxel_metric {
    double shortest_side; /* in the image's unit */
    side_squares squares;
} voxel_metric;

/* For setup(): refuses a volume whose lengths cannot be held. */
imf_status find_metric(const imf_job *job, bool calibrated, voxel_metric *metric);

/* The transform's own arrays, with an element for each voxel. They may be used again afterwards. */
enum { DISTANCE_BYTES_PER_VOXEL = 12 };
typedef struct distance_arrays {
    imf_buffer stack;   /* u32 */
    imf_buffer squares; /* i64 */
} distance_arrays;

/* Writes the distances of the foreground to one tall plane: as floats in the image's unit if it is
 * f32, and otherwise as whole units. With no foreground, it allocates no arrays. */
distance_arrays measure_distances(const imf_job *job, imf_buffer bits, voxel_metric metric,
                                  imf_buffer plane);

#endif
