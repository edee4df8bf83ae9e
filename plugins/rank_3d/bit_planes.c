#include "bit_planes.h"

#include "../common/arrays.h"
#include "rank_3d/median.h"

#include <stdlib.h>

/* Threads share a voxel until a block is so small that several run together. */
enum { WANTED_BYTES = 55 << 10, MOST_SHARERS = 8 };

/* The kernel has a few words of shared memory besides a worker's. */
enum { OTHER_SHARED_BYTES = 1024 };

enum { MOST_WORKERS = 1 << 16, MOST_WORKSPACE_BYTES = 128 << 20 };

static int longer_first(const void *a, const void *b)
{
    return ((const ball_row *)b)->half - ((const ball_row *)a)->half;
}

static plane_plan plan_planes(const imf_job *job, ball window, const ball_row *rows, int key_bits)
{
    plane_plan plan = {.window = window, .groups = divide_up(window.row_count, GROUP_ROWS)};
    int pieces = 0;
    for (int i = 0; i < window.row_count; i += GROUP_ROWS)
        pieces += 2 * rows[i].half + 1;
    for (plan.sharers = 1;; plan.sharers *= 2) {
        const int voxels = PLANE_THREADS / plan.sharers;
        plan.turns = divide_up(pieces, SET_PIECES * plan.sharers);
        plan.columns = voxels + 2 * window.reach_x;
        plan.bytes = worker_bytes(plan, key_bits);
        const bool suits = plan.bytes <= WANTED_BYTES && voxels / 2 < job->dst.width;
        if (suits || plan.sharers == MOST_SHARERS)
            break;
    }
    plan.in_buffer = plan.bytes + OTHER_SHARED_BYTES > job->max_shared_bytes;
    const int most = plan.in_buffer ? MOST_WORKSPACE_BYTES / plan.bytes : MOST_WORKERS;
    plan.workers = (int)fmin((double)job->dst.height * job->dst.depth, most);
    return plan;
}

/* The pieces that fill up the last sets are empty. */
static imf_buffer upload_pieces(const imf_job *job, plane_plan plan, const ball_row *rows,
                                int key_bits)
{
    const int count = plan.turns * plan.sharers;
    piece_set *sets = imf_memory(job, count * sizeof *sets);
    if (sets)
        memset(sets, 0, count * sizeof *sets);
    for (int group = 0, piece = 0; sets && group < plan.groups; group++, rows += GROUP_ROWS) {
        const int row_count = imf_min(plan.window.row_count - group * GROUP_ROWS, GROUP_ROWS);
        for (int dx = -rows->half; dx <= rows->half; dx++, piece++) {
            piece_set *set = &sets[piece / SET_PIECES];
            const int i = piece % SET_PIECES;
            set->word[i] = group * key_bits * plan.columns + plan.window.reach_x + dx;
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
    const int row_count = window->shape.row_count, key_bits = 8 * imf_type_size(job->src.type);
    ball_row *rows = imf_memory(job, row_count * sizeof *rows);
    if (!rows)
        return IMF_ERR_MEMORY;
    memcpy(rows, window->rows, row_count * sizeof *rows);
    qsort(rows, row_count, sizeof *rows, longer_first);

    const plane_plan plan = plan_planes(job, shape_for_run(job, window), rows, key_bits);
    const imf_buffer workspace =
        imf_alloc_array(job, IMF_U8, plan.in_buffer ? (int64_t)plan.bytes * plan.workers : 1);
    imf_extent extent = over_items(plan.workers);
    extent.shared_bytes = plan.in_buffer ? 0 : plan.bytes;
    return imf_launch(job, "median_by_planes", extent, job->src, job->dst,
                      upload_records(job, rows, row_count),
                      upload_pieces(job, plan, rows, key_bits), plan, workspace);
}
