#include "codec/tiff/tags.h"

#include "codec/tiff/attachments.h"
#include "codec/tiff/description.h"
#include "image/lut.h"

#include <math.h>
#include <string.h>
#include <tiff.h>

static void set_for_each_sample(tiff_directory *d, uint16_t tag, int samples, uint16_t value)
{
    const uint16_t values[] = {value, value, value, value};
    directory_set(d, tag, FIELD_SHORT, values, samples * sizeof value);
}

bool tags_say_signed(const image_info *info)
{
    return image_is_signed(&info->shape) && !description_undoes_offset(info);
}

static void describe_samples(tiff_directory *d, const image_info *info)
{
    const imf_image *shape = &info->shape;
    const int samples = image_plane_count(shape);
    directory_set_number(d, TIFFTAG_SUBFILETYPE, FIELD_LONG, 0);
    directory_set_number(d, TIFFTAG_IMAGEWIDTH, FIELD_LONG, shape->width);
    directory_set_number(d, TIFFTAG_IMAGELENGTH, FIELD_LONG, shape->height);
    directory_set_number(d, TIFFTAG_SAMPLESPERPIXEL, FIELD_SHORT, samples);
    directory_set_number(d, TIFFTAG_PHOTOMETRIC, FIELD_SHORT,
                         shape->colors == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    set_for_each_sample(d, TIFFTAG_BITSPERSAMPLE, samples, 8 * imf_type_size(shape->type));
    if (shape->type == IMF_F32 || tags_say_signed(info))
        set_for_each_sample(d, TIFFTAG_SAMPLEFORMAT, samples,
                            shape->type == IMF_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT);
    if (samples > 1)
        directory_set_number(d, TIFFTAG_PLANARCONFIG, FIELD_SHORT, PLANARCONFIG_CONTIG);
    if (image_has_alpha(shape))
        directory_set_number(d, TIFFTAG_EXTRASAMPLES, FIELD_SHORT,
                             shape->flags & IMF_IMAGE_PREMULTIPLIED ? EXTRASAMPLE_ASSOCALPHA
                                                                    : EXTRASAMPLE_UNASSALPHA);
}

/* Stores the nearest fraction. Continued fractions recover exactly the one that an input held. The
 * terms stay below 2^31, since ImageJ reads them as signed. */
static void set_rational(tiff_directory *d, uint16_t tag, double value)
{
    value = fmin(fmax(value, 2.0 / INT32_MAX), INT32_MAX);
    double best[2] = {1, 0}, before[2] = {0, 1}, rest = value;
    do {
        const double whole = floor(rest);
        const double next[2] = {whole * best[0] + before[0], whole * best[1] + before[1]};
        if (!(next[0] <= INT32_MAX && next[1] <= INT32_MAX))
            break;
        memcpy(before, best, sizeof best);
        memcpy(best, next, sizeof best);
        rest = 1 / (rest - whole);
    } while (fabs(best[0] / best[1] - value) > value * 0x1p-51);
    directory_set(d, tag, FIELD_RATIONAL, (uint32_t[]){(uint32_t)best[0], (uint32_t)best[1]}, 8);
}

static void describe_resolution(tiff_directory *d, const imf_image *shape)
{
    if (!shape->unit && !(shape->x_dpi > 0 && shape->y_dpi > 0))
        return;
    const char *unit = shape->unit ? shape->unit : "inch";
    set_rational(d, TIFFTAG_XRESOLUTION, shape->unit ? 1 / shape->pixel_width : shape->x_dpi);
    set_rational(d, TIFFTAG_YRESOLUTION, shape->unit ? 1 / shape->pixel_height : shape->y_dpi);
    /* ImageJ ignores 72 pixels to TIFF's inch, but not to the description's. */
    const bool is_inch = strcmp(unit, "inch") == 0 && fabs(shape->pixel_width * 72 - 1) > 1e-12;
    int tiff_unit = RESUNIT_NONE;
    if (is_inch)
        tiff_unit = RESUNIT_INCH;
    else if (strcmp(unit, "cm") == 0)
        tiff_unit = RESUNIT_CENTIMETER;
    directory_set_number(d, TIFFTAG_RESOLUTIONUNIT, FIELD_SHORT, tiff_unit);
}

static bool describe_lut(tiff_directory *d, const image_info *info, arena *memory)
{
    const imf_lut *lut = info->shape.luts;
    if (info->shape.lut_count != 1 || image_plane_count(&info->shape) > 1)
        return true;
    if (info->shape.type == IMF_U8) {
        directory_set_number(d, TIFFTAG_PHOTOMETRIC, FIELD_SHORT, PHOTOMETRIC_PALETTE);
    } else if (memcmp(lut, lut_inverted_gray(), sizeof *lut) == 0) {
        directory_set_number(d, TIFFTAG_PHOTOMETRIC, FIELD_SHORT, PHOTOMETRIC_MINISWHITE);
        return true;
    }
    enum { MAP_SIZE = 3 * IMF_LUT_SIZE };
    uint16_t *map = arena_alloc(memory, MAP_SIZE, sizeof *map);
    if (!map)
        return false;
    for (size_t i = 0; i < MAP_SIZE; i++)
        map[i] = ((const uint8_t *)lut)[i] * 257;
    directory_set(d, TIFFTAG_COLORMAP, FIELD_SHORT, map, MAP_SIZE * sizeof *map);
    return true;
}

static bool describe_attachments(tiff_directory *d, const image_info *info,
                                 const display_range *channel_ranges, arena *memory)
{
    blob_list lists[ATTACHMENT_KINDS];
    memcpy(lists, info->attachments, sizeof lists);
    blob ranges = {0};
    if (channel_ranges)
        ranges = channel_ranges_pack(channel_ranges, info->shape.channels, memory);
    if (channel_ranges && !ranges.data)
        return false;
    lists[ATTACHMENT_CHANNEL_RANGES] = (blob_list){&ranges, channel_ranges ? 1 : 0};

    const int32_t lut_count = info->shape.lut_count;
    if (lut_count > 1) {
        blob *luts = arena_alloc(memory, lut_count, sizeof *luts);
        if (!luts)
            return false;
        for (int32_t c = 0; c < lut_count; c++)
            luts[c] = (blob){(const uint8_t *)&info->shape.luts[c], sizeof(imf_lut)};
        lists[ATTACHMENT_CHANNEL_LUTS] = (blob_list){luts, lut_count};
    }

    packed_attachments packed;
    if (!attachments_pack(lists, &packed, memory))
        return false;
    directory_set(d, TAG_ATTACHMENT_SIZES, FIELD_LONG, packed.sizes.data, packed.sizes.size);
    directory_set(d, TAG_ATTACHMENTS, FIELD_BYTE, packed.data.data, packed.data.size);
    return true;
}

bool tags_describe(tiff_directory *d, const image_info *info, const display_range *channel_ranges,
                   const char *description, arena *memory)
{
    describe_samples(d, info);
    describe_resolution(d, &info->shape);
    directory_set(d, TIFFTAG_IMAGEDESCRIPTION, FIELD_ASCII, description, strlen(description) + 1);
    directory_set(d, TIFFTAG_ICCPROFILE, FIELD_UNDEFINED, info->icc_profile.data,
                  info->icc_profile.size);
    if (!describe_lut(d, info, memory))
        return false;
    return describe_attachments(d, info, channel_ranges, memory);
}

void tags_describe_strips(tiff_directory *d, bool deflated, int32_t rows_per_strip, blob offsets,
                          blob sizes)
{
    directory_set_number(d, TIFFTAG_COMPRESSION, FIELD_SHORT,
                         deflated ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    directory_set_number(d, TIFFTAG_ROWSPERSTRIP, FIELD_LONG, rows_per_strip);
    directory_set(d, TIFFTAG_STRIPOFFSETS, directory_offset_type(d), offsets.data, offsets.size);
    directory_set(d, TIFFTAG_STRIPBYTECOUNTS, directory_offset_type(d), sizes.data, sizes.size);
}

void tags_trim(tiff_directory *d)
{
    directory_set(d, TAG_ATTACHMENT_SIZES, FIELD_LONG, NULL, 0);
    directory_set(d, TAG_ATTACHMENTS, FIELD_BYTE, NULL, 0);
}
