/* Which slices a node reads. Counting them beforehand tells each cache how long to hold a slice. */
#ifndef GRAPH_READS_H
#define GRAPH_READS_H

#include "graph/node.h"

/* How many slices each volume of an image has, and how many volumes there are. */
static inline int32_t volume_depth(const imf_image *shape)
{
    return shape->depth > 1 ? shape->depth : shape->frames;
}

static inline int32_t volume_count(const imf_image *shape)
{
    return imf_slice_count(shape) / volume_depth(shape);
}

/* The slices that one call of a filter on volumes reads and makes. */
typedef struct volume_part {
    imf_slices src, dst;
    int32_t src_z, dst_z;
} volume_part;

/* The part that holds a slice of the node's output. */
volume_part volume_part_of(const node *n, int32_t index);

static inline int32_t slices_at(imf_slices slices, int32_t position)
{
    return slices.first + position * slices.step;
}

/* What a node declares that it reads of an edge, to make one slice. A volume's part reads all for
 * its first slice. The numbers are the filter's: edge_slice turns them into those of `e->from`. */
imf_slices reads_of(const node *n, const edge *e, int32_t index);
int32_t edge_slice(const edge *e, int32_t index);

/* Counts one read of every slice, for an output. */
void reads_add_output(node *n, bool is_table);

/* After the outputs: counts the reads of every slice that they need, and sizes the caches. */
bool reads_count(run *r, error *err);

#endif
