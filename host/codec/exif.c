#include "codec/exif.h"

#include "codec/bytes.h"

#include <string.h>

enum {
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_ORIENTATION = 274,
    TAG_X_RESOLUTION = 282,
    TAG_Y_RESOLUTION = 283,
    TAG_RESOLUTION_UNIT = 296,
    TAG_PHOTO_DIRECTORY = 34665,
    TAG_GPS_DIRECTORY = 34853,
    TAG_USER_COMMENT = 37510,
    TAG_WINDOWS_TITLE = 40091,
    TAG_WINDOWS_SUBJECT = 40095,
    TAG_PIXEL_X_DIMENSION = 40962,
    TAG_PIXEL_Y_DIMENSION = 40963,
    TAG_INTEROPERABILITY_DIRECTORY = 40965,
};
enum { TYPE_TEXT = 2, TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5, TYPE_DIRECTORY = 13 };
enum { UNIT_NONE = 1, UNIT_CENTIMETRE = 3 };
enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, TYPE_AT = 2, COUNT_AT = 4, VALUE_AT = 8 };

/* Offsets of directories and entries are 0 for what is not there. */

static bool is_big_endian(blob exif)
{
    return exif.data[0] == 'M';
}

/* 0 past the end. */
static uint32_t load(blob exif, size_t offset, int size)
{
    return offset + size <= exif.size ? load_uint(exif.data + offset, size, is_big_endian(exif))
                                      : 0;
}

static size_t first_directory(blob exif)
{
    const bool valid = exif.size >= HEADER_SIZE &&
                       (memcmp(exif.data, "II*\0", 4) == 0 || memcmp(exif.data, "MM\0*", 4) == 0);
    return valid ? load(exif, 4, 4) : 0;
}

/* Where the offset of the next directory lies. */
static size_t directory_end(blob exif, size_t directory)
{
    return directory ? directory + 2 + (size_t)ENTRY_SIZE * load(exif, directory, 2) : 0;
}

static size_t find_entry(blob exif, size_t directory, uint32_t tag)
{
    const size_t end = directory_end(exif, directory);
    for (size_t at = directory + 2; at < end && at + ENTRY_SIZE <= exif.size; at += ENTRY_SIZE)
        if (load(exif, at, 2) == tag)
            return at;
    return 0;
}

static uint32_t entry_type(blob exif, size_t entry)
{
    return entry ? load(exif, entry + TYPE_AT, 2) : 0;
}

static uint32_t find_integer(blob exif, size_t directory, uint32_t tag)
{
    const size_t entry = find_entry(exif, directory, tag);
    const uint32_t type = entry_type(exif, entry);
    if (type == TYPE_SHORT)
        return load(exif, entry + VALUE_AT, 2);
    return type == TYPE_LONG || type == TYPE_DIRECTORY ? load(exif, entry + VALUE_AT, 4) : 0;
}

static double find_rational(blob exif, size_t directory, uint32_t tag)
{
    const size_t entry = find_entry(exif, directory, tag);
    if (entry_type(exif, entry) != TYPE_RATIONAL)
        return 0;
    const size_t value = load(exif, entry + VALUE_AT, 4);
    const uint32_t denominator = load(exif, value + 4, 4);
    return denominator ? (double)load(exif, value, 4) / denominator : 0;
}

int exif_orientation(blob exif)
{
    const uint32_t orientation = find_integer(exif, first_directory(exif), TAG_ORIENTATION);
    return orientation <= 8 ? (int)orientation : 0;
}

void exif_read_resolution(blob exif, imf_image *shape)
{
    const size_t directory = first_directory(exif);
    const uint32_t unit = find_integer(exif, directory, TAG_RESOLUTION_UNIT);
    const double x = find_rational(exif, directory, TAG_X_RESOLUTION);
    const double y = find_rational(exif, directory, TAG_Y_RESOLUTION);
    if (unit == UNIT_NONE || x == 0 || y == 0)
        return;
    shape->x_dpi = unit == UNIT_CENTIMETRE ? x * 2.54 : x;
    shape->y_dpi = unit == UNIT_CENTIMETRE ? y * 2.54 : y;
}

/* Rewriting. The new block is built from the entries that are kept, so that no byte which they do
 * not own can come along. */

/* Numbers or bytes past this size could be a picture, and no ordinary tag has so many. */
enum { MAX_OPAQUE_BYTES = 128 };

typedef struct exif_writer {
    blob from;
    uint8_t *into;
    size_t size, capacity;
    uint32_t width, height;
} exif_writer;

/* Whether a tag holds a preview, or points to one, or to data that is not copied. */
static bool is_image_data_tag(uint32_t tag)
{
    static const uint16_t tags[] = {
        /* clang-format off */
        273,   279,   /* strips */
        324,   325,   /* tiles */
        330,          /* further images */
        513,   514,   /* a JPEG thumbnail */
        700,          /* XMP */
        34377,        /* Photoshop's resources */
        37500, 50740, /* the maker note, and its copy in a DNG */
        /* clang-format on */
    };
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (tag == tags[i])
            return true;
    return false;
}

static bool is_text(uint32_t tag, uint32_t type)
{
    return type == TYPE_TEXT || tag == TAG_USER_COMMENT ||
           (tag >= TAG_WINDOWS_TITLE && tag <= TAG_WINDOWS_SUBJECT);
}

