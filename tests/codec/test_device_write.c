/* The encoders' kernels, on the CPU back end or with --gpu on a GPU, against the host's writers.
 * Given the paths of pictures, the suite tests only those. */
#include "files.h"

#include "codec_device.h"
#include "device/cpu/cpu.h"
#include "device/gpu.h"
#include "image/planes.h"
#include "reference_png.h"

#include <stdlib.h>

static const slice_facts no_facts;

/* Replaces planes in host memory with a copy on the device. */
static block *move_to_device(queue *q, imf_buffer *planes)
{
    if (!planes->data)
        return NULL;
    error err;
    imf_buffer copy = planes_layout(planes->type, planes->width, planes->height, planes->depth);
    block *b = queue_alloc(q, planes_bytes(&copy), &err);
    assert_ok(b, err);
    copy.data = b->data;
    assert_ok(q->device->ops->copy(q, &copy, planes, COPY_TO_DEVICE, NULL, &err), err);
    *planes = copy;
    return b;
}

static image_sink *create_sink(const memory_image *image, const char *path, write_options options)
{
    error err;
    options.format = format_from_path(path);
    image_sink *sink = codec_create(path, &image->source.info, &options, &err);
    assert_ok(sink, err);
    return sink;
}

static void write_on(queue *q, const memory_image *image, const char *path, write_options options,
                     const slice_facts *facts)
{
    slice from = memory_image_slice(image, 0);
    block *colors = move_to_device(q, &from.colors), *alpha = move_to_device(q, &from.alpha);
    image_sink *sink = create_sink(image, path, options);
    const codec_device on = {q, cpu_codec_device().host_memory};
    error err = {.message = "the device declined"};
    assert_ok(sink->write_from_device(sink, &from, facts, &on, &err) == CODEC_DONE, err);
    assert_ok(sink->finish(sink, &err), err);
    sink->close(sink);
    pool_give(colors);
    pool_give(alpha);
}

static void assert_same_bytes(const char *path, const char *expected_path, const imf_image *shape)
{
    const blob a = read_bytes(path), b = read_bytes(expected_path);
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at])
        at++;
    ck_assert_msg(at == a.size && at == b.size, "%dx%dx%d: %zu bytes differ from %zu at byte %zu",
                  shape->width, shape->height, shape->colors, a.size, b.size, at);
    free((void *)a.data);
    free((void *)b.data);
}

static size_t file_size(const char *path)
{
    const blob file = read_bytes(path);
    free((void *)file.data);
    return file.size;
}

static void assert_same_jpeg(const memory_image *image, int quality)
{
    const char *ours = scratch_path("device.jpg"), *hosts = scratch_path("host.jpg");
    const write_options options = {.quality = quality};
    write_on(test_codec_device().queue, image, ours, options, &no_facts);
    write_image(image, hosts, options, NULL);
    assert_same_bytes(ours, hosts, &image->source.info.shape);
}

/* Returns the file's size, as a multiple of the host's. */
static double assert_same_png(const memory_image *image, const slice_facts *facts)
{
    enum { BIT_DEPTH_AT = 24 };
    const char *ours = scratch_path("device.png"), *hosts = scratch_path("host.png");
    write_on(test_codec_device().queue, image, ours, (write_options){0}, facts);
    memory_image *by_libpng = read_reference_png(ours);
    ck_assert_ptr_nonnull(by_libpng);
    assert_same_image(by_libpng, image, "read by libpng");
    memory_image_free(by_libpng);
    assert_reads_as(ours, image);

    if (testing_gpu()) {
        write_on(cpu_codec_device().queue, image, hosts, (write_options){0}, facts);
        assert_same_bytes(ours, hosts, &image->source.info.shape);
    }
    write_image(image, hosts, (write_options){0}, facts);
    const blob a = read_bytes(ours), b = read_bytes(hosts);
    ck_assert_mem_eq(a.data + BIT_DEPTH_AT, b.data + BIT_DEPTH_AT, 2); /* and the colour type */
    free((void *)a.data);
    free((void *)b.data);
    return (double)file_size(ours) / (double)file_size(hosts);
}

