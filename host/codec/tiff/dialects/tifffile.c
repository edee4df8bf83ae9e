/* Arrays saved by Python's tifffile. The first page of each has a description in JSON, such as
 * {"shape": [3, 2, 24, 32], "axes": "ZCYX"}, whose last axes lie within a page. With "truncated"
 * that is the array's only page, and the planes lie back to back. */
#include "codec/tiff/dialects/dialect.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIMENSIONS = COUNT_OF(((axis_list *)0)->axes) };

typedef struct stored_array {
    int32_t first_page, page_count, plane_count;
    bool is_truncated;
    axis_list axes;         /* of the planes; none if the array names none */
    char sample_letter;     /* the axis that lies in a page's separate samples; or 0 */
    bool has_sideways_axes; /* its pages are not XY planes */
} stored_array;

/* The value of a key of the outermost object, which may also hold a user's own; or "". */
static const char *find_value(const char *json, const char *quoted_key)
{
    int depth = 0;
    for (const char *at = json; *json == '{' && *at; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"')
            continue;
        const size_t length = strlen(quoted_key);
        if (depth == 1 && strncmp(at, quoted_key, length) == 0 && at[length] == ':')
            return at + length + 1 + strspn(at + length + 1, " ");
        for (at++; *at != '"'; at++) {
            at += *at == '\\';
            if (!*at)
                return "";
        }
    }
    return "";
}

static bool has_shape(const char *json)
{
    return *find_value(json, "\"shape\"") == '[';
}

static bool recognizes(const dialect_input *in)
{
    return has_shape(in->description) || has_shape(in->second_description);
}

/* Returns the number of dimensions, or 0 if the shape makes no sense. */
static int parse_shape(const char *json, int32_t shape[MAX_DIMENSIONS])
{
    const char *at = find_value(json, "\"shape\"");
    int count = 0;
    for (; *at == (count == 0 ? '[' : ',') && count < MAX_DIMENSIONS; count++) {
        char *end;
        const long size = strtol(at + 1, &end, 10);
        if (size < 1 || size > INT32_MAX)
            return 0;
        shape[count] = (int32_t)size;
        at = end;
    }
    return *at == ']' ? count : 0;
}

/* I and Q are axes of no known meaning. Any other that an image lacks, such as positions, tiles or
 * angles, runs over separate images. */
static axis_kind kind_of(char letter, bool has_depth)
{
    if (strchr("CcSsEe", letter))
        return AXIS_CHANNEL;
    if (strchr("Tt", letter))
        return AXIS_TIME;
    if (strchr("Zz", letter) || (strchr("IiQq", letter) && !has_depth))
        return AXIS_DEPTH;
    return AXIS_SERIES;
}

/* The first `outer` of the `count` dimensions run over pages. */
static void name_axes(const char *json, const int32_t *shape, int count, int outer,
                      uint32_t samples, stored_array *a)
{
    const char *letters = find_value(json, "\"axes\"");
    if (*letters++ != '"' || strcspn(letters, "\"") != (size_t)count)
        return;
    const bool has_depth = strcspn(letters, "Zz") < (size_t)count;
    for (int i = outer - 1; i >= 0; i--) {
        a->has_sideways_axes |= shape[i] > 1 && strchr("XxYy", letters[i]);
        a->axes.axes[a->axes.count++] = (axis){kind_of(letters[i], has_depth), shape[i]};
    }
    if (count - outer <= 2 || shape[outer] == 1 || !strchr("CcZzTt", letters[outer]))
        return;
    if ((uint32_t)shape[outer] == samples)
        a->sample_letter = letters[outer];
    else
        a->has_sideways_axes = true;
}

static bool parse_array(const char *json, double pixels, uint32_t samples, stored_array *a)
{
    const double samples_per_page = pixels * samples;
    int32_t shape[MAX_DIMENSIONS];
    const int count = parse_shape(json, shape);
    int outer = count;
    double inner_size = 1, planes = 1;
    while (outer > 0 && inner_size < samples_per_page)
        inner_size *= shape[--outer];
    for (int i = 0; i < outer; i++)
        planes *= shape[i];
    if (count == 0 || inner_size != samples_per_page || planes > INT32_MAX)
        return false;

    a->plane_count = (int32_t)planes;
    a->is_truncated = strncmp(find_value(json, "\"truncated\""), "true", strlen("true")) == 0;
    a->page_count = a->is_truncated ? 1 : a->plane_count;
    name_axes(json, shape, count, outer, samples, a);
    return true;
}

