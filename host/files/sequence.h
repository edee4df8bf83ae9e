/* Image files as the slices of one stack, opened one at a time. */
#ifndef FILES_SEQUENCE_H
#define FILES_SEQUENCE_H

#include "codec/codec.h"

/* Sorts the paths into natural order, t2 before t10, and reads every header: the files must agree
 * in size, type and calibration. Files with a depth of their own are joined along frames. The name
 * and the paths must outlast the source, whose other_files they are. */
image_source *sequence_open(const char *name, const char **paths, int32_t count,
                            const read_options *options, error *err);

#endif
