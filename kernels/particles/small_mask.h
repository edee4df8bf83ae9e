/* The whole analysis of a small mask, by one block in one launch. A movie's frames are too small
 * to repay a launch for each step and a wait for each count, and many of them run side by side. */
#ifndef KERNELS_PARTICLES_SMALL_MASK_H
#define KERNELS_PARTICLES_SMALL_MASK_H

#include "particle_limits.h"

enum { SMALL_MASK_PIXELS = 1 << 18 };

/* The kernel's results begin with this, in the place of one shape_sums. A shape_sums for each
 * particle follows, so that one read usually gets them all. */
typedef struct small_mask_counts {
    int32_t runs, objects;
} small_mask_counts;

typedef struct small_mask_plan {
    particle_limits limits;
    int32_t traces;  /* the outlines are needed */
    imf_type paints; /* the type of dst, or 0 to leave it alone */
} small_mask_plan;

/* Over one item. `earlier` has an element for each word of `bits`; `runs` and `numbers` have one
 * for each run that the mask could hold. dst is passed as bytes, to compile the kernel only once.
 */
#define ANALYZE_SMALL_MASK                                                                         \
    analyze_small_mask, IMF_BLOCK(512, 1), IMF_TILE(1, 1), (imf_src_u8, mask),                     \
        (small_mask_plan, plan), (imf_dst_u32, bits), (uint32_t *, earlier), (pixel_run *, runs),  \
        (uint32_t *, numbers), (shape_sums *, results), (imf_dst_u8, dst)

#endif
