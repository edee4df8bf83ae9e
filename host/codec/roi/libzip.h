/* libzip, which is loaded only for a set of ROIs. It brings libcrypto with it, and loading that
 * would be a tenth of a small command's time. */
#ifndef CODEC_ROI_LIBZIP_H
#define CODEC_ROI_LIBZIP_H

#include "base/error.h"

#include <zip.h>

// clang-format off
#define LIBZIP_FUNCTIONS(X) \
    X(zip_close) X(zip_discard) X(zip_error_code_zip) X(zip_error_fini) X(zip_error_init) \
    X(zip_error_strerror) X(zip_fclose) X(zip_file_add) X(zip_file_get_error) \
    X(zip_file_set_mtime) X(zip_fopen_index) X(zip_fread) X(zip_get_error) \
    X(zip_get_num_entries) X(zip_open_from_source) X(zip_set_file_compression) \
    X(zip_source_buffer) X(zip_source_buffer_create) X(zip_source_error) X(zip_source_free) \
    X(zip_source_keep) X(zip_source_open) X(zip_source_read) X(zip_stat_index)
// clang-format on

#define LIBZIP_MEMBER(name) __typeof__(name) *(name);

typedef struct libzip_functions {
    LIBZIP_FUNCTIONS(LIBZIP_MEMBER)
} libzip_functions;

/* NULL until libzip_load has succeeded. */
extern const libzip_functions *_Atomic libzip;

bool libzip_load(error *err);

#endif
