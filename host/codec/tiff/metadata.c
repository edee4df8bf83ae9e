#include "codec/tiff/metadata.h"

#include "codec/bytes.h"
#include "codec/tiff/attachments.h"
#include "codec/tiff/description.h"
#include "codec/tiff/ome.h"
#include "codec/tiff/raw_tags.h"

#include <string.h>

/* libtiff would round it to a float, and measurements would differ from ImageJ's. */
static double read_resolution(const tiff_handle *handle, uint16_t tag, arena *memory)
{
    const blob value = tiff_raw_tag(handle, tag, TIFF_RATIONAL, memory);
    const bool big_endian = TIFFIsBigEndian(handle->tiff);
    const uint32_t denominator = value.size ? load_uint(value.data + 4, 4, big_endian) : 0;
    return denominator ? (double)load_uint(value.data, 4, big_endian) / denominator : 0;
}

/* To ImageJ any resolution with a unit is a calibration, except the 72 dpi that programs write
 * when they know of none. */
static void read_calibration(const tiff_handle *handle, imf_image *shape, arena *memory)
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
static void settle_calibration(imf_image *shape)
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

/* TIFF has no smaller unit than the centimetre, so ImageJ takes fine pixels for a microscope's. */
static void prefer_microns(image_info *info)
{
    imf_image *shape = &info->shape;
    if (!shape->unit || strcmp(shape->unit, "cm") != 0 || shape->pixel_width > 0.001)
        return;
    shape->unit = shape->y_unit = UNIT_MICRON;
    shape->pixel_width *= 1e4;
    shape->pixel_height *= 1e4;
    if (!shape->z_unit && shape->pixel_depth != 1)
        shape->pixel_depth *= 1e4;
}

static bool read_imagej_metadata(const tiff_handle *handle, const char *description,
                                 image_info *info, arena *memory)
{
    const packed_attachments packed = {
        .sizes = tiff_raw_tag(handle, TAG_ATTACHMENT_SIZES, TIFF_LONG, memory),
        .data = tiff_raw_tag(handle, TAG_ATTACHMENTS, TIFF_BYTE, memory)};
    return description_parse(description, info, memory) &&
           attachments_unpack(packed, TIFFIsBigEndian(handle->tiff), info, memory);
}

bool tiff_read_metadata(decoder *d, const tiff_handle *handle, const char *description, error *err)
{
    image_info *info = &d->source.info;
    read_calibration(handle, &info->shape, &d->memory);
    if (!(description_is_imagej(description)
              ? read_imagej_metadata(handle, description, info, &d->memory)
              : ome_parse(description, info, &d->memory)))
        return fail_memory(err);
    settle_calibration(&info->shape);
    prefer_microns(info);

    info->icc_profile = tiff_raw_tag(handle, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, &d->memory);
    if (info->icc_profile.size == 0)
        info->icc_profile = tiff_raw_tag(handle, TIFFTAG_ICCPROFILE, TIFF_BYTE, &d->memory);
    return true;
}
