/* A worker process filters files side by side, one on each of its lanes, and sends the outcomes
 * down a pipe. All else that it shares with the supervisor is in memory that outlasts it. */
#ifndef BATCH_WORKER_H
#define BATCH_WORKER_H

#include "base/parallel.h"
#include "batch/results.h"

#include <stdnoreturn.h>

/* One for the batch. Workers help themselves to the next file that is not settled. */
typedef struct file_queue {
    atomic_size_t next;
    atomic_bool stopped;
} file_queue;

typedef struct lane_status {
    atomic_bool busy;
    atomic_size_t index;
    _Atomic double started_ms; /* infinite while the file waits its turn */
} lane_status;

typedef enum worker_end {
    WORKER_DIED,       /* with the cause in last_words, if it knew */
    WORKER_FINISHED,   /* no file is left */
    WORKER_LOST_GPU,   /* last_words is the failure of a file in flight */
    WORKER_NO_GPU,     /* last_words is why not */
    WORKER_WANTS_CREW, /* there should be several workers, for gpu_count GPUs */
} worker_end;

/* One for each worker. It starts zeroed. */
typedef struct worker_status {
    _Atomic double gpu_ready_ms; /* infinite while the GPU starts, which is no file's fault */
    lane_status lanes[PARALLEL_MAX_THREADS];

    /* To be read once the worker has ended. */
    worker_end end;
    error last_words;
    int gpu_count;
} worker_status;

typedef struct worker_orders {
    batch_results *results; /* as it was at the fork */
    file_queue *queue;
    worker_status *status;
    int pipe;

    int threads, lanes, gpu_index;
    uint64_t memory; /* for its files in flight */
    /* The first worker is alone, and ends if it comes to start a GPU and should have company. So
     * a batch pays for counting GPUs only if it needs one, and twice only if it has several. */
    bool is_scout;
    /* If there are any, it takes these in turn, and nothing from the queue. */
    const size_t *suspects;
    size_t suspect_count;
} worker_orders;

noreturn void worker_main(const worker_orders *orders);

/* Reads one outcome from a worker's pipe, with its texts in `memory`. False at the pipe's end. */
bool worker_receive(FILE *pipe, file_result *result, arena *memory);

#endif
