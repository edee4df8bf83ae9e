/* Checks a launch against its kernel, in the same way for every device. */
#ifndef DEVICE_LAUNCH_H
#define DEVICE_LAUNCH_H

#include "device/device.h"

enum { MAX_GRID_ROWS = 65535 }; /* CUDA's limit along y and z */

/* A launch that has passed the checks. It points into the plugin's arguments. */
struct launch {
    const char *filter;
    const program *program;
    int kernel_index;
    const imf_kernel *kernel;
    imf_extent extent; /* with `block` filled in, and for a plain kernel `grid` too */
    int32_t block_width, block_height; /* the items that one block covers */
    imf_type type;                     /* of its imf_src and imf_dst arguments */
    void *args[IMF_MAX_ARGS];
};

/* Fails unless the job may read all of a buffer, or write to it if `writes`. */
typedef bool buffer_check_fn(const void *context, const imf_buffer *buffer, bool writes,
                             error *err);

/* Fills in `l`, whose filter and program the caller has set. */
bool launch_check(launch *l, const char *kernel, const imf_extent *extent, const imf_arg *args,
                  int count, buffer_check_fn *check_buffer, const void *context, error *err);

/* "u8", "f32" and so on; NULL if it is no type. */
const char *element_type_name(imf_type type);

#endif
