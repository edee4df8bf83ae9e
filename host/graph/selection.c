#include "graph/selection.h"

#include "base/number_text.h"
#include "base/text.h"
#include "graph/path_template.h"
#include "graph/pixel_ops.h"
#include "image/planes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char OVAL[] = "oval:", POLYGON[] = "polygon:";

bool selection_is_none(const char *text)
{
    return name_equals(text, "none");
}

static bool starts_with_any_case(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool is_numbers(const char *text)
{
    return !text[strspn(text, "0123456789,.+- ")];
}

/* A file may have such a name too, but not one of numbers alone. */
static bool is_shape(const char *text)
{
    if (!starts_with_any_case(text, OVAL) && !starts_with_any_case(text, POLYGON))
        return false;
    return is_numbers(strchr(text, ':') + 1);
}

static bool is_unknown_shape(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon && strchr(colon, ',') && is_numbers(colon + 1) && !is_shape(text);
}

bool selection_is_rois(const char *text)
{
    return is_shape(text) || roi_path_is_single(text) || roi_path_is_set(text);
}

bool selection_is_file(const char *text)
{
    const bool is_rectangle = strchr(text, ',') && is_numbers(text);
    return !is_rectangle && !is_shape(text);
}

static bool parse_rectangle(const char *text, imf_rect *out, error *err)
{
    long values[4];
    const char *at = text;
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

/* Parses numbers between commas into room for one in each two bytes. -1 if one is no number. */
static int32_t parse_numbers(char *text, float *numbers)
{
    int32_t count = 0;
    for (double value; text; numbers[count++] = (float)value) {
        char *item = strsep(&text, ",");
        item += strspn(item, " ");
        if (!number_parse(item, &value))
            return -1;
    }
    return count;
}

static bool set_shape(stored_roi *r, bool is_oval, const float *numbers, int32_t count,
                      arena *memory, error *err)
{
    if (is_oval && count != 4)
        return fail(err, IMF_ERR_USAGE, "an oval is oval:X,Y,W,H, the rectangle around it");
    if (is_oval)
        return roi_set_box(r, IMF_ROI_OVAL, numbers, memory, err);
    if (count < 6 || count % 2)
        return fail(err, IMF_ERR_USAGE,
                    "a polygon is polygon:X,Y,X,Y,X,Y, with three vertices or more");
    const imf_point *vertices = arena_copy(memory, numbers, (size_t)count * sizeof *numbers);
    const int32_t *end = arena_copy(memory, &(int32_t){count / 2}, sizeof *end);
    if (!vertices || !end)
        return fail_memory(err);
    return roi_set_loops(r, IMF_ROI_POLYGON, vertices, end, 1, err);
}

bool selection_parse_shape(const char *text, roi_list *list, error *err)
{
    const bool is_oval = starts_with_any_case(text, OVAL);
    char *copy = arena_strdup(&list->memory, strchr(text, ':') + 1);
    float *numbers = arena_alloc(&list->memory, strlen(text) / 2, sizeof *numbers);
    list->items = arena_alloc(&list->memory, 1, sizeof(stored_roi));
    if (!copy || !numbers || !list->items)
        return fail_memory(err);
    list->count = 1;
    list->items->abi = (imf_roi){.number = 1, .name = is_oval ? "oval" : "polygon"};
    if (set_shape(list->items, is_oval, numbers, parse_numbers(copy, numbers), &list->memory, err))
        return true;
    if (err->status == IMF_ERR_READ)
        err->status = IMF_ERR_USAGE; /* it was typed, not read */
    return false;
}

bool selection_check_text(const char *text, error *err)
{
    imf_rect unused;
    if (is_unknown_shape(text))
        return fail(err, IMF_ERR_USAGE,
                    "the shapes are a rectangle X,Y,W,H, oval:X,Y,W,H and polygon:X,Y,X,Y,X,Y");
    if (selection_is_file(text))
        return path_template_check(text, err);
    if (!is_shape(text))
        return parse_rectangle(text, &unused, err);
    roi_list list = {0};
    const bool ok = selection_parse_shape(text, &list, err);
    arena_free(&list.memory);
    return ok;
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
    if (find_selected(s, mask->colors, image_zero(mask_shape), invert, q, err))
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

bool selection_from_text(selection *s, const char *text, const imf_image *shape, bool invert,
                         queues *q, error *err)
{
    imf_rect area;
    if (!parse_rectangle(text, &area, err))
        return false;
    if (area.width > shape->width - area.x || area.height > shape->height - area.y)
        return fail(err, IMF_ERR_USAGE, "the selection %s leaves the image, which is %d x %d", text,
                    shape->width, shape->height);
    if (invert)
        return select_outside(s, area, shape, q, err);
    *s = (selection){.bounds = area};
    return true;
}

void selection_close(selection *s)
{
    view_release(&s->mask);
    arena_free(&s->rois.memory);
    *s = (selection){0};
}
