/* What the launch of a window kernel and the kernel must agree on. Not for direct use. */
#ifndef IMGFILTER_DETAIL_WINDOW_SHAPE_H
#define IMGFILTER_DETAIL_WINDOW_SHAPE_H

#include "../types.h"

/* The offsets with |dx| <= reach_x, |dy| <= reach_y and dx * dx + dy * dy <= radius_squared. */
typedef struct imf_shape {
    int32_t reach_x, reach_y, radius_squared;
} imf_shape;

enum { IMF_MAX_REACH = 1024 };

/* The pixels of a patch are copied as floats, with a margin of the window's reach, to shared memory
 * or to the CPU's scratch memory. */
enum {
    IMF_GPU_PATCH_WIDTH_ = 64,
    IMF_GPU_PATCH_HEIGHT_ = 16,
    IMF_CPU_PATCH_WIDTH_ = 256,
    IMF_CPU_PATCH_HEIGHT_ = 32,
};

typedef struct imf_window_plan_ {
    imf_shape shape;
    int32_t is_copied; /* 0 if the patch is too large for shared memory */
} imf_window_plan_;

#endif
