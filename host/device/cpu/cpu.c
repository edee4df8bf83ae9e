#include "device/cpu/cpu.h"

#include "base/allowance.h"
#include "base/cpus.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "device/launch.h"
#include "image/planes.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, PARTS_PER_THREAD = 4 };

/* A metered launch is cut finely, and runs in stages that grow. */
enum { METERED_PARTS_PER_THREAD = 256, STAGE_GROWTH = 4 };

typedef struct cpu_device {
    device base;
    bool has_avx2;
} cpu_device;

static bool allocate(pool *p, size_t bytes, void **data, error *err)
{
    (void)p, (void)err;
    /* Whole pages can be pinned without their neighbours, and huge ones fault 512 times less. */
    size_t alignment = IMF_ROW_ALIGNMENT;
    if (bytes >= HUGE_PAGE)
        alignment = HUGE_PAGE;
    else if (bytes >= PAGE)
        alignment = PAGE;
    if (posix_memalign(data, alignment, bytes) != 0)
        *data = NULL;
    else if (alignment == HUGE_PAGE)
        madvise(*data, bytes, MADV_HUGEPAGE);
    return true;
}

static void deallocate(pool *p, void *data)
{
    (void)p;
    free(data);
}

/* Each plane of a launch is cut into bands of whole tiles: along y, or along x if it is only one
 * tile high. */
typedef struct banded_launch {
    const launch *launch;
    imf_cpu_kernel_fn *body;
    bool along_x;
    int64_t tile_side, tiles, bands;
    char *scratch;
    size_t scratch_stride;
    /* For a metered launch: the parts of the stage, and how many tasks share them. */
    int64_t first_part, part_count, task_count;
    atomic_int_least64_t spent_ns;
} banded_launch;

static void run_band(void *context, int64_t index, int32_t thread)
{
    const banded_launch *b = context;
    const imf_rect *area = &b->launch->extent.area;
    imf_tile tile = {.x0 = area->x,
                     .y0 = area->y,
                     .x1 = area->x + area->width,
                     .y1 = area->y + area->height,
                     .z = (int32_t)(index / b->bands),
                     .type = b->launch->type,
                     .scratch = b->scratch ? b->scratch + b->scratch_stride * thread : NULL};

    const int64_t band = index % b->bands;
    int32_t *begin = b->along_x ? &tile.x0 : &tile.y0;
    int32_t *end = b->along_x ? &tile.x1 : &tile.y1;
    if (band + 1 < b->bands)
        *end = (int32_t)(*begin + b->tiles * (band + 1) / b->bands * b->tile_side);
    *begin += (int32_t)(b->tiles * band / b->bands * b->tile_side);
    b->body(&tile, b->launch->args);
}

/* The thread's own time, which does not grow while other programs have its core. */
static int64_t thread_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Reading the clock is a system call, so a task has many parts. */
static void run_metered_task(void *context, int64_t task, int32_t thread)
{
    banded_launch *b = context;
    const int64_t start_ns = thread_ns();
    const int64_t end = b->part_count * (task + 1) / b->task_count;
    for (int64_t part = b->part_count * task / b->task_count; part < end; part++)
        run_band(b, b->first_part + part, thread);
    b->spent_ns += thread_ns() - start_ns;
}

static bool run_metered(banded_launch *b, int64_t parts, work_meter *meter, error *err)
{
    const double before_ns = meter->spent_ns;
    const int64_t threads = parallel_threads();
    for (int64_t count = threads; b->first_part < parts; count *= STAGE_GROWTH) {
        b->part_count = smaller(count, parts - b->first_part);
        b->task_count = smaller(b->part_count, threads * PARTS_PER_THREAD);
        parallel_for(b->task_count, run_metered_task, b);
        b->first_part += b->part_count;
        const double spent_ns = (double)b->spent_ns;
        meter->spent_ns = before_ns + spent_ns;

        double expected_ns = meter->spent_ns;
        if (spent_ns >= LEAST_METERED_NS)
            expected_ns = before_ns + spent_ns * (double)parts / (double)b->first_part;
        if (expected_ns >= LEAST_METERED_NS && !meter->should_go_on(meter, expected_ns))
            return fail(err, IMF_ERR_DEVICE, "the work was moved from the CPU");
    }
    return true;
}

