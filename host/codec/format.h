/* The file formats, and what a file's name says about its format. */
#ifndef CODEC_FORMAT_H
#define CODEC_FORMAT_H

#include <stdbool.h>

typedef enum file_format {
    FORMAT_NONE,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_TIFF,
    FORMAT_CSV,
    FORMAT_ROI_SET,
} file_format;

/* "png", "jpeg", "tiff", "csv" or "zip"; and the usual extension, without its dot. */
const char *format_name(file_format format);
const char *format_extension(file_format format);
/* From a name or extension in any case, or from a path's extension; else FORMAT_NONE. */
file_format format_from_name(const char *name);
file_format format_from_path(const char *path);

/* The format that an input's name suggests. Instruments and BigTIFF writers have extensions of
 * their own for TIFF, such as .lsm and .btf, which we read but never write. */
file_format format_from_input_path(const char *path);
/* Whether a name is that of an image in a format that we do not read, such as .czi. */
bool has_foreign_image_extension(const char *path);
/* Whether a name is that of an image, a document or data in a known format other than `own`, which
 * is "csv" or "json". A name such as .txt promises no format. */
bool names_other_format(const char *path, const char *own);
/* Whether a path is a Zarr store: a folder that is itself an image, which we do not read. */
bool is_zarr_store(const char *path);

/* Where a path's extension starts, or its end if it has none. That of a.ome.tif is .ome.tif. */
const char *find_full_extension(const char *path);
bool has_ome_extension(const char *path);

#endif
