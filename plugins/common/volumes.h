/* For filters on volumes: a volume's size, the sides of its voxels, and views of its planes. */
#ifndef PLUGINS_COMMON_VOLUMES_H
#define PLUGINS_COMMON_VOLUMES_H

#include "calibration.h"

#include "common/volume_size.h"

#include <imgfilter/plugin.h>

/* If an image's depth is 1, its frames serve as slices. */
static inline int32_t slices_in_volume(const imf_image *image)
{
    return image->depth > 1 ? image->depth : image->frames;
}

static inline volume_size size_of_volume(const imf_image *image)
{
    return (volume_size){image->width, image->height, slices_in_volume(image)};
}

typedef struct along_axes {
    double x, y, z;
} along_axes;

/* Returns `given`, with `all` for each axis whose parameter was left out. */
static inline along_axes fill_axes(along_axes given, double all)
{
    return (along_axes){isnan(given.x) ? all : given.x, isnan(given.y) ? all : given.y,
                        isnan(given.z) ? all : given.z};
}

static inline along_axes voxel_sides(const imf_image *image)
{
    if (!image->unit)
        return (along_axes){1, 1, 1};
    return (along_axes){image->pixel_width, image->pixel_height, imf_pixel_depth(image)};
}

/* Refuses voxels whose sides have no common unit. `advice` ends the message. */
static inline imf_status check_voxel_units(const imf_job *job, const char *advice)
{
    const imf_image *in = job->in;
    const char *const others[] = {in->y_unit, in->z_unit};
    for (int i = 0; in->unit && i < 2; i++)
        if (others[i] && !is_same_unit(others[i], in->unit))
            return imf_fail(job, IMF_ERR_USAGE,
                            "a voxel's width is in '%s' and its %s in '%s', which cannot be "
                            "compared; %s",
                            in->unit, i ? "depth" : "height", others[i], advice);
    return IMF_OK;
}

/* Views the planes of a gray volume, which lie end to end, as one: row y of plane z becomes row
 * z * height + y. */
static inline imf_buffer as_one_plane(imf_buffer planes)
{
    planes.height *= planes.depth;
    planes.stride *= planes.depth;
    planes.depth = 1;
    return planes;
}

/* Views a volume from the top: each plane's rows are the same row of all the slices. */
static inline imf_buffer swap_y_and_z(imf_buffer planes)
{
    return (imf_buffer){planes.data,  planes.stride, planes.pitch, planes.width,
                        planes.depth, planes.height, planes.type};
}

#endif
