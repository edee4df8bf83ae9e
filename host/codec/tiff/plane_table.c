#include "codec/tiff/plane_table.h"

#include <stdlib.h>
#include <string.h>

double axes_size(const axis_list *list, axis_kind kind)
{
    double size = 1;
    for (int i = 0; i < list->count; i++)
        if (list->axes[i].kind == kind)
            size *= list->axes[i].size;
    return size;
}

double axes_plane_count(const axis_list *list)
{
    double count = 1;
    for (int i = 0; i < list->count; i++)
        count *= list->axes[i].size;
    return count;
}

bool axes_from_order(const char *order, const int32_t sizes[IMAGE_AXES], axis_list *list)
{
    static const char *const letters[IMAGE_AXES] = {"Cc", "Zz", "Tt"};
    if (strlen(order) != IMAGE_AXES)
        return false;
    list->count = IMAGE_AXES;
    for (axis_kind kind = AXIS_CHANNEL; kind <= AXIS_TIME; kind++) {
        const char *letter = strpbrk(order, letters[kind]);
        if (!letter)
            return false;
        list->axes[letter - order] = (axis){kind, sizes[kind]};
    }
    return true;
}

void plane_table_shorten(plane_table *table, int32_t count)
{
    table->count = table->sizes[AXIS_DEPTH] = count;
    table->sizes[AXIS_CHANNEL] = table->sizes[AXIS_TIME] = 1;
}

/* Gives the table new places, and leaves the old ones to the caller. */
static bool allocate_places(plane_table *table, int64_t count, error *err)
{
    if (count > INT32_MAX)
        return fail_read(err, "it has too many slices");
    plane_place *places = calloc(count + 1, sizeof *places);
    if (!places)
        return fail_memory(err);
    table->places = places;
    table->count = (int32_t)count;
    return true;
}

bool plane_table_reset(plane_table *table, int64_t count, error *err)
{
    plane_table_free(table);
    if (!allocate_places(table, count, err))
        return false;
    plane_table_shorten(table, table->count);
    return true;
}

bool plane_table_list_pages(plane_table *table, const tiff_file *file, int32_t first, int32_t end,
                            error *err)
{
    if (!plane_table_reset(table, end - first, err))
        return false;
    int32_t count = 0;
    for (int32_t page = first; page < end; page++)
        if (!tiff_file_is_preview(file, page))
            table->places[count++] = (plane_place){file->directories[page], .page = page};
    plane_table_shorten(table, count);
    return true;
}

bool planes_fit_back_to_back(const tiff_file *file, const tiff_page *page, int32_t count)
{
    const double end = (double)page->data_offset + (double)tiff_page_raw_bytes(page) * count;
    return page->access == ACCESS_RAW && page->data_offset > 0 &&
           end <= (double)tiff_file_handle(file)->file->size;
}

bool plane_table_list_back_to_back(plane_table *table, const tiff_file *file, int32_t page,
                                   int32_t count, error *err)
{
    if (!plane_table_reset(table, count, err))
        return false;
    for (int32_t i = 0; i < count; i++)
        table->places[i] = (plane_place){file->directories[page], .page = page, .planes_before = i};
    table->needs_one_page = true;
    return true;
}

bool plane_table_split_samples(plane_table *table, int32_t samples, error *err)
{
    plane_place *pages = table->places;
    if (!allocate_places(table, (int64_t)table->count * samples, err))
        return false;
    for (int32_t i = 0; i < table->count; i++) {
        table->places[i] = pages[i / samples];
        table->places[i].sample = i % samples;
    }
    free(pages);
    table->sizes[AXIS_CHANNEL] *= samples;
    table->has_split_samples = true;
    return true;
}

/* The index among the stored planes of the one at a position, which has an entry for each kind. */
static int32_t stored_index(const axis_list *list, int32_t position[AXIS_SERIES + 1])
{
    int32_t index = 0, stride = 1;
    for (const axis *a = list->axes; a < list->axes + list->count; a++) {
        index += position[a->kind] % a->size * stride;
        position[a->kind] /= a->size;
        stride *= a->size;
    }
    return index;
}

bool plane_table_arrange(plane_table *table, const axis_list *axes, int32_t series, error *err)
{
    plane_place *stored = table->places;
    if (!allocate_places(table, table->count / (int32_t)axes_size(axes, AXIS_SERIES), err))
        return false;
    for (axis_kind kind = AXIS_CHANNEL; kind <= AXIS_TIME; kind++)
        table->sizes[kind] = (int32_t)axes_size(axes, kind);

    const int32_t channels = table->sizes[AXIS_CHANNEL], depth = table->sizes[AXIS_DEPTH];
    for (int32_t i = 0; i < table->count; i++) {
        int32_t position[] = {i % channels, i / channels % depth, i / channels / depth, series};
        table->places[i] = stored[stored_index(axes, position)];
    }
    free(stored);
    return true;
}

void plane_table_free(plane_table *table)
{
    free(table->places);
    *table = (plane_table){0};
}
