#include "api/arrays.h"

#include "api/context.h"
#include "image/planes.h"

#include <stdlib.h>

imgfilter_context *library;
fake_gpu *fake;
error err;

static imgfilter_run *runs[256];
static block *blocks[256];
static size_t run_count, block_count;
static arena memory;
static queues own;

void open_library(void)
{
    library = imgfilter_context_new(NULL, &err);
    assert_ok(library, err);
    devices *both = &context_workspace(library, 0, &err)->devices;
    if (!testing_gpu())
        fake = fake_gpu_install(both);
    own = queues_open(both);
}

void close_library(void)
{
    while (run_count)
        imgfilter_run_free(runs[--run_count]);
    while (block_count)
        pool_give(blocks[--block_count]);
    queues_close(&own);
    arena_free(&memory);
    imgfilter_context_free(library);
}

static void *transfer(int32_t device_kind, const void *bytes, size_t size, copy_direction direction)
{
    queue *on = device_kind == IMF_DEVICE_CUDA ? queues_gpu(&own, &err) : &own.cpu;
    assert_ok(on, err);
    ck_assert_uint_lt(block_count, COUNT_OF(blocks));
    block *b = blocks[block_count++] = queue_alloc(on, size, &err);
    assert_ok(b, err);
    const imf_buffer row = planes_dense_layout(IMF_U8, (int32_t)size, 1, 1);
    const imf_buffer to = planes_dense_at(&row, b->data), from = planes_dense_at(&row, bytes);
    queue *by = direction == COPY_WITHIN ? &own.cpu : queues_gpu(&own, &err);
    assert_ok(by->device->ops->copy(by, &to, &from, direction, NULL, &err), err);
    assert_ok(queues_wait(&own, &err), err);
    return b->data;
}

void *copy_to(int32_t device_kind, const void *bytes, size_t size)
{
    return transfer(device_kind, bytes, size,
                    device_kind == IMF_DEVICE_CUDA ? COPY_TO_DEVICE : COPY_WITHIN);
}

void *noise_on(int32_t device_kind, size_t size)
{
    uint8_t *bytes = arena_alloc(&memory, size, 1);
    random_state r = {size};
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(random_bits(&r) & (i % 4 == 3 ? 0xbf : 0xff));
    return copy_to(device_kind, bytes, size);
}

imgfilter_run *new_run(const char *text, const imgfilter_array *input,
                       const imgfilter_options *options)
{
    imgfilter_chain *parsed = imgfilter_chain_parse(library, text, &err);
    assert_ok(parsed, err);
    ck_assert_uint_lt(run_count, COUNT_OF(runs));
    imgfilter_run *r = runs[run_count++] = imgfilter_run_new(parsed, options, &err);
    assert_ok(r, err);
    imgfilter_chain_free(parsed);
    if (input)
        assert_ok(imgfilter_run_set_array(r, NULL, input, &err), err);
    return r;
}

const imgfilter_array *filtered(const char *text, const imgfilter_array *input,
                                const imgfilter_options *options)
{
    imgfilter_run *r = new_run(text, input, options);
    assert_ok(imgfilter_run_execute(r, &err), err);
    return imgfilter_run_image(r, NULL);
}

static int size_of(int32_t type)
{
    if (type == IMGFILTER_UINT8)
        return 1;
    return type == IMGFILTER_FLOAT32 ? 4 : 2;
}

static int64_t element_count(const imgfilter_array *array)
{
    int64_t count = 1;
    for (int i = 0; i < array->dimensions; i++)
        count *= array->shape[i];
    return count;
}

static int64_t offset_of(const imgfilter_array *array, int64_t n)
{
    if (!array->strides)
        return n;
    int64_t offset = 0;
    for (int i = array->dimensions - 1; i >= 0; n /= array->shape[i--])
        offset += n % array->shape[i] * array->strides[i];
    return offset;
}

const imgfilter_array *on_host(const imgfilter_array *array)
{
    if (array->device == IMF_DEVICE_CPU)
        return array;
    imgfilter_array *copy = arena_copy(&memory, array, sizeof *array);
    const int64_t span = offset_of(array, element_count(array) - 1) + 1;
    copy->data =
        transfer(IMF_DEVICE_CPU, array->data, (size_t)span * size_of(array->type), COPY_TO_HOST);
    copy->device = IMF_DEVICE_CPU;
    return copy;
}

double element(const imgfilter_array *array, int64_t n)
{
    const int64_t at = offset_of(array, n);
    switch (array->type) {
    case IMGFILTER_UINT8:
        return ((const uint8_t *)array->data)[at];
    case IMGFILTER_UINT16:
        return ((const uint16_t *)array->data)[at];
    case IMGFILTER_INT16:
        return ((const int16_t *)array->data)[at];
    default:
        return ((const float *)array->data)[at];
    }
}

void assert_same_values(const imgfilter_array *actual, const imgfilter_array *expected)
{
    ck_assert_int_eq(actual->type, expected->type);
    ck_assert_int_eq(actual->dimensions, expected->dimensions);
    ck_assert_mem_eq(actual->shape, expected->shape, actual->dimensions * sizeof(int64_t));
    actual = on_host(actual);
    expected = on_host(expected);
    for (int64_t n = 0; n < element_count(actual); n++)
        if (element(actual, n) != element(expected, n))
            ck_abort_msg("element %ld is %g, not %g", n, element(actual, n), element(expected, n));
}
