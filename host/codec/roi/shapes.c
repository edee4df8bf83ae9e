#include "codec/roi/roi.h"

#include <math.h>

static const float GREATEST_COORDINATE = 1 << 24;

static bool check_coordinate(float value, error *err)
{
    if (fabsf(value) <= GREATEST_COORDINATE)
        return true;
    return fail(err, IMF_ERR_READ, "a coordinate is %g, far beyond any image", value);
}

bool roi_set_box(stored_roi *r, int32_t kind, const float box[4], arena *memory, error *err)
{
    static const int32_t corner_count = 4;
    for (int i = 0; i < 4; i++)
        if (!check_coordinate(box[i], err))
            return false;
    const float x = box[0], y = box[1], width = box[2], height = box[3];
    if (width <= 0 || height <= 0)
        return fail(err, IMF_ERR_READ, "it has no area: it is %g x %g", width, height);

    r->abi.struct_size = sizeof(imf_roi);
    r->abi.kind = kind;
    r->abi.uncut_bounds =
        (imf_rect){(int32_t)x, (int32_t)y, (int32_t)ceilf(width), (int32_t)ceilf(height)};
    if (kind == IMF_ROI_OVAL)
        return true;
    const imf_point corners[] = {{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}};
    r->abi.vertices = arena_copy(memory, corners, sizeof corners);
    r->abi.loop_ends = &corner_count;
    r->abi.loop_count = 1;
    if (!r->abi.vertices)
        return fail_memory(err);
    return true;
}

bool roi_set_loops(stored_roi *r, int32_t kind, const imf_point *vertices, const int32_t *loop_ends,
                   int32_t loop_count, error *err)
{
    const int32_t count = loop_count ? loop_ends[loop_count - 1] : 0;
    if (count < 3)
        return fail(err, IMF_ERR_READ, "it has no area: it has fewer than three vertices");
    imf_point least = vertices[0], greatest = vertices[0];
    for (const imf_point *p = vertices; p < vertices + count; p++) {
        if (!check_coordinate(p->x, err) || !check_coordinate(p->y, err))
            return false;
        least = (imf_point){fminf(least.x, p->x), fminf(least.y, p->y)};
        greatest = (imf_point){fmaxf(greatest.x, p->x), fmaxf(greatest.y, p->y)};
    }
    const int32_t left = (int32_t)floorf(least.x), top = (int32_t)floorf(least.y);
    r->abi.struct_size = sizeof(imf_roi);
    r->abi.kind = kind;
    r->abi.uncut_bounds =
        (imf_rect){left, top, (int32_t)ceilf(greatest.x) - left, (int32_t)ceilf(greatest.y) - top};
    r->abi.vertices = vertices;
    r->abi.loop_ends = loop_ends;
    r->abi.loop_count = loop_count;
    return true;
}

/* Where it lies along an image's channels, depth and frames, from 1; 0 is anywhere. */
typedef struct place {
    int32_t along[3];
} place;

static place place_of_slice(const imf_image *shape, int32_t index)
{
    const imf_position at = imf_position_of(shape, index);
    return (place){{at.channel + 1, at.z + 1, at.frame + 1}};
}

static place place_in(const stored_roi *r, const imf_image *shape)
{
    if (!r->channel && !r->plane && !r->frame && r->position)
        return place_of_slice(shape, r->position - 1);
    const int32_t counts[3] = {shape->channels, shape->depth, shape->frames};
    place p = {{r->channel, r->plane, r->frame}};
    /* A plain stack's one dimension is called depth by some programs and time by others. */
    const bool is_plain = counts[0] == 1 && (counts[1] == 1 || counts[2] == 1);
    const int own = counts[1] > 1 ? 1 : 2, other = 3 - own;
    if (is_plain && p.along[own] <= 1 && p.along[other] > p.along[own])
        p.along[own] = p.along[other];
    for (int i = 0; i < 3; i++)
        if (counts[i] == 1)
            p.along[i] = 0;
    return p;
}

bool roi_is_on_slice(const stored_roi *r, const imf_image *shape, int32_t index)
{
    if (imf_slice_count(shape) == 1)
        return true;
    const place p = place_in(r, shape);
    const place slice = place_of_slice(shape, index);
    for (int i = 0; i < 3; i++)
        if (p.along[i] && p.along[i] != slice.along[i])
            return false;
    return true;
}

bool roi_is_in_stack(const stored_roi *r, const imf_image *shape)
{
    const place p = place_in(r, shape);
    return imf_slice_count(shape) == 1 ||
           (p.along[0] <= shape->channels && p.along[1] <= shape->depth &&
            p.along[2] <= shape->frames);
}
