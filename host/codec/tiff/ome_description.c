#include "codec/tiff/ome_description.h"

#include "base/log.h"
#include "base/number_text.h"
#include "base/text_buffer.h"
#include "codec/tiff/units.h"
#include "image/lut.h"

#include <stdlib.h>
#include <string.h>

static bool has_pixel_size(const imf_image *shape)
{
    return unit_ome_length(shape->unit) && unit_ome_length(shape->y_unit);
}

/* NULL if OME can name every unit. */
static const char *unknown_unit(const imf_image *shape)
{
    if (shape->unit && strcmp(shape->unit, UNIT_PIXEL) != 0 && !has_pixel_size(shape))
        return unit_ome_length(shape->unit) ? shape->y_unit : shape->unit;
    if (shape->pixel_depth > 0 && shape->z_unit && !unit_ome_length(shape->z_unit))
        return shape->z_unit;
    if (shape->frame_interval > 0 && !unit_ome_time(image_time_unit(shape)))
        return shape->time_unit;
    return NULL;
}

void ome_drop_unstorable(image_info *info, const char *name)
{
    imf_image *shape = &info->shape;
    if (shape->values)
        log_line(LOG_NOTICE, "%s: OME-TIFF cannot hold the intensity calibration; a .tif keeps it",
                 name);
    if (unknown_unit(shape))
        log_line(LOG_NOTICE, "%s: OME-TIFF cannot hold sizes in '%s'; a .tif keeps them", name,
                 unknown_unit(shape));
    if (shape->origin_x != 0 || shape->origin_y != 0 || shape->origin_z != 0)
        log_line(LOG_NOTICE, "%s: OME-TIFF cannot hold the origin of coordinates; a .tif keeps it",
                 name);
    if (shape->unit && strcmp(shape->unit, UNIT_PIXEL) != 0 && !has_pixel_size(shape)) {
        shape->unit = shape->y_unit = NULL;
        shape->x_dpi = shape->y_dpi = 0;
    }
    info->value_formula = NULL;
    memset(info->attachments, 0, sizeof info->attachments);

    /* TIFF's own tags hold one palette for 8 bits, and min-is-white for any depth. */
    if (shape->type == IMF_U8 && shape->lut_count == 1)
        return;
    const bool inverts = (shape->flags & IMF_IMAGE_INVERTING_LUT) != 0;
    image_set_luts(shape, lut_inverted_gray(), inverts ? 1 : 0);
}

static const char *type_name(const imf_image *shape)
{
    if (shape->type == IMF_F32)
        return "float";
    if (shape->type == IMF_U8)
        return "uint8";
    return image_is_signed(shape) ? "int16" : "uint16";
}

static void put_quantity(FILE *out, const char *name, double size, const char *ome_unit)
{
    if (size > 0 && ome_unit)
        fprintf(out, " %s=\"%s\" %sUnit=\"%s\"", name, number_format(size).text, name, ome_unit);
}

static void put_description(FILE *out, const imf_image *shape)
{
    static const char schema[] = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
    const int samples = image_plane_count(shape);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
            "<OME xmlns=\"%s\" xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\""
            " xsi:schemaLocation=\"%s %s/ome.xsd\" Creator=\"imgfilter\">",
            schema, schema, schema);
    fprintf(out,
            "<Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"%s\""
            " SizeX=\"%d\" SizeY=\"%d\" SizeC=\"%lld\" SizeZ=\"%d\" SizeT=\"%d\""
            " BigEndian=\"false\" Interleaved=\"%s\"",
            type_name(shape), shape->width, shape->height, (long long)shape->channels * samples,
            shape->depth, shape->frames, samples > 1 ? "true" : "false");
    if (has_pixel_size(shape)) {
        put_quantity(out, "PhysicalSizeX", shape->pixel_width, unit_ome_length(shape->unit));
        put_quantity(out, "PhysicalSizeY", shape->pixel_height, unit_ome_length(shape->y_unit));
    }
    put_quantity(out, "PhysicalSizeZ", shape->pixel_depth, unit_ome_length(image_z_unit(shape)));
    put_quantity(out, "TimeIncrement", shape->frame_interval,
                 unit_ome_time(image_time_unit(shape)));
    fputc('>', out);

    for (int32_t c = 0; c < shape->channels; c++)
        fprintf(out, "<Channel ID=\"Channel:0:%d\" SamplesPerPixel=\"%d\"/>", c, samples);
    fprintf(out, "<TiffData IFD=\"0\" PlaneCount=\"%d\"/></Pixels></Image></OME>",
            imf_slice_count(shape));
}

const char *ome_description_format(const imf_image *shape, arena *memory)
{
    text_buffer buffer;
    error no_memory;
    const char *kept = NULL;
    if (text_buffer_open(&buffer, &no_memory)) {
        put_description(buffer.out, shape);
        if (text_buffer_close(&buffer, &no_memory))
            kept = arena_strdup(memory, buffer.text);
    }
    free(buffer.text);
    return kept;
}
