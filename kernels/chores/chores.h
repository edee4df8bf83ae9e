#ifndef KERNELS_CHORES_H
#define KERNELS_CHORES_H

/* The pixels in one item of find_gray. */
enum { MASK_CHUNK = 16 };

#endif