static banded_launch cut_into_bands(const launch *l, int64_t wanted_parts)
{
    const imf_rect *area = &l->extent.area;
    const int32_t tile_height = l->kernel->style == IMF_STYLE_TUNED ? l->kernel->tile[1] : 1;
    banded_launch b = {.launch = l, .along_x = area->height <= tile_height};
    b.tile_side = b.along_x ? l->kernel->tile[0] : tile_height;
    b.tiles = divide_up(b.along_x ? area->width : area->height, b.tile_side);

    b.bands = smaller(divide_up(wanted_parts, l->extent.depth), b.tiles);
    return b;
}

static bool run_launch(queue *q, const launch *l, error *err)
{
    const imf_kernel *kernel = l->kernel;
    if (!kernel->cpu)
        return fail(err, IMF_ERR_DEVICE, "kernel %s runs only on a GPU", kernel->name);

    const int threads = parallel_threads();
    int64_t wanted_parts = threads == 1 ? 1 : threads * PARTS_PER_THREAD;
    if (q->meter)
        wanted_parts = threads * METERED_PARTS_PER_THREAD;
    banded_launch b = cut_into_bands(l, wanted_parts);
    b.body =
        ((cpu_device *)q->device)->has_avx2 && kernel->cpu_avx2 ? kernel->cpu_avx2 : kernel->cpu;
    const int64_t parts = b.bands * l->extent.depth;

    block *scratch = NULL;
    if (l->extent.scratch_bytes) {
        size_t bytes;
        b.scratch_stride = ((size_t)l->extent.scratch_bytes + IMF_ROW_ALIGNMENT - 1) /
                           IMF_ROW_ALIGNMENT * IMF_ROW_ALIGNMENT;
        if (__builtin_mul_overflow(b.scratch_stride, smaller(parts, threads), &bytes))
            return fail_memory(err);
        scratch = queue_alloc(q, bytes, err);
        if (!scratch)
            return false;
        b.scratch = scratch->data;
    }
    bool ok = true;
    if (q->meter)
        ok = run_metered(&b, parts, q->meter, err);
    else
        parallel_for(parts, run_band, &b);
    pool_give(scratch);
    return ok;
}

static bool copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
                 block *host_block, error *err)
{
    (void)q, (void)direction, (void)host_block, (void)err;
    planes_copy(to, from);
    return true;
}

static bool fill(queue *q, const imf_buffer *planes, uint8_t byte, error *err)
{
    (void)q, (void)err;
    planes_fill(planes, byte);
    return true;
}

static bool already_done(queue *q, error *err)
{
    (void)q, (void)err;
    return true;
}

static void close_device(device *d)
{
    pool_destroy(&d->memory);
    free(d);
}

void cpu_pool_init(pool *p, size_t limit)
{
    *p = (pool){.allocate = allocate, .deallocate = deallocate, .name = "memory", .limit = limit};
    pool_init(p);
}

device *cpu_device_open(void)
{
    static const device_ops ops = {.copy = copy,
                                   .fill = fill,
                                   .launch = run_launch,
                                   .wait = already_done,
                                   .close = close_device};
    cpu_device *cpu = malloc(sizeof *cpu);
    if (!cpu)
        return NULL;
    *cpu = (cpu_device){
        .base = {.ops = &ops, .kind = IMF_DEVICE_CPU, .name = "cpu"},
        .has_avx2 = cpus_have_avx2(),
    };
    cpu_pool_init(&cpu->base.memory, cgroup_memory_limit());
    return &cpu->base;
}
