/* What is summed over each object's pixels, by atomics on its record. Records start as zeros and
 * only ever grow, so a least value is held as its complement.
 *
 * An item takes several runs, and adds up neighbours of one object before it touches the record.
 * Otherwise all threads would queue for the record of an object that fills the image. */
#ifndef KERNELS_PARTICLES_SUMS_H
#define KERNELS_PARTICLES_SUMS_H

#include "common/runs.h"

/* The sides of a boundary along the edges of pixels. */
typedef struct outline {
    uint32_t horizontal, vertical; /* total lengths */
    uint32_t cut_corners;
    int32_t start_x;   /* of a particle: the last pixel of its first run */
    bool is_traced;    /* a GPU leaves long outlines to the host */
    bool leaves_shape; /* of a particle: it touches the edge of a shaped selection */
} outline;

typedef struct shape_sums {
    uint64_t sum_x, sum_y;
    uint32_t pixels, runs, not_first_run;
    uint32_t not_left, not_top, right, bottom; /* the last two lie just outside */
    outline outline;                           /* filled in afterwards, if at all */
} shape_sums;

typedef struct intensity_sums {
    union {
        uint64_t sum;     /* of integer samples */
        double float_sum; /* the host adds floats up */
    };
    union {
        uint64_t squares;
        double float_squares;
    };
    uint32_t extremes[2]; /* as extremes_merge keeps them */
    uint32_t finite;      /* the pixels that count: all but NaN and infinities */
    uint32_t non_zero;
} intensity_sums;

/* The sums of a float image over one run. */
typedef struct run_sums {
    double sum, squares;
} run_sums;

/* Consecutive objects, which have a record each. */
typedef struct object_range {
    uint32_t first, count;
} object_range;

/* A kernel that takes `copies` has that many of the range's records, end to end. */
IMF_FN uint32_t record_in_copy(object_range range, uint32_t object, int copy)
{
    return copy * range.count + (object - range.first);
}

IMF_FN uint32_t first_run_of(const shape_sums *shape)
{
    return ~shape->not_first_run;
}

IMF_FN imf_rect bounds_of(const shape_sums *shape)
{
    const int32_t left = (int32_t)~shape->not_left, top = (int32_t)~shape->not_top;
    const imf_rect bounds = {left, top, (int32_t)shape->right - left, (int32_t)shape->bottom - top};
    return bounds;
}

/* Returns the pixel that holds the centroid, along one axis. */
IMF_FN int centroid_pixel(uint64_t sum, uint64_t pixels)
{
    return (int)((2 * sum + pixels) / (2 * pixels));
}

/* Returns ImageJ's perimeter for pixels of width u and height v: each cut corner shortens it. */
IMF_FN double perimeter_of(outline sides, double u, double v)
{
    return sides.horizontal * u + sides.vertical * v -
           sides.cut_corners * ((u + v) - sqrt(u * u + v * v));
}

/* Adds the runs from `from` to before `end` to the records of the objects that are in `range`. */
IMF_FN void add_to_shapes(const pixel_run *runs, int from, int end, object_range range,
                          shape_sums *records)
{
    for (int i = from; i < end;) {
        const int first = i;
        uint64_t sum_x = 0, sum_y = 0;
        int pixels = 0, left = runs[first].x0, right = 0;
        for (; i < end && runs[i].object == runs[first].object; i++) {
            const pixel_run run = runs[i];
            const int length = run.x1 - run.x0;
            pixels += length;
            sum_x += ((uint64_t)run.x0 + run.x1 - 1) * length / 2;
            sum_y += (uint64_t)run.y * length;
            left = imf_min(left, run.x0);
            right = imf_max(right, run.x1);
        }
        const uint32_t record = runs[first].object - range.first;
        if (record >= range.count)
            continue;
        shape_sums *sums = &records[record];
        imf_atomic_add64(&sums->sum_x, sum_x);
        imf_atomic_add64(&sums->sum_y, sum_y);
        imf_atomic_add(&sums->pixels, pixels);
        imf_atomic_add(&sums->runs, i - first);
        raise_to(&sums->not_first_run, ~first);
        raise_to(&sums->not_left, ~left);
        raise_to(&sums->not_top, ~runs[first].y);
        raise_to(&sums->right, right);
        raise_to(&sums->bottom, runs[i - 1].y + 1);
    }
}

#endif
