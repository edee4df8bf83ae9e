/* Writes the Model and Center cells, and reads a table of them back. */
#include "model.h"

#include <stdlib.h>
#include <strings.h>

/* The version must rise when the cells' meaning changes, and earlier ones must still be read. */
enum { FORMAT_VERSION = 1 };

static const image_kind kinds[] = {
    {"gray8", IMF_U8, 1, 0},
    {"gray16", IMF_U16, 1, 0},
    {"gray16-signed", IMF_U16, 1, 32768},
    {"gray32", IMF_F32, 1, 0},
    {"rgb8", IMF_U8, 3, 0},
    {"rgb16", IMF_U16, 3, 0},
    {"rgb16-signed", IMF_U16, 3, 32768},
    {"rgb32", IMF_F32, 3, 0},
};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

const image_kind *kind_of(const imf_image *image)
{
    const image_kind *kind = kinds;
    while (kind->type != image->type || kind->colors != image->colors ||
           (kind->offset != 0) != ((image->flags & IMF_IMAGE_SIGNED) != 0))
        kind++;
    return kind;
}

int weighted_axes(const model *m)
{
    const int color_axes = m->kind->colors == 3 ? AXES_RGB : AXES_GRAY;
    return (m->color_weight > 0 ? color_axes : 0) | (m->distance_weight > 0 ? AXES_POSITION : 0);
}

static const char *axis_name(const model *m, int axis)
{
    static const char *const rgb[] = {"R", "G", "B", "X", "Y"}, *const lab[] = {"L", "a", "b"};
    if (axis < COLOR_AXES && m->lab)
        return lab[axis];
    return axis == 0 && m->kind->colors == 1 ? "Gray" : rgb[axis];
}

/* Writing */

typedef struct number_text {
    char text[32];
} number_text;

static number_text digits_within(double exact, double slack)
{
    number_text n;
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(n.text, sizeof n.text, "%.*g", digits, exact);
        if (fabs(strtod(n.text, NULL) - exact) <= slack)
            break;
    }
    return n;
}

double shortest_within(double exact, double slack)
{
    return strtod(digits_within(exact, slack).text, NULL);
}

void write_model(const model *m, int clusters, char text[MODEL_TEXT_SIZE])
{
    snprintf(text, MODEL_TEXT_SIZE,
             "version=%d clusters=%d type=%s space=%s color-weight=%s distance-weight=%s",
             FORMAT_VERSION, clusters, m->kind->name, m->lab ? "lab" : "rgb",
             digits_within(m->color_weight, 0).text, digits_within(m->distance_weight, 0).text);
}

void write_center(const model *m, const double center[AXES], char text[MODEL_TEXT_SIZE])
{
    int length = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (has_axis(weighted_axes(m), axis))
            length +=
                snprintf(text + length, MODEL_TEXT_SIZE - length, "%s%s=%s", length ? " " : "",
                         axis_name(m, axis), digits_within(center[axis], 0).text);
}

/* Reading */

enum { WORD_SIZE = 40 };

/* Takes `key=value` from the front of `*text`. */
static bool take_word(const char **text, const char *key, char value[static WORD_SIZE])
{
    char found[WORD_SIZE];
    int length = 0;
    if (sscanf(*text, " %39[^= ]=%39s %n", found, value, &length) != 2 ||
        strcasecmp(found, key) != 0)
        return false;
    *text += length;
    return true;
}

static bool take_number(const char **text, const char *key, double low, double high, double *number)
{
    char value[WORD_SIZE], *end;
    if (!take_word(text, key, value))
        return false;
    *number = strtod(value, &end);
    return !*end && *number >= low && *number <= high;
}

static bool take_kind(const char **text, model *m)
{
    char value[WORD_SIZE];
    if (!take_word(text, "type", value))
        return false;
    for (m->kind = kinds; m->kind < kinds + KIND_COUNT; m->kind++)
        if (strcasecmp(value, m->kind->name) == 0)
            return true;
    return false;
}

/* Parses all of a Model cell after its version. */
static bool parse_settings(const char *text, model *m)
{
    char space[WORD_SIZE];
    double clusters;
    if (!take_number(&text, "clusters", 1, MAX_CLUSTERS, &clusters))
        return false;
    if (!take_kind(&text, m))
        return false;
    if (!take_word(&text, "space", space))
        return false;
    if (!take_number(&text, "color-weight", 0, MAX_WEIGHT, &m->color_weight))
        return false;
    if (!take_number(&text, "distance-weight", 0, MAX_WEIGHT, &m->distance_weight))
        return false;
    m->k = (int)clusters;
    m->lab = strcasecmp(space, "lab") == 0;
    return !*text && m->k == clusters && (m->lab || strcasecmp(space, "rgb") == 0) &&
           weighted_axes(m);
}

