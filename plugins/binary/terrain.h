/* The steps of ImageJ's MaximumFinder, which watershed, ultimate-points, find-maxima and voronoi
 * share. In running order:
 *
 *     terrain.c  lists the pixels, and merges their basins into clusters
 *     summits.c  finds the maxima that stand out by more than a tolerance
 *                (ordered_summits.c does that for a gray image on a few cores)
 *     flood.c    flattens the other maxima, and grows the summits until they almost meet
 *                (wide_flood.c does that for a very large object)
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
    int32_t object_count, area, largest_area;
    imf_buffer pixels;    /* in raster order, which suits the caches */
    imf_buffer flags;     /* for each of those, from merge_basins */
    imf_buffer by_object; /* the same pixels, object by object */
    imf_buffer starts;    /* of each object in that list, and then their end */

    /* These are laid out as binary/terrain.h says. */
    imf_buffer values; /* f32; the caller's to fill in */
    imf_buffer words;  /* u32, 0 outside: the pixels' basins, and later the flood's cells */
} terrain;

/* Fills in all but `values` from the foreground of a mask. If `area` is then 0, there are no
 * buffers, and no other function here may be called. */
imf_status list_terrain(const imf_job *job, imf_buffer mask, terrain *land);
/* The same, from the mask's objects. It releases their runs. */
imf_status list_terrain_of(const imf_job *job, const object_runs *found, terrain *land);
void release_terrain(const imf_job *job, const terrain *land);

/* Allocates an array for heights, in which every pixel is outside. */
imf_buffer alloc_heights(const imf_job *job);

/* Returns the least and the greatest height within `area` that are not outside the terrain. */
sample_range find_height_range(const imf_job *job, imf_buffer heights, imf_rect area);

typedef struct basin_list {
    int32_t count;
    imf_buffer records; /* basin, by its number */
} basin_list;

/* Finds the basins and merges them, as binary/basins.h says. Leaves each pixel's basin in
 * land->words. */
imf_status merge_basins(const imf_job *job, const terrain *land, imf_buffer heights,
                        float tolerance, basin_list *found);

static inline imf_extent over_basins(int32_t count)
{
    return imf_over_rect((imf_rect){1, 0, count, 1}, 1);
}

/* ImageJ sorts maxima by integer keys, over which it spreads the range of the heights. */
#define SORT_KEY_RANGE 2e9f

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

/* Lowers the peaks that are not raised summits, as binary/levels.h says, and leaves each pixel's
 * cell in land->words. */
imf_status flatten_terrain(const imf_job *job, const terrain *land, level_scale levels);

/* Returns whether the whole device floods a terrain sooner than a block to each object does. */
bool suits_wide_flood(const imf_job *job, const terrain *land);

/* Floods with the whole device. The cells must have their levels. `sorted` and `queue` have room
 * for the terrain's pixels. Returns false after a failure, or if it gave up on an object that takes
 * too many passes. */
bool flood_wide(const imf_job *job, const terrain *land, imf_buffer sorted, imf_buffer queue);

/* Floods the cells in land->words from the summits. */
imf_status flood_terrain(const imf_job *job, const terrain *land);

/* Does the same, and returns the segments, laid out as binary/segment.h says. */
imf_status segment_terrain(const imf_job *job, const terrain *land, imf_buffer *segments);

/* Clears from a mask of those segments each one with a summit pixel on the image's border, and all
 * that it encloses. */
imf_status clear_border_segments(const imf_job *job, const terrain *land, imf_buffer mask);

/* A mask's objects, ready to be cut out as binary/cutouts.h says. */
typedef struct cutout_plan {
    imf_buffer extents, roots;
    cutout_totals totals;
} cutout_plan;

/* Returns whether cutouts suit the objects, and if so fills in `plan`. Their runs are joined but
 * not numbered, and stay so. `squares` is the mask's, from squared_distances. */
bool plan_cutouts(const imf_job *job, const object_runs *joined, imf_buffer squares,
                  cutout_plan *plan);

/* Draws the watershed's lines on dst, which holds a copy of the mask. */
imf_status split_cutouts(const imf_job *job, imf_buffer bits, const object_runs *joined,
                         imf_buffer squares, const cutout_plan *plan, split_rules rules);

#endif
