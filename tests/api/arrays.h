/* What the library's tests share. Without --gpu, their GPU is the fake one. */
#ifndef API_TEST_ARRAYS_H
#define API_TEST_ARRAYS_H

#include "host/fake_gpu.h"
#include "support/suite.h"

void add_array_tests(TCase *tests);
void add_result_tests(TCase *tests);

extern imgfilter_context *library;
extern fake_gpu *fake; /* NULL with --gpu */
extern error err;

void open_library(void);
void close_library(void);

#define ARRAY(...)   ((imgfilter_array){.struct_size = sizeof(imgfilter_array), __VA_ARGS__})
#define OPTIONS(...) (&(imgfilter_options){.struct_size = sizeof(imgfilter_options), __VA_ARGS__})
#define SHAPE(...)                                                                                 \
    .shape = (const int64_t[]){__VA_ARGS__}, .dimensions = COUNT_OF(((int64_t[]){__VA_ARGS__}))

/* The address of a copy of these bytes on a device, which lasts until the library is closed. */
void *copy_to(int32_t device_kind, const void *bytes, size_t size);

/* The same for noise, with floats among it that are all finite. */
void *noise_on(int32_t device_kind, size_t size);

/* These last as long too. A run has its input, and has not been executed. */
imgfilter_run *new_run(const char *text, const imgfilter_array *input,
                       const imgfilter_options *options);
const imgfilter_array *filtered(const char *text, const imgfilter_array *input,
                                const imgfilter_options *options);

/* The array itself, or a copy of all the memory that it spans. */
const imgfilter_array *on_host(const imgfilter_array *array);

/* The n-th element of an array on the host, the last dimension fastest. */
double element(const imgfilter_array *array, int64_t n);

/* The same shape and values, wherever they are. */
void assert_same_values(const imgfilter_array *actual, const imgfilter_array *expected);

#endif
