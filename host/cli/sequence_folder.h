/* The input of `run --sequence`. */
#ifndef CLI_SEQUENCE_FOLDER_H
#define CLI_SEQUENCE_FOLDER_H

#include "cli/options.h"

/* The folder's images as one stack. `out`, which may be NULL, must not be among them. */
image_source *sequence_folder_open(const char *folder, const char *out, const options *o,
                                   arena *memory, error *err);

#endif
