#include "codec/roi/roi.h"

#include "codec/bytes.h"
#include "codec/roi/layout.h"

#include <stdlib.h>
#include <string.h>

/* Returns the place after it. */
static uint8_t *put_f32(uint8_t *at, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    store_be(at, 4, bits);
    return at + sizeof bits;
}

static size_t vertex_count(const imf_roi *r)
{
    return (size_t)r->loop_ends[r->loop_count - 1];
}

/* Each vertex has an operation and two coordinates, and each loop a closing operation. */
static size_t path_length(const imf_roi *r)
{
    return 3 * vertex_count(r) + (size_t)r->loop_count;
}

static void put_path(uint8_t *file, const imf_roi *r)
{
    store_be(file + AT_PATH_LENGTH, 4, (uint32_t)path_length(r));
    uint8_t *at = file + ROI_HEADER_SIZE;
    for (int32_t loop = 0, first = 0; loop < r->loop_count; first = r->loop_ends[loop++]) {
        for (int32_t i = first; i < r->loop_ends[loop]; i++) {
            at = put_f32(at, i == first ? PATH_MOVE : PATH_LINE);
            at = put_f32(at, r->vertices[i].x);
            at = put_f32(at, r->vertices[i].y);
        }
        at = put_f32(at, PATH_CLOSE);
    }
}

static void put_polygon(uint8_t *file, const imf_roi *r)
{
    const size_t count = vertex_count(r);
    if (count <= UINT16_MAX)
        store_be(file + AT_COUNT, 2, (uint32_t)count);
    else
        store_be(file + AT_LONG_COUNT, 4, (uint32_t)count);
    uint8_t *xs = file + ROI_HEADER_SIZE, *ys = xs + 2 * count;
    for (size_t i = 0; i < count; i++) {
        store_be(xs + 2 * i, 2, (uint32_t)((int32_t)r->vertices[i].x - r->uncut_bounds.x));
        store_be(ys + 2 * i, 2, (uint32_t)((int32_t)r->vertices[i].y - r->uncut_bounds.y));
    }
}

static void put_header(uint8_t *file, const imf_roi *r)
{
    const imf_rect bounds = r->uncut_bounds;
    memcpy(file, ROI_MAGIC, sizeof ROI_MAGIC);
    store_be(file + AT_VERSION, 2, ROI_VERSION);
    file[AT_TYPE] = r->kind == IMF_ROI_TRACED ? TYPE_TRACED : TYPE_RECTANGLE;
    store_be(file + AT_TOP, 2, (uint32_t)bounds.y);
    store_be(file + AT_LEFT, 2, (uint32_t)bounds.x);
    store_be(file + AT_BOTTOM, 2, (uint32_t)(bounds.y + bounds.height));
    store_be(file + AT_RIGHT, 2, (uint32_t)(bounds.x + bounds.width));
}

uint8_t *roi_format(const stored_roi *r, size_t *size)
{
    const imf_roi *shape = &r->abi;
    size_t second = ROI_HEADER_SIZE;
    if (shape->kind == IMF_ROI_COMPOSITE)
        second += 4 * path_length(shape);
    else if (shape->kind == IMF_ROI_TRACED)
        second += 4 * vertex_count(shape);
    const size_t name = second + ROI_HEADER_SIZE, name_length = strlen(shape->name);
    *size = name + 2 * name_length;
    uint8_t *file = calloc(*size, 1);
    if (!file)
        return NULL;

    put_header(file, shape);
    if (shape->kind == IMF_ROI_COMPOSITE)
        put_path(file, shape);
    else if (shape->kind == IMF_ROI_TRACED)
        put_polygon(file, shape);
    store_be(file + AT_POSITION, 4, (uint32_t)r->position);
    store_be(file + AT_SECOND_HEADER, 4, (uint32_t)second);
    store_be(file + second + AT_CHANNEL, 4, (uint32_t)r->channel);
    store_be(file + second + AT_PLANE, 4, (uint32_t)r->plane);
    store_be(file + second + AT_FRAME, 4, (uint32_t)r->frame);
    store_be(file + second + AT_NAME, 4, (uint32_t)name);
    store_be(file + second + AT_NAME_LENGTH, 4, (uint32_t)name_length);
    for (size_t i = 0; i < name_length; i++)
        store_be(file + name + 2 * i, 2, (uint8_t)shape->name[i]);
    return file;
}
