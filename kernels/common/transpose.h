/* Swaps the rows and columns of each plane. */
#ifndef KERNELS_COMMON_TRANSPOSE_H
#define KERNELS_COMMON_TRANSPOSE_H

/* The side of the squares in which the kernel works. Its extent counts those of dst. */
enum { TRANSPOSE_SIDE = 64 };

#endif
