#include "check/compare.h"

#include "base/number_text.h"
#include "base/text.h"
#include "image/planes.h"

#include <imgfilter/kernel.h>

#include <stdlib.h>

void run_result_free(run_result *r)
{
    memory_image_free(r->image);
    free(r->table);
    *r = (run_result){0};
}

static bool are_close(double a, double b, double tolerance)
{
    return tolerance > 0 && (fabs(a - b) <= tolerance || (isnan(a) && isnan(b)));
}

static imf_src samples_of(const memory_image *image)
{
    const imf_buffer *p = &image->planes;
    return (imf_src){p->data, p->pitch, p->stride, p->width, p->height, p->depth, p->type};
}

static bool rows_differ(imf_src a, imf_src b, int y, int z, double tolerance, difference *out)
{
    for (int x = 0; x < a.width; x++) {
        const float first = imf_get(a, x, y, z), second = imf_get(b, x, y, z);
        const uint32_t stored[] = {imf_get_raw(a, x, y, z), imf_get_raw(b, x, y, z)};
        if (stored[0] == stored[1] || are_close(first, second, tolerance))
            continue;
        *out = (difference){"", true, {x, y, z}, {stored[0], stored[1]}};
        text_append(out->text, sizeof out->text, "a sample is %s, then %s",
                    number_format_float(first).text, number_format_float(second).text);
        if (isnan(first) && isnan(second))
            text_append(out->text, sizeof out->text, " with other bits; see imf_canonical");
        return true;
    }
    return false;
}

static bool images_differ(const memory_image *first, const memory_image *second, double tolerance,
                          difference *out)
{
    const imf_src a = samples_of(first), b = samples_of(second);
    if (a.type != b.type || a.width != b.width || a.height != b.height || a.depth != b.depth) {
        SET_TEXT(out->text, "the output has another type or size");
        return true;
    }
    const size_t row_bytes = (size_t)planes_row_bytes(&first->planes);
    for (int z = 0; z < a.depth; z++)
        for (int y = 0; y < a.height; y++)
            if (memcmp(IMF_ROW(a, y, z), IMF_ROW(b, y, z), row_bytes) != 0 &&
                rows_differ(a, b, y, z, tolerance, out))
                return true;
    return false;
}

static bool numbers_differ(double a, double b, double tolerance)
{
    return a != b && !(isnan(a) && isnan(b)) && !are_close(a, b, tolerance);
}

static bool ranges_differ(display_range a, display_range b, double tolerance, difference *out)
{
    if (!numbers_differ(a.low, b.low, tolerance) && !numbers_differ(a.high, b.high, tolerance))
        return false;
    text_append(out->text, sizeof out->text, "the display range is %s to %s, then %s to %s",
                number_format(a.low).text, number_format(a.high).text, number_format(b.low).text,
                number_format(b.high).text);
    return true;
}

/* The length includes the comma or line feed that ends the cell. */
static int cell_length(const char *cell)
{
    int length = 0;
    for (bool quoted = false; cell[length];) {
        const char c = cell[length++];
        quoted ^= c == '"';
        if (!quoted && (c == ',' || c == '\n'))
            break;
    }
    return length;
}

static bool cells_agree(const char *a, const char *b, double tolerance)
{
    if (strncmp(a, b, (size_t)cell_length(a)) == 0)
        return true;
    char *a_end, *b_end;
    const double first = strtod(a, &a_end), second = strtod(b, &b_end);
    return a_end > a && b_end > b && are_close(first, second, tolerance);
}

static bool tables_differ(const char *a, const char *b, double tolerance, difference *out)
{
    const char *const header = a, *column = header;
    for (int row = 0; *a && *b; a += cell_length(a), b += cell_length(b)) {
        if (!cells_agree(a, b, tolerance)) {
            text_append(out->text, sizeof out->text, "%.*s in row %d is %.*s, then %.*s",
                        (int)strcspn(column, ",\r"), column, row, (int)strcspn(a, ",\r"), a,
                        (int)strcspn(b, ",\r"), b);
            return true;
        }
        const bool ends_row = a[cell_length(a) - 1] == '\n';
        column = ends_row ? header : column + cell_length(column);
        row += ends_row;
    }
    if (*a || *b)
        SET_TEXT(out->text, "the table has another number of rows");
    return *a || *b;
}

bool results_differ(const run_result *a, const run_result *b, double tolerance, difference *out)
{
    *out = (difference){0};
    return images_differ(a->image, b->image, tolerance, out) ||
           ranges_differ(a->image->source.info.range, b->image->source.info.range, tolerance,
                         out) ||
           (a->table && tables_differ(a->table, b->table, tolerance, out));
}
