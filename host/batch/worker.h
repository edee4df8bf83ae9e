/* A worker process filters files side by side, one on each of its threads, and sends the results
 * down a pipe. All else that it shares with the supervisor is in memory that outlasts it. */
#ifndef BATCH_WORKER_H
#define BATCH_WORKER_H

#include "base/parallel.h"
#include "batch/worker_file.h"

#include <stdnoreturn.h>

/* The workers share one queue, and each thread takes the next file that has no result. */
typedef struct file_queue {
    atomic_size_t next;
    atomic_bool stopped;
} file_queue;

typedef enum worker_end {
    WORKER_DIED,         /* `failure` has the cause, if the worker knew it */
    WORKER_FINISHED,     /* no file is left */
    WORKER_LOST_GPU,     /* `failure` is that of a file in flight */
    WORKER_HIT_WATCHDOG, /* the CPU should take over */
    WORKER_NO_GPU,       /* `failure` says why */
    WORKER_WANTS_MORE,   /* there should be several workers, for gpu_count GPUs */
} worker_end;

/* What the supervisor can see of a worker. It starts zeroed. */
typedef struct worker_status {
    /* Infinite while the GPU starts or its kernels are compiled, which is no file's fault. */
    _Atomic double gpu_ready_ms;
    thread_status threads[PARALLEL_MAX_THREADS];

    /* These are valid once the worker has ended. */
    worker_end end;
    error failure;
    int gpu_count;
} worker_status;

typedef struct worker_config {
    batch_results *results; /* as it was at the fork */
    file_queue *queue;
    worker_status *status;
    int pipe;

    int threads, files_at_once;
    device_choice device;
    int gpu_index, workers_on_gpu;
    bool may_choose_gpu; /* if its own is busy */
    uint64_t memory;     /* for its files in flight */
    /* The first worker runs alone, and ends with WORKER_WANTS_MORE if it starts CUDA and finds that
     * there should be several. So a batch counts the GPUs only if it needs one. */
    bool is_first;
    /* A worker that is given suspects takes them in turn, and nothing from the queue. */
    const size_t *suspects;
    size_t suspect_count;
} worker_config;

noreturn void worker_main(const worker_config *config);

/* Reads one result from a worker's pipe, with its texts in `memory`. False at the pipe's end. */
bool worker_receive(FILE *pipe, file_result *result, arena *memory);

#endif
