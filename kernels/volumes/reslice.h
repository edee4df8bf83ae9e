/* Reslicing moves samples between views of a volume, and changes none. */
#ifndef KERNELS_VOLUMES_RESLICE_H
#define KERNELS_VOLUMES_RESLICE_H

/* The side of the squares in which `transpose` works. Its extent counts them. */
enum { TRANSPOSE_SIDE = 64 };

#endif
