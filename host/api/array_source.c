#include "api/array_source.h"

#include "api/array_copy.h"
#include "image/planes.h"

/* Kernels may read the padding of a row, so the caller's rows must need none. */
static bool can_lend(const checked_array *array, imf_slices slices, const imf_buffer *planes)
{
    return (slices.count == 1 || slices.step == 1) && !image_has_alpha(&array->info.shape) &&
           array->whole.address % IMF_ROW_ALIGNMENT == 0 &&
           planes->pitch == planes_row_bytes(planes) &&
           array_has_layout(&array->whole, &array->axes, planes);
}

static bool lend(const array_part *part, const imf_buffer *planes, device *on, frame *out,
                 error *err)
{
    block *lent =
        pool_wrap(&on->memory, array_pixel(part, 0, 0, 0), planes_bytes(planes), NULL, NULL, err);
    *out = (frame){.colors = view_of_block(lent, planes, on->kind, err)};
    return out->colors.pixels != NULL;
}

static bool read_frames(const checked_array *array, imf_slices slices, bool for_gpu, queues *q,
                        frame *out, error *err)
{
    const bool is_on_gpu = array->device == IMF_DEVICE_CUDA;
    queue *on = is_on_gpu ? queues_gpu(q, err) : &q->cpu;
    if (!on)
        return false;
    const imf_image *shape = &array->info.shape;
    const imf_buffer planes =
        planes_layout(shape->type, shape->width, shape->height, shape->colors * slices.count);
    array_part part = array->whole;
    part.first = slices.first;
    part.step = slices.step;
    /* A copy into pinned memory and an upload from there are faster than one pageable upload. */
    if ((is_on_gpu || !for_gpu) && can_lend(array, slices, &planes))
        return lend(&part, &planes, on->device, out, err);

    if (!frame_new(out, on, shape, slices.count, err))
        return false;
    out->is_mask = part.element == ELEMENT_BOOL && shape->colors == 1;
    const slice into = frame_on(out, array->device);
    if (array_copy_in(&part, slices.count, &into, q, on, err))
        return true;
    frame_release(out);
    return false;
}

static bool read_named(frame_source *source, imf_slices slices, bool for_gpu, queues *q, frame *out,
                       error *err)
{
    if (read_frames(&((array_source *)source)->array, slices, for_gpu, q, out, err))
        return true;
    return fail_within(err, "%s", source->source.name);
}

bool array_source_open(array_source *s, const imgfilter_array *given, const char *name,
                       arena *memory, error *err)
{
    if (!array_check(&s->array, given, memory, err))
        return fail_within(err, "%s", name);
    s->frames = (frame_source){.source = {.info = s->array.info, .name = name}, .read = read_named};
    return true;
}
