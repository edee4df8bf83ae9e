#include "api/columns.h"

#include "base/number_text.h"
#include "base/numbers.h"
#include "files/place_columns.h"
#include "plugin/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The three types have one size, so that a column can change from numbers to text in place. */
typedef union value {
    int64_t integer;
    double number;
    const char *text;
} value;

_Static_assert(sizeof(const char *) == sizeof(value), "a column of text is an array of pointers");

typedef struct column {
    imgfilter_column described;
    value *values;
} column;

static const chain_step *step_of(const column_table *t)
{
    return &t->chain->steps[t->step];
}

static bool make_room(column_table *t, int64_t rows, error *err)
{
    if (t->row_count + rows <= t->capacity)
        return true;
    const int64_t capacity = larger(t->row_count + rows, 2 * t->capacity);
    for (column *c = t->columns; c < t->columns + t->column_count; c++) {
        value *grown = reallocarray(c->values, (size_t)capacity, sizeof *grown);
        if (!grown)
            return fail_memory(err);
        c->values = grown;
    }
    t->capacity = capacity;
    return true;
}

/* A column of text, such as a unit, mostly repeats the cell above. */
static bool put_text(column_table *t, column *c, int64_t row, const char *text, error *err)
{
    const bool repeats = row > 0 && strcmp(c->values[row - 1].text, text) == 0;
    c->values[row].text = repeats ? c->values[row - 1].text : arena_strdup(&t->memory, text);
    if (!c->values[row].text)
        return fail_memory(err);
    return true;
}

static bool put_as_text(column_table *t, column *c, int64_t row, double number, error *err)
{
    return put_text(t, c, row, isnan(number) ? "" : number_format(number).text, err);
}

/* A filter's column holds numbers until the first cell that has text. */
static bool put_cell(column_table *t, column *c, int64_t row, imf_cell cell, error *err)
{
    if (cell.text && !*cell.text)
        cell = (imf_cell){.number = NAN};
    if (cell.text && c->described.type != IMGFILTER_TEXT) {
        c->described.type = IMGFILTER_TEXT;
        for (int64_t earlier = 0; earlier < row; earlier++)
            if (!put_as_text(t, c, earlier, c->values[earlier].number, err))
                return false;
    }
    if (cell.text)
        return put_text(t, c, row, cell.text, err);
    if (c->described.type == IMGFILTER_TEXT)
        return put_as_text(t, c, row, cell.number, err);
    if (c->described.type == IMGFILTER_INT64)
        c->values[row].integer = (int64_t)cell.number;
    else
        c->values[row].number = cell.number;
    return true;
}

static void fill_integers(const column_table *t, column *c, int64_t rows, int64_t first,
                          int64_t step)
{
    for (int64_t i = 0; i < rows; i++)
        c->values[t->row_count + i].integer = first + i * step;
}

static bool fill_sweep(column_table *t, column *c, int64_t rows, error *err)
{
    const sweep *swept = &t->chain->sweep;
    /* Through its text, so that a float's 0.1 is the 0.1 that was typed. */
    const param_text typed = param_format(swept->param, swept->values[t->sweep_index]);
    imf_cell cell = {0};
    if (!number_parse(typed.text, &cell.number))
        cell.text = typed.text;
    for (int64_t i = 0; i < rows; i++)
        if (!put_cell(t, c, t->row_count + i, cell, err))
            return false;
    return true;
}

static bool add_rows(table_sink *sink, const imf_image *shape, int32_t index, const imf_cell *cells,
                     int64_t rows, error *err)
{
    column_table *t = (column_table *)sink;
    if (!make_room(t, rows, err))
        return false;
    column *c = t->columns;
    fill_integers(t, c++, rows, index + 1, 0);
    if (t->chain->sweep.param && !fill_sweep(t, c++, rows, err))
        return false;
    fill_integers(t, c++, rows, t->variant_rows + 1, 1);

    const int32_t own = step_of(t)->column_count;
    for (int64_t row = 0; row < rows; row++)
        for (int32_t i = 0; i < own; i++)
            if (!put_cell(t, c + i, t->row_count + row, cells[row * own + i], err))
                return false;
    c += own;
    for (int i = 0; i < PLACE_COLUMN_COUNT; i++)
        if (place_column_name(step_of(t), i))
            fill_integers(t, c++, rows, place_column_value(shape, index, i), 0);
    t->row_count += rows;
    t->variant_rows += rows;
    return true;
}

static void add_column(column_table *t, const char *name, int32_t type)
{
    t->finished[t->column_count] = &t->columns[t->column_count].described;
    t->columns[t->column_count++].described = (imgfilter_column){.name = name, .type = type};
}

bool column_table_open(column_table *t, const chain *c, int step, error *err)
{
    enum { MOST_BEFORE = 3 }; /* Slice, the swept parameter and N */
    *t = (column_table){.sink.add_rows = add_rows, .chain = c, .step = step};
    const chain_step *s = step_of(t);
    const size_t most = MOST_BEFORE + (size_t)s->column_count + PLACE_COLUMN_COUNT;
    t->columns = arena_alloc(&t->memory, most, sizeof *t->columns);
    t->finished = arena_alloc(&t->memory, most, sizeof(imgfilter_column *));
    if (!t->columns || !t->finished)
        return fail_memory(err);

    const imf_param *swept = c->sweep.param;
    add_column(t, "Slice", IMGFILTER_INT64);
    if (swept)
        add_column(t, swept->name,
                   swept->kind == IMF_PARAM_INT ? IMGFILTER_INT64 : IMGFILTER_FLOAT64);
    add_column(t, "N", IMGFILTER_INT64);
    for (int32_t i = 0; i < s->column_count; i++)
        add_column(t, s->columns[i].name, IMGFILTER_FLOAT64);
    for (int i = 0; i < PLACE_COLUMN_COUNT; i++)
        if (place_column_name(s, i))
            add_column(t, place_column_name(s, i), IMGFILTER_INT64);
    return make_room(t, 1, err); /* so that even an empty column has an address */
}

void column_table_free(column_table *t)
{
    for (int32_t i = 0; i < t->column_count; i++)
        free(t->columns[i].values);
    arena_free(&t->memory);
}

table_sink *column_table_begin(column_table *t, int32_t sweep_index)
{
    t->sweep_index = sweep_index;
    t->variant_rows = 0;
    return &t->sink;
}

void column_table_finish(column_table *t, imgfilter_result *result)
{
    for (column *c = t->columns; c < t->columns + t->column_count; c++)
        c->described.values = c->values;
    result->columns = t->finished;
    result->column_count = t->column_count;
    result->row_count = t->row_count;
}
