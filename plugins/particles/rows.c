#include "rows.h"

#include "../common/calibration.h"

#include "common/rounding.h"

void open_rows(row_writer *writer, const imf_job *job, const column_list *columns,
               const imf_image *image)
{
    memset(writer, 0, offsetof(row_writer, cells));
    writer->job = job;
    writer->columns = columns;
    writer->image = image;
    writer->stages = stages_of(columns->set);
    writer->centroid_counts_nan = !centroid_leaves_nan_out(columns->set, image);
    set_text(writer, COLUMN_UNIT, unit_name(image));
}

void set_text(row_writer *writer, column_id id, const char *text)
{
    for (int i = 0; i < writer->columns->count; i++)
        if (writer->columns->ids[i] == id)
            writer->texts[i] = text;
}

static void fill_cells(const row_writer *writer, imf_cell *cells)
{
    const column_list *columns = writer->columns;
    for (int i = 0; i < columns->count; i++)
        cells[i] = (imf_cell){writer->numbers[columns->ids[i]], writer->texts[i]};
    for (int i = 0; writer->blanks && i < columns->count; i++)
        if (writer->blanks >> columns->ids[i] & 1)
            cells[i].text = "";
}

void add_row(row_writer *writer)
{
    fill_cells(writer, writer->cells + writer->rows++ * writer->columns->count);
    if (writer->rows == ROWS_IN_CHUNK)
        flush_rows(writer);
}

imf_status flush_rows(row_writer *writer)
{
    const int rows = writer->rows;
    writer->rows = 0;
    return imf_add_rows(writer->job, writer->cells, rows);
}

enum { ROWS_IN_TASK = 128, TASKS_AT_ONCE = 128 };

/* Waking the threads takes as long as making ROWS_WORTH_THREADS rows with moments, an ellipse or a
 * hull. Such a row costs DETAILS_COST plain ones. */
enum { ROWS_WORTH_THREADS = 600, DETAILS_COST = 5 };

typedef struct row_tasks {
    const row_writer *writer;
    row_fn *compute;
    const void *context;
    int32_t first, end; /* of the candidates at hand */
    imf_cell *cells;
    int32_t rows[TASKS_AT_ONCE]; /* that each task has made */
} row_tasks;

static imf_cell *cells_of_task(const row_tasks *tasks, int64_t task)
{
    return tasks->cells + task * ROWS_IN_TASK * tasks->writer->columns->count;
}

static void make_rows(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    row_tasks *tasks = context;
    row_writer own;
    memcpy(&own, tasks->writer, offsetof(row_writer, cells));
    const int32_t first = tasks->first + (int32_t)task * ROWS_IN_TASK;
    int32_t rows = 0;
    for (int32_t i = first; i < imf_min(first + ROWS_IN_TASK, tasks->end); i++)
        if (tasks->compute(tasks->context, i, &own))
            fill_cells(&own, cells_of_task(tasks, task) + rows++ * own.columns->count);
    tasks->rows[task] = rows;
}

static void add_rows_on_threads(row_tasks *tasks, int32_t end)
{
    const imf_job *job = tasks->writer->job;
    for (; tasks->first < end; tasks->first = tasks->end) {
        tasks->end = tasks->first + imf_min(end - tasks->first, TASKS_AT_ONCE * ROWS_IN_TASK);
        const int32_t count = divide_up(tasks->end - tasks->first, ROWS_IN_TASK);
        if (imf_parallel(job, count, make_rows, tasks) != IMF_OK)
            return;
        for (int32_t task = 0; task < count; task++)
            imf_add_rows(job, cells_of_task(tasks, task), tasks->rows[task]);
    }
}

void add_rows(row_writer *writer, int32_t first, int32_t end, row_fn *compute, const void *context)
{
    const bool has_details = writer->stages & STAGE_WALKS & ~STAGE_LOOPS;
    const int32_t worth_threads = ROWS_WORTH_THREADS * (has_details ? 1 : DETAILS_COST);
    if (writer->job->threads == 1 || end - first < worth_threads) {
        for (int32_t i = first; i < end; i++)
            if (compute(context, i, writer))
                add_row(writer);
        return;
    }
    flush_rows(writer);
    if (!writer->cells_of_tasks)
        writer->cells_of_tasks = imf_memory(writer->job, sizeof(imf_cell) * writer->columns->count *
                                                             TASKS_AT_ONCE * ROWS_IN_TASK);
    row_tasks tasks = {writer, compute, context, .first = first, .cells = writer->cells_of_tasks};
    add_rows_on_threads(&tasks, end);
}
