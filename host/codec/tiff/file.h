/* An open TIFF, and the list of its pages. */
#ifndef CODEC_TIFF_FILE_H
#define CODEC_TIFF_FILE_H

#include "codec/tiff/raw_tags.h"
#include "codec/tiff/read_pixels.h"

/* Must stay where it is while open. */
typedef struct tiff_file {
    tiff_handles handles;
    input_file own_input;  /* only if it was opened by its path */
    uint64_t *directories; /* of the pages, previews included */
    int32_t page_count;
    bool has_lost_pages; /* the chain of directories is cut off, or runs in a circle */
} tiff_file;

/* These leave the list of pages empty. Close the file even after a failure. `input` and `path` must
 * outlast it. */
bool tiff_file_open(tiff_file *file, const input_file *input, error *err);
bool tiff_file_open_path(tiff_file *file, const char *path, error *err);

/* Leaves the file zeroed. Does nothing to a zeroed one. */
void tiff_file_close(tiff_file *file);

/* Call this before any page is selected. It fails only for lack of memory. */
bool tiff_file_list_pages(tiff_file *file, error *err);

static inline tiff_handle *tiff_file_handle(const tiff_file *file)
{
    return file->handles.of_thread[0];
}

/* Whether a page, counted from 0, is marked as a thumbnail or a mask. */
bool tiff_file_is_preview(const tiff_file *file, int32_t page);

/* A page's tag as text; empty if it has none. */
const char *tiff_file_text(const tiff_file *file, int32_t page, uint16_t tag, arena *memory);

#define fail_lost_page(err) fail_read(err, "the file is truncated or damaged, and a page is lost")

#endif
