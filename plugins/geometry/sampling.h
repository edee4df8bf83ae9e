/* Resizing without averaging. */
#ifndef PLUGINS_GEOMETRY_SAMPLING_H
#define PLUGINS_GEOMETRY_SAMPLING_H

#include "geometry/resize.h"

#include <imgfilter/plugin.h>

typedef struct resizing {
    resize_axis across, down;
    int32_t interpolation;
} resizing;

/* Some of the columns or rows of an image. */
typedef struct interval {
    int32_t first, count;
} interval;

/* Makes the target's columns from `first_column` on, which `dst` holds. `src` holds the part of the
 * source that is `held`. */
imf_status resize_by_sampling(const imf_job *job, const resizing *how, imf_buffer src,
                              imf_rect held, imf_buffer dst, int first_column);

/* The source columns that resize_by_sampling reads for some target columns, and the source rows
 * that it reads for all target rows. */
interval sampled_columns(const resizing *how, interval targets);
interval sampled_rows(const resizing *how);

/* Two runs of as many target columns read source columns whose counts differ by at most this: the
 * border cuts off some of the four taps, and positions round differently. */
enum { SAMPLED_COLUMNS_SLACK = 8 };

#endif
