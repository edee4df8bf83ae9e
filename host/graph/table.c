#include "graph/table.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

static table *table_new(const node *n, int most_sinks)
{
    arena *memory = &n->run->plan_memory;
    const table t = {.shape = &n->info.shape,
                     .column_count = n->run->chain->steps[n->step].column_count,
                     .sinks = arena_alloc(memory, (size_t)most_sinks, sizeof(table_sink *)),
                     .held = arena_alloc(memory, (size_t)node_slices(n), sizeof(held_rows))};
    return t.sinks && t.held ? arena_copy(memory, &t, sizeof t) : NULL;
}

bool table_add_sink(node *n, table_sink *sink, int most_sinks, error *err)
{
    if (!n->table)
        n->table = table_new(n, most_sinks);
    if (!n->table)
        return fail_memory(err);
    if (sink)
        n->table->sinks[n->table->sink_count++] = sink;
    return true;
}

bool table_write(table *t, const imf_cell *cells, int64_t rows, error *err)
{
    for (int i = 0; rows > 0 && i < t->sink_count; i++)
        if (!t->sinks[i]->add_rows(t->sinks[i], t->shape, t->next_slice, cells, rows, err))
            return false;
    return true;
}

/* A column of text, such as a unit, mostly repeats the cell above. */
static bool copy_text(held_rows *held, imf_cell *cell, const imf_cell *above)
{
    if (above && above->text && strcmp(above->text, cell->text) == 0)
        cell->text = above->text;
    else
        cell->text = arena_strdup(&held->texts, cell->text);
    return cell->text != NULL;
}

bool table_hold(table *t, int32_t index, const imf_cell *cells, int64_t rows, error *err)
{
    held_rows *held = &t->held[index];
    const int64_t columns = t->column_count;
    if (held->count + rows > held->capacity) {
        const int64_t capacity = larger(held->count + rows, 2 * held->capacity);
        imf_cell *grown = reallocarray(held->cells, (size_t)capacity, columns * sizeof *grown);
        if (!grown)
            return fail_memory(err);
        held->cells = grown;
        held->capacity = capacity;
    }
    for (int64_t i = 0, at = held->count * columns; i < rows * columns; i++, at++) {
        imf_cell *cell = &held->cells[at];
        *cell = cells[i];
        if (cell->text && !copy_text(held, cell, at >= columns ? cell - columns : NULL))
            return fail_memory(err);
    }
    held->count += rows;
    return true;
}

void table_drop_held(table *t, int32_t index)
{
    held_rows *held = &t->held[index];
    free(held->cells);
    arena_free(&held->texts);
    *held = (held_rows){0};
}

bool table_advance(node *n, error *err)
{
    table *t = n->table;
    while (t && t->next_slice < node_slices(n) && (n->states[t->next_slice] & SLICE_COMPUTED)) {
        const held_rows *held = &t->held[t->next_slice];
        if (!table_write(t, held->cells, held->count, err))
            return false;
        table_drop_held(t, t->next_slice++);
    }
    return true;
}

void table_close(table *t)
{
    for (int32_t i = 0; t && i < imf_slice_count(t->shape); i++)
        table_drop_held(t, i);
}
