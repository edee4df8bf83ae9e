/* Writes the objects of labels or a mask as a RoiSet.zip for ImageJ's ROI Manager. */
#ifndef CODEC_ROI_WRITE_SET_H
#define CODEC_ROI_WRITE_SET_H

#include "base/output_file.h"
#include "image/stream.h"

/* As codec_create. */
image_sink *roi_set_create(const char *path, const image_info *info, const output_options *options,
                           error *err);

#endif
