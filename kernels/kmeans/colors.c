#include "colors.h"
#include "team.h"

/* The CPU has a way of its own to count: see plugins/kmeans/color_list.c. */
IMF_GPU_ONLY_KERNEL(KMEANS_COUNT_COLORS);

/* A row of a cell is the colours that differ only in blue. Each thread has some in succession. */
enum { CELL_ROWS = CELL_SIDE * CELL_SIDE, OWN_ROWS = CELL_ROWS / CREW_SIZE };

IMF_FN int first_key_of_cell(int cell)
{
    int key = 0;
    IMF_UNROLL
    for (int bit = 0; bit < CELL_BITS; bit++)
        key |= (cell >> bit & 1) * CELL_SIDE << (bit % 3 * 8 + bit / 3);
    return key;
}

IMF_FN int first_key_of_row(int cell_key, int own_row)
{
    const int row = LANE * OWN_ROWS + own_row;
    return cell_key | color_key(row / CELL_SIDE, row % CELL_SIDE, 0);
}

IMF_FN uint32_t count_own_entries(const uint32_t *histogram, int cell_key)
{
    uint32_t entries[CELL_SIDE] = {0}, total = 0;
    for (int row = 0; row < OWN_ROWS; row++) {
        const uint32_t *counts = histogram + first_key_of_row(cell_key, row);
        UNROLL_HELD
        for (int blue = 0; blue < CELL_SIDE; blue++)
            entries[blue] += (counts[blue] + MAX_ENTRY_WEIGHT - 1) / MAX_ENTRY_WEIGHT;
    }
    for (int blue = 0; blue < CELL_SIDE; blue++)
        total += entries[blue];
    return total;
}

IMF_TUNED_KERNEL(KMEANS_SIZE_CELLS)
{
    for (int cell = tile.x0 + CREW; cell < tile.x1; cell += CREWS) {
        const uint32_t own = count_own_entries(histogram, first_key_of_cell(cell));
        const uint32_t size = crew_sum_before(own) + own;
        if (LANE == CREW_SIZE - 1)
            sizes[cell] = size;
    }
}

IMF_FN void write_entry(imf_dst_u8 list, uint32_t entry, int key, uint32_t weight)
{
    const uint32_t patch_index = entry / BATCH, place = entry % BATCH;
    const int x = (int)(patch_index % BLOCK_PATCHES * PATCH_SIDE + place % PATCH_SIDE);
    const int y = (int)(patch_index / BLOCK_PATCHES * PATCH_SIDE + place / PATCH_SIDE);
    for (int plane = 0; plane < COLOR_AXES; plane++)
        IMF_AT(list, x, y, plane) = (uint8_t)(key >> (16 - 8 * plane));
    IMF_AT(list, x, y, WEIGHT_PLANE) = (uint8_t)weight;
}

IMF_TUNED_KERNEL(KMEANS_LIST_CELLS)
{
    for (int cell = tile.x0 + CREW; cell < tile.x1; cell += CREWS) {
        if (starts[cell] == starts[cell + 1])
            continue;
        const int cell_key = first_key_of_cell(cell);
        uint32_t entry = starts[cell] + crew_sum_before(count_own_entries(histogram, cell_key));
        for (int row = 0; row < OWN_ROWS; row++) {
            const int first = first_key_of_row(cell_key, row);
            for (int key = first; key < first + CELL_SIDE; key++) {
                for (uint32_t left = histogram[key], weight; left; left -= weight) {
                    weight = left < MAX_ENTRY_WEIGHT ? left : MAX_ENTRY_WEIGHT;
                    write_entry(list, entry++, key, weight);
                }
            }
        }
    }
}
