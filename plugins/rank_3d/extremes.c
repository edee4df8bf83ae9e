#include "extremes.h"

#include "../common/arrays.h"

#include "common/rounding.h"
#include "rank_3d/min_max.h"

static placed_row place_row(imf_buffer src, int dy, int dz)
{
    return (placed_row){dy * src.pitch + dz * src.stride, dy, dz};
}

/* Whether row i of the window lies just below the one before it, and is as wide. */
static bool repeats_last(const ball_window *window, int i)
{
    const ball_row *row = &window->rows[i];
    return i > 0 && i < window->shape.row_count && row->dz == row[-1].dz &&
           row->half == row[-1].half && row->dy == row[-1].dy + 1;
}

/* A run of equal rows gives its first to the upper window, the one after its last to the lower, and
 * those between to both. Returns the length of the list. */
static int list_by_width(placed_row *list, row_widths *widths, imf_buffer src,
                         const ball_window *window)
{
    const ball_row *rows = window->rows;
    int listed = 0;
    for (int half = window->shape.reach_x; half >= 0; half--) {
        for (int i = 0; i < window->shape.row_count; i++) {
            if (rows[i].half == half && !repeats_last(window, i))
                list[listed++] = place_row(src, rows[i].dy, rows[i].dz);
            if (rows[i].half == half && !repeats_last(window, i + 1))
                list[listed++] = place_row(src, rows[i].dy + 1, rows[i].dz);
        }
        widths->pairs_end[half] = (uint16_t)listed;
        for (int i = 0; i < window->shape.row_count; i++)
            if (rows[i].half == half && repeats_last(window, i))
                list[listed++] = place_row(src, rows[i].dy, rows[i].dz);
        widths->end[half] = (uint16_t)listed;
    }
    return listed;
}

imf_status launch_min_max(const imf_job *job, const ball_window *window, int is_min)
{
    const ball shape = shape_for_run(job, window);
    placed_row *by_width = imf_memory(job, 2 * sizeof *by_width * shape.row_count);
    if (!by_width)
        return IMF_ERR_MEMORY;
    row_widths widths = {0};
    const int listed = list_by_width(by_width, &widths, job->src, window);

    const imf_buffer dst = job->dst;
    const imf_extent spans = imf_over_size(divide_up(dst.width, span_columns(shape, dst.type)),
                                           divide_up(dst.height, 2), dst.depth);
    const imf_buffer rows = upload_records(job, window->rows, shape.row_count);
    const imf_buffer widest_first = upload_records(job, by_width, listed);
    return imf_launch(job, "min_max_3d", spans, job->src, dst, rows, widest_first, widths, shape,
                      is_min);
}