static void assert_small_png(const memory_image *image, const slice_facts *facts, const char *what)
{
    const double ratio = assert_same_png(image, facts);
    ck_assert_msg(ratio <= 1.1, "%s is %.3f times the size of the host's file", what, ratio);
}

START_TEST(jpeg_has_the_hosts_bytes_at_any_size_and_quality)
{
    random_state r = {1};
    for (int i = 0; i < 300; i++) {
        const int most = i % 10 ? 40 : 300;
        const int width = random_between(&r, 1, most), height = random_between(&r, 1, most);
        const image_info info = image_info_make(IMF_U8, width, height, i % 3 ? 3 : 1);
        memory_image *image = random_image(&info, &r);
        assert_same_jpeg(image, i % 2 ? random_between(&r, 1, 100) : random_between(&r, 85, 100));
        memory_image_free(image);
    }
}

static const struct {
    int width, height, colors, quality;
} banded[] = {{1000, 1100, 3, 90}, {65500, 150, 1, 50}, {7, 65500, 3, 95}, {1024, 1024, 1, 100}};

START_TEST(jpeg_has_the_hosts_restart_markers)
{
    random_state r = {_i};
    const image_info info =
        image_info_make(IMF_U8, banded[_i].width, banded[_i].height, banded[_i].colors);
    memory_image *image = random_image(&info, &r);
    assert_same_jpeg(image, banded[_i].quality);
    memory_image_free(image);
}

/* Black and white noise has the largest coefficients, and more bits than there is room for. */
START_TEST(jpeg_holds_the_costliest_noise)
{
    random_state r = {2};
    memory_image *image = new_image(IMF_U8, 333, 200, 3);
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 200; y++)
            for (int x = 0; x < 333; x++) {
                const bool is_lit = y < 16 ? (x / 8 + z) % 2 : random_between(&r, 0, 1);
                set_sample(image, x, y, z, is_lit ? 255 : 0);
            }
    assert_same_jpeg(image, 100);
    memory_image_free(image);
}

START_TEST(jpeg_has_the_hosts_metadata)
{
    static uint8_t profile[70000];
    random_state r = {3};
    image_info info = image_info_make(IMF_U8, 30, 20, 3);
    info.shape.x_dpi = info.shape.y_dpi = 300;
    info.icc_profile = (blob){profile, sizeof profile};
    memory_image *image = random_image(&info, &r);
    assert_same_jpeg(image, 0);
    memory_image_free(image);
}

START_TEST(png_keeps_every_kind_of_pixel)
{
    random_state r = {4};
    for (int i = 0; i < 200; i++) {
        const int most = i % 11 ? 30 : 400;
        const int width = random_between(&r, 1, most), height = random_between(&r, 1, most);
        image_info info = image_info_make(i & 1 ? IMF_U16 : IMF_U8, width, height, i & 2 ? 3 : 1);
        info.shape.flags = i & 4 ? IMF_IMAGE_ALPHA : 0;
        memory_image *image = random_image(&info, &r);
        assert_same_png(image, &no_facts);
        memory_image_free(image);
    }
}

/* With their filter's byte, these rows end a piece exactly, pass it by one byte, lie just inside
 * and outside Deflate's window, and need a second launch. */
static const int edge_sizes[][2] = {{257, 512}, {132096, 1}, {32767, 5}, {32768, 5}, {8191, 4200}};

START_TEST(png_rows_may_end_anywhere)
{
    const int width = edge_sizes[_i][0], height = edge_sizes[_i][1];
    random_state r = {5};
    memory_image *image = new_image(IMF_U8, width, height, 1);
    for (int y = 0; y < height; y++)
        for (int x = y % 2; x < width; x += random_between(&r, 1, 600))
            set_sample(image, x, y, 0, (float)(x % 256));
    assert_same_png(image, &no_facts);
    memory_image_free(image);
}

