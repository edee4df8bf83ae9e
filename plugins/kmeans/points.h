/* A slice's pixels, or the list of their colours, as points on the job's device. */
#ifndef PLUGINS_KMEANS_POINTS_H
#define PLUGINS_KMEANS_POINTS_H

#include "../common/arrays.h"
#include "model.h"

/* The pixels to cluster. Alpha and the mask have no data if they do not apply. */
typedef struct pixel_source {
    imf_buffer colors, alpha, mask;
    imf_rect area;
    int layer_stride; /* 0 for a single slice */
} pixel_source;

typedef struct point_set {
    const imf_job *job;
    const model *model;
    point_space space;
    int64_t count;          /* of pixels that are selected, finite and not transparent */
    imf_buffer image, mask; /* as bytes */
    imf_buffer before;      /* for kmeans_draw */
    imf_buffer summaries;
    int patches;

    bool same_colors;   /* the points' colours are the samples, scaled */
    float sample_scale; /* at which the samples are summed */
    double error_unit;  /* from a squared distance between points to the weighted one */
} point_set;

/* Refuses an area with more patches than the sums have room for. */
imf_status check_area(const imf_job *job);

imf_status gather_points(const imf_job *job, const model *m, const pixel_source *source,
                         point_set *points);

/* Fills in `patches` and `summaries`. It does less if the points will only be painted, and not
 * `tallied`. */
imf_status summarise_points(point_set *points, bool tallied);

/* These convert between a coordinate of a point and of a model's centre. The round trip is exact.
 */
float point_coordinate(const point_set *points, int axis, double of_model);
double model_coordinate(const point_set *points, int axis, float of_point);

/* The extent of a pass that assigns the points to `k` centres. */
imf_extent over_points(const point_set *points, int k);

/* The first arguments of every pass that assigns points. */
#define ASSIGNING(points, centers)                                                                 \
    (points)->image, (points)->mask, (points)->space, (points)->summaries, (centers)

#endif
