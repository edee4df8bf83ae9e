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
    int64_t rows, rows_per_task;
} transfer;

static char *row_of(const imf_buffer *planes, int64_t row)
{
    return (char *)planes->data + row / planes->height * planes->stride +
           row % planes->height * planes->pitch;
}

static void transfer_rows(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    const transfer *t = context;
    const size_t bytes = (size_t)planes_row_bytes(t->to);
    const int64_t first = task * t->rows_per_task;
    for (int64_t row = first; row < first + t->rows_per_task && row < t->rows; row++) {
        if (t->from)
            memcpy(row_of(t->to, row), row_of(t->from, row), bytes);
        else
            memset(row_of(t->to, row), t->byte, bytes);
    }
}

static void run_transfer(transfer t)
{
    t.rows = (int64_t)t.to->height * t.to->depth;
    t.rows_per_task = BYTES_PER_TASK / planes_row_bytes(t.to) + 1;
    parallel_for(divide_up(t.rows, t.rows_per_task), transfer_rows, &t);
}

void planes_copy(const imf_buffer *to, const imf_buffer *from)
{
    run_transfer((transfer){.to = to, .from = from});
}

void planes_fill(const imf_buffer *planes, uint8_t byte)
{
    run_transfer((transfer){.to = planes, .byte = byte});
}
