#include "device/cuda/queue.h"

#include "device/cuda/context.h"
#include "device/cuda/errors.h"
#include "device/cuda/modules.h"
#include "image/planes.h"

#include <stdlib.h>

enum { SMALLEST_PINNED = 64 << 10, MOST_SEPARATE_COPIES = 3 };

/* A read into pageable memory holds up every other thread's calls until its stream is done. A
 * queue that makes many small ones therefore gets a pinned buffer to read into. */
enum { READS_WORTH_PINNING = 8, PAGE_BYTES = 4096 };

bool cuda_open_queue(queue *q, error *err)
{
    cudaStream_t stream;
    if (!cuda_enter(q->device, err))
        return false;
    const cudaError_t code = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (!cuda_check(q->device, code, "make a stream", err))
        return false;
    q->stream = stream;
    return true;
}

void cuda_close_queue(queue *q)
{
    error ignored;
    if (!cuda_enter(q->device, &ignored))
        return;
    cudaStreamSynchronize(q->stream);
    pool_forget_stream(&q->device->memory, q->stream);
    cudaStreamDestroy(q->stream);
    if (q->order_event)
        cudaEventDestroy(q->order_event);
    if (q->read_buffer)
        cudaHostUnregister(q->read_buffer);
    free(q->read_buffer);
}

bool cuda_wait(queue *q, error *err)
{
    if (!cuda_check_not_forked(err))
        return false;
    if (!cuda_check(q->device, cudaStreamSynchronize(q->stream), "finish", err))
        return false;
    q->history_length = 0;
    q->waits++;
    pool_forget_stream(&q->device->memory, q->stream);
    return true;
}

/* A wait takes the event as it is at that moment, so one event serves every call. */
bool cuda_order(queue *q, void *stream, stream_order order, error *err)
{
    if (!cuda_enter(q->device, err))
        return false;
    cudaStream_t earlier = order == QUEUE_AFTER_STREAM ? stream : q->stream;
    cudaStream_t later = order == QUEUE_AFTER_STREAM ? q->stream : stream;
    cudaEvent_t event = q->order_event;
    cudaError_t code = cudaSuccess;
    if (!event)
        code = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    if (code == cudaSuccess) {
        q->order_event = event;
        code = cudaEventRecord(event, earlier);
    }
    if (code == cudaSuccess)
        code = cudaStreamWaitEvent(later, event, 0);
    return cuda_check(q->device, code, "order work with the caller's stream", err);
}

static void unpin(const block *b)
{
    error ignored;
    if (cuda_enter(b->pinned_by, &ignored))
        cudaHostUnregister(b->data);
}

/* Pinning costs about as much as one pageable copy, so it pays only for a block that will be
 * copied again. */
static void pin_if_it_pays(device *d, block *b)
{
    if (!b || b->unpin || b->is_foreign || b->size < SMALLEST_PINNED)
        return;
    if (!b->reused && !b->pool->generous)
        return;
    if (cudaHostRegister(b->data, b->size, cudaHostRegisterPortable) == cudaSuccess) {
        b->pinned_by = d;
        b->unpin = unpin;
    }
}

static bool planes_adjoin(const imf_buffer *planes)
{
    return planes->stride == planes->pitch * planes->height;
}

/* Planes are copied and filled as `count` runs of rows, with one CUDA call for each. Planes and
 * rows that adjoin are merged. */
typedef struct row_runs {
    size_t row_bytes, rows;
    int32_t count;
} row_runs;

static row_runs runs_of(const imf_buffer *a, const imf_buffer *b)
{
    row_runs r = {(size_t)planes_row_bytes(a), (size_t)a->height, a->depth};
    if (planes_adjoin(a) && planes_adjoin(b))
        r = (row_runs){r.row_bytes, r.rows * (size_t)r.count, 1};
    if ((size_t)a->pitch == r.row_bytes && (size_t)b->pitch == r.row_bytes)
        r = (row_runs){r.row_bytes * r.rows, 1, r.count};
    return r;
}

static void make_read_buffer(queue *q)
{
    void *memory = aligned_alloc(PAGE_BYTES, READ_BUFFER_BYTES), *mapped;
    if (!memory ||
        cudaHostRegister(memory, READ_BUFFER_BYTES, cudaHostRegisterDefault) != cudaSuccess) {
        free(memory);
        return;
    }
    q->read_buffer = memory;
    if (cudaHostGetDevicePointer(&mapped, memory, 0) == cudaSuccess)
        q->mapped_read_buffer = mapped;
}

