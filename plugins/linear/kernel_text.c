#include "kernel_text.h"

#include "linear/convolve.h"

#include <stdlib.h>

/* Brackets are allowed so that a matrix can be pasted from MATLAB, Python or an ImageJ macro. */
#define BLANKS   " \t[({"
#define ROW_ENDS ";/\r\n])}"

#define EXAMPLE "kernel=1,2,1/2,4,2/1,2,1"

enum { QUOTED_BYTES = 40 }; /* of a bad number, so that the reason after it fits the message */

/* A copy of `text` with what documents and macros write for a minus, a space or a new line
 * replaced by the plain character. A file's byte order mark becomes a space. */
static char *plain_copy(const imf_job *job, const char *text)
{
    static const struct {
        const char *from;
        char to;
    } spellings[] = {
        {"\u2212", '-'}, {"\u2013", '-'}, {"\u00a0", ' '}, {"\ufeff", ' '}, {"\\n", '\n'}};

    char *copy = imf_memory(job, strlen(text) + 1);
    if (!copy)
        return NULL;
    char *to = copy;
    for (; *text; to++) {
        size_t length = 1;
        *to = *text;
        for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
            if (strncmp(text, spellings[i].from, strlen(spellings[i].from)) == 0) {
                *to = spellings[i].to;
                length = strlen(spellings[i].from);
            }
        }
        text += length;
    }
    *to = '\0';
    return copy;
}

static imf_status read_weight(const imf_job *job, const char **text, int row, float *weight)
{
    const int length = (int)strcspn(*text, "," BLANKS ROW_ENDS);
    if (length == 0)
        return imf_fail(job, IMF_ERR_USAGE, "kernel row %d has a comma with no number before it",
                        row);
    const int quoted = imf_min(length, QUOTED_BYTES);
    char *end;
    const double value = strtod(*text, &end);
    if (end != *text + length || isnan(value))
        return imf_fail(
            job, IMF_ERR_USAGE,
            "kernel row %d: \"%.*s\" is not a number; give the weights themselves, as in " EXAMPLE,
            row, quoted, *text);
    if (fabs(value) > IMF_FLOAT_MAX)
        return imf_fail(job, IMF_ERR_USAGE, "kernel row %d: %.*s is too large; the limit is 3.4e38",
                        row, quoted, *text);
    *weight = (float)value;
    *text = end;
    return IMF_OK;
}

/* Reads up to the end of the row, and counts its numbers. */
static imf_status read_row(const imf_job *job, const char **text, int row, float *weights,
                           int *count)
{
    int commas = 0;
    bool after_comma = false;
    for (*count = 0; **text && !strchr(ROW_ENDS, **text); ++*count) {
        commas += after_comma;
        const imf_status status = read_weight(job, text, row, &weights[*count]);
        if (status != IMF_OK)
            return status;
        *text += strspn(*text, BLANKS);
        after_comma = **text == ',';
        *text += after_comma;
        *text += strspn(*text, BLANKS);
    }
    if (commas > 0 && commas < *count - 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "kernel row %d has commas between some numbers and spaces between others; "
                        "write decimals with a point, as in 0.5",
                        row);
    return IMF_OK;
}

/* Passes over empty rows, and the commas between rows in brackets. */
static const char *next_row(const char *text)
{
    while (*text && strchr(BLANKS ROW_ENDS, *text)) {
        const bool closes = strchr("])}", *text++);
        if (closes && text[strspn(text, BLANKS)] == ',')
            text += strspn(text, BLANKS) + 1;
    }
    return text;
}

static imf_status check_size(const imf_job *job, const weight_grid *grid, const char *hint)
{
    if (grid->height == 0)
        return imf_fail(job, IMF_ERR_USAGE, "the kernel is empty; write it as in " EXAMPLE);
    if (grid->width > CONVOLVE_MAX_SIDE || grid->height > CONVOLVE_MAX_SIDE)
        return imf_fail(job, IMF_ERR_USAGE, "the kernel is %d wide and %d high; the limit is %d",
                        grid->width, grid->height, CONVOLVE_MAX_SIDE);
    if (grid->width % 2 == 0 || grid->height % 2 == 0)
        return imf_fail(
            job, IMF_ERR_USAGE,
            "the kernel is %d wide and %d high; both must be odd, so that it has a centre%s",
            grid->width, grid->height, hint);
    return IMF_OK;
}

/* Returns a hint at what may have given the kernel a shape that was not meant. */
static const char *hint_for(const char *text)
{
    if (strchr(text, '/'))
        return " (a / ends a row: write fractions as decimals)";
    return strchr(text, ';') && strchr(text, ',')
               ? " (a comma ends a number: write decimals with a point)"
               : "";
}

imf_status read_kernel(const imf_job *job, const char *text, weight_grid *grid)
{
    *grid = (weight_grid){imf_memory(job, (strlen(text) / 2 + 1) * sizeof(float)), 0, 0};
    text = plain_copy(job, text);
    if (!text || !grid->weights)
        return IMF_ERR_MEMORY;

    const char *hint = hint_for(text);
    if (strchr(text, '/') && strchr(text, ';'))
        return imf_fail(job, IMF_ERR_USAGE, "the kernel has both ; and /%s", hint);

    const bool ends_rows = strpbrk(text, ";/");
    for (text = next_row(text); *text; text = next_row(text)) {
        int count;
        float *row = grid->weights + grid->width * grid->height;
        const imf_status status = read_row(job, &text, ++grid->height, row, &count);
        if (status != IMF_OK)
            return status;
        if (grid->height > 1 && count != grid->width)
            return imf_fail(job, IMF_ERR_USAGE, "kernel row %d has %d number%s, but row 1 has %d%s",
                            grid->height, count, count == 1 ? "" : "s", grid->width, hint);
        grid->width = count;
    }

    /* As in ImageJ, a plain list of 9, 25, 49... numbers is a square. */
    const int side = (int)sqrt(grid->width);
    if (grid->height == 1 && !ends_rows && side % 2 == 1 && side * side == grid->width)
        grid->width = grid->height = side;
    return check_size(job, grid, hint);
}
