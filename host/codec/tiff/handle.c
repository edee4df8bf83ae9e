#include "codec/tiff/handle.h"

#include "base/numbers.h"

#include <stdlib.h>

static bool is_jpeg_compressed(TIFF *tiff)
{
    uint16_t scheme;
    return TIFFGetField(tiff, TIFFTAG_COMPRESSION, &scheme) && scheme == COMPRESSION_JPEG &&
           TIFFIsCODECConfigured(scheme);
}

/* When libtiff has no memory for a tag's array it reports nothing, and later follows NULL. */
static bool has_every_array(TIFF *tiff)
{
    uint16_t *red, *green, *blue, *extras, extra_count;
    float *references;
    uint32_t table_size;
    void *tables;
    return (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) || (red && green && blue)) &&
           (!TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) || !extra_count ||
            extras) &&
           (!TIFFGetField(tiff, TIFFTAG_REFERENCEBLACKWHITE, &references) || references) &&
           (!is_jpeg_compressed(tiff) ||
            !TIFFGetField(tiff, TIFFTAG_JPEGTABLES, &table_size, &tables) || tables);
}

static bool check_directory(const tiff_handle *handle, bool was_read, error *err)
{
    if (!was_read)
        return tiff_fail_with_error("the file is truncated or damaged, and a page is lost", err);
    if (!has_every_array(handle->tiff))
        return fail_memory(err);
    return true;
}

bool tiff_handle_read(const tiff_handle *handle, uint64_t offset, void *into, size_t size)
{
    const uint64_t file_size = handle->file->size;
    if (offset >= file_size || size > file_size - offset)
        return false;
    error cause;
    const bool read = input_file_read(handle->file, (int64_t)offset, into, size, &cause);
    if (!read)
        tiff_defer_error(&cause);
    return read;
}

/* A failure is 0 bytes: libtiff would take -1 for a count, and write before its buffer. */
static tmsize_t read_bytes(thandle_t context, void *into, tmsize_t size)
{
    tiff_handle *handle = context;
    if (handle->position < 0 || handle->position >= handle->file->size)
        return 0;
    size = smaller(size, handle->file->size - handle->position);
    if (!tiff_handle_read(handle, handle->position, into, size))
        return 0;
    handle->position += size;
    return size;
}

static toff_t file_size(thandle_t context)
{
    return ((tiff_handle *)context)->file->size;
}

static toff_t seek(thandle_t context, toff_t offset, int whence)
{
    tiff_handle *handle = context;
    if (whence == SEEK_CUR)
        offset += (toff_t)handle->position;
    else if (whence == SEEK_END)
        offset += file_size(handle);
    handle->position = (int64_t)offset;
    return offset;
}

tiff_handle *tiff_handle_open(const input_file *file, error *err)
{
    tiff_handle *handle = calloc(1, sizeof *handle);
    if (!handle) {
        (void)fail_memory(err);
        return NULL;
    }
    handle->file = file;
    tiff_clear_error();
    handle->tiff = tiff_open_with_handlers(handle, read_bytes, seek, file_size);
    if (check_directory(handle, handle->tiff != NULL, err)) {
        handle->directory = TIFFCurrentDirOffset(handle->tiff);
        return handle;
    }
    tiff_handle_close(handle);
    return NULL;
}

void tiff_handle_close(tiff_handle *handle)
{
    if (handle && handle->tiff)
        TIFFClose(handle->tiff);
    free(handle);
}

bool tiff_handle_select(tiff_handle *handle, uint64_t directory, error *err)
{
    tiff_clear_error();
    if (handle->directory == directory)
        return true;
    /* After a failure libtiff is in no directory, whatever offset it reports. */
    handle->directory = 0;
    if (!check_directory(handle, TIFFSetSubDirectory(handle->tiff, directory), err))
        return false;
    handle->directory = directory;
    return true;
}
