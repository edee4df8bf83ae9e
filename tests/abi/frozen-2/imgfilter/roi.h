/* A region of interest, as ImageJ stores it. Include plugin.h, not this. Since ABI 2. */
#ifndef IMGFILTER_ROI_H
#define IMGFILTER_ROI_H

#include "types.h"

enum {
    IMF_ROI_RECTANGLE = 1,
    IMF_ROI_OVAL = 2,
    IMF_ROI_POLYGON = 3,
    IMF_ROI_TRACED = 4, /* a polygon along the edges of pixels */
    IMF_ROI_FREEHAND = 5,
    IMF_ROI_COMPOSITE = 6, /* several loops */
};

/* In pixels from the image's top left corner. This struct never grows. */
typedef struct imf_point {
    float x, y;
} imf_point;

/* Always in the host's memory, with all that it points to: never declare one. */
typedef struct imf_roi {
    uint32_t struct_size;
    int32_t kind;   /* IMF_ROI_ */
    int32_t number; /* in its file, from 1 */
    const char *name;

    /* Its pixels, cut to the image. `mask` has a byte for each pixel of `bounds`, row by row, which
     * is not 0 inside. It is NULL if they all are. */
    imf_rect bounds;
    const uint8_t *mask;

    /* Its outline, which may reach beyond the image. Loop i ends before vertex loop_ends[i], and
     * its last vertex is joined to its first. A rectangle has its four corners, and an oval none.
     */
    imf_rect uncut_bounds;
    const imf_point *vertices;
    const int32_t *loop_ends;
    int32_t loop_count;
} imf_roi;

#endif
