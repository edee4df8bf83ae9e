#include "graph/roi_selection.h"

#include "image/planes.h"

static bool load(roi_list *list, const char *text, const imf_image *shape, error *err)
{
    const bool is_file = selection_is_file(text);
    if (!(is_file ? roi_list_read(list, text, err) : selection_parse_shape(text, list, err)))
        return false;
    if (!roi_list_fill(list, shape->width, shape->height, err))
        return fail_within(err, "%s", text);
    for (const stored_roi *r = list->items; r < list->items + list->count; r++)
        if (!roi_is_in_stack(r, shape))
            return fail(err, IMF_ERR_USAGE,
                        "%s: the ROI %s belongs on a slice that the image does not have", text,
                        r->abi.name);
    return true;
}

static void draw(const imf_buffer *mask, const imf_roi *r)
{
    const imf_buffer area = imf_crop(*mask, r->bounds);
    if (!r->mask) {
        planes_fill(&area, 255);
        return;
    }
    for (int32_t y = 0; y < area.height; y++) {
        uint8_t *row = (uint8_t *)area.data + y * area.pitch;
        const uint8_t *inside = r->mask + (int64_t)y * area.width;
        for (int32_t x = 0; x < area.width; x++)
            row[x] |= inside[x] ? 255 : 0;
    }
}

static bool select_union(selection *s, const roi_list *list, const imf_image *shape, bool invert,
                         queues *q, error *err)
{
    const image_info mask = image_info_make(IMF_U8, shape->width, shape->height, 1);
    frame drawn;
    if (!frame_new(&drawn, &q->cpu, &mask.shape, 1, err))
        return false;
    const imf_buffer planes = view_on(drawn.colors, IMF_DEVICE_CPU);
    planes_fill(&planes, 0);
    for (int32_t i = 0; i < list->count; i++)
        draw(&planes, &list->items[i].abi);

    /* The list of an empty field selects nothing, and is measured in no rows. */
    bool ok = true;
    if (list->count == 0 && !invert)
        *s = (selection){.bounds = {0, 0, shape->width, shape->height},
                         .mask = view_share(drawn.colors)};
    else
        ok = selection_from_mask(s, &drawn, &mask.shape, invert, q, err);
    /* ImageJ's rectangle around one ROI may be larger than its pixels need. */
    if (ok && list->count == 1 && !invert && list->items->abi.mask) {
        s->bounds = list->items->abi.bounds;
        view_release(&s->mask);
        s->mask = view_share(drawn.colors);
    }
    frame_release(&drawn);
    return ok;
}

bool selection_from_rois(selection *s, const char *text, const imf_image *shape, bool invert,
                         queues *q, error *err)
{
    roi_list list = {0};
    bool ok = load(&list, text, shape, err);
    if (ok && !select_union(s, &list, shape, invert, q, err))
        ok = fail_within(err, "%s", text);
    if (ok && !invert)
        s->rois = list;
    else
        arena_free(&list.memory);
    return ok;
}

int32_t selection_rois_on(const selection *s, const imf_image *shape, int32_t index,
                          const imf_roi **out)
{
    int32_t count = 0;
    for (const stored_roi *r = s->rois.items; r < s->rois.items + s->rois.count; r++)
        if (roi_is_on_slice(r, shape, index))
            out[count++] = &r->abi;
    return count;
}
