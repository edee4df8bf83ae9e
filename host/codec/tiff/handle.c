#include "codec/tiff/handle.h"

#include "base/numbers.h"

#include <stdlib.h>

static bool is_jpeg_compressed(TIFF *tiff)
{
    uint16_t scheme;
    return TIFFGetField(tiff, TIFFTAG_COMPRESSION, &scheme) && scheme == COMPRESSION_JPEG &&
           TIFFIsCODECConfigured(scheme);
}

/* With no memory for an array, libtiff says nothing, keeps the tag, and later follows NULL. */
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
        return tiff_fail_with_complaint("the file is truncated or damaged, and a page is lost",
                                        err);
    return has_every_array(handle->tiff) || fail_memory(err);
}

bool tiff_handle_read(const tiff_handle *handle, uint64_t offset, void *into, size_t size)
{
    const uint64_t file_size = handle->file->size;
    if (offset >= file_size || size > file_size - offset)
        return false;
    error cause;
    const bool read = input_file_read(handle->file, (int64_t)offset, into, size, &cause);
    if (!read)
        tiff_note_omission(&cause);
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
    offset += whence == SEEK_CUR   ? (toff_t)handle->position
              : whence == SEEK_END ? file_size(handle)
                                   : 0;
    handle->position = (int64_t)offset;
    return offset;
}

static tmsize_t refuse_to_write(thandle_t context, void *from, tmsize_t size)
{
    (void)context, (void)from, (void)size;
    return -1;
}

static int leave_open(thandle_t context)
{
    (void)context;
    return 0;
}

tiff_handle *tiff_handle_open(const input_file *file, error *err)
{
    tiff_handle *handle = calloc(1, sizeof *handle);
    if (!handle) {
        (void)fail_memory(err);
        return NULL;
    }
    handle->file = file;
    tiff_clear_complaint();
    /* Read, with no mapping and no chopping of strips. */
    handle->tiff = TIFFClientOpen("", "rmc", handle, read_bytes, refuse_to_write, seek, leave_open,
                                  file_size, NULL, NULL);
    if (check_directory(handle, handle->tiff != NULL, err))
        return handle;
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
    tiff_clear_complaint();
    return TIFFCurrentDirOffset(handle->tiff) == directory ||
           check_directory(handle, TIFFSetSubDirectory(handle->tiff, directory), err);
}

bool tiff_handle_advance(tiff_handle *handle, error *err)
{
    tiff_clear_complaint();
    return check_directory(handle, TIFFReadDirectory(handle->tiff), err);
}