/* An entry's value, wherever it lies. `data` is NULL if it is damaged or of an unknown type. */
static blob entry_value(blob exif, size_t entry)
{
    static const uint8_t type_sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8};
    const uint32_t type = entry_type(exif, entry);
    if (type == 0 || type >= COUNT_OF(type_sizes))
        return (blob){0};
    const size_t size = (size_t)type_sizes[type] * load(exif, entry + COUNT_AT, 4);
    const size_t start = size <= 4 ? entry + VALUE_AT : load(exif, entry + VALUE_AT, 4);
    return start + size <= exif.size ? (blob){exif.data + start, size} : (blob){0};
}

static bool could_hold_picture(uint32_t tag, uint32_t type, blob value)
{
    static const uint8_t jpeg_start[] = {0xff, 0xd8, 0xff};
    if (is_image_data_tag(tag))
        return true;
    if (is_text(tag, type))
        return memmem(value.data, value.size, jpeg_start, sizeof jpeg_start) != NULL;
    return value.size > MAX_OPAQUE_BYTES;
}

/* Takes zeroed room in the new block, on an even offset; 0 if there is none. */
static size_t reserve(exif_writer *w, size_t size)
{
    size += size % 2;
    if (size > w->capacity - w->size)
        return 0;
    memset(w->into + w->size, 0, size);
    w->size += size;
    return w->size - size;
}

static void put(const exif_writer *w, size_t offset, int size, uint32_t value)
{
    store_uint(w->into + offset, size, is_big_endian(w->from), value);
}

static void put_integer(const exif_writer *w, size_t entry, uint32_t type, uint32_t value)
{
    const bool is_short = type == TYPE_SHORT && value <= UINT16_MAX;
    put(w, entry + TYPE_AT, 2, is_short ? TYPE_SHORT : TYPE_LONG);
    put(w, entry + COUNT_AT, 4, 1);
    put(w, entry + VALUE_AT, 4, 0);
    put(w, entry + VALUE_AT, is_short ? 2 : 4, value);
}

/* What a tag must say of the new image; 0 if the tag is about something else. */
static uint32_t updated_value(const exif_writer *w, uint32_t tag)
{
    switch (tag) {
    case TAG_WIDTH:
    case TAG_PIXEL_X_DIMENSION:
        return w->width;
    case TAG_HEIGHT:
    case TAG_PIXEL_Y_DIMENSION:
        return w->height;
    case TAG_ORIENTATION:
        return 1;
    default:
        return 0;
    }
}

static bool is_directory_tag(uint32_t tag)
{
    return tag == TAG_PHOTO_DIRECTORY || tag == TAG_GPS_DIRECTORY ||
           tag == TAG_INTEROPERABILITY_DIRECTORY;
}

/* False if the entry is left out. The offset of a directory is filled in later. */
static bool copy_entry(exif_writer *w, size_t entry, size_t copy)
{
    const uint32_t tag = load(w->from, entry, 2), type = entry_type(w->from, entry);
    memcpy(w->into + copy, w->from.data + entry, ENTRY_SIZE);
    if (updated_value(w, tag) || is_directory_tag(tag)) {
        put_integer(w, copy, is_directory_tag(tag) ? TYPE_LONG : type, updated_value(w, tag));
        return true;
    }

    const blob value = entry_value(w->from, entry);
    if (!value.data || could_hold_picture(tag, type, value))
        return false;
    if (value.size <= 4)
        return true;
    const size_t offset = reserve(w, value.size);
    if (!offset)
        return false;
    memcpy(w->into + offset, value.data, value.size);
    put(w, copy + VALUE_AT, 4, offset);
    return true;
}

/* Returns where the copy is. It has no next directory, which is where a thumbnail would be. */
static size_t copy_directory(exif_writer *w, size_t directory)
{
    const bool is_there = directory && directory + 2 <= w->from.size;
    const size_t room = is_there ? (w->from.size - directory - 2) / ENTRY_SIZE : 0;
    const size_t count = smaller(load(w->from, directory, 2), room);
    const size_t copy = reserve(w, 2 + count * ENTRY_SIZE + 4);
    if (!copy)
        return 0;

    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t slot = copy + 2 + (size_t)kept * ENTRY_SIZE;
        if (copy_entry(w, directory + 2 + i * ENTRY_SIZE, slot))
            kept++;
        else
            memset(w->into + slot, 0, ENTRY_SIZE);
    }
    put(w, copy, 2, kept);
    return copy;
}

/* Copies the directory that `tag` of `parent` points to, and points the parent's copy at it. */
static size_t copy_subdirectory(exif_writer *w, size_t parent, size_t parent_copy, uint32_t tag)
{
    const size_t entry = find_entry((blob){w->into, w->size}, parent_copy, tag);
    if (!entry)
        return 0;
    const size_t copy = copy_directory(w, find_integer(w->from, parent, tag));
    put(w, entry + VALUE_AT, 4, copy);
    return copy;
}

size_t exif_rewrite(blob exif, int32_t width, int32_t height, uint8_t *into)
{
    const size_t first = first_directory(exif);
    if (!first)
        return 0;
    exif_writer w = {exif, into, HEADER_SIZE, exif_rewrite_capacity(exif), width, height};
    memcpy(into, exif.data, 4);
    const size_t first_copy = copy_directory(&w, first);
    put(&w, 4, 4, first_copy);

    const size_t photo = find_integer(exif, first, TAG_PHOTO_DIRECTORY);
    const size_t photo_copy = copy_subdirectory(&w, first, first_copy, TAG_PHOTO_DIRECTORY);
    copy_subdirectory(&w, photo, photo_copy, TAG_INTEROPERABILITY_DIRECTORY);
    copy_subdirectory(&w, first, first_copy, TAG_GPS_DIRECTORY);
    return w.size;
}
