#include "graph/roi_places.h"

/* An ROI names its slice by the channel, plane and frame, or else by its number in the stack. */
enum { BY_POSITION = 1 << 0, BY_NUMBER = 1 << 1 };

static uint32_t kinds_of_place(const roi_list *rois)
{
    uint32_t kinds = 0;
    for (const stored_roi *r = rois->items; r < rois->items + rois->count; r++) {
        if (r->channel || r->plane || r->frame)
            kinds |= BY_POSITION;
        else if (r->position)
            kinds |= BY_NUMBER;
    }
    return kinds;
}

/* A dimension of length 1 takes every ROI, so nothing can be misplaced along it. */
static bool differ_where_it_counts(const node *n, imf_position before, imf_position after)
{
    const imf_image *in = node_input(n), *out = &n->info.shape;
    return (in->channels > 1 && out->channels > 1 && before.channel != after.channel) ||
           (in->depth > 1 && out->depth > 1 && before.z != after.z) ||
           (in->frames > 1 && out->frames > 1 && before.frame != after.frame);
}

/* The kinds of place that mean other slices once slice `from` of a node's input is its slice `to`.
 */
static uint32_t kinds_spoilt_by_move(const node *n, int32_t from, int32_t to)
{
    const bool has_moved = differ_where_it_counts(n, imf_position_of(node_input(n), from),
                                                  imf_position_of(&n->info.shape, to));
    return (has_moved ? BY_POSITION : 0) | (from != to ? BY_NUMBER : 0);
}

static uint32_t kinds_spoilt_by(const node *n)
{
    const int32_t in_slices = imf_slice_count(node_input(n));
    if (in_slices == 1 || node_slices(n) == 1)
        return 0;
    if (!node_rearranges(n))
        return kinds_spoilt_by_move(n, in_slices - 1, node_slices(n) - 1);
    uint32_t kinds = 0;
    for (int32_t i = 0; i < node_slices(n); i++) {
        const imf_slices from = n->filter->abi.needs(&n->setup.abi, node_input(n), i);
        if (from.count > 0)
            kinds |= kinds_spoilt_by_move(n, from.first, i);
    }
    return kinds;
}

bool roi_places_check(const roi_list *rois, const node *origin, const node *image, error *err)
{
    const uint32_t kinds = kinds_of_place(rois);
    if (!kinds || node_slices(image) == 1)
        return true;
    for (const node *n = image; n != origin && n->filter; n = n->edges[0].from)
        if (kinds & kinds_spoilt_by(n))
            return fail(
                err, IMF_ERR_USAGE,
                "the ROIs are placed on slices that %s has moved; measure before that step, "
                "or if they were drawn on its result, name them in a 'select' after it",
                n->filter->abi.name);
    for (const stored_roi *r = rois->items; r < rois->items + rois->count; r++)
        if (!roi_is_in_stack(r, &image->info.shape))
            return fail(err, IMF_ERR_USAGE,
                        "the ROI %s belongs on a slice that the image at this step does not have",
                        r->abi.name);
    return true;
}
