#include "cli/commands.h"

#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "image/lut.h"

#include <string.h>

/* Signed samples are held with an offset. */
static double stored_value(const imf_image *shape, double held)
{
    return held - image_zero(shape);
}

static void put_known(json *j, const char *key, bool known, double value)
{
    if (known)
        json_number(j, key, value);
    else
        json_string(j, key, NULL);
}

/* NULL for none. */
static const char *lut_name(const imf_image *shape)
{
    if (shape->lut_count == 0)
        return NULL;
    if (shape->flags & IMF_IMAGE_INVERTING_LUT)
        return "inverting";
    for (int32_t i = 0; i < shape->lut_count; i++)
        if (!lut_is_gray(&shape->luts[i]))
            return "color";
    return "gray";
}

static void put_image_json(json *j, const image_source *source, int32_t series)
{
    const image_info *info = &source->info;
    const imf_image *shape = &info->shape;
    json_number(j, "width", shape->width);
    json_number(j, "height", shape->height);
    json_string(j, "type", image_type_name(image_type_bit(shape)));
    json_bool(j, "signed", shape->flags & IMF_IMAGE_SIGNED);
    json_bool(j, "alpha", image_has_alpha(shape));
    json_number(j, "slices", imf_slice_count(shape));
    json_number(j, "channels", shape->channels);
    json_number(j, "depth", shape->depth);
    json_number(j, "frames", shape->frames);
    json_string(j, "unit", shape->unit);
    json_string(j, "y_unit", shape->y_unit);
    put_known(j, "pixel_width", shape->unit, shape->pixel_width);
    put_known(j, "pixel_height", shape->unit, shape->pixel_height);
    const bool has_depth = shape->pixel_depth > 0, has_interval = shape->frame_interval > 0;
    put_known(j, "pixel_depth", has_depth, shape->pixel_depth);
    json_string(j, "z_unit", has_depth ? image_z_unit(shape) : NULL);
    put_known(j, "frame_interval", has_interval, shape->frame_interval);
    json_string(j, "time_unit", has_interval ? image_time_unit(shape) : NULL);
    put_known(j, "x_dpi", shape->x_dpi > 0, shape->x_dpi);
    put_known(j, "y_dpi", shape->y_dpi > 0, shape->y_dpi);
    put_known(j, "range_low", info->range.known, stored_value(shape, info->range.low));
    put_known(j, "range_high", info->range.known, stored_value(shape, info->range.high));
    json_bool(j, "icc_profile", info->icc_profile.size > 0);
    json_string(j, "lookup_table", lut_name(shape));
    json_number(j, "series", series);
    json_string(j, "series_name", source->series_name);
    json_begin_array(j, "other_files");
    for (int32_t i = 0; i < source->other_file_count; i++)
        json_string(j, NULL, source->other_files[i]);
    json_end_array(j);
}

typedef struct line {
    char text[1024];
} line;

#define append(to, ...) text_append((to)->text, sizeof(to)->text, __VA_ARGS__)

static void append_calibration(line *l, const imf_image *shape)
{
    if (shape->unit && strcmp(shape->unit, shape->y_unit) != 0)
        append(l, ", pixels of %g %s x %g %s", shape->pixel_width, shape->unit, shape->pixel_height,
               shape->y_unit);
    else if (shape->unit)
        append(l, ", pixels of %g x %g %s", shape->pixel_width, shape->pixel_height, shape->unit);
    if (shape->pixel_depth > 0)
        append(l, ", voxel depth %g %s", shape->pixel_depth,
               image_z_unit(shape) ? image_z_unit(shape) : "pixel");
    if (shape->frame_interval > 0)
        append(l, ", frame interval %g %s", shape->frame_interval, image_time_unit(shape));
    if (shape->x_dpi > 0 && shape->y_dpi != shape->x_dpi)
        append(l, ", %.5g x %.5g dpi", shape->x_dpi, shape->y_dpi);
    else if (shape->x_dpi > 0)
        append(l, ", %.5g dpi", shape->x_dpi);
}