static bool parse_center(const char *text, const model *m, double center[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        const bool color = axis < COLOR_AXES;
        center[axis] = 0;
        if (!has_axis(weighted_axes(m), axis))
            continue;
        if (!take_number(&text, axis_name(m, axis), color ? -1e39 : 0, color ? 1e39 : 2,
                         &center[axis]))
            return false;
    }
    return !*text;
}

#define WHAT_CENTERS_TAKES "centers takes a table that kmeans wrote"

typedef struct reader {
    const imf_job *job;
    const imf_table *table;
    int cluster_column, center_column, model_column;
    char settings[MODEL_TEXT_SIZE]; /* the first Model cell, as kmeans would write it */
    bool seen[MAX_CLUSTERS];
} reader;

static imf_status find_column(const reader *r, const char *name, int *column)
{
    for (*column = 0; *column < r->table->column_count; ++*column)
        if (strcasecmp(r->table->column_names[*column], name) == 0)
            return IMF_OK;
    return imf_fail(r->job, IMF_ERR_READ, "%s has no %s column; " WHAT_CENTERS_TAKES,
                    r->table->path, name);
}

static imf_status refuse_several_fits(const reader *r)
{
    return imf_fail(r->job, IMF_ERR_READ,
                    "%s holds several fits, as from a sweep, a batch or a stack; keep only the "
                    "rows of one",
                    r->table->path);
}

static imf_status refuse_cell(const reader *r, const char *column, const char *text)
{
    return imf_fail(r->job, IMF_ERR_READ,
                    "%s: the %s cell \"%.160s\" is not as kmeans writes it; copy it from the table "
                    "as it was first saved, or fit again",
                    r->table->path, column, text);
}

static imf_status read_settings(reader *r, const char *cell, model *m)
{
    const char *text = cell;
    double version;
    if (!take_number(&text, "version", 1, INT32_MAX, &version))
        return refuse_cell(r, MODEL_COLUMN, cell);
    if (version > FORMAT_VERSION)
        return imf_fail(r->job, IMF_ERR_READ,
                        "%s has format version %g, which needs a newer imgfilter", r->table->path,
                        version);
    if (!parse_settings(text, m))
        return refuse_cell(r, MODEL_COLUMN, cell);

    char settings[MODEL_TEXT_SIZE];
    write_model(m, m->k, settings);
    if (*r->settings && strcmp(settings, r->settings) != 0)
        return refuse_several_fits(r);
    memcpy(r->settings, settings, sizeof settings);
    return IMF_OK;
}

static imf_status read_row(reader *r, const imf_cell *row, model *m)
{
    const char *settings = row[r->model_column].text, *text = row[r->center_column].text;
    const double number = row[r->cluster_column].number;
    /* Totals, notes and the header of a table pasted below are not clusters. */
    if ((!*settings && !*text) || (isnan(number) && !strchr(settings, '=')))
        return IMF_OK;
    const imf_status status = read_settings(r, settings, m);
    if (status != IMF_OK)
        return status;

    double center[AXES];
    if (!(number >= 1 && number <= m->k && number == floor(number)))
        return imf_fail(r->job, IMF_ERR_READ, "%s: the %s \"%.40s\" is not a number from 1 to %d",
                        r->table->path, CLUSTER_COLUMN, row[r->cluster_column].text, m->k);
    if (!parse_center(text, m, center))
        return refuse_cell(r, CENTER_COLUMN, text);

    /* A batch that used one table repeats its rows, which leaves no doubt. */
    const int index = (int)number - 1;
    for (int axis = 0; axis < AXES; axis++) {
        if (r->seen[index] && m->centers[index][axis] != center[axis])
            return refuse_several_fits(r);
        m->centers[index][axis] = center[axis];
    }
    r->seen[index] = true;
    return IMF_OK;
}

imf_status read_model(const imf_job *job, const imf_table *table, model *m)
{
    reader r = {.job = job, .table = table};
    if (find_column(&r, CENTER_COLUMN, &r.center_column) != IMF_OK)
        return IMF_ERR_READ;
    if (find_column(&r, MODEL_COLUMN, &r.model_column) != IMF_OK)
        return IMF_ERR_READ;
    if (find_column(&r, CLUSTER_COLUMN, &r.cluster_column) != IMF_OK)
        return IMF_ERR_READ;
    for (int64_t row = 0; row < table->row_count; row++)
        if (read_row(&r, table->cells + row * table->column_count, m) != IMF_OK)
            return IMF_ERR_READ;
    if (!*r.settings)
        return imf_fail(job, IMF_ERR_READ, "%s holds no clusters; " WHAT_CENTERS_TAKES,
                        table->path);
    for (int index = 0; index < m->k; index++)
        if (!r.seen[index])
            return imf_fail(
                job, IMF_ERR_READ,
                "%s has no row for cluster %d of its %d; centers needs every row of a fit",
                table->path, index + 1, m->k);
    m->saved = true;
    return IMF_OK;
}
