#include "cli/commands.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

static double shown_value(const imf_image *shape, double held)
{
    return shape->flags & IMF_IMAGE_SIGNED ? held - 32768 : held;
}

static void put_known(json *j, const char *key, bool known, double value)
{
    if (known)
        json_number(j, key, value);
    else
        json_string(j, key, NULL);
}

static void put_json(const char *path, file_format format, const image_info *info)
{
    const imf_image *shape = &info->shape;
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_string(&j, "file", path);
    json_string(&j, "format", format_name(format));
    json_number(&j, "width", shape->width);
    json_number(&j, "height", shape->height);
    json_string(&j, "type", image_type_name(image_type_bit(shape)));
    json_bool(&j, "signed", shape->flags & IMF_IMAGE_SIGNED);
    json_bool(&j, "alpha", image_has_alpha(shape));
    json_number(&j, "slices", imf_slice_count(shape));
    json_number(&j, "channels", shape->channels);
    json_number(&j, "depth", shape->depth);
    json_number(&j, "frames", shape->frames);
    json_string(&j, "unit", shape->unit);
    json_string(&j, "y_unit", shape->y_unit);
    put_known(&j, "pixel_width", shape->unit, shape->pixel_width);
    put_known(&j, "pixel_height", shape->unit, shape->pixel_height);
    put_known(&j, "x_dpi", shape->x_dpi > 0, shape->x_dpi);
    put_known(&j, "y_dpi", shape->y_dpi > 0, shape->y_dpi);
    put_known(&j, "range_low", info->range.known, shown_value(shape, info->range.low));
    put_known(&j, "range_high", info->range.known, shown_value(shape, info->range.high));
    json_bool(&j, "icc_profile", info->icc_profile.size > 0);
    json_end_object(&j);
}

static void put_text(const char *path, file_format format, const image_info *info)
{
    const imf_image *shape = &info->shape;
    char more[512] = "";
    if (imf_slice_count(shape) > 1)
        text_append(more, sizeof more, ", %d slices", imf_slice_count(shape));
    if (imf_slice_count(shape) > shape->depth)
        text_append(more, sizeof more, " (channels %d, depth %d, frames %d)", shape->channels,
                    shape->depth, shape->frames);
    if (shape->unit && strcmp(shape->unit, shape->y_unit) != 0)
        text_append(more, sizeof more, ", pixels of %g %s x %g %s", shape->pixel_width, shape->unit,
                    shape->pixel_height, shape->y_unit);
    else if (shape->unit)
        text_append(more, sizeof more, ", pixels of %g x %g %s", shape->pixel_width,
                    shape->pixel_height, shape->unit);
    if (shape->x_dpi > 0 && shape->y_dpi != shape->x_dpi)
        text_append(more, sizeof more, ", %.5g x %.5g dpi", shape->x_dpi, shape->y_dpi);
    else if (shape->x_dpi > 0)
        text_append(more, sizeof more, ", %.5g dpi", shape->x_dpi);
    if (info->range.known)
        text_append(more, sizeof more, ", display range %g to %g",
                    shown_value(shape, info->range.low), shown_value(shape, info->range.high));
    if (info->icc_profile.size)
        text_append(more, sizeof more, ", ICC profile");
    text_print(stdout, "%s: %s, %d x %d, %s%s%s%s", path, format_name(format), shape->width,
               shape->height, shape->flags & IMF_IMAGE_SIGNED ? "signed " : "",
               image_type_name(image_type_bit(shape)), image_has_alpha(shape) ? " with alpha" : "",
               more);
}

bool command_info(context *c, error *err)
{
    const options *o = &c->options;
    if (o->word_count == 0)
        return context_fail_usage(c, "name a file", err);

    for (int i = 0; i < o->word_count; i++) {
        file_format format;
        image_source *source = codec_open(o->words[i], &o->image.read, &format, err);
        if (source) {
            (o->json ? put_json : put_text)(o->words[i], format, &source->info);
            source->close(source);
        } else {
            log_line(LOG_ERROR, "%s", err->message);
            c->exit_status = error_exit_status(err->status);
        }
    }
    return true;
}
