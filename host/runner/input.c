#include "runner/input.h"

#include "base/clock.h"
#include "codec/codec.h"

#include <stdlib.h>

typedef struct kept_slice {
    int32_t index;
    frame frame; /* empty if there is none */
} kept_slice;

struct input {
    image_source *source;
    bool owns_source;
    lane *lane;
    double wait_ms;

    /* The read in progress, or done and not yet asked for. */
    background reader;
    kept_slice reading;
    error read_error;

    int32_t last_index, kept_count;
    kept_slice kept[];
};

input *input_open(image_source *source, lane *l, bool keep_all, error *err)
{
    const int32_t kept_count = keep_all ? imf_slice_count(&source->info.shape) : 1;
    input *in = calloc(1, sizeof *in + (size_t)kept_count * sizeof(kept_slice));
    if (!in) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", source->name);
        return NULL;
    }
    in->source = source;
    in->lane = l;
    in->last_index = -1;
    in->kept_count = kept_count;
    return in;
}

input *input_open_file(const char *path, const read_options *options, lane *l, error *err)
{
    read_options second = *options;
    second.is_second_image = true;
    image_source *source = codec_open(path, &second, NULL, err);
    input *in = source ? input_open(source, l, false, err) : NULL;
    if (in)
        in->owns_source = true;
    else if (source)
        source->close(source);
    return in;
}

void input_close(input *in)
{
    if (!in)
        return;
    background_wait(&in->reader);
    frame_release(&in->reading.frame);
    for (int32_t i = 0; i < in->kept_count; i++)
        frame_release(&in->kept[i].frame);
    if (in->owns_source)
        in->source->close(in->source);
    free(in);
}

const image_source *input_source(const input *in)
{
    return in->source;
}

double input_wait_ms(const input *in)
{
    return in->wait_ms;
}

static bool allocate_frame(input *in, frame *f, error *err)
{
    const imf_image *shape = &in->source->info.shape;
    queue *cpu = &in->lane->cpu;
    f->facts.range = in->source->info.range;
    f->colors = pixels_new(cpu, shape->type, shape->width, shape->height, shape->colors, err);
    if (f->colors && image_has_alpha(shape))
        f->alpha = pixels_new(cpu, shape->type, shape->width, shape->height, 1, err);
    return (image_has_alpha(shape) ? f->alpha : f->colors) ||
           fail_within(err, "%s", in->source->name);
}

static void read_slice(void *context)
{
    input *in = context;
    frame *f = &in->reading.frame;
    frame_release(f);
    if (allocate_frame(in, f, &in->read_error)) {
        const slice into = {pixels_on(f->colors, IMF_DEVICE_CPU),
                            pixels_on(f->alpha, IMF_DEVICE_CPU)};
        if (in->source->read(in->source, in->reading.index, &into, &in->read_error))
            return;
    }
    frame_release(f);
}

/* Filters step evenly through a stack, one channel's slices for instance. */
static void read_ahead(input *in, int32_t index)
{
    const int64_t next = (int64_t)index + (index > in->last_index ? index - in->last_index : 1);
    in->last_index = index;
    in->reading.index = -1;
    if (next < imf_slice_count(&in->source->info.shape)) {
        in->reading.index = (int32_t)next;
        background_start(&in->reader, read_slice, in);
    }
}

static bool load(input *in, int32_t index, kept_slice *kept, error *err)
{
    frame_release(&kept->frame);
    background_wait(&in->reader);
    if (in->last_index < 0 || in->reading.index != index) {
        in->reading.index = index;
        read_slice(in);
    }
    if (!in->reading.frame.colors) {
        *err = in->read_error;
        return false;
    }
    *kept = in->reading;
    in->reading.frame = (frame){0};
    read_ahead(in, index);
    return true;
}

bool input_frame(input *in, int32_t index, frame *out, error *err)
{
    kept_slice *kept = &in->kept[index % in->kept_count];
    if (!kept->frame.colors || kept->index != index) {
        const double start = clock_ms();
        const bool loaded = load(in, index, kept, err);
        in->wait_ms += clock_ms() - start;
        if (!loaded)
            return false;
    }
    *out = frame_share(&kept->frame);
    return true;
}
