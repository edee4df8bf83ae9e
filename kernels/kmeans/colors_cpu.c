/* Each band of the image is counted by one thread, and a cell's counts are added up over the bands
 * when they are needed. */
#include "colors.h"

#include <stddef.h>

/* Pixels whose cells and places are worked out together, as vectors. */
enum { CHUNK = 256 };

/* Bands number the cells in raster order, which is quicker to work out than Z order. */
IMF_FN uint16_t cell_of(uint8_t red, uint8_t green, uint8_t blue)
{
    return (uint16_t)(red / CELL_SIDE << 10 | green / CELL_SIDE << 5 | blue / CELL_SIDE);
}

IMF_FN uint16_t place_in_cell(uint8_t red, uint8_t green, uint8_t blue)
{
    return (uint16_t)(red % CELL_SIDE << 6 | green % CELL_SIDE << 3 | blue % CELL_SIDE);
}

IMF_FN void count_pixel(band_counts *band, uint32_t cell, uint32_t place)
{
    uint32_t start = band->start[cell];
    if (__builtin_expect(!start, false)) {
        start = band->start[cell] = ++band->cells_used * CELL_COLORS;
        memset(band->bytes + start, 0, CELL_COLORS);
    }
    if (__builtin_expect(++band->bytes[start + place] == 0, false)) {
        band_carry *carries = (band_carry *)(band + 1);
        carries[++band->carries_used] = (band_carry){place, band->last_carry[cell]};
        band->last_carry[cell] = band->carries_used;
    }
}

IMF_FN void count_chunk(band_counts *band, imf_src_u8 image, const uint8_t *mask, int x, int y,
                        int length)
{
    const uint8_t *red = &IMF_AT(image, x, y, 0), *green = &IMF_AT(image, x, y, 1);
    const uint8_t *blue = &IMF_AT(image, x, y, 2);
    uint16_t cells[CHUNK], places[CHUNK];
    for (int i = 0; i < length; i++) {
        cells[i] = cell_of(red[i], green[i], blue[i]);
        places[i] = place_in_cell(red[i], green[i], blue[i]);
    }
    for (int i = 0; i < length; i++)
        if (!mask || mask[i])
            count_pixel(band, cells[i], places[i]);
}

IMF_TUNED_KERNEL(KMEANS_COUNT_COLORS)
{
    band_counts *band = (band_counts *)IMF_ROW(counts, tile.z, 0);
    memset(band, 0, offsetof(band_counts, bytes));
    const imf_rect area = space.area;
    const int rows = divide_up(area.height, counts.height), end = area.x + area.width;
    for (int row = tile.z * rows; row < imf_min((tile.z + 1) * rows, area.height); row++) {
        const int y = area.y + row;
        for (int x = area.x, length; x < end; x += length) {
            length = imf_min(end - x, CHUNK);
            count_chunk(band, image, space.masked ? &IMF_AT(mask, x, y, 0) : NULL, x, y, length);
        }
    }
}

/* Returns false, and leaves `pixels` alone, if no band has met the cell. */
IMF_FN bool load_cell(uint32_t pixels[CELL_COLORS], imf_src_u32 counts, int key)
{
    const int cell = cell_of((uint8_t)(key >> 16), (uint8_t)(key >> 8), (uint8_t)key);
    bool met = false;
    for (int row = 0; row < counts.height; row++) {
        const band_counts *band = (const band_counts *)IMF_ROW(counts, row, 0);
        const band_carry *carries = (const band_carry *)(band + 1);
        if (!band->start[cell])
            continue;
        const uint8_t *bytes = band->bytes + band->start[cell];
        for (int place = 0; place < CELL_COLORS; place++)
            pixels[place] = (met ? pixels[place] : 0) + bytes[place];
        for (uint32_t carry = band->last_carry[cell]; carry; carry = carries[carry].earlier)
            pixels[carries[carry].place] += CARRY;
        met = true;
    }
    return met;
}

IMF_TUNED_KERNEL(KMEANS_SIZE_CELLS)
{
    for (int cell = tile.x0; cell < tile.x1; cell++) {
        uint32_t pixels[CELL_COLORS], size = 0;
        if (load_cell(pixels, counts, key_of_cell(cell)))
            for (int place = 0; place < CELL_COLORS; place++)
                size += entries_for(pixels[place]);
        sizes[cell] = size;
    }
}

IMF_TUNED_KERNEL(KMEANS_LIST_CELLS)
{
    for (int cell = tile.x0; cell < tile.x1; cell++) {
        const int key = key_of_cell(cell);
        uint32_t pixels[CELL_COLORS], entry = starts[cell];
        if (entry == starts[cell + 1] || !load_cell(pixels, counts, key))
            continue;
        for (int place = 0; place < CELL_COLORS; place++) {
            for (uint32_t left = pixels[place], weight; left; left -= weight) {
                weight = left < MAX_ENTRY_WEIGHT ? left : MAX_ENTRY_WEIGHT;
                write_entry(list, entry++, key + key_of_place(place), weight);
            }
        }
    }
}
