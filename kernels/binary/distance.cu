/* The sweeps as wavefronts. A warp takes a strip of rows, each lane one column behind the lane
 * before it, and follows the warp of the strip before. So the time depends on the image's width
 * plus its height, and not on what it shows. That chain is all that limits the speed, so the
 * block's other warps store the results.
 *
 * Rows and columns here count from the sweep's own corner, across whole words. */
#include "distance.h"

#include "labels/bits.h"

#define NOT_WRITTEN 0xffffffffu

struct sweep_strip {
    int first_row, width, height, words;
    bool upward, leftward;
};

/* The results of 32 steps, by lane and step. */
typedef uint32_t sweep_results[SWEEP_STRIP][32 + 1];

/* Outside the image there is neither foreground nor background. */
struct sweep_word {
    uint32_t foreground, background;
};

IMF_FN sweep_word load_sweep_word(imf_src_u32 bits, sweep_strip strip, int index)
{
    const int row = strip.first_row + threadIdx.x;
    if (row >= strip.height || index >= strip.words)
        return {0, 0};
    const int word = strip.leftward ? strip.words - 1 - index : index;
    const uint32_t foreground = BITS_WORD(bits, word, strip.upward ? strip.height - 1 - row : row);
    const uint32_t background = ~foreground & bits_before(word, strip.width);
    if (strip.leftward)
        return {__brev(foreground), __brev(background)};
    return {foreground, background};
}

IMF_FN uint32_t await_source(const volatile uint32_t *handed)
{
    uint32_t source;
    do
        source = *handed;
    while (__any_sync(~0u, source == NOT_WRITTEN));
    return source;
}

/* What a lane carries from step to step. */
struct sweep_lane {
    uint32_t source, diagonal;
    sweep_word last, next;
};

/* Takes 32 steps. `handed` and `handing` are the sources of the last row of the strip before, and
 * of this one. */
IMF_FN void sweep_one_word(imf_src_u32 bits, sweep_strip strip, int index, sweep_lane &state,
                           const volatile uint32_t *handed, volatile uint32_t *handing,
                           sweep_results results)
{
    const int lane = threadIdx.x;
    const uint32_t foreground = __funnelshift_l(state.last.foreground, state.next.foreground, lane);
    const uint32_t background = __funnelshift_l(state.last.background, state.next.background, lane);
    state.last = state.next;
    state.next = load_sweep_word(bits, strip, index + 1);
    const bool has_above = strip.first_row > 0 && index < strip.words;
    const uint32_t strip_above = has_above ? await_source(handed + index * 32 + lane) : NO_SOURCE;

    IMF_UNROLL
    for (int step = 0; step < 32; step++) {
        const uint32_t from_strip = __shfl_sync(~0u, strip_above, step);
        const uint32_t from_lane = __shfl_up_sync(~0u, state.source, 1);
        const uint32_t above = lane == 0 ? from_strip : from_lane;
        const nearest_source nearest = inherit_source(above, state.diagonal, state.source);
        state.diagonal = above;
        state.source = background >> step & 1 ? 0 : nearest.offset;
        results[lane][step] = foreground >> step & 1 ? nearest.square : NOT_WRITTEN;
        if (lane == 31 && (step < 31 ? index > 0 : index < strip.words))
            handing[index * 32 + step - 31] = state.source;
    }
}

IMF_FN void store_results(sweep_strip strip, int index, sweep_results results, uint32_t *squares)
{
    const int column = index * 32 + threadIdx.x;
    const int x = strip.leftward ? strip.words * 32 - 1 - column : column;
    const int y = strip.upward ? strip.height - 1 - strip.first_row : strip.first_row;
    const int to_next_lane =
        (strip.upward ? -1 : 1) * (strip.width + 2) + (strip.leftward ? 1 : -1);
    uint32_t *first_lane = squares + framed_index(x, y, strip.width);
    IMF_UNROLL
    for (int i = 0; i < SWEEP_STRIP / STORING_WARPS; i++) {
        const int lane = i * STORING_WARPS + threadIdx.y - 1;
        if (results[lane][threadIdx.x] != NOT_WRITTEN)
            atomicMin(first_lane + (int64_t)lane * to_next_lane, results[lane][threadIdx.x]);
    }
}

IMF_TUNED_KERNEL(SWEEP_STRIPS)
{
    /* Strips go out in the order in which blocks start, so that a block only ever waits for one
     * that is already running. */
    __shared__ int task;
    __shared__ sweep_results results[2];
    if (threadIdx.x == 0 && threadIdx.y == 0)
        task = atomicAdd(ticket, 1);
    __syncthreads();
    const sweep_strip strip = {task / 4 * SWEEP_STRIP, width,           bits.height - 2,
                               bits.width - 2,         (task & 2) != 0, (task & 1) != 0};
    const int64_t columns = strip.words * 32;
    uint32_t *handing = handover + task * columns;

    sweep_lane state = {NO_SOURCE, NO_SOURCE, {0, 0}, load_sweep_word(bits, strip, 0)};
    for (int index = 0; index <= strip.words; index++) {
        if (threadIdx.y == 0)
            sweep_one_word(bits, strip, index, state, handing - 4 * columns, handing,
                           results[index % 2]);
        __syncthreads();
        if (threadIdx.y > 0)
            store_results(strip, index, results[index % 2], squares);
    }
}
