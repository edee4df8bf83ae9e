/* ImageJ's stacks, which Micro-Manager and others write too. The description counts the planes and
 * gives their axes; metadata.c reads the rest of it. */
#include "codec/tiff/description.h"
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"

static bool recognizes(const dialect_input *in)
{
    return description_is_imagej(in->description) || description_is_imagej(in->second_description);
}

static double planes_end(const tiff_page *page, int32_t count)
{
    return (double)page->data_offset + (double)tiff_page_raw_bytes(page) * count;
}

/* ImageJ puts every plane after the first directory, and the other directories, if there is room
 * for them below 4 GB, after the planes. Other programs may keep its description but not this. */
static bool has_imagej_layout(const dialect_input *in, int32_t images)
{
    const tiff_page *page = &in->first;
    if (!planes_fit_back_to_back(in->file, page, images))
        return false;
    const uint64_t next = tiff_next_directory(tiff_file_handle(in->file), page->directory);
    const double end = planes_end(page, images);
    if ((int64_t)page->directory < page->data_offset)
        return next == 0 || (double)next >= end;
    return next == 0 && (double)page->directory >= end;
}

/* Whether a file with too few pages is whole, and only kept the description of a larger stack. A
 * stack that was cut has lost directories, or else has one directory and stops among its planes. */
static bool has_stale_count(const dialect_input *in, int32_t images)
{
    const tiff_page *page = &in->first;
    if (in->file->has_lost_pages)
        return false;
    if (in->file->page_count > 1 || page->access != ACCESS_RAW ||
        (int64_t)page->directory > page->data_offset)
        return true;
    const double size = (double)tiff_file_handle(in->file)->file->size;
    const bool ends_with_plane = size <= planes_end(page, 1) + 1; /* padded to an even size */
    return ends_with_plane && planes_end(page, images) < UINT32_MAX;
}

/* ImageJ itself ignores axes that do not account for the planes. */
static bool arrange(const dialect_input *in, const char *text, plane_table *planes, error *err)
{
    const int32_t channels = description_count(text, "channels", 1);
    const int32_t page_channels = in->first.shape.channels;
    const int32_t sizes[IMAGE_AXES] = {channels / page_channels,
                                       description_count(text, "slices", 1),
                                       description_count(text, "frames", 1)};
    const setting order = settings_find(text, "order");
    axis_list axes;
    if (!axes_from_order(order.text, sizes, &axes))
        axes_from_order("CZT", sizes, &axes);
    if (channels % page_channels != 0 || axes_plane_count(&axes) != planes->count)
        return true;
    return plane_table_arrange(planes, &axes, 0, err);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    const char *text =
        description_is_imagej(in->description) ? in->description : in->second_description;
    layout->imagej_description = text;

    plane_table *planes = &layout->planes;
    const int32_t images = description_count(text, "images", 0);
    const bool counts_samples =
        !in->file->has_lost_pages && images == (int64_t)planes->count * in->first.shape.channels;
    if (images > planes->count && !counts_samples) {
        if (has_imagej_layout(in, images)) {
            if (!plane_table_list_back_to_back(planes, in->file, in->first_page, images, err))
                return false;
        } else if (has_stale_count(in, images)) {
            dialect_notice(in, "its description counts %d slices, but the file is whole with %d",
                           images, planes->count);
        } else {
            return fail_read(
                err, "the file is truncated: it should have %d slices, and some are missing",
                images);
        }
    }
    return arrange(in, text, planes, err);
}

const tiff_dialect imagej_dialect = {"ImageJ", .hints.palette_is_lut = true,
                                     .recognizes = recognizes, .describe = describe};