/* Each value is half as common as the one before, so Huffman's algorithm alone would pass 15 bits.
 */
START_TEST(png_limits_the_length_of_a_code)
{
    enum { WIDTH = 1 << 17 };
    random_state r = {6};
    memory_image *image = new_image(IMF_U8, WIDTH, 1, 1);
    for (int x = 0, sample = 0; x < WIDTH; x++) {
        sample = (sample + __builtin_ctz(random_bits(&r) | 1U << 20)) % 256;
        set_sample(image, x, 0, 0, (float)sample);
    }
    assert_small_png(image, &no_facts, "a skewed image");
    memory_image_free(image);
}

static void paint(memory_image *image, int x, int y, const uint8_t color[3])
{
    for (int z = 0; z < 3; z++)
        set_sample(image, x, y, z, color[z]);
}

static const int palette_sizes[] = {1, 2, 3, 4, 5, 16, 17, 255, 256};

START_TEST(png_has_a_palette_unless_a_colour_is_missing)
{
    random_state r = {_i};
    slice_facts facts = {.palette_size = palette_sizes[_i]};
    for (int i = 0; i < facts.palette_size; i++)
        for (int z = 0; z < 3; z++)
            facts.palette[i][z] = (uint8_t)random_between(&r, 1, 255);
    const int width = random_between(&r, 1, 200), height = random_between(&r, 1, 50);
    memory_image *image = new_image(IMF_U8, width, height, 3);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            paint(image, x, y, facts.palette[random_between(&r, 0, facts.palette_size - 1)]);
    assert_same_png(image, &facts);

    paint(image, width - 1, height - 1, (uint8_t[3]){0});
    assert_same_png(image, &facts);
    memory_image_free(image);
}

START_TEST(png_of_an_empty_mask_is_small)
{
    memory_image *image = new_image(IMF_U8, 2048, 1024, 1);
    assert_small_png(image, &no_facts, "an empty mask");
    memory_image_free(image);
}

/* Leaves `levels` grays in every plane, and lists them as a palette. */
static slice_facts posterize(memory_image *image, int levels)
{
    const imf_image *shape = &image->source.info.shape;
    slice_facts facts = {.palette_size = levels};
    for (int i = 0; i < levels; i++)
        memset(facts.palette[i], i * 255 / (levels - 1), 3);
    for (int y = 0; y < shape->height; y++)
        for (int x = 0; x < shape->width; x++) {
            const int level = (int)sample_at(image, x, y, 0) * levels / 256;
            for (int z = 0; z < shape->colors; z++)
                set_sample(image, x, y, z, facts.palette[level][0]);
        }
    return facts;
}

static void check_picture(const char *path)
{
    memory_image *image = load_image(path);
    const bool has_8_bits = image->source.info.shape.type == IMF_U8;
    assert_small_png(image, &no_facts, path);
    if (has_8_bits) {
        assert_same_jpeg(image, 90);
        assert_same_jpeg(image, 97);
        posterize(image, 256);
        assert_small_png(image, &no_facts, "its gray image");
        const slice_facts eight = posterize(image, 8);
        assert_small_png(image, &eight, "its palette image");
        posterize(image, 2);
        assert_small_png(image, &no_facts, "its mask");
    }
    memory_image_free(image);
}

START_TEST(a_photograph_is_written_as_by_the_host)
{
    check_picture("samples/images/lake.png");
}

START_TEST(other_compressions_stay_on_the_host)
{
    memory_image *image = new_image(IMF_U8, 8, 8, 3);
    const char *names[] = {"small.jpg", "small.png", "none.png"};
    const write_options options = {.compression = _i < 2 ? COMPRESSION_SMALL : COMPRESSION_NONE};
    image_sink *sink = create_sink(image, scratch_path(names[_i]), options);
    ck_assert(!sink->write_from_device && sink->device_saving_ns == 0);
    sink->close(sink);
    memory_image_free(image);
}

