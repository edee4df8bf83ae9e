/* Finding the objects of a mask in three dimensions. The volume is held as one tall plane (see
 * as_one_plane), so its bits and runs are those of objects.h. */
#ifndef PLUGINS_COMMON_VOLUME_OBJECTS_H
#define PLUGINS_COMMON_VOLUME_OBJECTS_H

#include "label_images.h"
#include "volumes.h"

/* Plans a filter that takes whole volumes, and refuses one whose voxels cannot be numbered in an
 * int32_t. */
imf_status plan_whole_volumes(const imf_job *job, imf_plan *plan, double bytes_per_voxel);

/* The `type` parameter of a filter that makes labels, and the plan that it calls for. */
enum { LABELS_GRAY16, LABELS_GRAY32 };
#define LABEL_TYPE_PARAM(params)                                                                   \
    {                                                                                              \
        IMF_CHOICE(params, type), .choices = "gray16|gray32",                                      \
                                  .help = "The labels' type; more than 65535 objects need gray32"  \
    }
void plan_labels(imf_plan *plan, int32_t label_type);

/* These pack the foreground, or the background, of the job's src into bits. */
imf_buffer pack_volume_foreground(const imf_job *job);
imf_buffer pack_volume_background(const imf_job *job);

/* Lists the runs as connected objects, numbered in raster order of their first voxels. */
imf_status find_volume_objects(const imf_job *job, imf_buffer bits, connectivity connect,
                               object_runs *found);

/* Does what find_labels does, but may leave the runs in raster order, which takes less memory. */
imf_status find_volume_labels(const imf_job *job, imf_buffer planes, int zero, object_runs *found,
                              imf_buffer *raw_labels);

/* Paints each object into the job's dst with its raw value, unless that is 0. */
imf_status paint_volume_objects(const imf_job *job, const object_runs *objects,
                                imf_buffer raw_values);

#endif
