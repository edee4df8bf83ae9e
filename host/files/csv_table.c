#include "files/csv_table.h"

#include "base/number_text.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "files/place_columns.h"
#include "plugin/params.h"

#include <stdlib.h>
#include <string.h>

static const char ROW_END[] = "\r\n";

/* `guard` goes before text that a spreadsheet would run as a formula. */
static void put_text(FILE *out, const csv_layout *layout, const char *text, const char *guard)
{
    const bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        fputc_unlocked('"', out);
    if (*text && strchr("=+-@\t\r", *text) && strcmp(text, "-") != 0)
        fputs_unlocked(guard, out);
    while (*text) {
        const int length = layout->for_terminal && utf8_is_control(text) ? 0 : utf8_length(text);
        if (length == 0)
            fprintf(out, "\\x%02x", (unsigned char)*text);
        else if (*text == '"')
            fputs_unlocked("\"\"", out);
        else
            fwrite_unlocked(text, 1, (size_t)length, out);
        text += length ? length : 1;
    }
    if (quoted)
        fputc_unlocked('"', out);
}

static void put_text_cell(FILE *out, const csv_layout *layout, const char *text)
{
    fputc_unlocked(',', out);
    put_text(out, layout, text, "'");
}

static void put_number_cell(FILE *out, double number)
{
    fputc_unlocked(',', out);
    fputs_unlocked(number_format(number).text, out);
}

static const chain_step *step_of(const csv_layout *layout)
{
    return &layout->chain->steps[layout->step];
}

void csv_put_header(FILE *out, const csv_layout *layout)
{
    const chain_step *step = step_of(layout);
    fputs_unlocked(layout->has_series ? "File,Series,Slice" : "File,Slice", out);
    if (layout->chain->sweep.param)
        put_text_cell(out, layout, layout->chain->sweep.param->name);
    fputs_unlocked(",N", out);
    for (int32_t i = 0; i < step->column_count; i++)
        put_text_cell(out, layout, step->columns[i].name);
    for (int i = 0; i < PLACE_COLUMN_COUNT; i++)
        if (place_column_name(step, i))
            put_text_cell(out, layout, place_column_name(step, i));
    fputs_unlocked(ROW_END, out);
}

/* The cells that all of a slice's rows have before N, and after the filter's own. */
typedef struct slice_cells {
    char before[128], after[64];
} slice_cells;

static slice_cells cells_of_slice(const csv_rows *t, const imf_image *shape, int32_t index)
{
    const sweep *swept = &t->layout.chain->sweep;
    slice_cells cells = {"", ""};
    if (t->layout.has_series)
        text_append(cells.before, sizeof cells.before, ",%d", t->variant.series);
    text_append(cells.before, sizeof cells.before, ",%d", index + 1);
    if (swept->param)
        text_append(cells.before, sizeof cells.before, ",%s",
                    param_format(swept->param, swept->values[t->variant.sweep_index]).text);

    for (int i = 0; i < PLACE_COLUMN_COUNT; i++)
        if (place_column_name(step_of(&t->layout), i))
            text_append(cells.after, sizeof cells.after, ",%d",
                        place_column_value(shape, index, i));
    text_append(cells.after, sizeof cells.after, "%s", ROW_END);
    return cells;
}

/* A failed write is left for whoever closes the stream to report. */
static bool add_rows(table_sink *sink, const imf_image *shape, int32_t index, const imf_cell *cells,
                     int64_t rows, error *err)
{
    csv_rows *t = (csv_rows *)sink;
    text_buffer file_cell;
    if (!text_buffer_open(&file_cell, err))
        return false;
    put_text(file_cell.out, &t->layout, t->file, "./");
    if (!text_buffer_close(&file_cell, err)) {
        free(file_cell.text);
        return false;
    }

    if (t->lacks_header && *t->lacks_header) {
        csv_put_header(t->out, &t->layout);
        *t->lacks_header = false;
    }
    const slice_cells shared = cells_of_slice(t, shape, index);
    const int32_t columns = step_of(&t->layout)->column_count;
    for (const imf_cell *row = cells; row < cells + rows * columns; row += columns) {
        fwrite_unlocked(file_cell.text, 1, file_cell.size, t->out);
        fputs_unlocked(shared.before, t->out);
        put_number_cell(t->out, (double)++t->count);
        for (const imf_cell *cell = row; cell < row + columns; cell++) {
            if (cell->text)
                put_text_cell(t->out, &t->layout, cell->text);
            else
                put_number_cell(t->out, cell->number);
        }
        fputs_unlocked(shared.after, t->out);
    }
    free(file_cell.text);
    return true;
}

csv_rows csv_rows_begin(FILE *out, const csv_layout *layout, const char *file, variant v)
{
    return (csv_rows){
        .sink.add_rows = add_rows, .out = out, .layout = *layout, .file = file, .variant = v};
}
