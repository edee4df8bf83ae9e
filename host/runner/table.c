#include "runner/table.h"

#include "base/number_text.h"
#include "base/text.h"

#include <string.h>

static const char ROW_END[] = "\r\n";

/* `guard` goes before text that a spreadsheet would run as a formula. */
static void put_text(FILE *out, const char *text, const char *guard)
{
    const bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        fputc_unlocked('"', out);
    if (*text && strchr("=+-@\t\r", *text) && strcmp(text, "-") != 0)
        fputs_unlocked(guard, out);
    while (*text) {
        const int length = utf8_length(text);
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

static void put_cell(FILE *out, imf_cell cell)
{
    fputc_unlocked(',', out);
    if (cell.text)
        put_text(out, cell.text, "'");
    else
        fputs_unlocked(number_format(cell.number).text, out);
}

static const imf_filter *table_filter(const chain *c)
{
    return &c->steps[c->table_step].filter->abi;
}

void table_put_header(FILE *out, const chain *c)
{
    fputs_unlocked("File,Slice", out);
    if (c->sweep.param)
        put_cell(out, (imf_cell){.text = c->sweep.param->name});
    fputs_unlocked(",N", out);
    for (uint32_t i = 0; i < table_filter(c)->column_count; i++)
        put_cell(out, (imf_cell){.text = table_filter(c)->columns[i].name});
    fputs_unlocked(ROW_END, out);
}

void table_put_row(table_writer *t, int32_t slice_index, const imf_cell *cells)
{
    put_text(t->out, t->file, "./");
    put_cell(t->out, (imf_cell){.number = slice_index + 1});
    if (t->chain->sweep.param)
        put_cell(t->out, (imf_cell){.number = t->swept_value});
    put_cell(t->out, (imf_cell){.number = (double)++t->rows_written});
    for (uint32_t i = 0; i < table_filter(t->chain)->column_count; i++)
        put_cell(t->out, cells[i]);
    fputs_unlocked(ROW_END, t->out);
}
