/* The steps of ImageJ's MaximumFinder, which watershed, ultimate-points, find-maxima and voronoi
 * share. In running order:
 *
 *     terrain.c  lists the pixels, merges their basins into clusters, and flattens false peaks
 *     summits.c  finds the maxima that stand out by more than a tolerance
 *                (ordered_summits.c does that for a gray image on a few cores)
 *     flood.c    grows the summits until they almost meet
 *                (thin_flood.c does that along thin parts)
 *     segment.c  makes a mask of a flooded gray image
 *
 * Where all its objects are small, watershed takes the same steps in one launch, from cutouts.c.
 * The headers of the same names under kernels/binary explain the algorithms. */
#ifndef PLUGINS_BINARY_TERRAIN_H
#define PLUGINS_BINARY_TERRAIN_H

#include "../common/find_extremes.h"
#include "filters.h"

#include "binary/cutouts.h"
#include "binary/levels.h"
#include "binary/summits.h"

/* About how many bytes these steps allocate for each pixel, toward plan->bytes_per_sample. */
enum { TERRAIN_BYTES = 24 };

typedef struct terrain {
    int32_t area;          /* at least that of the terrain */
    imf_buffer pixels;     /* the list for kernels over pixels, as binary/terrain.h says */
    imf_extent each_pixel; /* their extent */

    /* These have an element for each pixel and for a frame. */
    imf_buffer values;   /* f32; the caller's to fill in */
    imf_buffer basin_of; /* u32, 0 outside */
} terrain;

/* These fill in all but `values`: for a terrain that may have any of the image's pixels, and for
 * one that has those of some runs. The second gives the true area, and releases the runs. */
imf_status cover_image(const imf_job *job, terrain *land);
imf_status list_terrain(const imf_job *job, const object_runs *found, terrain *land);

/* Releases all but `values`. */
void release_terrain(const imf_job *job, const terrain *land);

/* The connected parts of a terrain. */
typedef struct terrain_objects {
    int32_t count, area;
    imf_buffer pixels; /* object by object */
    imf_buffer starts; /* of each object in that list, and then their end */
} terrain_objects;

/* The terrain must have some pixels. */
imf_status list_objects(const imf_job *job, const terrain *land, terrain_objects *objects);

/* Allocates an array for heights, in which every pixel is outside. */
imf_buffer alloc_heights(const imf_job *job);

/* Returns the least and the greatest height within `area` that are not outside the terrain. */
sample_range find_height_range(const imf_job *job, imf_buffer heights, imf_rect area);

typedef struct basin_list {
    int32_t count;
    imf_buffer records; /* basin, by its number */
} basin_list;

/* Finds the basins and merges them, as binary/basins.h says. Leaves each pixel's basin in
 * land->basin_of. */
imf_status merge_basins(const imf_job *job, const terrain *land, imf_buffer heights,
                        float tolerance, basin_list *found);

static inline imf_extent over_basins(int32_t count)
{
    return imf_over_rect((imf_rect){1, 0, count, 1}, 1);
}

typedef struct summits {
    summit_rules rules; /* the caller's to fill in, like `heights` */
    imf_buffer heights; /* the terrain's values, or a refinement of them */
    int32_t basin_count;
    imf_buffer regions; /* summit_region, by the number of a basin */
    region_counts counts;
} summits;

imf_status find_summits(const imf_job *job, const terrain *land, summits *found);

/* Does the same where the heights are the image's values. Returns false, with nothing done, if
 * find_summits suits the device or the terrain better. `found` begins with no basins. */
bool find_summits_in_order(const imf_job *job, const terrain *land, summits *found);

/* Gives the summits' pixels the value SUMMIT_HEIGHT. */
imf_status raise_summits(const imf_job *job, const terrain *land, const summits *found);

/* Lowers the peaks that are not raised summits, as binary/levels.h says, and returns a plane of the
 * pixels' levels. It releases the terrain, and its values. */
imf_buffer flatten_terrain(const imf_job *job, const terrain *land, level_scale scale);

/* Floods those levels from the summits, and makes a mask of the pixels that were set. */
imf_status flood_levels(const imf_job *job, imf_buffer levels, imf_buffer mask);

/* Does the same, and returns the segments, laid out as binary/segment.h says. */
imf_status segment_levels(const imf_job *job, imf_buffer levels, imf_buffer *segments);

/* Clears from a mask of those segments each one with a summit pixel on the image's border, and all
 * that it encloses. */
imf_status clear_border_segments(const imf_job *job, imf_buffer levels, imf_buffer mask);

/* A mask's objects, ready to be cut out as binary/cutouts.h says. */
typedef struct cutout_plan {
    imf_buffer extents, roots;
    imf_buffer greatest_squares; /* for each plane */
    cutout_totals totals;
} cutout_plan;

/* Returns whether the image has many slices, and any object of theirs fits a cutout. Then cutouts
 * always suit several planes, which they take as one tall mask. */
bool cuts_out_slices_together(const imf_image *image);

/* Returns whether cutouts suit the objects, and if so fills in `plan`. Their runs are joined but
 * not numbered, and stay so. `squares` is the mask's, from squared_distances. */
bool plan_cutouts(const imf_job *job, const object_runs *joined, imf_buffer squares,
                  cutout_plan *plan);

/* Draws the watershed's lines on dst, which holds a copy of the mask. */
imf_status split_cutouts(const imf_job *job, imf_buffer bits, const object_runs *joined,
                         imf_buffer squares, const cutout_plan *plan);

#endif
