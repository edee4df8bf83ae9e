#ifndef KERNELS_GRAPH_PIXEL_OPS_KERNELS_H
#define KERNELS_GRAPH_PIXEL_OPS_KERNELS_H

/* The pixels in one item of find_gray and of find_bounds. */
enum { MASK_CHUNK = 16 };

/* What find_bounds finds: how far each edge lies from the image's opposite side. */
enum { EDGE_LEFT, EDGE_TOP, EDGE_RIGHT, EDGE_BOTTOM, EDGE_COUNT };

enum { NO_PLANE = -1 };

#endif
