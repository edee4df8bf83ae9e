/* Floods a terrain's levels in steps, as kernels/binary/flood.h describes. */
#include "terrain.h"
#include "thin_flood.h"

#include "common/rounding.h"

/* Waiting for a GPU costs about as much as a few steps. */
enum { GPU_STEPS_PER_WAIT = 16 };

/* A level that is not done after this many steps is creeping along something thin, and most of each
 * step is wasted. A GPU wastes so little that it may go on while a front crosses the image. */
static int32_t most_steps_in_a_level(const imf_job *job)
{
    enum { CPU_STEPS = 256 };
    return job->device == IMF_DEVICE_CPU ? CPU_STEPS : (job->in->width + job->in->height) / 2;
}

typedef struct tiled_flood {
    const imf_job *job;
    flood_grid grid;
    imf_buffer tiles, padded, progress;
    imf_buffer set[2]; /* by the parity of the step that writes it */
    uint32_t step;
    thin_flood on_host;
} tiled_flood;

static imf_extent over_tiles(flood_grid grid)
{
    return over_items(grid.across * grid.down);
}

static imf_buffer alloc_strips(const imf_job *job, flood_grid grid)
{
    return alloc_zeroed(job, IMF_U64, (int64_t)(grid.across + 2) * strip_length(grid));
}

static tiled_flood start_flood(const imf_job *job, imf_buffer levels)
{
    const flood_grid grid = {divide_up(levels.width, FLOOD_TILE_WIDTH),
                             divide_up(levels.height, FLOOD_TILE_HEIGHT)};
    const flood_progress at_summits = {.level = {SUMMIT_LEVEL}};
    const tiled_flood f = {
        .job = job,
        .grid = grid,
        .tiles = alloc_zeroed_records(job, flood_tile, grid.across * grid.down),
        .padded = alloc_records(job, padded_tile, grid.across * grid.down),
        .progress = upload_records(job, &at_summits, 1),
        .set = {alloc_strips(job, grid), alloc_strips(job, grid)},
    };
    imf_launch(job, "start_flood", over_tiles(grid), grid, f.tiles, f.padded, levels, f.set[0],
               f.progress);
    imf_copy(job, f.set[1], f.set[0]);
    return f;
}

/* Returns the level of the last step, which is 0 at the end and after a failure. */
static int take_steps(tiled_flood *f, int count)
{
    for (int i = 0; i < count; i++) {
        f->step++;
        imf_launch(f->job, "step_flood", over_tiles(f->grid), f->grid, f->tiles, f->padded, f->step,
                   f->set[1 - f->step % 2], f->set[f->step % 2], f->progress);
    }
    flood_progress progress;
    return imf_read(f->job, f->progress, &progress) == IMF_OK ? progress.level[f->step % 2] : 0;
}

static void finish_level_on_host(tiled_flood *f, int level)
{
    const imf_job *job = f->job;
    const imf_buffer set = f->set[f->step % 2], waiting = alloc_strips(job, f->grid);
    imf_launch(job, "find_waiting_pixels", over_tiles(f->grid), f->grid, f->tiles, f->padded, level,
               set, waiting);
    flood_thin_parts(job, f->grid, waiting, set, &f->on_host);
    imf_copy(job, f->set[1 - f->step % 2], set);
    imf_release(job, waiting);
}

imf_status flood_levels(const imf_job *job, imf_buffer levels, imf_buffer mask)
{
    tiled_flood f = start_flood(job, levels);
    const int steps_per_wait = job->device == IMF_DEVICE_CPU ? 1 : GPU_STEPS_PER_WAIT;
    for (int level = SUMMIT_LEVEL, steps_in_level = 0; level > 0;) {
        const int reached = take_steps(&f, steps_per_wait);
        steps_in_level = reached == level ? steps_in_level + steps_per_wait : 0;
        level = reached;
        if (steps_in_level > most_steps_in_a_level(job)) {
            finish_level_on_host(&f, level);
            steps_in_level = 0;
        }
        if (imf_cancelled(job))
            return IMF_ERR_CANCELLED;
    }
    imf_release(job, f.padded);
    return imf_launch(job, "show_flood", imf_over_size(divide_up(mask.width, 8), mask.height, 1),
                      f.grid, f.set[0], f.set[1], mask);
}
