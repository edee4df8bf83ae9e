/* A place where kernels run: the CPU, or one GPU. Callers check a request once, above this
 * interface, and the back ends trust it. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/pool.h"
#include "device/program.h"

#include <stdatomic.h>

typedef struct device device;
typedef struct queue queue;
typedef struct launch launch;
typedef struct ladder ladder;

typedef struct gpu_facts {
    char model[256];
    int major, minor;
    bool integrated;
    uint64_t memory;
    int64_t max_shared_bytes;
} gpu_facts;

typedef enum copy_direction { COPY_WITHIN, COPY_TO_DEVICE, COPY_TO_HOST } copy_direction;

typedef struct device_ops {
    /* A copy to or from the host is done with the host's memory when it returns. `host_block`,
     * if not NULL, is where that memory came from, and may be pinned for the next time. */
    bool (*copy)(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
                 block *host_block, error *err);
    bool (*fill)(queue *q, const imf_buffer *planes, uint8_t byte, error *err);
    bool (*launch)(queue *q, const launch *l, error *err);
    bool (*wait)(queue *q, error *err);
    void (*close)(device *d);

    /* For a GPU only. The CPU's queue is just its device, and its kernels need no loading. */
    bool (*open_queue)(queue *q, error *err);
    void (*close_queue)(queue *q);
    /* Loads a program, or remembers why it cannot; NULL if memory ran out. */
    const ladder *(*load)(device *d, const program *p);
} device_ops;

/* May be used from any thread. */
struct device {
    const device_ops *ops;
    int32_t kind;  /* IMF_DEVICE_ */
    char name[16]; /* "cpu", "cuda:0" */
    gpu_facts gpu;
    pool memory;
    atomic_bool lost; /* a kernel faulted, and only a new process can use the GPU again */
};

enum { QUEUE_HISTORY = 8 };

/* Work that a device does in order. Used by one thread at a time. */
struct queue {
    device *device;
    void *stream;
    /* The latest distinct launches since the last wait, to blame for a fault. */
    struct {
        const char *filter, *kernel;
    } history[QUEUE_HISTORY];
    int history_length;
};

/* For a GPU. Closing does nothing to a zeroed queue. */
bool queue_open(queue *q, device *d, error *err);
void queue_close(queue *q);

/* Memory that is safe to use in this queue's order. Give it back with pool_give. */
block *queue_alloc(queue *q, size_t bytes, error *err);

/* Adds a launch to the history. */
void queue_remember(queue *q, const char *filter, const char *kernel);

#endif
