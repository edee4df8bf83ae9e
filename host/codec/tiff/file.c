#include "codec/tiff/file.h"

#include <stdlib.h>

bool tiff_file_open(tiff_file *file, const input_file *input, error *err)
{
    *file = (tiff_file){.handles.of_thread[0] = tiff_handle_open(input, err)};
    return tiff_file_handle(file) != NULL;
}

bool tiff_file_open_path(tiff_file *file, const char *path, error *err)
{
    *file = (tiff_file){0};
    input_file *input = &file->own_input;
    if (!input_file_open(input, path, err) || !input_file_make_seekable(input, err))
        return false;
    file->handles.of_thread[0] = tiff_handle_open(input, err);
    return tiff_file_handle(file) != NULL;
}

void tiff_file_close(tiff_file *file)
{
    for (size_t i = 0; i < COUNT_OF(file->handles.of_thread); i++)
        tiff_handle_close(file->handles.of_thread[i]);
    if (file->own_input.path)
        input_file_close(&file->own_input);
    free(file->directories);
    *file = (tiff_file){0};
}

/* Floyd's test: a chain that runs in a circle comes to repeat its middle directory. */
static bool closes_circle(const tiff_file *file, uint64_t directory)
{
    return file->page_count > 0 && directory == file->directories[file->page_count / 2];
}

bool tiff_file_list_pages(tiff_file *file, error *err)
{
    const tiff_handle *handle = tiff_file_handle(file);
    size_t capacity = 0;
    for (uint64_t directory = TIFFCurrentDirOffset(handle->tiff); directory != 0;) {
        const uint64_t next = tiff_next_directory(handle, directory);
        if (next == LOST_DIRECTORY || closes_circle(file, directory) ||
            file->page_count == INT32_MAX) {
            file->has_lost_pages = true;
            break;
        }
        if ((size_t)file->page_count == capacity) {
            capacity = 2 * capacity + 16;
            uint64_t *grown = reallocarray(file->directories, capacity, sizeof *grown);
            if (!grown)
                return fail_memory(err);
            file->directories = grown;
        }
        file->directories[file->page_count++] = directory;
        directory = next;
    }
    return true;
}

bool tiff_file_is_preview(const tiff_file *file, int32_t page)
{
    const uint32_t kind =
        tiff_raw_number(tiff_file_handle(file), file->directories[page], TIFFTAG_SUBFILETYPE, 0);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

const char *tiff_file_text(const tiff_file *file, int32_t page, uint16_t tag, arena *memory)
{
    const tiff_handle *handle = tiff_file_handle(file);
    const tiff_entry entry = tiff_find_entry(handle, file->directories[page], tag, 0);
    return tiff_entry_text(handle, entry, memory);
}
