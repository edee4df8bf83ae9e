#include "graph/selection.h"

#include "base/text.h"
#include "graph/path_template.h"
#include "graph/pixel_ops.h"
#include "image/planes.h"

#include <stdlib.h>
#include <string.h>

bool selection_is_none(const char *roi)
{
    return name_equals(roi, "none");
}

bool selection_is_file(const char *roi)
{
    const bool is_rectangle = strchr(roi, ',') && !roi[strspn(roi, "0123456789,.+- ")];
    return !is_rectangle;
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
    if (selection_is_file(roi))
        return path_template_check(roi, err);
    return parse_rectangle(roi, &unused, err);
}

static bool fills_bounds(const selection *s)
{
    const imf_buffer area = imf_crop(view_on(s->mask, IMF_DEVICE_CPU), s->bounds);
    for (int32_t y = 0; y < area.height; y++)
        if (memchr((const char *)area.data + y * area.pitch, 0, (size_t)area.width))
            return false;
    return true;
}

static bool find_selected(selection *s, view drawn, float zero, bool invert, queues *q, error *err)
{
    if (!view_bring(drawn, q, IMF_DEVICE_CPU, err))
        return false;
    const imf_buffer image = view_on(drawn, IMF_DEVICE_CPU);
    s->mask = view_new(&q->cpu, IMF_U8, image.width, image.height, 1, err);
    if (!s->mask.pixels)
        return false;

    const imf_buffer mask = view_on(s->mask, IMF_DEVICE_CPU);
    job j;
    pixel_ops_begin_job(&j, &q->cpu, &q->devices->cpu->memory);
    if (job_lend(&j, &image, false, NULL, NULL) && job_lend(&j, &mask, true, NULL, NULL))
        s->bounds = pixel_ops_select(&j, mask, image, zero, invert);
    if (!job_finish(&j, err))
        return false;
    if (s->bounds.width == 0)
        return fail(err, IMF_ERR_USAGE, "the selection is empty: %s",
                    invert ? "nothing lies outside it" : "every pixel is 0");
    if (fills_bounds(s))
        view_release(&s->mask); /* a filled rectangle acts as that rectangle */
    return true;
}

bool selection_from_mask(selection *s, const frame *mask, const imf_image *mask_shape, bool invert,
                         queues *q, error *err)
{
    *s = (selection){0};
    if (find_selected(s, mask->colors, selection_zero(mask_shape), invert, q, err))
        return true;
    selection_close(s);
    return false;
}

static bool select_outside(selection *s, imf_rect area, const imf_image *shape, queues *q,
                           error *err)
{
    const image_info mask = image_info_make(IMF_U8, shape->width, shape->height, 1);
    frame drawn;
    if (!frame_new(&drawn, &q->cpu, &mask.shape, 1, err))
        return false;
    const imf_buffer whole = view_on(drawn.colors, IMF_DEVICE_CPU), inside = imf_crop(whole, area);
    planes_fill(&whole, 0);
    planes_fill(&inside, 255);
    const bool ok = selection_from_mask(s, &drawn, &mask.shape, true, q, err);
    frame_release(&drawn);
    return ok;
}

bool selection_from_text(selection *s, const char *roi, const imf_image *shape, bool invert,
                         queues *q, error *err)
{
    imf_rect area;
    if (!parse_rectangle(roi, &area, err))
        return false;
    if (area.width > shape->width - area.x || area.height > shape->height - area.y)
        return fail(err, IMF_ERR_USAGE, "the selection %s leaves the image, which is %d x %d", roi,
                    shape->width, shape->height);
    if (invert)
        return select_outside(s, area, shape, q, err);
    *s = (selection){.bounds = area};
    return true;
}

void selection_close(selection *s)
{
    view_release(&s->mask);
    s->bounds = (imf_rect){0};
}