START_TEST(a_full_device_declines_and_the_host_writes_the_file)
{
    random_state r = {7};
    const image_info info = image_info_make(IMF_U8, 100, 100, 3);
    memory_image *image = random_image(&info, &r);
    const char *path = scratch_path(_i ? "full.png" : "full.jpg");
    const char *expected = scratch_path(_i ? "expected.png" : "expected.jpg");
    write_image(image, expected, (write_options){0}, NULL);

    queue q = {.device = cpu_device_open()};
    q.device->memory.limit = 1000;
    const codec_device on = {&q, cpu_codec_device().host_memory};
    const slice from = memory_image_slice(image, 0);
    image_sink *sink = create_sink(image, path, (write_options){0});
    error err;
    ck_assert_int_eq(sink->write_from_device(sink, &from, &no_facts, &on, &err), CODEC_DECLINED);
    assert_ok(sink->write(sink, &from, &no_facts, &err), err);
    assert_ok(sink->finish(sink, &err), err);
    sink->close(sink);
    assert_same_bytes(path, expected, &info.shape);
    q.device->ops->close(q.device);
    memory_image_free(image);
}

/* The mock in test_cards.c has the details of these; here the real driver is asked. */
START_TEST(a_gpu_with_a_watchdog_and_a_caller_writes_the_same_files)
{
    queue *q = test_codec_device().queue, callers;
    error err;
    assert_ok(queue_open(&callers, q->device, &err), err);
    const gpu_facts real = q->device->gpu;
    q->device->gpu.has_watchdog = true;
    q->device->gpu.multiprocessors = 1;
    const image_info info = image_info_make(IMF_U8, 5000, 400, 3);
    memory_image *image = random_image(&info, &(random_state){8});

    assert_ok(q->device->ops->order(q, callers.stream, QUEUE_AFTER_STREAM, &err), err);
    assert_same_jpeg(image, 0);
    gpu_restore_thread();
    assert_same_png(image, &no_facts);
    assert_ok(q->device->ops->order(q, NULL, STREAM_AFTER_QUEUE, &err), err);

    q->device->gpu = real;
    queue_close(&callers);
    memory_image_free(image);
}

START_TEST(a_named_picture_is_written_as_by_the_host)
{
    for (char **path = suite_arguments(); *path; path++)
        check_picture(*path);
}

void add_tests(TCase *tests)
{
    if (*suite_arguments()) {
        tcase_add_test(tests, a_named_picture_is_written_as_by_the_host);
        return;
    }
    tcase_add_test(tests, jpeg_has_the_hosts_bytes_at_any_size_and_quality);
    tcase_add_loop_test(tests, jpeg_has_the_hosts_restart_markers, 0, COUNT_OF(banded));
    tcase_add_test(tests, jpeg_holds_the_costliest_noise);
    tcase_add_test(tests, jpeg_has_the_hosts_metadata);
    tcase_add_test(tests, png_keeps_every_kind_of_pixel);
    tcase_add_loop_test(tests, png_rows_may_end_anywhere, 0, COUNT_OF(edge_sizes));
    tcase_add_test(tests, png_limits_the_length_of_a_code);
    tcase_add_loop_test(tests, png_has_a_palette_unless_a_colour_is_missing, 0,
                        COUNT_OF(palette_sizes));
    tcase_add_test(tests, png_of_an_empty_mask_is_small);
    tcase_add_loop_test(tests, other_compressions_stay_on_the_host, 0, 3);
    tcase_add_loop_test(tests, a_full_device_declines_and_the_host_writes_the_file, 0, 2);
    tcase_add_test(tests, a_photograph_is_written_as_by_the_host);
    if (testing_gpu())
        tcase_add_test(tests, a_gpu_with_a_watchdog_and_a_caller_writes_the_same_files);
}
