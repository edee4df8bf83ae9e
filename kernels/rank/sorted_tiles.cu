/* A block takes one tile after another. It sorts the region's positions by radix, a byte of the
 * keys at a time, and then each thread follows the median down part of a column. */
#include "common/warp.h"
#include "sliding_median.h"

enum { SORTER_WARPS = 8, SORTER_THREADS = 32 * SORTER_WARPS, DIGITS = 256 };

struct sorter_memory {
    uint32_t next[SORTER_WARPS][DIGITS]; /* where each warp puts its next position of each digit */
    uint32_t warp_totals[SORTER_WARPS];
    int not_nan;
    uint8_t spans[REGION_MAX_SIDE]; /* of the disc, from left to right */
};
static_assert(sizeof(sorter_memory) <= SORTER_SHARED_BYTES, "the plugin leaves this much room");
static_assert(SORTER_THREADS == (int)DIGITS, "a thread adds up each digit's counts");

IMF_FN int sorter_thread()
{
    return threadIdx.y * 32 + threadIdx.x;
}

/* Returns how many of the region's pixels are not NaN. */
IMF_FN int count_not_nan(sorter_memory *memory, const sorted_region *region, imf_src src)
{
    if (sorter_thread() == 0)
        memory->not_nan = region->width * region->height;
    __syncthreads();
    int nans = 0;
    for (int y = threadIdx.y; y < region->height && src.type == IMF_F32; y += SORTER_WARPS)
        for (int x = threadIdx.x; x < region->width; x += 32)
            nans += key_at(src, region->x + x, region->y + y, region->z) == NAN_KEY;
    if (nans)
        atomicSub(&memory->not_nan, nans);
    __syncthreads();
    return memory->not_nan;
}

/* Turns the warps' counts of each digit into the places where they begin. */
IMF_FN void place_digits(sorter_memory *memory)
{
    const int digit = sorter_thread();
    uint32_t total = 0;
    for (int warp = 0; warp < SORTER_WARPS; warp++)
        total += memory->next[warp][digit];
    uint32_t through = total;
    for (int step = 1; step < 32; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, through, step);
        through += (int)threadIdx.x >= step ? earlier : 0;
    }
    if (threadIdx.x == 31)
        memory->warp_totals[threadIdx.y] = through;
    __syncthreads();

    uint32_t place = through - total;
    for (int warp = 0; warp < (int)threadIdx.y; warp++)
        place += memory->warp_totals[warp];
    for (int warp = 0; warp < SORTER_WARPS; warp++) {
        const uint32_t count = memory->next[warp][digit];
        memory->next[warp][digit] = place;
        place += count;
    }
    __syncthreads();
}

/* A stable pass of a radix sort. Each warp takes a stretch of `from`. */
IMF_FN void sort_by_digit(uint16_t *to, const uint16_t *from, const uint8_t *digits,
                          const sorted_region *region, sorter_memory *memory)
{
    const int count = region->width * region->height;
    const int stretch = (count + SORTER_THREADS - 1) / SORTER_THREADS * 32;
    const int first = threadIdx.y * stretch, end = min(first + stretch, count);
    uint32_t *next = memory->next[threadIdx.y];
    for (int digit = threadIdx.x; digit < DIGITS; digit += 32)
        next[digit] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = first + threadIdx.x; i < end; i += 32)
        atomicAdd(&next[digits[index_of(region, from[i])]], 1);
    __syncthreads();
    place_digits(memory);

    for (int base = first; base < end; base += 32) {
        const bool active = base + (int)threadIdx.x < end;
        const int position = active ? from[base + threadIdx.x] : 0;
        const uint32_t digit = digits[index_of(region, position)];
        const uint32_t place = warp_take_place(next, digit, active);
        if (active)
            to[place] = position;
    }
    __syncthreads();
}