static line describe_image(const image_source *source)
{
    const image_info *info = &source->info;
    const imf_image *shape = &info->shape;
    line l = {""};
    append(&l, "%d x %d, %s%s%s", shape->width, shape->height,
           image_is_signed(shape) ? "signed " : "", image_type_name(image_type_bit(shape)),
           image_has_alpha(shape) ? " with alpha" : "");
    if (imf_slice_count(shape) > 1)
        append(&l, ", %d slices", imf_slice_count(shape));
    if (imf_slice_count(shape) > shape->depth)
        append(&l, " (channels %d, depth %d, frames %d)", shape->channels, shape->depth,
               shape->frames);
    append_calibration(&l, shape);
    if (info->range.known)
        append(&l, ", display range %g to %g", stored_value(shape, info->range.low),
               stored_value(shape, info->range.high));
    if (lut_name(shape))
        append(&l, ", %s lookup table%s", lut_name(shape), shape->lut_count > 1 ? "s" : "");
    if (info->icc_profile.size)
        append(&l, ", ICC profile");
    if (source->other_file_count > 0)
        append(&l, ", with %d other file%s", source->other_file_count,
               source->other_file_count == 1 ? "" : "s");
    return l;
}

/* Prints one of several images: as an item of an array if there is `j`, or else as a line. */
static void put_series(json *j, const image_source *source, int32_t series)
{
    if (j) {
        json_begin_object(j, NULL);
        put_image_json(j, source, series);
        json_end_object(j);
    } else if (source->series_name) {
        text_print(stdout, "  series %d, '%s': %s", series, source->series_name,
                   describe_image(source).text);
    } else {
        text_print(stdout, "  series %d: %s", series, describe_image(source).text);
    }
}

static void report_failure(invocation *inv, const error *err)
{
    log_line(LOG_ERROR, "%s", err->message);
    inv->exit_status = error_exit_status(err->status);
}

/* Each image after the first needs the file opened again, which standard input does not allow. */
static void list_series(invocation *inv, const char *path, const image_source *first, json *j)
{
    put_series(j, first, 1);
    read_options each = inv->options.image.read;
    const int32_t count = path_is_dash(path) ? 1 : first->series_count;
    for (each.series = 2; each.series <= count; each.series++) {
        error err;
        image_source *source = codec_open(path, &each, NULL, &err);
        if (!source) {
            error_add_context(&err, "series %d", each.series);
            report_failure(inv, &err);
            continue;
        }
        put_series(j, source, each.series);
        source->close(source);
    }
}

static void put_json(invocation *inv, const char *path, file_format format,
                     const image_source *source)
{
    const int32_t series = inv->options.image.read.series;
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_string(&j, "file", path);
    json_string(&j, "format", format_name(format));
    json_string(&j, "dialect", source->dialect);
    put_image_json(&j, source, series == SERIES_ALL ? 1 : series);
    json_number(&j, "series_count", source->series_count);
    if (series == SERIES_ALL && source->series_count > 1) {
        json_begin_array(&j, "all_series");
        list_series(inv, path, source, &j);
        json_end_array(&j);
    }
    json_end_object(&j);
}

static void put_text(invocation *inv, const char *path, file_format format,
                     const image_source *source)
{
    const int32_t series = inv->options.image.read.series;
    line kind = {""};
    append(&kind, "%s", format_name(format));
    if (source->dialect)
        append(&kind, " (%s)", source->dialect);
    if (source->series_count == 1) {
        text_print(stdout, "%s: %s, %s", path, kind.text, describe_image(source).text);
        return;
    }
    text_print(stdout, "%s: %s, %d series", path, kind.text, source->series_count);
    if (series == SERIES_ALL)
        list_series(inv, path, source, NULL);
    else
        put_series(NULL, source, series);
}

bool command_info(invocation *inv, error *err)
{
    options *o = &inv->options;
    if (o->word_count == 0)
        return invocation_fail_usage(inv, "name a file", err);
    if (o->image.read.series == SERIES_UNSAID)
        o->image.read.series = SERIES_ALL;

    for (int i = 0; i < o->word_count; i++) {
        file_format format;
        image_source *source = codec_open(o->words[i], &o->image.read, &format, err);
        if (!source) {
            report_failure(inv, err);
            continue;
        }
        if (o->json)
            put_json(inv, o->words[i], format, source);
        else
            put_text(inv, o->words[i], format, source);
        source->close(source);
    }
    return true;
}
