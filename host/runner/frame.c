#include "runner/frame.h"

#include "image/planes.h"

#include <stdlib.h>

pixels *pixels_new(queue *q, imf_type type, int32_t width, int32_t height, int32_t depth,
                   error *err)
{
    const imf_buffer layout = planes_layout(type, width, height, depth);
    block *b = queue_alloc(q, planes_bytes(&layout), err);
    if (!b)
        return NULL;
    pixels *p = malloc(sizeof *p);
    if (!p) {
        pool_give(b);
        (void)fail_memory(err);
        return NULL;
    }
    *p = (pixels){.references = 1, .layout = layout};
    p->copies[q->device->kind] = b;
    return p;
}

pixels *pixels_share(pixels *p)
{
    if (p)
        p->references++;
    return p;
}

void pixels_release(pixels *p)
{
    if (!p || --p->references > 0)
        return;
    for (size_t i = 0; i < COUNT_OF(p->copies); i++)
        pool_give(p->copies[i]);
    free(p);
}

imf_buffer pixels_on(const pixels *p, int32_t device_kind)
{
    if (!p)
        return (imf_buffer){0};
    imf_buffer planes = p->layout;
    planes.data = p->copies[device_kind]->data;
    return planes;
}

/* With the padding of its rows, so that it crosses the bus in one piece. */
static imf_buffer padded(const pixels *p, int32_t device_kind)
{
    imf_buffer planes = pixels_on(p, device_kind);
    const int64_t width = planes.pitch / imf_type_size(planes.type);
    planes.width = width <= INT32_MAX ? (int32_t)width : planes.width;
    return planes;
}

bool pixels_bring(pixels *p, lane *l, int32_t device_kind, error *err)
{
    if (!p || p->copies[device_kind])
        return true;
    const bool upload = device_kind == IMF_DEVICE_CUDA;
    p->copies[device_kind] = queue_alloc(upload ? &l->gpu : &l->cpu, planes_bytes(&p->layout), err);
    if (!p->copies[device_kind])
        return false;

    const imf_buffer host = padded(p, IMF_DEVICE_CPU), gpu = padded(p, IMF_DEVICE_CUDA);
    if (l->gpu.device->ops->copy(&l->gpu, upload ? &gpu : &host, upload ? &host : &gpu,
                                 upload ? COPY_TO_DEVICE : COPY_TO_HOST, p->copies[IMF_DEVICE_CPU],
                                 err))
        return true;
    pool_give(p->copies[device_kind]);
    p->copies[device_kind] = NULL;
    return false;
}

void pixels_leave_host(pixels *p)
{
    if (!p || !p->copies[IMF_DEVICE_CUDA])
        return;
    pool_give(p->copies[IMF_DEVICE_CPU]);
    p->copies[IMF_DEVICE_CPU] = NULL;
}

frame frame_share(const frame *f)
{
    pixels_share(f->colors);
    pixels_share(f->alpha);
    return *f;
}

void frame_release(frame *f)
{
    pixels_release(f->colors);
    pixels_release(f->alpha);
    *f = (frame){0};
}

bool frame_to_host(const frame *f, lane *l, slice *out, error *err)
{
    if (!pixels_bring(f->colors, l, IMF_DEVICE_CPU, err) ||
        !pixels_bring(f->alpha, l, IMF_DEVICE_CPU, err))
        return false;
    *out = (slice){pixels_on(f->colors, IMF_DEVICE_CPU), pixels_on(f->alpha, IMF_DEVICE_CPU)};
    return true;
}
