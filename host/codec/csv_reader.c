#include "codec/csv_reader.h"

#include "base/number_text.h"
#include "base/text.h"
#include "codec/input_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Far more than a table of parameters needs. */
enum { MAX_CSV_MEBIBYTES = 4, MAX_CSV_CELLS = 1 << 20, MAX_NUMBER_LENGTH = 63 };

/* The first also serves a table of one column, where a comma can only be a decimal mark. */
static const char SEPARATORS[] = ";\t,";

/* Reads cells, and leaves the text as it is, so that it can be read again. */
typedef struct scanner {
    const char *at;
    char separator;
    int line;
    bool has_open_quote;
} scanner;

typedef struct cell_span {
    const char *start, *end; /* trimmed, and inside any quotes */
    bool is_quoted, ends_row;
} cell_span;

static bool is_blank(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static const char *skip_quoted(scanner *s, const char *at)
{
    for (; *at && (at[0] != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
        s->line += *at == '\n';
    s->has_open_quote |= !*at;
    return at;
}

static cell_span next_cell(scanner *s)
{
    const char stops[] = {'\r', '\n', s->separator, '\0'};
    while (is_blank(*s->at, s->separator))
        s->at++;
    cell_span cell = {.start = s->at};
    const char *closing_quote = *s->at == '"' ? skip_quoted(s, s->at + 1) : NULL;
    s->at = closing_quote ? closing_quote : s->at;
    cell.end = s->at += strcspn(s->at, stops);
    while (cell.end > cell.start && is_blank(cell.end[-1], s->separator))
        cell.end--;

    cell.is_quoted = closing_quote && closing_quote + 1 == cell.end;
    cell.start += cell.is_quoted;
    cell.end -= cell.is_quoted;
    while (cell.start < cell.end && is_blank(*cell.start, 0))
        cell.start++;
    while (cell.end > cell.start && is_blank(cell.end[-1], 0))
        cell.end--;

    cell.ends_row = *s->at != s->separator;
    s->line += cell.ends_row;
    s->at += strncmp(s->at, "\r\n", 2) == 0 ? 2 : *s->at != '\0';
    return cell;
}

typedef struct row_summary {
    int filled;  /* cells that are not empty */
    int width;   /* up to the last of them */
    int numbers; /* cells that start like one */
} row_summary;

static row_summary skip_row(scanner *s)
{
    row_summary row = {0};
    for (int column = 1;; column++) {
        const cell_span cell = next_cell(s);
        if (cell.start < cell.end) {
            row.filled++;
            row.width = column;
            row.numbers += strchr("-0123456789", *cell.start) != NULL;
        }
        if (cell.ends_row)
            return row;
    }
}

/* Advances to the next row that is not empty; its width is 0 at the end. */
static row_summary peek_row(scanner *s)
{
    while (*s->at) {
        scanner after = *s;
        const row_summary row = skip_row(&after);
        if (row.width > 0)
            return row;
        *s = after;
    }
    return (row_summary){0};
}

/* Whether a row stands above the header, rather than being it. */
static bool is_title(row_summary row, row_summary next)
{
    if (row.filled == 1)
        return next.filled == 1 || next.numbers < next.filled;
    return next.width > row.width && next.numbers == 0;
}

/* Advances to the header, and returns how many cells it has. */
static int skip_titles(scanner *s)
{
    for (;;) {
        const row_summary row = peek_row(s);
        scanner after = *s;
        skip_row(&after);
        if (!is_title(row, peek_row(&after)))
            return row.filled;
        *s = after;
    }
}

/* The separator is whichever gives the fullest header. */
static scanner find_header(scanner start, const char *separators)
{
    scanner best = start;
    best.separator = *separators;
    int best_cells = 1;
    for (const char *separator = separators; *separator; separator++) {
        scanner s = start;
        s.separator = *separator;
        const int cells = skip_titles(&s);
        if (cells > best_cells) {
            best = s;
            best_cells = cells;
        }
    }
    return best;
}

/* Excel's way of naming the separator is a first line such as `sep=;`. */
static scanner start_scanner(const char *text)
{
    text += byte_order_mark_length(text);
    const char *hint = text + (*text == '"');
    if (strncasecmp(hint, "sep=", 4) != 0 || strchr("\r\n\"", hint[4]))
        return find_header((scanner){.at = text, .line = 1}, SEPARATORS);

    scanner s = {.at = hint + strcspn(hint, "\r\n"), .line = 1};
    return find_header(s, (char[]){hint[4], '\0'});
}

static bool measure(scanner s, imf_table *table, error *err)
{
    table->column_count = peek_row(&s).width;
    if (table->column_count == 0)
        return fail_read(err, "the table is empty");
    table->row_count = -1;
    for (row_summary row; (row = peek_row(&s)).width > 0; table->row_count++) {
        const int line = s.line;
        skip_row(&s);
        if (s.has_open_quote)
            return fail_read(err, "line %d opens a quote that is never closed", line);
        if (row.width > table->column_count)
            return fail_read(err, "line %d has %d cells, but the header has %d%s", line, row.width,
                             table->column_count,
                             s.separator == ',' ? "; a decimal comma needs quotes" : "");
    }
    if (table->row_count * table->column_count <= MAX_CSV_CELLS)
        return true;
    return fail_read(err, "the table has more than the limit of %d cells", MAX_CSV_CELLS);
}

/* Returns the end of the copy, past its terminator. */
static char *copy_text(cell_span cell, char *out)
{
    for (const char *at = cell.start; at < cell.end; at += cell.is_quoted && *at == '"' ? 2 : 1)
        *out++ = *at;
    *out = '\0';
    return out + 1;
}

/* The header comes first in `cells`. */
static void fill(scanner s, const imf_table *table, imf_cell *cells, char *texts)
{
    for (; peek_row(&s).width > 0; cells += table->column_count) {
        for (int column = 0; column < table->column_count; column++)
            cells[column].text = "";
        cell_span cell = {0};
        for (int column = 0; !cell.ends_row; column++) {
            cell = next_cell(&s);
            if (cell.start < cell.end) {
                cells[column].text = texts;
                texts = copy_text(cell, texts);
            }
        }
    }
}

/* NaN unless the text is a number with this decimal mark, or with none. */
static double to_number(const char *text, char mark)
{
    char plain[MAX_NUMBER_LENGTH + 1];
    if (strlen(text) > MAX_NUMBER_LENGTH || strchr(text, mark == ',' ? '.' : ','))
        return NAN;
    char *mark_at = strchr(strcpy(plain, text), mark);
    if (mark_at)
        *mark_at = '.';
    double number;
    return number_parse(plain, &number) ? number : NAN;
}

/* As in 1,234 or 12.345, where the mark may be for thousands. */
static bool may_be_grouped(const char *text, char mark)
{
    text += *text == '-' || *text == '+';
    const size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 3 && *text != '0' && text[digits] == mark &&
           strspn(text + digits + 1, "0123456789") == 3 && !text[digits + 4];
}

static bool proves_mark(const imf_cell *cells, int64_t count, char mark)
{
    for (int64_t i = 0; i < count; i++)
        if (strchr(cells[i].text, mark) && !may_be_grouped(cells[i].text, mark) &&
            !isnan(to_number(cells[i].text, mark)))
            return true;
    return false;
}

/* A number that could be read two ways is read as the table's other numbers are written, or
 * failing those as its separator suggests. If that makes its mark one for thousands, it stays
 * text, since a spreadsheet also writes so the decimals that it misread. */
static void read_numbers(imf_cell *cells, int64_t count, char separator)
{
    const bool has_points = proves_mark(cells, count, '.');
    const bool has_commas = proves_mark(cells, count, ',');
    const bool comma_is_decimal = has_commas || (separator == ';' && !has_points);
    const bool point_is_decimal = has_points || !has_commas;
    for (imf_cell *cell = cells; cell < cells + count; cell++) {
        const char mark = strchr(cell->text, ',') ? ',' : '.';
        const bool is_decimal = mark == ',' ? comma_is_decimal : point_is_decimal;
        cell->number =
            is_decimal || !may_be_grouped(cell->text, mark) ? to_number(cell->text, mark) : NAN;
    }
}

static bool check_is_text(const char *text, size_t size, error *err)
{
    if (strncmp(text, "PK\3\4", 4) == 0 || strncmp(text, "\xd0\xcf\x11\xe0", 4) == 0)
        return fail_read(err, "it is a spreadsheet's own file; export it as CSV");
    if (strlen(text) == size)
        return true;
    return fail_read(err, "it is UTF-16 or not text at all; save it as CSV in UTF-8");
}

static bool parse_table(const char *text, size_t size, imf_table *table, arena *memory, error *err)
{
    if (!check_is_text(text, size, err))
        return false;
    const scanner header = start_scanner(text);
    if (!measure(header, table, err))
        return false;

    const int64_t count = table->row_count * table->column_count;
    imf_cell *cells = arena_alloc(memory, table->column_count + count, sizeof *cells);
    const char **names = arena_alloc(memory, table->column_count, sizeof *names);
    char *texts = arena_alloc(memory, size + 1, 1);
    if (!cells || !names || !texts)
        return fail_memory(err);
    fill(header, table, cells, texts);
    for (int column = 0; column < table->column_count; column++)
        names[column] = cells[column].text;
    read_numbers(cells + table->column_count, count, header.separator);
    table->struct_size = sizeof *table;
    table->column_names = names;
    table->cells = cells + table->column_count;
    return true;
}

static bool read_table(const char *path, imf_table *table, arena *memory, error *err)
{
    enum { MAX_SIZE = MAX_CSV_MEBIBYTES << 20 };
    size_t size;
    char *text = input_file_load(path, MAX_SIZE, &size, err);
    if (!text)
        return false;
    bool read;
    if (size <= MAX_SIZE)
        read = parse_table(text, size, table, memory, err);
    else
        read = fail_read(err, "it is larger than the limit for a table, %d MiB", MAX_CSV_MEBIBYTES);
    free(text);
    return read;
}

const imf_table *csv_read(const char *path, arena *memory, error *err)
{
    imf_table *table = arena_alloc(memory, 1, sizeof *table);
    if (table)
        table->path = arena_strdup(memory, path);
    if (!table || !table->path)
        (void)fail_memory(err);
    else if (read_table(path, table, memory, err))
        return table;
    error_add_context(err, "%s", path);
    return NULL;
}
