/* Stands in for the CUDA Runtime, so that the real back end can be tested against cards that are
 * not at hand. It follows CUDA's documentation. Kernels do nothing but take imaginary time. */
#ifndef HOST_MOCK_CUDA_H
#define HOST_MOCK_CUDA_H

#include <imgfilter/types.h>

#include <cuda_runtime_api.h>

enum { MOCK_WATCHDOG_MS = 2000, MOCK_MAX_LIBRARIES = 8, MOCK_MAX_EVENT_CALLS = 8 };

typedef struct mock_card {
    bool is_busy, has_watchdog;
    int multiprocessors, double_slowdown;
    size_t free_memory, shared_bytes, opt_in_shared_bytes;
    bool is_started; /* it has a context */
} mock_card;

typedef struct mock_event_call {
    bool is_wait; /* otherwise it records the event */
    void *stream, *event;
} mock_event_call;

typedef struct mock_cuda {
    mock_card cards[3];
    int card_count;
    cudaError_t start_error;
    const mock_card *context; /* the thread's, or NULL */

    size_t parameter_sizes[8]; /* of every kernel, ending with 0 */

    /* Called for each grid, and returns its milliseconds. */
    double (*run_grid)(const imf_tile *tile, dim3 grid);
    double clock_ms;
    int grids, host_waits, device_waits;
    bool has_timed_out;

    void (*on_load)(void); /* may be NULL */
    const char *loaded_code[MOCK_MAX_LIBRARIES];
    int loads, unloads;

    mock_event_call event_calls[MOCK_MAX_EVENT_CALLS]; /* the first few */
    int event_call_count;
    int live_events, live_allocations, pinned_blocks;
} mock_cuda;

extern mock_cuda mock;

#endif