static bool may_use_read_buffer(queue *q, const imf_buffer *to)
{
    if (planes_row_bytes(to) * to->height * to->depth > READ_BUFFER_BYTES)
        return false;
    if (q->small_reads < READS_WORTH_PINNING && ++q->small_reads == READS_WORTH_PINNING)
        make_read_buffer(q);
    return q->read_buffer != NULL;
}

/* Whether one call can take planes that do not adjoin, as a box of whole rows. */
static bool is_box(const imf_buffer *planes)
{
    return planes->pitch > 0 && planes->stride % planes->pitch == 0 &&
           planes->stride / planes->pitch >= planes->height;
}

static struct cudaPitchedPtr box_of(const imf_buffer *planes)
{
    return (struct cudaPitchedPtr){planes->data, (size_t)planes->pitch, (size_t)planes->pitch,
                                   (size_t)(planes->stride / planes->pitch)};
}

static bool start_box_copy(queue *q, const imf_buffer *to, const imf_buffer *from, error *err)
{
    const struct cudaMemcpy3DParms box = {
        .srcPtr = box_of(from),
        .dstPtr = box_of(to),
        .extent = {(size_t)planes_row_bytes(to), (size_t)to->height, (size_t)to->depth},
        .kind = cudaMemcpyDeviceToDevice};
    return cuda_check(q->device, cudaMemcpy3DAsync(&box, q->stream), "copy", err);
}

static bool start_copy(queue *q, const imf_buffer *to, const imf_buffer *from,
                       copy_direction direction, error *err)
{
    static const enum cudaMemcpyKind kinds[] = {[COPY_WITHIN] = cudaMemcpyDeviceToDevice,
                                                [COPY_TO_DEVICE] = cudaMemcpyHostToDevice,
                                                [COPY_TO_HOST] = cudaMemcpyDeviceToHost};
    const row_runs r = runs_of(to, from);
    if (direction == COPY_WITHIN && r.count > MOST_SEPARATE_COPIES && is_box(to) && is_box(from))
        return start_box_copy(q, to, from, err);
    for (int32_t z = 0; z < r.count; z++) {
        void *target = imf_plane(*to, z).data;
        const void *source = imf_plane(*from, z).data;
        const cudaError_t code =
            r.rows == 1 ? cudaMemcpyAsync(target, source, r.row_bytes, kinds[direction], q->stream)
                        : cudaMemcpy2DAsync(target, (size_t)to->pitch, source, (size_t)from->pitch,
                                            r.row_bytes, r.rows, kinds[direction], q->stream);
        if (!cuda_check(q->device, code, "copy", err))
            return false;
    }
    return true;
}

bool cuda_copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
               block *host_block, error *err)
{
    if (!cuda_enter(q->device, err))
        return false;
    /* Streams share the queues of the copy engines, where a copy that waits for a kernel blocks
     * those behind it. */
    const bool is_crowded = ((const cuda_device *)q->device)->options.is_crowded;
    if (direction == COPY_TO_HOST && is_crowded && !cuda_wait(q, err))
        return false;
    if (direction == COPY_TO_HOST && may_use_read_buffer(q, to)) {
        const imf_buffer read_buffer = planes_dense_at(to, q->read_buffer);
        const bool is_there = from->data == q->mapped_read_buffer;
        if (!(is_there || start_copy(q, &read_buffer, from, direction, err)) || !cuda_wait(q, err))
            return false;
        planes_copy(to, &read_buffer);
        return true;
    }

    pin_if_it_pays(q->device, host_block);
    if (!start_copy(q, to, from, direction, err))
        return false;
    /* CUDA has already taken its own copy of pageable memory. A caller's memory may be pinned. */
    const bool may_be_pinned = host_block && (host_block->unpin || host_block->is_foreign);
    if (direction == COPY_TO_HOST || may_be_pinned)
        return cuda_wait(q, err);
    return true;
}

bool cuda_fill(queue *q, const imf_buffer *planes, uint8_t byte, error *err)
{
    if (!cuda_enter(q->device, err))
        return false;
    const row_runs r = runs_of(planes, planes);
    for (int32_t z = 0; z < r.count; z++) {
        void *target = imf_plane(*planes, z).data;
        const cudaError_t code = r.rows == 1
                                     ? cudaMemsetAsync(target, byte, r.row_bytes, q->stream)
                                     : cudaMemset2DAsync(target, (size_t)planes->pitch, byte,
                                                         r.row_bytes, r.rows, q->stream);
        if (!cuda_check(q->device, code, "fill memory", err))
            return false;
    }
    return true;
}
