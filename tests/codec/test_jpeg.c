#include "base/parallel.h"
#include "codec/bytes.h"
#include "files.h"
#include "reference_jpeg.h"

#include <stdlib.h>
#include <string.h>

static const char *small_jpeg(const char *name, coding how)
{
    const char *path = scratch_path(name);
    memory_image *image = new_image(IMF_U8, 19, 17, 3);
    fill_with_noise(image, &(random_state){1});
    write_with_libjpeg(image, path, how);
    memory_image_free(image);
    return path;
}

static const struct {
    int width, height, colors, quality;
} banded[] = {{1001, 1203, 3, 0},
              {1001, 603, 3, 97},
              {777, 1500, 1, 40},
              {65500, 150, 1, 0},
              {3, 65500, 3, 0}};

START_TEST(bands_join_into_what_one_encoder_writes)
{
    const image_info info =
        image_info_make(IMF_U8, banded[_i].width, banded[_i].height, banded[_i].colors);
    const int quality = banded[_i].quality;
    const char *path = scratch_path("bands.jpg");
    memory_image *image = random_image(&info, &(random_state){_i});
    write_image(image, path, (write_options){.quality = quality}, NULL);
    const blob ours = read_bytes(path);

    const unsigned interval = load_be(find_marker(ours, 0xdd) + 4, 2);
    const int luma = quality > 90 ? 1 : 0;
    write_with_libjpeg(image, path,
                       (coding){.quality = quality,
                                .luma_across = luma,
                                .luma_down = luma,
                                .restart_interval = interval});
    const blob theirs = read_bytes(path);
    ck_assert(ours.size == theirs.size && memcmp(ours.data, theirs.data, ours.size) == 0);
    free((void *)ours.data);
    free((void *)theirs.data);
    memory_image_free(image);
}

START_TEST(small_has_the_same_pixels_in_fewer_bytes)
{
    const char *fast = scratch_path("fast.jpg"), *small = scratch_path("small.jpg");
    memory_image *image = new_image(IMF_U8, 300, 200, 3);
    fill_with_noise(image, &(random_state){2});
    write_image(image, fast, (write_options){0}, NULL);
    write_image(image, small, (write_options){.compression = COMPRESSION_SMALL}, NULL);
    error err;
    memory_image *expected = try_to_read(fast, &err);
    assert_ok(expected, err);
    assert_reads_as(small, expected);

    const blob files[] = {read_bytes(fast), read_bytes(small)};
    ck_assert_uint_lt(files[1].size, files[0].size);
    free((void *)files[0].data);
    free((void *)files[1].data);
    memory_image_free(expected);
    memory_image_free(image);
}

static const struct {
    int width, height, colors;
    coding how;
} shared[] = {{1001, 1203, 3, {0}},
              {1001, 1057, 3, {.luma_across = 2, .luma_down = 1, .restart_interval = 7}},
              {1001, 1057, 3, {.luma_across = 1, .luma_down = 2}},
              {1001, 1057, 3, {.luma_across = 4, .luma_down = 2}},
              {22000, 49, 3, {0}},
              {777, 1500, 1, {0}}};

START_TEST(helpers_change_neither_pixels_nor_refusals)
{
    const image_info info =
        image_info_make(IMF_U8, shared[_i].width, shared[_i].height, shared[_i].colors);
    const char *path = scratch_path("shared.jpg");
    memory_image *image = random_image(&info, &(random_state){_i});
    write_with_libjpeg(image, path, shared[_i].how);
    parallel_set_threads(1);
    error err;
    memory_image *expected = try_to_read(path, &err);
    assert_ok(expected, err);

    const blob file = read_bytes(path);
    for (int threads = 2; threads <= 5; threads += 3) {
        parallel_set_threads(threads);
        write_bytes(path, file.data, file.size - 2);
        assert_reads_as(path, expected);
        write_bytes(path, file.data, file.size - 2 * threads * threads);
        assert_file_refused(path, "truncated");
    }
    store_be((uint8_t *)file.data + file.size * 3 / 4, 2, 0xffd9);
    write_bytes(path, file.data, file.size);
    assert_file_refused(path, "damaged");
    free((void *)file.data);
    memory_image_free(expected);
    memory_image_free(image);
}

