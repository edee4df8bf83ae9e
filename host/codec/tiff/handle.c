#include "codec/tiff/handle.h"

#include "codec/bytes.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Handlers for one file came only with libtiff 4.5. */
static _Thread_local char complaint[256];
static _Thread_local bool lacked_memory;

/* libtiff has many ways to word it, but errno still tells when it complains. */
static void note_lack_of_memory(void)
{
    lacked_memory |= errno == ENOMEM;
}

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list values)
{
    (void)module;
    note_lack_of_memory();
    vsnprintf(complaint, sizeof complaint, format, values);
    complaint[strcspn(complaint, "\n")] = '\0';
}

/* The JPEG and fax decoders only warn when they make up pixels. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list values)
{
    static const char *const signs_of_loss[] = {
        "premature end",  "premature EO",         "bad Huffman code",    "bad arithmetic code",
        "instead of RST", "Line length mismatch", "Improper JPEG strip", "Discarding"};
    (void)module;
    note_lack_of_memory();
    char message[sizeof complaint];
    vsnprintf(message, sizeof message, format, values);
    for (size_t i = 0; i < COUNT_OF(signs_of_loss); i++)
        if (strcasestr(message, signs_of_loss[i]))
            memcpy(complaint, message, sizeof complaint);
}

static void install_handlers(void)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

void tiff_clear_complaint(void)
{
    complaint[0] = '\0';
    errno = 0;
}

bool tiff_check_memory(error *err)
{
    const bool lacked = lacked_memory;
    lacked_memory = false;
    return !lacked || fail_memory(err);
}

static bool fail_with_complaint(const char *what, error *err)
{
    note_lack_of_memory();
    if (!tiff_check_memory(err))
        return false;
    /* libtiff starts some messages with the file's name, which we leave empty. */
    const char *cause = complaint + strspn(complaint, ": ");
    return fail_read(err, "%s%s%s", what, *cause ? ": " : "", cause);
}

bool tiff_check_decoding(bool succeeded, error *err)
{
    return (succeeded && !complaint[0]) || fail_with_complaint("its pixels are damaged", err);
}

bool tiff_fail_directory(error *err)
{
    return fail_with_complaint("the file is truncated or damaged, and a page is lost", err);
}

static tmsize_t read_bytes(thandle_t context, void *into, tmsize_t size)
{
    tiff_handle *handle = context;
    error ignored;
    if (handle->position < 0 || handle->position >= handle->file->size)
        return 0;
    size = smaller(size, handle->file->size - handle->position);
    if (!input_file_read(handle->file, handle->position, into, size, &ignored))
        return -1;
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    tiff_handle *handle = calloc(1, sizeof *handle);
    if (!handle) {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
        return NULL;
    }
    handle->file = file;
    tiff_clear_complaint();
    /* Read, with no mapping and no chopping of strips. */
    handle->tiff = TIFFClientOpen("", "rmc", handle, read_bytes, refuse_to_write, seek, leave_open,
                                  file_size, NULL, NULL);
    if (handle->tiff)
        return handle;
    tiff_fail_directory(err);
    free(handle);
    return NULL;
}

void tiff_handle_close(tiff_handle *handle)
{
    if (!handle)
        return;
    TIFFClose(handle->tiff);
    free(handle);
}

bool tiff_handle_select(tiff_handle *handle, uint64_t directory, error *err)
{
    tiff_clear_complaint();
    return TIFFCurrentDirOffset(handle->tiff) == directory ||
           TIFFSetSubDirectory(handle->tiff, directory) || tiff_fail_directory(err);
}

static bool read_at(const tiff_handle *handle, uint64_t offset, void *into, size_t size)
{
    error ignored;
    return offset < (uint64_t)handle->file->size &&
           input_file_read(handle->file, (int64_t)offset, into, size, &ignored);
}

/* UINT64_MAX if it is not there. */
static uint64_t number_at(const tiff_handle *handle, uint64_t offset, int size)
{
    uint8_t bytes[8];
    if (!read_at(handle, offset, bytes, size))
        return UINT64_MAX;
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[TIFFIsBigEndian(handle->tiff) ? i : size - 1 - i];
    return value;
}

/* Each entry is a tag and a type of two bytes, then a count and a value of a word each. */
typedef struct entry_table {
    uint64_t start, end;
    int word, entry_size;
} entry_table;

static entry_table find_entries(const tiff_handle *handle)
{
    const bool is_big = handle->file->head[2] == '+' || handle->file->head[3] == '+';
    const int word = is_big ? 8 : 4, count_size = is_big ? 8 : 2, entry_size = 4 + 2 * word;
    const uint64_t directory = TIFFCurrentDirOffset(handle->tiff), start = directory + count_size;
    const uint16_t count = (uint16_t)number_at(handle, directory, count_size);
    return (entry_table){start, start + (uint64_t)count * entry_size, word, entry_size};
}

blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory)
{
    const entry_table table = find_entries(handle);
    uint64_t entry = table.start;
    while (entry < table.end && number_at(handle, entry, 2) != tag)
        entry += table.entry_size;
    if (entry == table.end || number_at(handle, entry + 2, 2) != type)
        return (blob){0};

    const uint64_t count = number_at(handle, entry + 4, table.word);
    if (count == 0 || count > (uint64_t)handle->file->size / TIFFDataWidth(type))
        return (blob){0};
    const size_t size = count * TIFFDataWidth(type);
    uint64_t value = entry + 4 + table.word;
    if (size > (size_t)table.word)
        value = number_at(handle, value, table.word);
    uint8_t *data = arena_alloc(memory, size + 1, 1);
    lacked_memory |= !data;
    return data && read_at(handle, value, data, size) ? (blob){data, size} : (blob){0};
}

uint64_t tiff_next_directory(const tiff_handle *handle)
{
    const entry_table table = find_entries(handle);
    return number_at(handle, table.end, table.word);
}
