/* The filters that turn a mask into another, or into distances. */
#ifndef PLUGINS_BINARY_H
#define PLUGINS_BINARY_H

#include "../common/labels.h"

extern const imf_filter erode_filter, dilate_filter, open_filter, close_filter;
extern const imf_filter fill_holes_filter, distance_map_filter, watershed_filter;

/* Returns the squares of a mask's distance map, laid out as binary/distance.h says. */
imf_buffer squared_distances(const imf_job *job, imf_buffer mask);

/* Returns the number of the image's pixels, with a frame of one pixel around them. */
static inline int32_t framed_area(const imf_job *job)
{
    return (job->in->width + 2) * (job->in->height + 2);
}

/* Returns the distance map's share of plan->work, for each pixel. Its sweeps use two threads at
 * most, so the rest stand idle. */
static inline double distance_work(const imf_job *job)
{
    return 3.0 * (job->threads > 2 ? job->threads : 2);
}

#endif
