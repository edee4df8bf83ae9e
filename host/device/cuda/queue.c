/* A queue is a stream. */
#include "device/cuda/backend.h"

#include "base/number_text.h"
#include "base/numbers.h"
#include "device/launch.h"
#include "image/planes.h"

#include <string.h>

enum { SMALLEST_PINNED = 64 << 10 };

bool cuda_open_queue(queue *q, error *err)
{
    cudaStream_t stream;
    if (!cuda_enter(q->device, err) ||
        !cuda_check(q->device, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
                    "make a stream", err))
        return false;
    q->stream = stream;
    return true;
}

void cuda_close_queue(queue *q)
{
    cudaStreamSynchronize(q->stream);
    pool_forget_stream(&q->device->memory, q->stream);
    cudaStreamDestroy(q->stream);
}

bool cuda_wait(queue *q, error *err)
{
    if (!cuda_check(q->device, cudaStreamSynchronize(q->stream), "finish", err))
        return false;
    q->history_length = 0;
    pool_forget_stream(&q->device->memory, q->stream);
    return true;
}

static void unpin(const block *b)
{
    cuda_enter_quietly(b->pinned_by);
    cudaHostUnregister(b->data);
}

/* Pinning costs about as much as one pageable copy, so it pays only for a block that returns. */
static void pin_if_returning(device *d, block *b)
{
    if (b && (b->reused || b->pool->generous) && !b->unpin && b->size >= SMALLEST_PINNED &&
        cudaHostRegister(b->data, b->size, cudaHostRegisterPortable) == cudaSuccess) {
        b->pinned_by = d;
        b->unpin = unpin;
    }
}

static bool planes_adjoin(const imf_buffer *planes)
{
    return planes->stride == planes->pitch * planes->height;
}

/* The same memory as few runs of as few rows as possible, which is as few calls. */
typedef struct runs {
    size_t row_bytes, rows;
    int32_t count;
} runs;

static runs runs_of(const imf_buffer *a, const imf_buffer *b)
{
    runs r = {(size_t)planes_row_bytes(a), (size_t)a->height, a->depth};
    if (planes_adjoin(a) && planes_adjoin(b))
        r = (runs){r.row_bytes, r.rows * (size_t)r.count, 1};
    if ((size_t)a->pitch == r.row_bytes && (size_t)b->pitch == r.row_bytes)
        r = (runs){r.row_bytes * r.rows, 1, r.count};
    return r;
}

bool cuda_copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
               block *host_block, error *err)
{
    static const enum cudaMemcpyKind kinds[] = {[COPY_WITHIN] = cudaMemcpyDeviceToDevice,
                                                [COPY_TO_DEVICE] = cudaMemcpyHostToDevice,
                                                [COPY_TO_HOST] = cudaMemcpyDeviceToHost};
    if (!cuda_enter(q->device, err))
        return false;
    pin_if_returning(q->device, host_block);

    const runs r = runs_of(to, from);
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
    /* From pageable memory, the call has already staged its own copy. */
    const bool host_in_use = direction == COPY_TO_HOST || (host_block && host_block->unpin);
    return !host_in_use || cuda_wait(q, err);
}

bool cuda_fill(queue *q, const imf_buffer *planes, uint8_t byte, error *err)
{
    if (!cuda_enter(q->device, err))
        return false;
    const runs r = runs_of(planes, planes);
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

static bool fits_gpu(const launch *l, const cuda_kernel *kernel, error *err)
{
    const imf_extent *e = &l->extent;
    const uint32_t threads = e->block[0] * e->block[1] * e->block[2];
    if (threads > (uint32_t)kernel->max_threads)
        return fail(err, IMF_ERR_DEVICE,
                    "kernel %s has a block of %u threads, and this GPU can give it %d",
                    l->kernel->name, threads, kernel->max_threads);
    if (e->shared_bytes > kernel->max_dynamic_shared)
        return fail(err, IMF_ERR_DEVICE,
                    "kernel %s asks for %s of shared memory, and this GPU can give it %s",
                    l->kernel->name, bytes_format((uint64_t)e->shared_bytes).text,
                    bytes_format((uint64_t)kernel->max_dynamic_shared).text);
    return true;
}

static bool launch_grid(queue *q, const launch *l, cudaKernel_t handle, const uint32_t grid[3],
                        void **args, error *err)
{
    const uint32_t *sides = l->extent.block;
    const cudaError_t code = cudaLaunchKernel(handle, (dim3){grid[0], grid[1], grid[2]},
                                              (dim3){sides[0], sides[1], sides[2]}, args,
                                              (size_t)l->extent.shared_bytes, q->stream);
    if (!cuda_check(q->device, code, "launch a kernel", err))
        return false;
    queue_remember(q, l->filter, l->kernel->name);
    return true;
}

static uint32_t blocks_for(int64_t items, int64_t per_block, int64_t most)
{
    return (uint32_t)smaller(divide_up(items, per_block), most);
}

/* An extent too tall or deep for one grid takes several. */
static bool launch_tiled(queue *q, const launch *l, cudaKernel_t handle, error *err)
{
    const imf_rect *area = &l->extent.area;
    imf_tile tile = {
        .x0 = area->x, .x1 = area->x + area->width, .y1 = area->y + area->height, .type = l->type};
    void *args[1 + IMF_MAX_ARGS] = {&tile};
    memcpy(args + 1, l->args, sizeof l->args);

    for (int64_t z = 0; z < l->extent.depth; z += MAX_GRID_ROWS) {
        for (int64_t y = area->y; y < tile.y1; y += (int64_t)MAX_GRID_ROWS * l->block_height) {
            tile.y0 = (int32_t)y;
            tile.z = (int32_t)z;
            const uint32_t grid[3] = {blocks_for(area->width, l->block_width, INT32_MAX),
                                      blocks_for(tile.y1 - y, l->block_height, MAX_GRID_ROWS),
                                      blocks_for(l->extent.depth - z, 1, MAX_GRID_ROWS)};
            if (!launch_grid(q, l, handle, grid, args, err))
                return false;
        }
    }
    return true;
}

bool cuda_launch(queue *q, const launch *l, error *err)
{
    cuda_kernel kernel;
    if (!cuda_enter(q->device, err) ||
        !cuda_find_kernel(q->device, l->program, l->kernel_index, &kernel, err) ||
        !fits_gpu(l, &kernel, err))
        return false;
    if (l->kernel->style == IMF_STYLE_PLAIN)
        return launch_grid(q, l, kernel.handle, l->extent.grid, (void **)l->args, err);
    return launch_tiled(q, l, kernel.handle, err);
}
