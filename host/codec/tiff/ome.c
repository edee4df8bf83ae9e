#include "codec/tiff/ome.h"

#include "base/number_text.h"
#include "base/text.h"
#include "codec/tiff/description.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct attribute {
    char text[32];
} attribute;

static const char *find_pixels_element(const char *xml)
{
    if (!strstr(xml, "openmicroscopy.org"))
        return NULL;
    for (const char *at = xml + 1; (at = strstr(at, "Pixels")); at++)
        if ((at[-1] == '<' || at[-1] == ':') && isspace((uint8_t)at[strlen("Pixels")]))
            return at;
    return NULL;
}

/* Empty if it is missing or too long. */
static attribute find_attribute(const char *element, const char *name)
{
    attribute value = {""};
    const char *end = element + strcspn(element, ">");
    const size_t length = strlen(name);
    for (const char *at = element + 1; at < end; at++) {
        if (!isspace((uint8_t)at[-1]) || strncmp(at, name, length) != 0 || at[length] != '=' ||
            (at[length + 1] != '"' && at[length + 1] != '\''))
            continue;
        const char *start = at + length + 2;
        const size_t size = strcspn(start, "\"'");
        if (size < sizeof value.text)
            memcpy(value.text, start, size);
        break;
    }
    return value;
}

/* 0 unless it is a positive number. */
static double find_size(const char *element, const char *name)
{
    const attribute value = find_attribute(element, name);
    double size;
    return number_parse(value.text, &size) && isfinite(size) && size > 0 ? size : 0;
}

static const char *find_unit(const char *element, const char *name, const char *otherwise,
                             arena *memory)
{
    const attribute unit = find_attribute(element, name);
    const bool is_micron = name_equals(unit.text, "&#181;m") || name_equals(unit.text, "&#xb5;m");
    return is_micron ? UNIT_MICRON : *unit.text ? arena_strdup(memory, unit.text) : otherwise;
}

static void parse_dimensions(const char *element, imf_image *shape)
{
    static const char axes[] = "CZT";
    const double sizes[] = {find_size(element, "SizeC") / image_plane_count(shape),
                            find_size(element, "SizeZ"), find_size(element, "SizeT")};
    if (sizes[0] * sizes[1] * sizes[2] != imf_slice_count(shape))
        return;

    /* Channels that share a page come first, whatever the order of the pages. */
    const attribute order = find_attribute(element, "DimensionOrder");
    const char *previous = order.text;
    for (int i = 0; i < 3; i++) {
        const char *place = strchr(order.text, axes[i]);
        if (sizes[i] != floor(sizes[i]))
            return;
        if (sizes[i] == (i == 0 ? shape->channels : 1))
            continue;
        if (!place || place < previous)
            return;
        previous = place;
    }
    shape->channels = (int32_t)sizes[0];
    shape->depth = (int32_t)sizes[1];
    shape->frames = (int32_t)sizes[2];
}

bool ome_parse(const char *xml, image_info *info, arena *memory)
{
    const char *element = find_pixels_element(xml);
    if (!element)
        return true;
    imf_image *shape = &info->shape;
    parse_dimensions(element, shape);

    shape->frame_interval = find_size(element, "TimeIncrement");
    const char *time_unit = find_unit(element, "TimeIncrementUnit", "", memory);
    if (!time_unit)
        return false;
    if (shape->frame_interval > 0 && *time_unit)
        shape->time_unit = time_unit;

    const double width = find_size(element, "PhysicalSizeX");
    const double height = find_size(element, "PhysicalSizeY");
    if (width == 0 || height == 0)
        return true;
    shape->pixel_width = width;
    shape->pixel_height = height;
    shape->unit = find_unit(element, "PhysicalSizeXUnit", UNIT_MICRON, memory);
    shape->y_unit = find_unit(element, "PhysicalSizeYUnit", UNIT_MICRON, memory);
    shape->pixel_depth = find_size(element, "PhysicalSizeZ");
    const char *z_unit = find_unit(element, "PhysicalSizeZUnit", UNIT_MICRON, memory);
    if (!shape->unit || !shape->y_unit || !z_unit)
        return false;
    if (shape->pixel_depth > 0 && strcmp(z_unit, shape->unit) != 0)
        shape->z_unit = z_unit;
    return true;
}
