#include "codec/tiff/metadata.h"

#include "codec/bytes.h"
#include "codec/tiff/attachments.h"
#include "codec/tiff/description.h"

#include <string.h>

/* libtiff would round a resolution to a float, and measurements would differ from ImageJ's. */
static double read_resolution(const tiff_handle *handle, uint16_t tag, arena *memory)
{
    const blob value = tiff_raw_tag(handle, tag, TIFF_RATIONAL, memory);
    const bool big_endian = TIFFIsBigEndian(handle->tiff);
    const uint32_t denominator = value.size ? load_uint(value.data + 4, 4, big_endian) : 0;
    return denominator ? (double)load_uint(value.data, 4, big_endian) / denominator : 0;
}

/* To ImageJ any resolution with a unit is a calibration, except the 72 dpi that programs write
 * when they know of none. */
static void read_resolution_tags(const tiff_handle *handle, imf_image *shape, arena *memory)
{
    const double x = read_resolution(handle, TIFFTAG_XRESOLUTION, memory);
    const double y = read_resolution(handle, TIFFTAG_YRESOLUTION, memory);
    if (x == 0)
        return;
    uint16_t unit = 0;
    TIFFGetField(handle->tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    const double per_inch = unit == RESUNIT_CENTIMETER ? 2.54 : unit == RESUNIT_NONE ? 0 : 1;
    shape->x_dpi = x * per_inch;
    shape->y_dpi = (y ? y : x) * per_inch;
    if (unit == RESUNIT_INCH && x == 72)
        return;
    shape->pixel_width = 1 / x;
    shape->pixel_height = y ? 1 / y : 1;
    if (unit == RESUNIT_INCH || unit == RESUNIT_CENTIMETER)
        shape->unit = unit == RESUNIT_INCH ? "inch" : "cm";
    else if (unit == RESUNIT_NONE)
        shape->unit = UNIT_PIXEL;
}

/* Sizes without a unit count for nothing, and so does a pixel that measures one pixel. */
static void drop_empty_calibration(imf_image *shape)
{
    if (!shape->unit) {
        shape->pixel_width = shape->pixel_height = 1;
        shape->unit = UNIT_PIXEL;
    }
    const bool is_plain = shape->pixel_width == 1 && shape->pixel_height == 1 &&
                          shape->origin_x == 0 && shape->origin_y == 0;
    if (is_plain && (strcmp(shape->unit, UNIT_PIXEL) == 0 || strcmp(shape->unit, "pixels") == 0))
        shape->unit = shape->y_unit = NULL;
    else if (!shape->y_unit)
        shape->y_unit = shape->unit;
}

/* TIFF has no smaller unit than the centimetre, so ImageJ takes fine pixels for a microscope's. In
 * its own files the centimetre may be the user's choice, and the pixels must be finer still. */
static void prefer_microns(imf_image *shape, bool is_from_imagej)
{
    const double widest = is_from_imagej ? 0.0001 : 0.001;
    if (!shape->unit || strcmp(shape->unit, "cm") != 0 || shape->pixel_width > widest)
        return;
    if (!shape->y_unit)
        shape->y_unit = shape->unit;
    shape->unit = UNIT_MICRON;
    shape->pixel_width *= 1e4;
    if (strcmp(shape->y_unit, "cm") == 0) {
        shape->y_unit = UNIT_MICRON;
        shape->pixel_height *= 1e4;
    }
    if (!shape->z_unit && shape->pixel_depth != 1)
        shape->pixel_depth *= 1e4;
}

/* An area is labelled with one unit, so both sides of a pixel must be measured in it. */
static void unify_units(imf_image *shape)
{
    const quantity height =
        quantity_in((quantity){shape->pixel_height, shape->y_unit}, shape->unit);
    shape->pixel_height = height.size;
    shape->y_unit = height.unit;
}

static void apply_pixel_size(const calibration *c, imf_image *shape)
{
    const quantity height = quantity_is_known(c->height) ? c->height : c->width;
    shape->pixel_width = c->width.size;
    shape->pixel_height = height.size;
    shape->unit = c->width.unit;
    shape->y_unit = height.unit;
}

static void apply_depth_and_time(const calibration *c, imf_image *shape)
{
    if (quantity_is_known(c->depth)) {
        const quantity depth = quantity_in(c->depth, shape->unit);
        shape->pixel_depth = depth.size;
        if (!shape->unit || strcmp(depth.unit, shape->unit) != 0)
            shape->z_unit = depth.unit;
    }
    if (quantity_is_known(c->frame_interval)) {
        shape->frame_interval = c->frame_interval.size;
        if (strcmp(c->frame_interval.unit, UNIT_SECOND) != 0)
            shape->time_unit = c->frame_interval.unit;
    }
}

/* The labels are stored in the order of the pages. */
static bool reorder_labels(const plane_table *planes, blob_list *labels, arena *memory)
{
    if (labels->count != (size_t)planes->count || planes->has_split_samples)
        return true;
    blob *reordered = arena_alloc(memory, labels->count, sizeof *reordered);
    if (!reordered)
        return false;
    for (int32_t i = 0; i < planes->count; i++) {
        const size_t stored = (size_t)planes->places[i].page + planes->places[i].planes_before;
        if (stored >= labels->count)
            return true;
        reordered[i] = labels->items[stored];
    }
    labels->items = reordered;
    return true;
}

static bool read_imagej_metadata(const tiff_handle *handle, const image_layout *layout,
                                 image_info *info, arena *memory)
{
    const packed_attachments packed = {
        .sizes = tiff_raw_tag(handle, TAG_ATTACHMENT_SIZES, TIFF_LONG, memory),
        .data = tiff_raw_tag(handle, TAG_ATTACHMENTS, TIFF_BYTE, memory)};
    if (!description_parse(layout->imagej_description, info, memory) ||
        !attachments_unpack(packed, TIFFIsBigEndian(handle->tiff), info, memory))
        return false;
    return reorder_labels(&layout->planes, &info->attachments[ATTACHMENT_SLICE_LABELS], memory);
}

bool tiff_read_metadata(decoder *d, const tiff_handle *handle, const image_layout *layout,
                        error *err)
{
    image_info *info = &d->source.info;
    const calibration *c = &layout->calibration;
    if (!c->ignores_resolution)
        read_resolution_tags(handle, &info->shape, &d->memory);
    if (layout->imagej_description && !read_imagej_metadata(handle, layout, info, &d->memory))
        return fail_memory(err);
    prefer_microns(&info->shape, layout->imagej_description != NULL);
    if (quantity_is_known(c->width))
        apply_pixel_size(c, &info->shape);
    drop_empty_calibration(&info->shape);
    unify_units(&info->shape);
    apply_depth_and_time(c, &info->shape);

    info->icc_profile = tiff_raw_tag(handle, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, &d->memory);
    if (info->icc_profile.size == 0)
        info->icc_profile = tiff_raw_tag(handle, TIFFTAG_ICCPROFILE, TIFF_BYTE, &d->memory);
    return true;
}
