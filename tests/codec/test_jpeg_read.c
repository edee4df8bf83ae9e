/* The JPEG decoding kernels against libjpeg. Given files, such as a fuzzer's corpus, the suite
 * compares just those, and prints the names of the ones that the kernels decoded. */
#include "codec/jpeg/markers.h"
#include "codec_device.h"
#include "device_reading.h"
#include "files.h"
#include "reference_jpeg.h"

#include <stdlib.h>

/* Ends the test if the kernels decode a file otherwise than libjpeg, or one that it refuses. */
static bool kernels_decode(const char *path)
{
    error err;
    image_source *source = codec_open(path, &(read_options){0}, NULL, &err);
    if (!source)
        return false;
    const codec_device on = test_codec_device();
    const device_reading reading = compare_readings(source, &on, &err);
    ck_assert_msg(reading != READING_WRONG, "%s: %s", path, err.message);
    source->close(source);
    return reading == READING_EQUAL;
}

static const char *write_random(int width, int height, int colors, coding how, random_state *r)
{
    const char *path = scratch_path("random.jpg");
    const image_info info = image_info_make(IMF_U8, width, height, colors);
    memory_image *image = random_image(&info, r);
    write_with_libjpeg(image, path, how);
    memory_image_free(image);
    return path;
}

static const char *write_noise(int width, int height, int colors, coding how)
{
    const char *path = scratch_path("noise.jpg");
    memory_image *image = new_image(IMF_U8, width, height, colors);
    fill_with_noise(image, &(random_state){1});
    write_with_libjpeg(image, path, how);
    memory_image_free(image);
    return path;
}

static const coding samplings[] = {
    {.luma_across = 1, .luma_down = 1},
    {.luma_across = 2, .luma_down = 1},
    {.luma_across = 1, .luma_down = 2},
    {.luma_across = 2, .luma_down = 2},
    /* 4:4:4 and 4:2:2 as FFmpeg writes them. */
    {.luma_across = 1, .luma_down = 2, .chroma_across = 1, .chroma_down = 2},
    {.luma_across = 2, .luma_down = 2, .chroma_across = 1, .chroma_down = 2},
};

static coding random_coding(int colors, random_state *r)
{
    coding how = samplings[random_between(r, 0, COUNT_OF(samplings) - 1)];
    how.quality = random_between(r, 1, 100);
    how.restart_interval = random_between(r, 0, 1) ? 1 << random_between(r, 0, 6) : 0;
    how.fitted_codes = random_between(r, 0, 1);
    how.as_rgb = colors == 3 && random_between(r, 0, 4) == 0;
    how.orientation = (uint8_t)random_between(r, 0, 8);
    return how;
}

START_TEST(every_small_size_is_decoded)
{
    for (int width = 1; width <= 18; width++)
        for (int height = 1; height <= 18; height += height < 5 ? 1 : 4)
            ck_assert(kernels_decode(write_noise(width, height, 3, samplings[_i])));
}

START_TEST(random_files_are_decoded)
{
    random_state r = {_i};
    for (int i = 0; i < 25; i++) {
        const int colors = random_between(&r, 0, 3) ? 3 : 1, most = i ? 150 : 700;
        const int width = random_between(&r, 1, most), height = random_between(&r, 1, most);
        const coding how = random_coding(colors, &r);
        ck_assert_msg(kernels_decode(write_random(width, height, colors, how, &r)), "file %d", i);
    }
}

static const struct {
    int width, height;
    coding how;
} long_scans[] = {
    /* More groups than a GPU block has threads, so that each sums several. */
    {1601, 1303, {.quality = 90, .luma_across = 1, .luma_down = 1}},
    {1301, 1003, {.quality = 80, .restart_interval = 2000}},
    {1301, 1003, {.quality = 30, .luma_across = 1, .luma_down = 1, .restart_interval = 1}},
    /* No unit ends early, so decoders are slow to fall into step. */
    {500, 400, {.quality = 100}},
    /* They never do, and each launch puts one more group right. */
    {300, 250, {.similar_codes = true}},
};

START_TEST(long_scans_are_decoded)
{
    const int width = long_scans[_i].width, height = long_scans[_i].height;
    ck_assert(kernels_decode(write_noise(width, height, 3, long_scans[_i].how)));
}

START_TEST(a_scan_that_stays_out_of_step_is_declined)
{
    ck_assert(!kernels_decode(write_noise(600, 500, 3, (coding){.similar_codes = true})));
}

