#include "codec/pixels/orientation.h"

#include "base/parallel.h"
#include "codec/bytes.h"
#include "codec/pixels/interleave.h"
#include "codec/pixels/vectorise.h"

#include <string.h>

/* The side of the squares that are turned one at a time, so that both ends stay in the cache. */
enum { TILE = 64 };

static bool transposes(int orientation)
{
    return orientation >= 5 && orientation <= 8;
}

void orientation_apply_to_shape(int orientation, imf_image *shape)
{
    if (!transposes(orientation))
        return;
    const imf_image old = *shape;
    shape->width = old.height;
    shape->height = old.width;
    shape->pixel_width = old.pixel_height;
    shape->pixel_height = old.pixel_width;
    shape->origin_x = old.origin_y;
    shape->origin_y = old.origin_x;
    shape->x_dpi = old.y_dpi;
    shape->y_dpi = old.x_dpi;
}

typedef struct turn {
    const slice *stored, *upright;
    orientation_steps steps;
} turn;

/* One plane's part of a tile. */
typedef struct area {
    const uint8_t *from; /* the stored pixel that goes to its top left */
    uint8_t *to;
    int64_t right, down, pitch;
    int width, height;
} area;

ALWAYS_INLINE void copy_samples(const uint8_t *restrict from, int64_t step, uint8_t *restrict to,
                                int count, int64_t sample_bytes)
{
    for (int x = 0; x < count; x++)
        memcpy(to + x * sample_bytes, from + x * step, sample_bytes);
}

ALWAYS_INLINE void turn_samples(area a, int64_t sample_bytes)
{
    for (int y = 0; y < a.height; y++, a.from += a.down, a.to += a.pitch) {
        /* As a constant, the step of a mirrored row lets it vectorise. */
        if (a.right == -sample_bytes)
            copy_samples(a.from, -sample_bytes, a.to, a.width, sample_bytes);
        else
            copy_samples(a.from, a.right, a.to, a.width, sample_bytes);
    }
}

ALWAYS_INLINE void shuffle_halves(const uint8_t *restrict from, uint8_t *restrict to)
{
    for (int i = 0; i < TILE * TILE / 2; i++) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[TILE * TILE / 2 + i];
    }
}

/* For photographs taken upright. A perfect shuffle rotates the bits of each byte's index, so one
 * for each bit of a row's length exchanges rows and columns. */
ALWAYS_INLINE void transpose_bytes(area a)
{
    uint8_t tile[TILE * TILE], shuffled[TILE * TILE];
    const int first_row = a.down < 0 ? TILE - 1 : 0;
    for (int x = 0; x < TILE; x++)
        memcpy(tile + x * TILE, a.from + x * a.right - first_row, TILE);
    for (int span = 1; span < TILE; span *= 4) {
        shuffle_halves(tile, shuffled);
        shuffle_halves(shuffled, tile);
    }
    for (int y = 0; y < TILE; y++)
        memcpy(a.to + y * a.pitch, tile + (y ^ first_row) * TILE, TILE);
}

ALWAYS_INLINE void turn_area_loop(area a, imf_type type)
{
    if (type == IMF_U8 && (a.down == 1 || a.down == -1) && a.width == TILE && a.height == TILE)
        transpose_bytes(a);
    else if (type == IMF_U8)
        turn_samples(a, 1);
    else if (type == IMF_U16)
        turn_samples(a, 2);
    else
        turn_samples(a, 4);
}

static void turn_area(area a, imf_type type);
VECTORISED(turn_area, (area a, imf_type type), (a, type))

static void turn_band(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const turn *t = context;
    const imf_buffer *colors = &t->upright->colors;
    const int32_t y = (int32_t)(index * TILE);
    for (int plane = 0; plane < slice_plane_count(t->upright); plane++) {
        const uint8_t *from =
            (uint8_t *)slice_row(t->stored, plane, 0) + t->steps.origin + y * t->steps.down;
        uint8_t *to = slice_row(t->upright, plane, y);
        for (int64_t x = 0; x < colors->width; x += TILE)
            turn_area(
                (area){.from = from + x * t->steps.right,
                       .to = to + x * imf_type_size(colors->type),
                       .right = t->steps.right,
                       .down = t->steps.down,
                       .pitch = plane < colors->depth ? colors->pitch : t->upright->alpha.pitch,
                       .width = (int)smaller(TILE, colors->width - x),
                       .height = (int)smaller(TILE, colors->height - y)},
                colors->type);
    }
}

orientation_steps orientation_steps_of(int orientation, const imf_buffer *stored)
{
    const bool mirrors =
        orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flips = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    const bool swaps = transposes(orientation);
    const int64_t sample = imf_type_size(stored->type), row = stored->pitch;
    orientation_steps steps = {.right = swaps ? row : sample, .down = swaps ? sample : row};
    if (mirrors) {
        steps.origin += ((swaps ? stored->height : stored->width) - 1) * steps.right;
        steps.right = -steps.right;
    }
    if (flips) {
        steps.origin += ((swaps ? stored->width : stored->height) - 1) * steps.down;
        steps.down = -steps.down;
    }
    return steps;
}

void orientation_apply(int orientation, const slice *stored, const slice *upright)
{
    turn t = {stored, upright, orientation_steps_of(orientation, &stored->colors)};
    parallel_for(divide_up(upright->colors.height, TILE), turn_band, &t);
}
