#include "image/planes.h"

#include "base/numbers.h"
#include "base/parallel.h"

#include <string.h>

enum { BYTES_PER_TASK = 1 << 20 };

static imf_buffer layout(imf_type type, int32_t width, int32_t height, int32_t depth,
                         int64_t alignment)
{
    imf_buffer planes = {.width = width, .height = height, .depth = depth, .type = type};
    planes.pitch = round_up(planes_row_bytes(&planes), alignment);
    if (__builtin_mul_overflow(planes.pitch, height, &planes.stride))
        planes.stride = INT64_MAX;
    return planes;
}

imf_buffer planes_layout(imf_type type, int32_t width, int32_t height, int32_t depth)
{
    return layout(type, width, height, depth, IMF_ROW_ALIGNMENT);
}

imf_buffer planes_dense_layout(imf_type type, int32_t width, int32_t height, int32_t depth)
{
    return layout(type, width, height, depth, 1);
}

imf_buffer planes_dense_at(const imf_buffer *like, const void *data)
{
    imf_buffer planes = planes_dense_layout(like->type, like->width, like->height, like->depth);
    planes.data = (void *)data;
    return planes;
}

size_t planes_bytes(const imf_buffer *planes)
{
    int64_t bytes;
    return __builtin_mul_overflow(planes->stride, planes->depth, &bytes) || bytes == INT64_MAX
               ? SIZE_MAX
               : (size_t)bytes;
}

typedef struct transfer {
    const imf_buffer *to;
    const imf_buffer *from; /* NULL to fill */
    uint8_t byte;
    int64_t row_bytes, bytes; /* without padding */
} transfer;

static char *row_of(const imf_buffer *planes, int64_t row)
{
    return (char *)planes->data + row / planes->height * planes->stride +
           row % planes->height * planes->pitch;
}

/* A task may begin and end within a row, because an array is one long row. */
static void transfer_part(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    const transfer *t = context;
    const int64_t first = task * BYTES_PER_TASK;
    int64_t left = smaller(BYTES_PER_TASK, t->bytes - first), offset = first % t->row_bytes;
    for (int64_t row = first / t->row_bytes; left > 0; row++, offset = 0) {
        const int64_t bytes = smaller(left, t->row_bytes - offset);
        if (t->from)
            memcpy(row_of(t->to, row) + offset, row_of(t->from, row) + offset, (size_t)bytes);
        else
            memset(row_of(t->to, row) + offset, t->byte, (size_t)bytes);
        left -= bytes;
    }
}

static void run_transfer(transfer t)
{
    t.row_bytes = planes_row_bytes(t.to);
    t.bytes = t.row_bytes * t.to->height * t.to->depth;
    parallel_for(divide_up(t.bytes, BYTES_PER_TASK), transfer_part, &t);
}

void planes_copy(const imf_buffer *to, const imf_buffer *from)
{
    run_transfer((transfer){.to = to, .from = from});
}

void planes_fill(const imf_buffer *planes, uint8_t byte)
{
    run_transfer((transfer){.to = planes, .byte = byte});
}