START_TEST(the_longest_sides_are_decoded)
{
    ck_assert(kernels_decode(write_noise(65500, 3, 3, (coding){.orientation = 6})));
    ck_assert(kernels_decode(write_noise(3, 65500, 1, (coding){0})));
}

/* A flat area repeats one pattern of bits, in which a decoder may never fall into step. */
START_TEST(flat_areas_are_decoded)
{
    const char *path = scratch_path("flat.jpg");
    memory_image *image = new_image(IMF_U8, 2000, 1500, 3);
    for (int x = 0; x < 50; x++)
        set_sample(image, x, x % 8, x % 3, (float)(x * 5));
    write_with_libjpeg(image, path, samplings[_i]);
    memory_image_free(image);
    ck_assert(kernels_decode(path));
}

START_TEST(other_kinds_are_left_to_libjpeg)
{
    const coding others[] = {
        {.progressive = true},
        {.scan_for_each_color = true},
        {.luma_across = 4, .luma_down = 1},
        {.luma_across = 1, .luma_down = 1, .chroma_across = 2, .chroma_down = 2}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        image_source *source = open_image(write_noise(40, 30, 3, others[i]));
        ck_assert(!source->read_on_device && source->device_saving_ns == 0);
        source->close(source);
    }
}

static void damage(uint8_t *bytes, size_t *size, random_state *r)
{
    const size_t at = (size_t)random_between(r, 2, (int)*size - 3);
    switch (random_between(r, 0, 3)) {
    case 0:
        bytes[at] ^= (uint8_t)(1 << random_between(r, 0, 7));
        break;
    case 1:
        bytes[at] = (uint8_t)random_bits(r);
        break;
    case 2:
        memmove(bytes + at, bytes + at + 1, --*size - at);
        break;
    default:
        *size = at + 2;
        bytes[at] = MARKER_PREFIX;
        bytes[at + 1] = MARKER_END_OF_IMAGE;
    }
}

START_TEST(damage_is_declined_or_read_as_libjpeg_does)
{
    enum { TRIALS = 200 };
    random_state r = {_i};
    const int colors = _i % 3 ? 3 : 1, side = _i ? 48 : 300;
    const char *path = write_noise(side, side, colors, random_coding(colors, &r));
    const blob whole = read_bytes(path);
    uint8_t *bytes = malloc(whole.size);
    int decoded = 0;
    for (int i = 0; i < TRIALS; i++) {
        size_t size = whole.size;
        memcpy(bytes, whole.data, size);
        damage(bytes, &size, &r);
        write_bytes(path, bytes, size);
        decoded += kernels_decode(path);
    }
    ck_assert(decoded > 0 && decoded < TRIALS);
    free(bytes);
    free((void *)whole.data);
}

START_TEST(a_declined_file_can_still_be_read)
{
    const char *path = write_noise(40, 30, 3, (coding){0});
    memory_image *whole = load_image(path);
    const blob bytes = read_bytes(path);
    write_bytes(path, bytes.data, bytes.size - 2); /* without its closing marker */

    error err;
    image_source *source = open_image(path);
    const codec_device on = test_codec_device();
    ck_assert_int_eq(compare_readings(source, &on, &err), READING_DECLINED);
    memory_image *read = memory_image_read(source, &err);
    assert_ok(read, err);
    assert_same_image(read, whole, path);
    memory_image_free(read);
    memory_image_free(whole);
    source->close(source);
    free((void *)bytes.data);
}

START_TEST(given_files_agree)
{
    for (char **path = suite_arguments(); *path; path++)
        if (kernels_decode(*path))
            printf("decoded %s\n", *path);
    fflush(stdout);
}

void add_tests(TCase *tests)
{
    if (suite_arguments()[0]) {
        tcase_add_test(tests, given_files_agree);
        return;
    }
    tcase_add_loop_test(tests, every_small_size_is_decoded, 0, COUNT_OF(samplings));
    tcase_add_loop_test(tests, random_files_are_decoded, 0, 12);
    tcase_add_loop_test(tests, long_scans_are_decoded, 0, COUNT_OF(long_scans));
    tcase_add_test(tests, a_scan_that_stays_out_of_step_is_declined);
    tcase_add_test(tests, the_longest_sides_are_decoded);
    tcase_add_loop_test(tests, flat_areas_are_decoded, 0, 4);
    tcase_add_test(tests, other_kinds_are_left_to_libjpeg);
    tcase_add_loop_test(tests, damage_is_declined_or_read_as_libjpeg_does, 0, 8);
    tcase_add_test(tests, a_declined_file_can_still_be_read);
}
