/* A launch takes several grids if it is too tall or deep for one, and on a GPU with a watchdog if
 * it may be long. There the first grid is small, and each is timed to size the next. */
#include "device/cuda/grids.h"

#include "base/number_text.h"
#include "base/numbers.h"
#include "device/cuda/context.h"
#include "device/cuda/errors.h"
#include "device/cuda/modules.h"
#include "device/launch.h"

#include <math.h>
#include <string.h>

/* A watchdog allows 2 s or more. The margin is for parts of an image that cost more than those
 * before them, and so is the limit on growth. */
static const double TIMED_GRID_MS = 100;
enum { FIRST_GRID_BLOCKS_PER_MULTIPROCESSOR = 32, MAX_GRID_GROWTH = 32 };

static bool check_fits_gpu(const launch *l, const cuda_kernel *kernel, error *err)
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

static bool launch_grid(queue *q, const launch *l, cudaKernel_t handle, dim3 grid, void **args,
                        error *err)
{
    const uint32_t *sides = l->extent.block;
    const cudaError_t code = cudaLaunchKernel(handle, grid, (dim3){sides[0], sides[1], sides[2]},
                                              args, (size_t)l->extent.shared_bytes, q->stream);
    if (!cuda_check(q->device, code, "launch a kernel", err))
        return false;
    queue_remember(q, l->filter, l->kernel->name);
    return true;
}

/* Goes through the blocks of a launch whose kernel takes a tile, in the order of x, y and z. */
typedef struct block_walk {
    queue *queue;
    const launch *launch;
    cudaKernel_t handle;
    int64_t columns, rows, total;
    int64_t done;
} block_walk;

/* The largest box of at most `most` blocks that starts at the next one and leaves no gap. */
static dim3 next_grid(const block_walk *w, int64_t most)
{
    const int64_t column = w->done % w->columns, row = w->done / w->columns % w->rows;
    const int64_t plane_blocks = w->columns * w->rows;
    most = smaller(most, w->total - w->done);
    if (column > 0 || most < w->columns)
        return (dim3){smaller(most, w->columns - column), 1, 1};
    if (row > 0 || most < plane_blocks || w->rows > MAX_GRID_ROWS)
        return (dim3){w->columns, smaller(smaller(most / w->columns, w->rows - row), MAX_GRID_ROWS),
                      1};
    return (dim3){w->columns, w->rows, smaller(most / plane_blocks, MAX_GRID_ROWS)};
}

static bool launch_next_grid(block_walk *w, int64_t most, error *err)
{
    const launch *l = w->launch;
    const imf_rect *area = &l->extent.area;
    const int64_t column = w->done % w->columns, row = w->done / w->columns % w->rows;
    imf_tile tile = {.x0 = (int32_t)(area->x + column * l->block_width),
                     .y0 = (int32_t)(area->y + row * l->block_height),
                     .x1 = area->x + area->width,
                     .y1 = area->y + area->height,
                     .z = (int32_t)(w->done / w->columns / w->rows),
                     .type = l->type};
    void *args[1 + IMF_MAX_ARGS] = {&tile};
    memcpy(args + 1, l->args, sizeof l->args);

    const dim3 grid = next_grid(w, most);
    w->done += (int64_t)grid.x * grid.y * grid.z;
    return launch_grid(w->queue, l, w->handle, grid, args, err);
}

static bool launch_rest(block_walk *w, error *err)
{
    while (w->done < w->total)
        if (!launch_next_grid(w, INT64_MAX, err))
            return false;
    return true;
}

/* Runs grids between two events until the blocks that are left may safely run as one. */
static bool launch_timed_grids(block_walk *w, cudaEvent_t start, cudaEvent_t end, int64_t allowed,
                               error *err)
{
    device *d = w->queue->device;
    while (w->total - w->done > allowed) {
        const int64_t done_before = w->done;
        cudaEventRecord(start, w->queue->stream);
        if (!launch_next_grid(w, allowed, err))
            return false;
        cudaEventRecord(end, w->queue->stream);
        if (!cuda_check(d, cudaEventSynchronize(end), "finish", err))
            return false;
        float ms;
        if (!cuda_check(d, cudaEventElapsedTime(&ms, start, end), "time a kernel", err))
            return false;

        /* A grid cut short by the end of a row says little, unless it was slow. */
        const int64_t blocks = w->done - done_before;
        if (2 * blocks < allowed && ms < TIMED_GRID_MS)
            continue;
        const double growth = fmin(TIMED_GRID_MS / ms, MAX_GRID_GROWTH);
        /* Fewer blocks than multiprocessors would end no sooner. */
        allowed = larger((int64_t)((double)blocks * growth), d->gpu.multiprocessors);
    }
    return true;
}

static bool launch_under_watchdog(block_walk *w, error *err)
{
    device *d = w->queue->device;
    const int64_t first = (int64_t)FIRST_GRID_BLOCKS_PER_MULTIPROCESSOR * d->gpu.multiprocessors;
    if (w->total <= first)
        return launch_rest(w, err);

    cudaEvent_t start = NULL, end = NULL;
    cudaError_t code = cudaEventCreateWithFlags(&start, cudaEventDefault);
    if (code == cudaSuccess)
        code = cudaEventCreateWithFlags(&end, cudaEventDefault);
    bool ok = cuda_check(d, code, "make an event", err);
    if (ok)
        ok = launch_timed_grids(w, start, end, first, err);
    if (start)
        cudaEventDestroy(start);
    if (end)
        cudaEventDestroy(end);
    if (!ok)
        return false;
    return launch_rest(w, err);
}

bool cuda_launch(queue *q, const launch *l, error *err)
{
    cuda_kernel kernel;
    if (!cuda_enter(q->device, err))
        return false;
    if (!cuda_find_kernel(q->device, l->program, l->kernel_index, &kernel, err))
        return false;
    if (!check_fits_gpu(l, &kernel, err))
        return false;
    if (l->kernel->style == IMF_STYLE_PLAIN) {
        const uint32_t *grid = l->extent.grid;
        return launch_grid(q, l, kernel.handle, (dim3){grid[0], grid[1], grid[2]}, (void **)l->args,
                           err);
    }

    block_walk w = {.queue = q,
                    .launch = l,
                    .handle = kernel.handle,
                    .columns = divide_up(l->extent.area.width, l->block_width),
                    .rows = divide_up(l->extent.area.height, l->block_height)};
    if (__builtin_mul_overflow(w.columns * w.rows, l->extent.depth, &w.total))
        return fail(err, IMF_ERR_FILTER, "kernel %s has more blocks than could ever run",
                    l->kernel->name);
    const bool may_split =
        l->kernel->style == IMF_STYLE_PORTABLE || !l->program->may_rely_on_block_index;
    if (q->device->gpu.has_watchdog && may_split)
        return launch_under_watchdog(&w, err);
    return launch_rest(&w, err);
}