/* False if no array starts at the page, or the description is not of the pages that are there. */
static bool read_array(const tiff_file *file, int32_t page, stored_array *a)
{
    const tiff_handle *handle = tiff_file_handle(file);
    const uint64_t directory = file->directories[page];
    const double pixels = (double)tiff_raw_number(handle, directory, TIFFTAG_IMAGEWIDTH, 0) *
                          tiff_raw_number(handle, directory, TIFFTAG_IMAGELENGTH, 0);
    const uint32_t samples = tiff_raw_number(handle, directory, TIFFTAG_SAMPLESPERPIXEL, 1);
    *a = (stored_array){.first_page = page};
    arena memory = {0};
    bool found = false;
    for (int skipped = 0; skipped < 2 && !found; skipped++) {
        const tiff_entry entry =
            tiff_find_entry(handle, directory, TIFFTAG_IMAGEDESCRIPTION, skipped);
        found = parse_array(tiff_entry_text(handle, entry, &memory), pixels, samples, a);
    }
    arena_free(&memory);
    return found && a->page_count <= file->page_count - page;
}

typedef struct array_search {
    int64_t series_count;
    bool has_stack; /* some array has several planes */
    stored_array wanted;
    int32_t series_within; /* the wanted array */
} array_search;

/* False unless every page that is not a preview belongs to an array. */
static bool search_arrays(const tiff_file *file, int32_t wanted_series, array_search *search)
{
    *search = (array_search){0};
    for (int32_t page = 0; page < file->page_count;) {
        if (tiff_file_is_preview(file, page)) {
            page++;
            continue;
        }
        stored_array a;
        if (!read_array(file, page, &a))
            return false;
        if (search->series_count <= wanted_series) {
            search->wanted = a;
            search->series_within = wanted_series - (int32_t)search->series_count;
        }
        search->series_count += (int64_t)axes_size(&a.axes, AXIS_SERIES);
        search->has_stack |= a.plane_count > 1 || a.sample_letter;
        page += a.page_count;
    }
    return search->series_count > 0 && search->series_count <= INT32_MAX;
}

static bool list_planes(const dialect_input *in, const stored_array *a, const tiff_page *page,
                        plane_table *planes, error *err)
{
    if (!a->is_truncated) {
        if (!plane_table_list_pages(planes, in->file, a->first_page, a->first_page + a->page_count,
                                    err))
            return false;
        if (planes->count != a->plane_count)
            return fail_read(err, "some of the pages of its array are marked as previews");
        return true;
    }
    if (a->plane_count > 1 && !planes_fit_back_to_back(in->file, page, a->plane_count))
        return fail_read(err, "the file is truncated: it should have %d planes", a->plane_count);
    return plane_table_list_back_to_back(planes, in->file, a->first_page, a->plane_count, err);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    array_search search;
    const int32_t asked = in->decoder->options.series;
    const bool is_described = search_arrays(in->file, asked > 0 ? asked - 1 : 0, &search);
    /* Planes that were saved one at a time are a stack, like the pages of any TIFF. */
    if (!is_described || !search.has_stack)
        return true;
    if (in->file->has_lost_pages)
        return fail_lost_page(err);
    const stored_array *a = &search.wanted;
    if (a->has_sideways_axes)
        return fail_read(err, "its pages are not XY planes; save the array with Y and X last");
    int32_t series;
    if (!decoder_pick_series(in->decoder, (int32_t)search.series_count, &series, err))
        return false;

    /* Unless told otherwise, tifffile saves three or four planes as the colours of one page. */
    layout->hints.rgb_is_channels = a->sample_letter != 0;
    tiff_handle *handle = tiff_file_handle(in->file);
    tiff_page page;
    if (!tiff_handle_select(handle, in->file->directories[a->first_page], err) ||
        !tiff_page_describe(in->decoder, handle->tiff, layout->hints, &page, err) ||
        !list_planes(in, a, &page, &layout->planes, err))
        return false;

    axis_list axes = a->axes;
    if (a->sample_letter) {
        memmove(axes.axes + 1, axes.axes, axes.count++ * sizeof *axes.axes);
        axes.axes[0] = (axis){kind_of(a->sample_letter, false), page.shape.channels};
        if (!plane_table_split_samples(&layout->planes, page.shape.channels, err))
            return false;
    }
    if (axes.count == 0)
        return true;
    return plane_table_arrange(&layout->planes, &axes, series == 0 ? 0 : search.series_within, err);
}

const tiff_dialect tifffile_dialect = {"tifffile", .recognizes = recognizes, .describe = describe};
