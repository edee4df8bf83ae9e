#include "graph/frame.h"

#include "image/planes.h"

#include <stdlib.h>

view view_of_block(block *b, const imf_buffer *layout, int32_t device_kind, error *err)
{
    if (!b)
        return (view){0};
    pixels *p = malloc(sizeof *p);
    if (!p) {
        pool_give(b);
        (void)fail_memory(err);
        return (view){0};
    }
    *p = (pixels){.references = 1, .layout = *layout};
    p->copies[device_kind] = b;
    return (view){p, 0, layout->depth};
}

view view_new(queue *q, imf_type type, int32_t width, int32_t height, int32_t depth, error *err)
{
    const imf_buffer layout = planes_layout(type, width, height, depth);
    return view_of_block(queue_alloc(q, planes_bytes(&layout), err), &layout, q->device->kind, err);
}

view view_share(view v)
{
    if (v.pixels)
        v.pixels->references++;
    return v;
}

void view_release(view *v)
{
    pixels *p = v->pixels;
    *v = (view){0};
    if (!p || --p->references > 0)
        return;
    for (size_t i = 0; i < COUNT_OF(p->copies); i++)
        pool_give(p->copies[i]);
    free(p);
}

imf_buffer view_on(view v, int32_t device_kind)
{
    if (!v.pixels)
        return (imf_buffer){0};
    imf_buffer planes = v.pixels->layout;
    planes.data = (char *)v.pixels->copies[device_kind]->data + v.first * planes.stride;
    planes.depth = v.count;
    return planes;
}

/* Returns the planes with their rows' padding, so that they cross the bus in one piece. */
static imf_buffer padded(const pixels *p, int32_t device_kind)
{
    imf_buffer planes = p->layout;
    planes.data = p->copies[device_kind]->data;
    const int64_t width = planes.pitch / imf_type_size(planes.type);
    if (width <= INT32_MAX)
        planes.width = (int32_t)width;
    return planes;
}

bool view_bring(view v, queues *q, int32_t device_kind, error *err)
{
    if (view_is_on(v, device_kind))
        return true;
    queue *gpu = queues_gpu(q, err);
    if (!gpu)
        return false;
    pixels *p = v.pixels;
    const bool upload = device_kind == IMF_DEVICE_CUDA;
    p->copies[device_kind] = queue_alloc(upload ? gpu : &q->cpu, planes_bytes(&p->layout), err);
    if (!p->copies[device_kind])
        return false;

    const imf_buffer to = padded(p, device_kind);
    const imf_buffer from = padded(p, upload ? IMF_DEVICE_CPU : IMF_DEVICE_CUDA);
    if (gpu->device->ops->copy(gpu, &to, &from, upload ? COPY_TO_DEVICE : COPY_TO_HOST,
                               p->copies[IMF_DEVICE_CPU], err))
        return true;
    pool_give(p->copies[device_kind]);
    p->copies[device_kind] = NULL;
    return false;
}

void view_drop_copy(view v, int32_t device_kind)
{
    pixels *p = v.pixels;
    if (!p || !p->copies[IMF_DEVICE_CPU] || !p->copies[IMF_DEVICE_CUDA] || p->host_readers)
        return;
    pool_give(p->copies[device_kind]);
    p->copies[device_kind] = NULL;
}

bool frame_new(frame *out, queue *q, const imf_image *shape, int32_t count, error *err)
{
    *out = (frame){.colors = view_new(q, shape->type, shape->width, shape->height,
                                      shape->colors * count, err)};
    if (!out->colors.pixels)
        return false;
    if (!image_has_alpha(shape))
        return true;
    out->alpha = view_new(q, shape->type, shape->width, shape->height, count, err);
    if (!out->alpha.pixels)
        frame_release(out);
    return out->alpha.pixels != NULL;
}

frame frame_share(const frame *f)
{
    return (frame){view_share(f->colors), view_share(f->alpha), f->is_mask};
}

void frame_release(frame *f)
{
    view_release(&f->colors);
    view_release(&f->alpha);
    f->is_mask = false;
}

void frames_release(frame *frames, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        frame_release(&frames[i]);
}

static view view_part(view v, int32_t total, int32_t first, int32_t count)
{
    const int32_t planes = v.count / total;
    return view_share((view){v.pixels, v.first + first * planes, count * planes});
}

frame frame_part(const frame *f, int32_t total, int32_t first, int32_t count)
{
    return (frame){view_part(f->colors, total, first, count),
                   view_part(f->alpha, total, first, count), f->is_mask};
}

bool frame_bring(const frame *f, queues *q, int32_t device_kind, error *err)
{
    if (!view_bring(f->colors, q, device_kind, err))
        return false;
    return view_bring(f->alpha, q, device_kind, err);
}

static int32_t frames_at_spacing(const frame *frames, int32_t count, int64_t step, int32_t spacing)
{
    const view first = frames[0].colors;
    int32_t n = 1;
    while (n < count && frames[n * step].colors.pixels == first.pixels &&
           frames[n * step].colors.first == first.first + (int64_t)n * spacing * first.count)
        n++;
    return n;
}

int32_t frames_adjoining(const frame *frames, int32_t count)
{
    return frames_at_spacing(frames, count, 1, 1);
}

spaced_view frames_evenly_spaced(const frame *frames, int32_t count, int32_t step)
{
    spaced_view v = {.span = frames[0].colors, .spacing = 1};
    if (count > 1 && v.span.count == 1 && frames[step].colors.first > v.span.first)
        v.spacing = frames[step].colors.first - v.span.first;
    v.slices = frames_at_spacing(frames, count, step, v.spacing);
    v.span.count *= (v.slices - 1) * v.spacing + 1;
    return v;
}

imf_buffer spaced_planes(spaced_view v, imf_buffer span)
{
    if (v.spacing > 1 && span.data) {
        span.stride *= v.spacing;
        span.depth = v.slices;
    }
    return span;
}