static const coding codings[] = {{0},
                                 {.restart_interval = 1},
                                 {.progressive = true},
                                 {.scan_for_each_color = true},
                                 {.arithmetic = true},
                                 {.arithmetic = true, .progressive = true}};

START_TEST(only_the_closing_marker_can_be_spared)
{
    const size_t spare = assert_cuts_are_noticed(small_jpeg("cut.jpg", codings[_i]));
    ck_assert_uint_eq(spare, codings[_i].arithmetic ? 0 : 2);
}

START_TEST(a_lost_scan_is_noticed)
{
    const char *path = small_jpeg("gray.jpg", (coding){.scan_for_each_color = true});
    const blob file = read_bytes(path);
    const uint8_t *first = find_marker(file, 0xda) + 2;
    uint8_t *second = find_marker((blob){first, file.data + file.size - first}, 0xda);
    second[1] = 0xd9;
    write_bytes(path, file.data, second + 2 - file.data);
    assert_file_refused(path, "pixels are missing");
    free((void *)file.data);
}

START_TEST(a_lost_restart_interval_is_noticed)
{
    const char *path = small_jpeg("lost.jpg", (coding){.restart_interval = 1});
    const blob file = read_bytes(path);
    uint8_t *from = find_marker(file, 0xd0), *to = find_marker(file, 0xd1);
    memmove(from, to, file.data + file.size - to);
    write_bytes(path, file.data, file.size - (to - from));
    assert_file_refused(path, "damaged");
    free((void *)file.data);
}

START_TEST(a_header_that_claims_too_much_is_refused)
{
    const char *path = small_jpeg("claim.jpg", (coding){.progressive = _i});
    const blob file = read_bytes(path);
    uint8_t *frame = find_marker(file, _i ? 0xc2 : 0xc0);
    store_be(frame + 5, 4, 30000U << 16 | 30000);
    write_bytes(path, file.data, file.size);
    assert_file_refused(path, "too small for 30000x30000 pixels");
    store_be(frame + 5, 2, UINT16_MAX);
    write_bytes(path, file.data, file.size);
    assert_file_refused(path, "of a kind that imgfilter does not read");
    store_be(frame + 5, 2, 17);
    frame[4] = 12;
    write_bytes(path, file.data, file.size);
    assert_file_refused(path, "12-bit");
    free((void *)file.data);
}

START_TEST(endless_scans_are_refused_before_any_is_decoded)
{
    const char *path = small_jpeg("scans.jpg", (coding){.progressive = true});
    const blob file = read_bytes(path);
    const uint8_t *scans = find_marker(file, 0xda), *end = file.data + file.size - 2;
    FILE *out = fopen(path, "wb");
    ck_assert_ptr_nonnull(out);
    fwrite(file.data, 1, scans - file.data, out);
    for (int i = 0; i < 11; i++)
        fwrite(scans, 1, end - scans, out);
    fclose(out);
    error err;
    ck_assert_ptr_null(codec_open(path, &(read_options){.max_pixels = INT32_MAX}, NULL, &err));
    assert_contains(err.message, "more than 100 scans");
    free((void *)file.data);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bands_join_into_what_one_encoder_writes, 0, COUNT_OF(banded));
    tcase_add_test(tests, small_has_the_same_pixels_in_fewer_bytes);
    tcase_add_loop_test(tests, only_the_closing_marker_can_be_spared, 0, COUNT_OF(codings));
    tcase_add_loop_test(tests, helpers_change_neither_pixels_nor_refusals, 0, COUNT_OF(shared));
    tcase_add_test(tests, a_lost_scan_is_noticed);
    tcase_add_test(tests, a_lost_restart_interval_is_noticed);
    tcase_add_loop_test(tests, a_header_that_claims_too_much_is_refused, 0, 2);
    tcase_add_test(tests, endless_scans_are_refused_before_any_is_decoded);
}
