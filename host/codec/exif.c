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
    TAG_THUMBNAIL_OFFSET = 513,
    TAG_THUMBNAIL_SIZE = 514,
    TAG_PHOTO_DIRECTORY = 34665,
    TAG_PIXEL_X_DIMENSION = 40962,
    TAG_PIXEL_Y_DIMENSION = 40963,
};
enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5, TYPE_DIRECTORY = 13 };
enum { UNIT_NONE = 1, UNIT_CENTIMETRE = 3 };
enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, TYPE_AT = 2, VALUE_AT = 8 };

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

static void replace_integer(uint8_t *data, blob exif, size_t directory, uint32_t tag,
                            uint32_t value)
{
    const size_t entry = find_entry(exif, directory, tag);
    if (!entry)
        return;
    const bool big_endian = is_big_endian(exif);
    const bool is_short = entry_type(exif, entry) == TYPE_SHORT && value <= UINT16_MAX;
    store_uint(data + entry + TYPE_AT, 2, big_endian, is_short ? TYPE_SHORT : TYPE_LONG);
    store_uint(data + entry + VALUE_AT, is_short ? 2 : 4, big_endian, value);
}

static size_t remove_thumbnail(uint8_t *data, blob exif)
{
    const size_t link = directory_end(exif, first_directory(exif));
    if (!link || link + 4 > exif.size)
        return exif.size;
    const size_t directory = load(exif, link, 4);
    const size_t start = find_integer(exif, directory, TAG_THUMBNAIL_OFFSET);
    const size_t end = start + find_integer(exif, directory, TAG_THUMBNAIL_SIZE);
    memset(data + link, 0, 4);

    enum { START_OF_IMAGE = 0xffd8 };
    if (start + 2 > exif.size || load_be(data + start, 2) != START_OF_IMAGE)
        return exif.size;
    if (end >= exif.size)
        return start;
    memset(data + start, 0, end - start);
    return exif.size;
}

size_t exif_update(uint8_t *data, size_t size, int32_t width, int32_t height)
{
    const blob exif = {data, size};
    const size_t first = first_directory(exif);
    const size_t photo = find_integer(exif, first, TAG_PHOTO_DIRECTORY);
    const size_t new_size = remove_thumbnail(data, exif);
    replace_integer(data, exif, photo, TAG_PIXEL_X_DIMENSION, width);
    replace_integer(data, exif, photo, TAG_PIXEL_Y_DIMENSION, height);
    replace_integer(data, exif, first, TAG_WIDTH, width);
    replace_integer(data, exif, first, TAG_HEIGHT, height);
    replace_integer(data, exif, first, TAG_ORIENTATION, 1);
    return new_size;
}
