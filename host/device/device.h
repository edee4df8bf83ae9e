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
    int index; /* CUDA's number for it */
    int major, minor;
    bool integrated;
    bool has_watchdog; /* it drives a display, so the driver stops a kernel that takes seconds */
    int multiprocessors;
    double clock_ghz;
    int double_slowdown; /* how many operations on floats it does for one on doubles */
    uint64_t memory;
    uint64_t free_memory; /* when it was opened */
    int64_t max_shared_bytes;
} gpu_facts;

typedef enum copy_direction { COPY_WITHIN, COPY_TO_DEVICE, COPY_TO_HOST } copy_direction;
typedef enum stream_order { QUEUE_AFTER_STREAM, STREAM_AFTER_QUEUE } stream_order;

typedef struct device_ops {
    /* A copy to or from the host has finished with the host's memory when it returns. `host_block`
     * may be NULL. Otherwise it holds that memory, and may be pinned to speed up later copies. */
    bool (*copy)(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
                 block *host_block, error *err);
    bool (*fill)(queue *q, const imf_buffer *planes, uint8_t byte, error *err);
    bool (*launch)(queue *q, const launch *l, error *err);
    bool (*wait)(queue *q, error *err);
    void (*close)(device *d);

    /* The rest are for a GPU only. The CPU's queue has no state, and its kernels need no loading.
     */
    bool (*open_queue)(queue *q, error *err);
    void (*close_queue)(queue *q);
    /* Loads a program, or remembers why it cannot. Returns NULL if memory ran out. */
    const ladder *(*load)(device *d, const program *p);
    /* Makes the work that is added to one side from now on wait for all that the other side holds
     * now. `stream` is another library's cudaStream_t on this GPU. The host does not wait. */
    bool (*order)(queue *q, void *stream, stream_order order, error *err);
    /* Waits for every stream on this GPU, those of other libraries too. */
    bool (*wait_for_all)(device *d, error *err);
} device_ops;

/* A device may be used from any thread. */
struct device {
    const device_ops *ops;
    int32_t kind;  /* IMF_DEVICE_ */
    char name[16]; /* "cpu", "cuda:0" */
    gpu_facts gpu;
    pool memory;
    /* A lost GPU has stopped a kernel. What its memory held is gone, and only a new process can
     * use it again. The kernel was at fault, unless the watchdog stopped it. */
    atomic_bool lost, lost_to_watchdog;
};

/* A shorter time is mostly page faults and waking threads, so a meter forecasts nothing from it. */
enum { LEAST_METERED_NS = 5000000 };

/* Times the launches on the CPU's queue, for work whose cost nobody has stated. */
typedef struct work_meter {
    double spent_ns; /* summed over the threads */
    /* Called as a launch goes on, with what spent_ns should be at its end. If it returns false, the
     * launch stops and fails with IMF_ERR_DEVICE. */
    bool (*should_go_on)(struct work_meter *meter, double expected_ns);
} work_meter;

enum { QUEUE_HISTORY = 8, READ_BUFFER_BYTES = 64 << 10 };

/* A queue is work that a device does in order. One thread at a time may use it. */
struct queue {
    device *device;
    void *stream, *order_event;
    void *read_buffer; /* pinned memory for small reads, once there have been enough of them */
    void *mapped_read_buffer; /* where kernels can write to it; or NULL */
    int small_reads;
    work_meter *meter; /* may be NULL */
    /* CUDA reports a fault late, so its message lists the distinct launches since the last wait. */
    struct {
        const char *filter, *kernel;
    } history[QUEUE_HISTORY];
    int history_length;
    uint32_t waits; /* how often the host has waited for a GPU's queue */
};

/* Only a GPU's queue is opened and closed. Closing does nothing to a zeroed queue. */
bool queue_open(queue *q, device *d, error *err);
void queue_close(queue *q);

/* Returns memory that is safe to use in this queue's order. Give it back with pool_give. */
block *queue_alloc(queue *q, size_t bytes, error *err);

/* Adds a launch to the history. */
void queue_remember(queue *q, const char *filter, const char *kernel);

#endif
