#include "bit_planes.h"

#include "../common/arrays.h"
#include "rank_3d/median.h"

#include <stdlib.h>

/* Up to USUAL_SHARERS threads share a voxel, until a block is so small that several run together.
 * More do only if the block would not fit shared memory otherwise. */
enum { WANTED_BYTES = 55 << 10, USUAL_SHARERS = 8, MOST_SHARERS = 32 };

/* The kernel has a few words of shared memory besides a worker's. */
enum { OTHER_SHARED_BYTES = 1024 };

enum { MOST_WORKERS = 1 << 16, MOST_WORKSPACE_BYTES = 128 << 20 };

static int key_bits(const imf_job *job)
{
    return 8 * imf_type_size(job->src.type);
}

static int longer_first(const void *a, const void *b)
{
    return ((const ball_row *)b)->half - ((const ball_row *)a)->half;
}

static plane_plan plan_for(const imf_job *job, ball window, int pieces, int sharers)
{
    plane_plan plan = {.window = window,
                       .groups = divide_up(window.row_count, GROUP_ROWS),
                       .sharers = sharers,
                       .turns = divide_up(pieces, SET_PIECES * sharers),
                       .columns = PLANE_THREADS / sharers + 2 * window.reach_x};
    plan.bytes = worker_bytes(plan, key_bits(job));
    plan.in_buffer = plan.bytes + OTHER_SHARED_BYTES > job->max_shared_bytes;
    const int most = plan.in_buffer ? MOST_WORKSPACE_BYTES / plan.bytes : MOST_WORKERS;
    plan.workers = (int)fmin((double)job->dst.height * job->dst.depth, most);
    return plan;
}

static plane_plan plan_planes(const imf_job *job, ball window, const ball_row *rows)
{
    int pieces = 0;
    for (int i = 0; i < window.row_count; i += GROUP_ROWS)
        pieces += 2 * rows[i].half + 1;
    for (int sharers = 1; sharers <= MOST_SHARERS; sharers *= 2) {
        const plane_plan plan = plan_for(job, window, pieces, sharers);
        const bool is_mostly_idle = PLANE_THREADS / sharers / 2 >= job->dst.width;
        const bool suits = plan.bytes <= WANTED_BYTES && !is_mostly_idle;
        if (!plan.in_buffer && (suits || sharers >= USUAL_SHARERS))
            return plan;
    }
    return plan_for(job, window, pieces, USUAL_SHARERS);
}

/* The sharers are dealt the pieces in turn, so that they read neighbouring words. The pieces that
 * fill up the last sets are empty. */
static imf_buffer upload_pieces(const imf_job *job, plane_plan plan, const ball_row *rows)
{
    const int count = plan.turns * plan.sharers;
    piece_set *sets = imf_memory(job, count * sizeof *sets);
    if (sets)
        memset(sets, 0, count * sizeof *sets);
    for (int group = 0, piece = 0; sets && group < plan.groups; group++, rows += GROUP_ROWS) {
        const int row_count = imf_min(plan.window.row_count - group * GROUP_ROWS, GROUP_ROWS);
        for (int dx = -rows->half; dx <= rows->half; dx++, piece++) {
            const int dealt = piece / plan.sharers, i = dealt % SET_PIECES;
            piece_set *set = &sets[dealt / SET_PIECES * plan.sharers + piece % plan.sharers];
            set->word[i] = group * key_bits(job) * plan.columns + plan.window.reach_x + dx;
            set->group[i] = (int16_t)group;
            set->dx[i] = (int16_t)dx;
            for (int row = 0; row < row_count; row++)
                set->rows[i] |= (uint32_t)(rows[row].half >= abs(dx)) << row;
        }
    }
    return upload_records(job, sets, count);
}

imf_status select_by_planes(const imf_job *job, const ball_window *window)
{
    const int row_count = window->shape.row_count;
    ball_row *rows = imf_memory(job, row_count * sizeof *rows);
    if (!rows)
        return IMF_ERR_MEMORY;
    memcpy(rows, window->rows, row_count * sizeof *rows);
    qsort(rows, row_count, sizeof *rows, longer_first);

    const plane_plan plan = plan_planes(job, shape_for_run(job, window), rows);
    const imf_buffer workspace =
        imf_alloc_array(job, IMF_U8, plan.in_buffer ? (int64_t)plan.bytes * plan.workers : 1);
    imf_extent extent = over_items(plan.workers);
    extent.shared_bytes = plan.in_buffer ? 0 : plan.bytes;
    return imf_launch(job, "median_by_planes", extent, job->src, job->dst,
                      upload_records(job, rows, row_count), upload_pieces(job, plan, rows), plan,
                      workspace);
}
