/* The outlines of the objects in a slice of labels or a mask. */
#ifndef CODEC_ROI_OUTLINES_H
#define CODEC_ROI_OUTLINES_H

#include "codec/roi/roi.h"

/* Gets an object's loops, which last until it returns. */
typedef bool outline_fn(void *context, float label, const imf_point *vertices,
                        const int32_t *loop_ends, int32_t loop_count, error *err);

/* Calls `found` for each label above `zero`, in ascending order. The objects of a gray8 slice that
 * holds only 0 and 255 are its particles instead, numbered as `particles` numbers them. */
bool outlines_trace(const imf_buffer *plane, float zero, outline_fn *found, void *context,
                    error *err);

#endif
