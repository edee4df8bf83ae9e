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
    /* Bytes in a stored plane: to the upright top left, and for a step right or down from it. */
    int64_t origin, right, down;
} turn;

ALWAYS_INLINE void turn_rows(const turn *t, int plane, int32_t y0, int32_t y1, size_t sample_bytes)
{
    const uint8_t *origin = (const uint8_t *)slice_row(t->stored, plane, 0) + t->origin;
    const int64_t width = t->upright->colors.width, right = t->right;
    for (int64_t x0 = 0; x0 < width; x0 += TILE) {
        const int64_t x1 = smaller(x0 + TILE, width);
        for (int32_t y = y0; y < y1; y++) {
            const uint8_t *from = origin + y * t->down;
            uint8_t *to = slice_row(t->upright, plane, y);
            for (int64_t x = x0; x < x1; x++)
                memcpy(to + x * sample_bytes, from + x * right, sample_bytes);
        }
    }
}

static void turn_band(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const turn *t = context;
    const imf_buffer *colors = &t->upright->colors;
    const int32_t y0 = (int32_t)(index * TILE);
    const int32_t y1 = (int32_t)smaller((index + 1) * TILE, colors->height);
    for (int plane = 0; plane < slice_plane_count(t->upright); plane++) {
        if (colors->type == IMF_U8)
            turn_rows(t, plane, y0, y1, 1);
        else if (colors->type == IMF_U16)
            turn_rows(t, plane, y0, y1, 2);
        else
            turn_rows(t, plane, y0, y1, 4);
    }
}

void orientation_apply(int orientation, const slice *stored, const slice *upright)
{
    const bool mirrors =
        orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flips = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    const int64_t sample = imf_type_size(stored->colors.type), row = stored->colors.pitch;
    turn t = {.stored = stored,
              .upright = upright,
              .right = transposes(orientation) ? row : sample,
              .down = transposes(orientation) ? sample : row};
    if (mirrors) {
        t.origin += (upright->colors.width - 1) * t.right;
        t.right = -t.right;
    }
    if (flips) {
        t.origin += (upright->colors.height - 1) * t.down;
        t.down = -t.down;
    }
    parallel_for(divide_up(upright->colors.height, TILE), turn_band, &t);
}
