/* The plugin's filters, and the small helpers that most of them use. */
#ifndef PLUGINS_BINARY_FILTERS_H
#define PLUGINS_BINARY_FILTERS_H

#include "../common/objects.h"

extern const imf_filter erode_filter, dilate_filter, open_filter, close_filter, outline_filter;
extern const imf_filter fill_holes_filter, skeletonize_filter, distance_map_filter, enlarge_filter;
extern const imf_filter watershed_filter, ultimate_points_filter, voronoi_filter;
extern const imf_filter find_maxima_filter, expand_labels_filter;

/* Allocates an uninitialised mask of the input's size. */
static inline imf_buffer alloc_mask(const imf_job *job)
{
    return imf_alloc(job, IMF_U8, job->in->width, job->in->height, job->src.depth);
}

/* Fills, in place, the holes in each plane of a mask of the input's size. */
imf_status fill_holes(const imf_job *job, imf_buffer mask);

/* Returns the number of the image's pixels, with a frame of one pixel around them. */
static inline int32_t framed_area(const imf_job *job)
{
    return (job->in->width + 2) * (job->in->height + 2);
}

#endif
