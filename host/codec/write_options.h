/* What the user can say about how a file is written. */
#ifndef CODEC_WRITE_OPTIONS_H
#define CODEC_WRITE_OPTIONS_H

#include "base/output_file.h"
#include "codec/format.h"

typedef enum compression {
    COMPRESSION_DEFAULT,
    COMPRESSION_FAST,
    COMPRESSION_SMALL,
    COMPRESSION_NONE,
} compression;

typedef struct write_options {
    file_format format;
    compression compression;
    int quality; /* of a JPEG; 0 is the default */
    bool strip;
    output_options file;
} write_options;

#endif
