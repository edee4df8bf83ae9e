/* The kernels that undo PNG's row filters, against the host's reader. */
#include "base/parallel.h"
#include "codec/bytes.h"
#include "codec/png/chunks.h"
#include "codec/png/inflate_device.h"
#include "codec_device.h"
#include "device_reading.h"
#include "files.h"
#include "image/planes.h"
#include "random_png.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

/* Ends the test if the kernels read a file otherwise than the host, or one that it refuses. */
static bool kernels_read(const char *path, bool is_staged)
{
    error err;
    image_source *source = open_image(path);
    const codec_device on = test_codec_device();
    if (is_staged && source->stage_for_device)
        source->stage_for_device(source, 0, on.host_memory);
    const device_reading reading = compare_readings(source, &on, &err);
    ck_assert_msg(reading != READING_WRONG, "%dx%d: %s", source->info.shape.width,
                  source->info.shape.height, err.message);
    source->close(source);
    return reading == READING_EQUAL;
}

static bool has_color_key(const char *path, png_kind kind)
{
    image_source *source = open_image(path);
    const bool has_alpha = image_has_alpha(&source->info.shape);
    source->close(source);
    return has_alpha && !(kind.color_type & PNG_COLOR_MASK_ALPHA);
}

START_TEST(the_kernels_take_plain_samples_and_leave_the_rest)
{
    const png_kind kind = png_kinds[_i];
    const char *path = scratch_path("kind.png");
    random_state r = {_i};
    for (int i = 0; i < 12; i++) {
        const bool is_interlaced = i == 0;
        write_random_png(path, kind, random_between(&r, 1, 70), random_between(&r, 1, 30),
                         is_interlaced, &r);
        const bool is_plain = kind.bits >= 8 && kind.color_type != PNG_COLOR_TYPE_PALETTE &&
                              !is_interlaced && !has_color_key(path, kind);
        ck_assert(kernels_read(path, i % 2) == is_plain);
    }
}

/* Threads take more than one row, with fewer, as many and more chunks than threads. */
static const int sizes[][2] = {{1, 1}, {3, 1100}, {8192, 513}, {8200, 520}, {9000, 2}};

START_TEST(the_wave_covers_an_image_of_any_shape)
{
    const char *path = scratch_path("shape.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_GRAY_ALPHA, _i % 3 == 1 ? 16 : 8},
                     sizes[_i][0], sizes[_i][1], false, &(random_state){_i});
    parallel_set_threads(2);
    ck_assert(kernels_read(path, _i % 2));
}

/* The first takes several uploads. The second fits in one, and is larger compressed than not. */
static const struct {
    int side, values;
} large_files[] = {{1200, 200}, {1000, 256}};

START_TEST(a_large_gpu_also_inflates_a_large_file)
{
    const int side = large_files[_i].side, inflated_size = side * (1 + 3 * side);
    const char *path = scratch_path("large.png");
    memory_image *image = new_image(IMF_U8, side, side, 3);
    random_state r = {1};
    for (size_t i = 0; i < planes_bytes(&image->planes); i++)
        ((uint8_t *)image->planes.data)[i] = random_bits(&r) % large_files[_i].values;
    write_image(image, path, (write_options){0}, NULL);
    memory_image_free(image);

    device *d = test_codec_device().queue->device;
    const chunk_survey survey = {.image_bytes = inflated_size};
    parallel_set_threads(2);
    d->gpu.clock_ghz = 1;
    d->gpu.multiprocessors = 2;
    ck_assert(!inflating_suits_device(d, &survey, inflated_size));
    d->gpu.multiprocessors = 100;
    ck_assert(inflating_suits_device(d, &survey, inflated_size));
    ck_assert(kernels_read(path, false));
}

START_TEST(damage_is_left_to_the_host)
{
    enum { FROM_THE_END = 30 };
    const char *path = scratch_path("damaged.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_RGBA, 8}, 50, 50, false, &(random_state){1});
    const blob file = read_bytes(path);
    ((uint8_t *)file.data)[file.size - FROM_THE_END] ^= 1;
    write_bytes(path, file.data, file.size);
    ck_assert(!kernels_read(path, _i));
    assert_file_refused(path, "damaged");
    free((void *)file.data);
}

/* The file is one gray pixel, in a stored block, with sound checksums. */
START_TEST(an_unknown_filter_is_left_to_the_host)
{
    enum { DATA_AT = 41, DATA_SIZE = 13, ROW_AT = DATA_AT + 7, END_AT = DATA_AT + DATA_SIZE };
    const char *path = scratch_path("filter.png");
    memory_image *image = new_image(IMF_U8, 1, 1, 1);
    write_image(image, path, (write_options){.compression = COMPRESSION_NONE}, NULL);
    const blob file = read_bytes(path);
    uint8_t *bytes = (uint8_t *)file.data;
    ck_assert_uint_eq(load_be(bytes + DATA_AT - CHUNK_HEAD_SIZE, 4), DATA_SIZE);
    bytes[ROW_AT] = (uint8_t)_i;
    store_be(bytes + END_AT - 4, 4, adler32(1, bytes + ROW_AT, 2));
    store_be(bytes + END_AT, 4, chunk_crc(0, bytes + DATA_AT - 4, 4 + DATA_SIZE));
    write_bytes(path, bytes, file.size);
    ck_assert(kernels_read(path, false) == (_i < PNG_FILTER_VALUE_LAST));
    free(bytes);
    memory_image_free(image);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_kernels_take_plain_samples_and_leave_the_rest, 0,
                        COUNT_OF(png_kinds));
    tcase_add_loop_test(tests, the_wave_covers_an_image_of_any_shape, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, a_large_gpu_also_inflates_a_large_file, 0, COUNT_OF(large_files));
    tcase_add_loop_test(tests, damage_is_left_to_the_host, 0, 2);
    tcase_add_loop_test(tests, an_unknown_filter_is_left_to_the_host, 4, 6);
}
