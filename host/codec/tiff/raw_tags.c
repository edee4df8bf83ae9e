#include "codec/tiff/raw_tags.h"

/* UINT64_MAX if it is not there. */
static uint64_t number_at(const tiff_handle *handle, uint64_t offset, int size)
{
    uint8_t bytes[8];
    if (!tiff_handle_read(handle, offset, bytes, size))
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

/* 0 if there is no such tag of this type. */
static uint64_t find_entry(const tiff_handle *handle, entry_table table, uint16_t tag,
                           TIFFDataType type)
{
    uint64_t entry = table.start;
    while (entry < table.end && number_at(handle, entry, 2) != tag)
        entry += table.entry_size;
    return entry < table.end && number_at(handle, entry + 2, 2) == type ? entry : 0;
}

bool tiff_has_lost_palette(const tiff_handle *handle)
{
    uint16_t *red, *green, *blue;
    if (TIFFGetField(handle->tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return false;
    const entry_table table = find_entries(handle);
    const uint64_t entry = find_entry(handle, table, TIFFTAG_PHOTOMETRIC, TIFF_SHORT);
    return entry && number_at(handle, entry + 4 + table.word, 2) == PHOTOMETRIC_PALETTE;
}

blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory)
{
    const entry_table table = find_entries(handle);
    const uint64_t entry = find_entry(handle, table, tag, type);
    if (!entry)
        return (blob){0};

    const uint64_t count = number_at(handle, entry + 4, table.word);
    if (count == 0 || count > (uint64_t)handle->file->size / TIFFDataWidth(type))
        return (blob){0};
    const size_t size = count * TIFFDataWidth(type);
    uint64_t value = entry + 4 + table.word;
    if (size > (size_t)table.word)
        value = number_at(handle, value, table.word);
    uint8_t *data = arena_alloc(memory, size + 1, 1);
    if (!data)
        tiff_note_omission(&(error){IMF_ERR_MEMORY, "out of memory"});
    return data && tiff_handle_read(handle, value, data, size) ? (blob){data, size} : (blob){0};
}

uint64_t tiff_next_directory(const tiff_handle *handle)
{
    const entry_table table = find_entries(handle);
    return number_at(handle, table.end, table.word);
}
