#include "api/array_sink.h"

#include "api/array.h"
#include "api/array_copy.h"
#include "image/planes.h"

static array_sink *sink_of(frame_sink *frames)
{
    return (array_sink *)((char *)frames - offsetof(array_sink, frames));
}

static const imf_image *shape_of(const array_sink *s)
{
    return &s->result->info.shape;
}

static queue *target_queue(const array_sink *s, queues *q, error *err)
{
    return s->device == IMF_DEVICE_CUDA ? queues_gpu(q, err) : &q->cpu;
}

/* Where the result's samples lie, given the layout of its planes if it keeps them. */
static array_part layout_of(const array_sink *s, const imf_buffer *planes, void *data)
{
    const imf_image *shape = shape_of(s);
    array_part part = array_dense(&s->result->axes, shape, data);
    if (!s->keeps_planes)
        return part;
    part.strides[AXIS_X] = imf_type_size(shape->type);
    part.strides[AXIS_Y] = planes->pitch;
    part.strides[AXIS_S] = planes->stride;
    part.strides[AXIS_C] = part.strides[AXIS_S] * image_plane_count(shape);
    part.strides[AXIS_Z] = part.strides[AXIS_C] * shape->channels;
    part.strides[AXIS_T] = part.strides[AXIS_Z] * shape->depth;
    return part;
}

static bool allocate(array_sink *s, queue *on, error *err)
{
    const imf_image *shape = shape_of(s);
    const imf_buffer dense = planes_dense_layout(shape->type, shape->width, shape->height, 1);
    size_t bytes;
    if (__builtin_mul_overflow(planes_bytes(&dense),
                               (size_t)imf_slice_count(shape) * image_plane_count(shape), &bytes))
        return fail_memory(err);
    block *b = queue_alloc(on, bytes, err);
    if (!b)
        return false;
    s->allocated = layout_of(s, &dense, b->data);
    result_array_set_pixels(s->result, b, on->device, s->allocated.strides);
    return true;
}

/* `places` says which of the result's slices they are. */
static bool copy_slices(array_sink *s, spaced_view colors, view alpha, imf_slices places, queues *q,
                        error *err)
{
    const frame span = {.colors = colors.span, .alpha = alpha};
    queue *on = target_queue(s, q, err);
    if (!on || !frame_bring(&span, q, s->device, err))
        return false;
    if (!s->result->pixels && !allocate(s, on, err))
        return false;
    array_part part = s->allocated;
    part.first = places.first;
    part.step = places.step;
    slice planes = frame_on(&span, s->device);
    planes.colors = spaced_planes(colors, planes.colors);
    return array_copy_out(&part, places.count, &planes, q, on, err);
}

/* Copies every `step`-th frame from `first` on, as many at once as lie evenly in memory. */
static bool copy_series(array_sink *s, const frame *frames, int32_t first, int32_t step,
                        int32_t end, queues *q, error *err)
{
    while (first < end) {
        const int32_t count = frames[first].alpha.pixels ? 1 : (end - first - 1) / step + 1;
        const spaced_view colors = frames_evenly_spaced(frames + first, count, step);
        const imf_slices places = {s->slices_written + first, step, colors.slices};
        if (!copy_slices(s, colors, frames[first].alpha, places, q, err))
            return false;
        first += colors.slices * step;
    }
    return true;
}

static bool may_take_over(const array_sink *s, const frame *f)
{
    const pixels *p = f->colors.pixels;
    if (f->colors.count != p->layout.depth || f->alpha.pixels || image_is_signed(shape_of(s)))
        return false;
    const array_part dense = array_dense(&s->result->axes, shape_of(s), NULL);
    return s->keeps_planes || array_has_layout(&dense, &s->result->axes, &p->layout);
}

static bool write_frames(frame_sink *sink, const frame *frames, int32_t count, queues *q,
                         error *err)
{
    array_sink *s = sink_of(sink);
    for (int32_t i = 0; i < count; i++)
        s->masks_written += frames[i].is_mask;
    const int32_t adjoining = frames_adjoining(frames, count);
    frame all = frames[0];
    all.colors.count *= adjoining;
    if (adjoining == imf_slice_count(shape_of(s)) && may_take_over(s, &all)) {
        s->held = frame_share(&all);
    } else {
        /* Channels that were merged or reordered each lie in a place of their own. */
        const int32_t step = adjoining > 1 ? 1 : shape_of(s)->channels;
        for (int32_t first = 0; first < step; first++)
            if (!copy_series(s, frames, first, step, count, q, err))
                return false;
    }
    s->slices_written += count;
    /* So that a long sweep does not fill the GPU with images that are bound for the host. */
    if (!frame_bring(&s->held, q, s->device, err))
        return false;
    if (s->device == IMF_DEVICE_CPU)
        view_drop_copy(s->held.colors, IMF_DEVICE_CUDA);
    return true;
}

static bool set_ranges(frame_sink *sink, const display_range *ranges, error *err)
{
    return result_array_set_ranges(sink_of(sink)->result, ranges, err);
}

frame_sink *array_sink_begin(array_sink *s)
{
    s->frames = (frame_sink){write_frames, set_ranges};
    return &s->frames;
}

static void take_over(array_sink *s, const device *on)
{
    pixels *p = s->held.colors.pixels;
    result_array_set_pixels(s->result, p->copies[s->device], on,
                            layout_of(s, &p->layout, NULL).strides);
    p->copies[s->device] = NULL;
}

/* No two results may share memory, nor a result and an input: their owners may write to them. */
static bool settle_held(array_sink *s, queues *q, error *err)
{
    const queue *on = target_queue(s, q, err);
    if (!on)
        return false;
    const pixels *p = s->held.colors.pixels;
    const block *there = p->copies[s->device];
    if (p->references > 1 || !there || there->is_foreign) {
        const spaced_view all = {s->held.colors, s->slices_written, 1};
        return copy_slices(s, all, (view){0}, (imf_slices){0, 1, all.slices}, q, err);
    }
    take_over(s, on->device);
    return true;
}

bool array_sink_finish(array_sink *s, queues *q, error *err)
{
    if (s->held.colors.pixels && !settle_held(s, q, err))
        return false;
    frame_release(&s->held);
    if (s->masks_written == s->slices_written)
        s->result->array.flags |= IMGFILTER_IS_MASK;
    if (s->device == IMF_DEVICE_CUDA)
        workspace_lend(s->result->pixels);
    return true;
}

void array_sink_close(array_sink *s)
{
    frame_release(&s->held);
}
