#include "runner/selection.h"

#include "runner/input.h"

#include <stdlib.h>
#include <string.h>

bool selection_is_rectangle(const char *roi)
{
    return strchr(roi, ',') && !roi[strspn(roi, "0123456789,.+- ")];
}

static bool parse_rectangle(const char *roi, imf_rect *out, error *err)
{
    long values[4];
    const char *at = roi;
    for (int i = 0; i < 4; i++) {
        char *end;
        values[i] = strtol(at, &end, 10);
        const char *next = end + strspn(end, " ");
        if (end == at || *next != (i < 3 ? ',' : '\0') || values[i] < (i < 2 ? 0 : 1) ||
            values[i] > INT32_MAX)
            return fail(
                err, IMF_ERR_USAGE,
                "a rectangle is X,Y,W,H in whole pixels, with X and Y from 0, and W and H from 1");
        at = next + 1;
    }
    *out =
        (imf_rect){(int32_t)values[0], (int32_t)values[1], (int32_t)values[2], (int32_t)values[3]};
    return true;
}

bool selection_check_text(const char *roi, error *err)
{
    imf_rect unused;
    return !selection_is_rectangle(roi) || parse_rectangle(roi, &unused, err);
}

static bool is_selected(const imf_image *shape, const void *row, int32_t x)
{
    if (shape->type == IMF_U8)
        return ((const uint8_t *)row)[x] != 0;
    if (shape->type == IMF_U16)
        return ((const uint16_t *)row)[x] != (shape->flags & IMF_IMAGE_SIGNED ? 32768 : 0);
    const float v = ((const float *)row)[x];
    return v < 0 || v > 0;
}

/* Fills in the mask and its bounds, and returns how many pixels it selects. */
static int64_t trace_mask(selection *s, const imf_image *shape, const imf_buffer *drawn)
{
    const imf_buffer mask = pixels_on(s->mask, IMF_DEVICE_CPU);
    int32_t left = shape->width, top = shape->height, right = 0, bottom = 0;
    int64_t count = 0;
    for (int32_t y = 0; y < shape->height; y++) {
        uint8_t *row = (uint8_t *)mask.data + y * mask.pitch;
        for (int32_t x = 0; x < shape->width; x++) {
            row[x] = is_selected(shape, (const char *)drawn->data + y * drawn->pitch, x) ? 255 : 0;
            if (!row[x])
                continue;
            count++;
            left = x < left ? x : left;
            right = x > right ? x : right;
            top = y < top ? y : top;
            bottom = y;
        }
    }
    s->bounds = (imf_rect){left, top, right - left + 1, bottom - top + 1};
    return count;
}

static bool read_mask(selection *s, input *file, const image_source *image, lane *l, error *err)
{
    const char *name = input_source(file)->name;
    const imf_image *shape = &input_source(file)->info.shape, *wanted = &image->info.shape;
    if (shape->colors != 1 || imf_slice_count(shape) != 1)
        return fail(err, IMF_ERR_USAGE,
                    "%s: a selection must be one gray image; make one with '%s'", name,
                    shape->colors != 1 ? "convert type=gray8" : "z-project method=max");
    if (shape->width != wanted->width || shape->height != wanted->height)
        return fail(err, IMF_ERR_USAGE, "%s: it is %d x %d, but the selection %s is %d x %d",
                    image->name, wanted->width, wanted->height, name, shape->width, shape->height);

    frame drawn;
    s->mask = pixels_new(&l->cpu, IMF_U8, shape->width, shape->height, 1, err);
    if (!s->mask || !input_frame(file, 0, &drawn, err))
        return false;
    const imf_buffer planes = pixels_on(drawn.colors, IMF_DEVICE_CPU);
    const int64_t count = trace_mask(s, shape, &planes);
    frame_release(&drawn);

    if (count == (int64_t)s->bounds.width * s->bounds.height)
        selection_close(s); /* a filled rectangle acts as that rectangle */
    return count > 0 ||
           fail(err, IMF_ERR_USAGE, "%s: the selection is empty: every pixel is 0", name);
}

bool selection_open(selection *s, const char *roi, const image_source *image, lane *l, error *err)
{
    *s = (selection){0};
    const imf_image *shape = &image->info.shape;
    if (selection_is_rectangle(roi)) {
        const imf_rect *r = &s->bounds;
        return parse_rectangle(roi, &s->bounds, err) &&
               ((r->width <= shape->width - r->x && r->height <= shape->height - r->y) ||
                fail(err, IMF_ERR_USAGE, "%s: --roi %s leaves the image, which is %d x %d",
                     image->name, roi, shape->width, shape->height));
    }

    input *file = input_open_file(roi, &(read_options){.max_pixels = INT64_MAX}, l, err);
    const bool opened = file && read_mask(s, file, image, l, err);
    input_close(file);
    if (!opened)
        selection_close(s);
    return opened;
}

void selection_close(selection *s)
{
    pixels_release(s->mask);
    s->mask = NULL;
}
