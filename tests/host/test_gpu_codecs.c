/* When a run decodes and encodes on the GPU, on a fake one. */
#include "base/parallel.h"
#include "codec/files.h"
#include "files/file_run.h"
#include "graph/parse.h"
#include "host/fake_gpu.h"
#include "support/chains.h"

#include <stdlib.h>
#include <unistd.h>

enum { WIDTH = 800, HEIGHT = 600 };

typedef struct outcome {
    error err;
    fake_gpu gpu;
    bool used_gpu;
} outcome;

static bool is_gpu_starting;

static bool name_image(void *path, image_target *target, error *err)
{
    (void)err;
    target->path = path;
    return true;
}

static outcome run_file(const char *filter_name, const char *in, const char *out,
                        device_options options)
{
    devices both;
    chain c;
    report r = {.chain = &c, .input = in};
    const chain_words words = {.words = &filter_name, .count = 1};
    assert_ok(chain_parse(&c, built_plugins(), &words, &r.err), r.err);
    assert_ok(devices_open(&both, &options, &r.err), r.err);
    const fake_gpu *gpu = fake_gpu_install(&both);
    both.is_gpu_starting = is_gpu_starting;
    queues q = queues_open(&both);

    const file_run f = {.outputs = &(file_output){0},
                        .output_count = 1,
                        .write.format = format_from_path(out),
                        .name_image = name_image,
                        .context = (void *)out};
    file_run_execute(&f, &q, &r);
    const outcome result = {r.err, *gpu, q.gpu.device != NULL};
    queues_close(&q);
    devices_close(&both);
    report_free(&r);
    chain_free(&c);
    return result;
}

static const char *write_input(const char *name, int width, int height)
{
    const char *path = scratch_path(name);
    const image_info info = image_info_make(IMF_U8, width, height, 3);
    memory_image *image = random_image(&info, &(random_state){3});
    write_image(image, path, (write_options){0}, NULL);
    memory_image_free(image);
    return path;
}

/* Returns what the fake saw. */
static outcome assert_same_as_on_the_cpu(const char *filter_name, const char *in, const char *name,
                                         device_options options)
{
    const char *out = scratch_path(name);
    const outcome on_cpu = run_file(filter_name, in, out, (device_options){.device = DEVICE_CPU});
    assert_ok(on_cpu.err.status == IMF_OK, on_cpu.err);
    ck_assert(!on_cpu.used_gpu);
    memory_image *expected = load_image(out);
    ck_assert_int_eq(unlink(out), 0);

    const outcome actual = run_file(filter_name, in, out, options);
    assert_ok(actual.err.status == IMF_OK, actual.err);
    assert_reads_as(out, expected);
    memory_image_free(expected);
    return actual;
}

static const device_options on_cuda = {.device = DEVICE_CUDA};

static const struct {
    const char *in, *out;
    int side, uploads, downloads;
} crossings[] = {
    {"in.jpg", "out.jpg", WIDTH, 0, 0}, {"in.jpg", "out.png", WIDTH, 0, 0},
    {"in.jpg", "out.tif", WIDTH, 0, 1}, {"in.tif", "out.jpg", WIDTH, 1, 0},
    {"in.jpg", "out.jpg", 40, 1, 1},
};

START_TEST(pixels_cross_the_bus_only_where_the_host_codes_them)
{
    const char *in = write_input(crossings[_i].in, crossings[_i].side, crossings[_i].side);
    const outcome seen = assert_same_as_on_the_cpu("invert", in, crossings[_i].out, on_cuda);
    ck_assert_int_eq(seen.gpu.image_uploads, crossings[_i].uploads);
    ck_assert_int_eq(seen.gpu.image_downloads, crossings[_i].downloads);
}

START_TEST(a_png_is_staged_and_read_on_the_gpu)
{
    const char *in = write_input("in.png", WIDTH, HEIGHT);
    const outcome seen = assert_same_as_on_the_cpu("invert", in, "out.tif", on_cuda);
    ck_assert_int_eq(seen.gpu.image_uploads, 0);
}

static const struct {
    const char *in, *out;
    bool uses_gpu;
} conversions[] = {
    {"in.jpg", "out.tif", true}, {"in.tif", "out.jpg", true}, {"in.tif", "out.tif", false}};

START_TEST(auto_counts_the_work_of_either_codec)
{
    parallel_set_threads(2);
    const char *in = write_input(conversions[_i].in, WIDTH, HEIGHT);
    const device_options batch = {.device = DEVICE_AUTO, .images = 1000, .images_at_once = 2};
    const outcome seen = assert_same_as_on_the_cpu("copy", in, conversions[_i].out, batch);
    ck_assert_int_eq(seen.used_gpu, conversions[_i].uses_gpu);
}

static const struct {
    const char *out;
    int side;
    bool waits;
} early_files[] = {{"out.jpg", WIDTH, false}, {"out.jpg", 1500, true}, {"out.png", WIDTH, true}};

START_TEST(the_cores_take_small_files_from_a_late_gpu_if_the_bytes_are_the_same)
{
    parallel_set_threads(2);
    const char *in = write_input("in.jpg", early_files[_i].side, early_files[_i].side);
    const device_options batch = {.device = DEVICE_AUTO, .images = 1000, .images_at_once = 2};
    is_gpu_starting = true;
    const outcome seen = run_file("copy", in, scratch_path(early_files[_i].out), batch);
    is_gpu_starting = false;
    assert_ok(seen.err.status == IMF_OK, seen.err);
    ck_assert_int_eq(seen.used_gpu, early_files[_i].waits);
}

/* From no room for the pixels, through no room for a codec's buffers, to room for all. */
START_TEST(the_host_codes_what_does_not_fit)
{
    const char *in = write_input("in.jpg", WIDTH, HEIGHT);
    const device_options limited = {.device = DEVICE_PREFER_CUDA,
                                    .gpu.memory_limit = (size_t)(1000 + 700 * _i) << 10};
    assert_same_as_on_the_cpu("invert", in, "out.jpg", limited);
}

START_TEST(a_damaged_file_gets_the_same_refusal)
{
    const char *in = write_input("in.jpg", WIDTH, HEIGHT), *out = scratch_path("none.jpg");
    const blob bytes = read_bytes(in);
    const size_t half = bytes.size / 2;
    const bool keeps_closing_marker = _i;
    if (keeps_closing_marker)
        memcpy((uint8_t *)bytes.data + half - 2, bytes.data + bytes.size - 2, 2);
    write_bytes(in, bytes.data, half);
    free((void *)bytes.data);

    const outcome on_cpu = run_file("invert", in, out, (device_options){.device = DEVICE_CPU});
    const outcome on_gpu = run_file("invert", in, out, on_cuda);
    ck_assert_int_eq(on_gpu.err.status, on_cpu.err.status);
    ck_assert_str_eq(on_gpu.err.message, on_cpu.err.message);
    ck_assert_int_eq(on_gpu.err.status, IMF_ERR_READ);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pixels_cross_the_bus_only_where_the_host_codes_them, 0,
                        COUNT_OF(crossings));
    tcase_add_test(tests, a_png_is_staged_and_read_on_the_gpu);
    tcase_add_loop_test(tests, auto_counts_the_work_of_either_codec, 0, COUNT_OF(conversions));
    tcase_add_loop_test(tests, the_cores_take_small_files_from_a_late_gpu_if_the_bytes_are_the_same,
                        0, COUNT_OF(early_files));
    tcase_add_loop_test(tests, the_host_codes_what_does_not_fit, 0, 6);
    tcase_add_loop_test(tests, a_damaged_file_gets_the_same_refusal, 0, 2);
}
