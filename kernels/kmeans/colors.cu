/* Counts the colours in one histogram, and lists them with a warp to each cell.
 *
 * Atomics on the histogram are slow. A tile of a photograph has each of its colours several times,
 * so a block first counts them in a small table in shared memory. A colour that finds its bucket
 * taken by another goes straight to the histogram. */
#include "colors.h"
#include "lanes.h"

enum { TABLE_BUCKETS = 4096, NO_COLOR = -1 };

/* The low four bits of each channel, so that similar colours never compete for a bucket. */
IMF_FN int bucket_of(int key)
{
    return (key >> 8 & 0xf00) | (key >> 4 & 0xf0) | (key & 0xf);
}

IMF_TUNED_KERNEL(KMEANS_COUNT_COLORS)
{
    __shared__ int keys[TABLE_BUCKETS];
    __shared__ uint32_t pixels[TABLE_BUCKETS];
    uint32_t *histogram = counts.data;
    const int rank = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int bucket = rank; bucket < TABLE_BUCKETS; bucket += threads) {
        keys[bucket] = NO_COLOR;
        pixels[bucket] = 0;
    }
    __syncthreads();

    const int x = tile.x0 + threadIdx.x;
    for (int y = tile.y0 + threadIdx.y; y < tile.y1 && x < tile.x1; y += blockDim.y) {
        if (space.masked && !IMF_AT(mask, x, y, 0))
            continue;
        const int key =
            color_key(IMF_AT(image, x, y, 0), IMF_AT(image, x, y, 1), IMF_AT(image, x, y, 2));
        const int bucket = bucket_of(key), owner = atomicCAS(&keys[bucket], NO_COLOR, key);
        if (owner == NO_COLOR || owner == key)
            atomicAdd(&pixels[bucket], 1);
        else
            atomicAdd(&histogram[key], 1);
    }
    __syncthreads();

    for (int bucket = rank; bucket < TABLE_BUCKETS; bucket += threads)
        if (pixels[bucket])
            atomicAdd(&histogram[keys[bucket]], pixels[bucket]);
}

/* In each round, each lane takes one colour of the cell. */
enum { ROUNDS = CELL_COLORS / GPU_WARP_SIZE };

IMF_FN void load_cell(uint32_t pixels[ROUNDS], const uint32_t *histogram, int cell)
{
    IMF_UNROLL
    for (int round = 0; round < ROUNDS; round++)
        pixels[round] =
            histogram[key_of_cell(cell) + key_of_place(LANE) + key_of_place(round * GPU_WARP_SIZE)];
}

IMF_TUNED_KERNEL(KMEANS_SIZE_CELLS)
{
    const int cell = tile.x0 + WARP_INDEX;
    uint32_t pixels[ROUNDS], own = 0;
    load_cell(pixels, counts.data, cell);
    IMF_UNROLL
    for (int round = 0; round < ROUNDS; round++)
        own += entries_for(pixels[round]);
    const uint32_t size = warp_sum_before(own) + own;
    if (LANE == GPU_WARP_SIZE - 1)
        sizes[cell] = size;
}

IMF_TUNED_KERNEL(KMEANS_LIST_CELLS)
{
    const int cell = tile.x0 + WARP_INDEX;
    uint32_t pixels[ROUNDS], next = starts[cell];
    if (next == starts[cell + 1])
        return;
    load_cell(pixels, counts.data, cell);
    IMF_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        const int key = key_of_cell(cell) + key_of_place(round * GPU_WARP_SIZE + LANE);
        const uint32_t entries = entries_for(pixels[round]),
                       full = pixels[round] / MAX_ENTRY_WEIGHT;
        const uint32_t first = next + warp_sum_before(entries);
        if (full < entries)
            write_entry(list, first + full, key, pixels[round] % MAX_ENTRY_WEIGHT);
        /* One colour may fill thousands of entries, so the whole warp writes those. */
        for (uint32_t owners = __ballot_sync(~0u, full); owners; owners &= owners - 1) {
            const int owner = __ffs(owners) - 1, common = __shfl_sync(~0u, key, owner);
            const uint32_t end = __shfl_sync(~0u, first + full, owner);
            KEEP_LOOP
            for (uint32_t entry = __shfl_sync(~0u, first, owner) + LANE; entry < end;
                 entry += GPU_WARP_SIZE)
                write_entry(list, entry, common, MAX_ENTRY_WEIGHT);
        }
        next = __shfl_sync(~0u, first + entries, GPU_WARP_SIZE - 1);
    }
}
