/* ImageJ's intensity calibration: the physical value that each sample stands for. */
#ifndef IMAGE_CALIBRATION_H
#define IMAGE_CALIBRATION_H

#include "base/arena.h"
#include "image/info.h"

/* Fills in the image's `values` from its formula. Where ImageJ would ignore the formula, or it only
 * undoes the offset of signed samples, there is no table. */
bool calibration_make_table(image_info *info, arena *memory, error *err);

#endif