/* Sets the region's `order` and `ranks`, which share `space` with a byte of each key. */
IMF_FN void sort_region(sorted_region *region, imf_src src, uint8_t *space, int capacity,
                        sorter_memory *memory)
{
    uint16_t *order = (uint16_t *)space, *spare = order + capacity;
    uint8_t *digits = (uint8_t *)(spare + capacity);
#pragma unroll 1
    for (int byte = 0; byte < imf_type_size(src.type); byte++) {
        for (int x = threadIdx.x; x < region->width; x += 32) {
#pragma unroll 4
            for (int y = threadIdx.y; y < region->height; y += SORTER_WARPS) {
                const uint32_t key = key_at(src, region->x + x, region->y + y, region->z);
                digits[y * region->width + x] = key >> 8 * byte;
                if (byte == 0)
                    order[y * region->width + x] = y << 8 | x;
            }
        }
        sort_by_digit(spare, order, digits, region, memory);
        uint16_t *const sorted = spare;
        spare = order;
        order = sorted;
    }
    for (int i = sorter_thread(); i < region->width * region->height; i += SORTER_THREADS)
        spare[index_of(region, order[i])] = i;
    __syncthreads();
    region->order = order;
    region->ranks = spare;
}

/* Returns how many more of the window's pixels are below `rank` after a step down. */
IMF_FN int gain_below(const sorted_region *region, disc window, const uint8_t *spans,
                      const sliding_window *at, int rank)
{
    const uint16_t *centre = region->ranks + at->y * region->width + at->x;
    int gain = 0;
#pragma unroll 4
    for (int dx = -window.reach; dx <= window.reach; dx++) {
        const int rows = spans[dx] * region->width;
        gain += (centre[dx + rows + region->width] < rank) - (centre[dx - rows] < rank);
    }
    return gain;
}

/* Each thread follows the median down part of a column. */
IMF_FN void slide_down_columns(const sorted_region *region, imf_src src, imf_dst dst, disc window,
                               const uint8_t *spans)
{
    const int parts = SORTER_THREADS / TILE_MAX_SIDE, reach = window.reach;
    const int rows = (region->height - 2 * reach + parts - 1) / parts;
    const int x = reach + sorter_thread() % TILE_MAX_SIDE;
    const int top = reach + sorter_thread() / TILE_MAX_SIDE * rows;
    const int end = min(top + rows, region->height - reach);
    if (x >= region->width - reach || top >= end)
        return;

    const bool nan = holds_nan(region, src.type);
    for (sliding_window at = start_window(region, window, x, top, nan);; at.y++) {
        put_median(&at, region, src, dst, window, false);
        if (at.y + 1 == end)
            return;
        at.below += gain_below(region, window, spans, &at, at.pivot);
        if (nan)
            at.not_nan += gain_below(region, window, spans, &at, region->not_nan);
    }
}

IMF_TUNED_KERNEL(MEDIAN_SORTED_TILES)
{
    sorter_memory *memory = (sorter_memory *)tile.scratch;
    if (plan.only_nan && !*nan_seen)
        return;
    if (sorter_thread() <= 2 * window.reach)
        memory->spans[sorter_thread()] = disc_span(window, sorter_thread() - window.reach);
    const int64_t worker = (int64_t)tile.z * plan.workers + tile.y0;
    uint8_t *space = plan.in_buffer ? workspace + worker * plan.capacity * GPU_BYTES_PER_PIXEL
                                    : (uint8_t *)tile.scratch + SORTER_SHARED_BYTES;

    for (int index = tile.y0; index < plan.count; index += plan.workers) {
        sorted_region region = region_of_tile(plan, window, index, tile.z);
        region.not_nan = count_not_nan(memory, &region, src);
        if (!plan.only_nan || holds_nan(&region, src.type)) {
            sort_region(&region, src, space, plan.capacity, memory);
            slide_down_columns(&region, src, dst, window, memory->spans + window.reach);
        }
        __syncthreads();
    }
}
