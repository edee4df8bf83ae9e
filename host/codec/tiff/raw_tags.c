#include "codec/tiff/raw_tags.h"

#include "base/numbers.h"

enum { MAX_ENTRY_SIZE = 20, ENTRIES_PER_READ = 32 };

static uint64_t load_number(const tiff_handle *handle, const uint8_t *bytes, int size)
{
    const bool big_endian = TIFFIsBigEndian(handle->tiff);
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static uint64_t read_number(const tiff_handle *handle, uint64_t offset, int size,
                            uint64_t otherwise)
{
    uint8_t bytes[8];
    if (!tiff_handle_read(handle, offset, bytes, size))
        return otherwise;
    return load_number(handle, bytes, size);
}

/* Each entry is a tag and a type of two bytes, then a count and a value of a word each. */
typedef struct entry_table {
    uint64_t start, end;
    int word, entry_size;
} entry_table;

static entry_table find_table(const tiff_handle *handle, uint64_t directory)
{
    const bool is_big = handle->file->head[2] == '+' || handle->file->head[3] == '+';
    const int word = is_big ? 8 : 4, count_size = is_big ? 8 : 2, entry_size = 4 + 2 * word;
    const uint64_t start = directory + count_size;
    const uint16_t count = (uint16_t)read_number(handle, directory, count_size, 0);
    return (entry_table){start, start + (uint64_t)count * entry_size, word, entry_size};
}

/* `bytes` is the entry that lies at `position` in the file. */
static tiff_entry load_entry(const tiff_handle *handle, const uint8_t *bytes, uint64_t position,
                             int word)
{
    tiff_entry entry = {.type = (TIFFDataType)load_number(handle, bytes + 2, 2),
                        .count = load_number(handle, bytes + 4, word),
                        .offset = position + 4 + word};
    const int value_size = TIFFDataWidth(entry.type);
    if (value_size == 0)
        return (tiff_entry){0};
    if (entry.count > (uint64_t)(word / value_size))
        entry.offset = load_number(handle, bytes + 4 + word, word);
    return entry;
}

tiff_entry tiff_find_entry(const tiff_handle *handle, uint64_t directory, uint16_t tag, int skipped)
{
    const entry_table table = find_table(handle, directory);
    uint8_t bytes[ENTRIES_PER_READ * MAX_ENTRY_SIZE];
    for (uint64_t start = table.start; start < table.end;) {
        const size_t size =
            smaller(ENTRIES_PER_READ * table.entry_size, (int64_t)(table.end - start));
        if (!tiff_handle_read(handle, start, bytes, size))
            break;
        for (size_t at = 0; at < size; at += table.entry_size)
            if (load_number(handle, bytes + at, 2) == tag && skipped-- == 0)
                return load_entry(handle, bytes + at, start + at, table.word);
        start += size;
    }
    return (tiff_entry){0};
}

blob tiff_entry_values(const tiff_handle *handle, tiff_entry entry, arena *memory)
{
    if (entry.count == 0 || entry.count > (uint64_t)handle->file->size / TIFFDataWidth(entry.type))
        return (blob){0};
    const size_t size = entry.count * TIFFDataWidth(entry.type);
    uint8_t *data = arena_alloc(memory, size + 1, 1);
    if (!data)
        tiff_defer_error(&(error){IMF_ERR_MEMORY, "out of memory"});
    if (!data || !tiff_handle_read(handle, entry.offset, data, size))
        return (blob){0};
    return (blob){data, size};
}

const char *tiff_entry_text(const tiff_handle *handle, tiff_entry entry, arena *memory)
{
    if (entry.count == 0 || TIFFDataWidth(entry.type) != 1)
        return "";
    const blob text = tiff_entry_values(handle, entry, memory);
    return text.data ? (const char *)text.data : "";
}

uint32_t tiff_raw_number(const tiff_handle *handle, uint64_t directory, uint16_t tag,
                         uint32_t otherwise)
{
    const tiff_entry entry = tiff_find_entry(handle, directory, tag, 0);
    if (entry.count == 0 || (entry.type != TIFF_SHORT && entry.type != TIFF_LONG))
        return otherwise;
    return (uint32_t)read_number(handle, entry.offset, TIFFDataWidth(entry.type), otherwise);
}

blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory)
{
    const tiff_entry entry = tiff_find_entry(handle, TIFFCurrentDirOffset(handle->tiff), tag, 0);
    return entry.type == type ? tiff_entry_values(handle, entry, memory) : (blob){0};
}

bool tiff_has_lost_palette(const tiff_handle *handle)
{
    uint16_t *red, *green, *blue;
    if (TIFFGetField(handle->tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return false;
    const uint64_t directory = TIFFCurrentDirOffset(handle->tiff);
    return tiff_raw_number(handle, directory, TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_PALETTE;
}

uint64_t tiff_next_directory(const tiff_handle *handle, uint64_t directory)
{
    const entry_table table = find_table(handle, directory);
    if (table.end == table.start)
        return LOST_DIRECTORY;
    return read_number(handle, table.end, table.word, LOST_DIRECTORY);
}
