#include "codec/format.h"

#include "base/paths.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *extension;
} formats[] = {
    [FORMAT_NONE] = {"", ""},        [FORMAT_PNG] = {"png", "png"},
    [FORMAT_JPEG] = {"jpeg", "jpg"}, [FORMAT_TIFF] = {"tiff", "tif"},
    [FORMAT_CSV] = {"csv", "csv"},   [FORMAT_ROI_SET] = {"zip", "zip"},
};

const char *format_name(file_format format)
{
    return formats[format].name;
}

const char *format_extension(file_format format)
{
    return formats[format].extension;
}

file_format format_from_name(const char *name)
{
    for (file_format f = 0; f < COUNT_OF(formats); f++)
        if (strcasecmp(name, formats[f].name) == 0 || strcasecmp(name, formats[f].extension) == 0)
            return f;
    return FORMAT_NONE;
}

file_format format_from_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? format_from_name(dot + 1) : FORMAT_NONE;
}

static bool has_extension_among(const char *path, const char *const *extensions, size_t count)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < count; i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return false;
}

file_format format_from_input_path(const char *path)
{
    static const char *const tiffs[] = {"btf", "tf2", "tf8", "stk", "lsm", "svs", "qptiff"};
    if (has_extension_among(path, tiffs, COUNT_OF(tiffs)))
        return FORMAT_TIFF;
    const file_format format = format_from_path(path);
    return format == FORMAT_ROI_SET ? FORMAT_NONE : format;
}

bool has_foreign_image_extension(const char *path)
{
    static const char *const extensions[] = {
        "czi",  "nd2",  "lif",  "zarr", "lof", "oib",  "oif",  "oir",  "vsi",  "zvi", "ims",
        "ics",  "dv",   "ndpi", "scn",  "bif", "mrxs", "mrc",  "dm3",  "dm4",  "dcm", "nii",
        "nrrd", "fits", "flex", "gif",  "bmp", "webp", "heic", "heif", "avif", "jxl", "jp2",
        "psd",  "exr",  "pbm",  "pgm",  "ppm", "tga",  "dng",  "cr2",  "cr3",  "nef", "arw"};
    return has_extension_among(path, extensions, COUNT_OF(extensions));
}

bool names_other_format(const char *path, const char *own)
{
    static const char *const extensions[] = {
        "csv",    "tsv", "tab",  "xls",  "xlsx", "xlsm", "xlsb", "ods",     "numbers",
        "json",   "xml", "yaml", "yml",  "html", "pdf",  "docx", "parquet", "feather",
        "arrow",  "h5",  "hdf5", "h5ad", "mat",  "npy",  "npz",  "pkl",     "rds",
        "sqlite", "db",  "roi",  "zip",  "gz",   "bz2",  "xz",   "zst"};
    if (has_extension_among(path, &own, 1))
        return false;
    return has_extension_among(path, extensions, COUNT_OF(extensions)) ||
           format_from_input_path(path) != FORMAT_NONE || has_foreign_image_extension(path);
}

bool is_zarr_store(const char *path)
{
    static const char *const markers[] = {".zgroup", ".zarray", ".zattrs", "zarr.json"};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        path_text marker;
        snprintf(marker.text, sizeof marker.text, "%s/%s", path, markers[i]);
        if (stat(marker.text, &status) == 0)
            return true;
    }
    const path_text tidy = path_tidy(path);
    return has_extension_among(tidy.text, (const char *[]){"zarr"}, 1);
}

const char *find_full_extension(const char *path)
{
    static const char infix[] = ".ome";
    const ptrdiff_t length = sizeof infix - 1;
    const char *leaf = path_leaf(path), *dot = strrchr(leaf, '.');
    if (!dot)
        return strchr(leaf, '\0');
    const bool is_ome = dot - leaf >= length && strncasecmp(dot - length, infix, length) == 0;
    return is_ome ? dot - length : dot;
}

bool has_ome_extension(const char *path)
{
    const char *extension = find_full_extension(path);
    return *extension && extension != strrchr(path, '.');
}
