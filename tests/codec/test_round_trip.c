/* What is written is read back, and its bytes do not depend on the threads. */
#include "base/parallel.h"
#include "codec/decoder.h"
#include "files.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One in eight is large enough for several bands. */
static image_info random_info(random_state *r, imf_type last_type)
{
    const int side = random_between(r, 0, 7) ? 70 : 700;
    const imf_type type = random_between(r, IMF_U8, last_type);
    const int width = random_between(r, 1, side), height = random_between(r, 1, side);
    image_info info = image_info_make(type, width, height, random_between(r, 0, 1) ? 3 : 1);
    info.shape.flags = random_between(r, 0, 2) ? 0 : IMF_IMAGE_ALPHA;
    return info;
}

static void assert_round_trip(const image_info *info, const char *name, random_state *r)
{
    const bool is_large = (int64_t)info->shape.width * info->shape.height > 100000;
    compression level = random_between(r, COMPRESSION_DEFAULT, COMPRESSION_NONE);
    if (is_large && level == COMPRESSION_SMALL)
        level = COMPRESSION_FAST;
    const char *path = scratch_path(name);
    memory_image *image = random_image(info, r);
    parallel_set_threads(random_between(r, 1, 4));
    write_image(image, path, (write_options){.compression = level}, NULL);
    assert_reads_as(path, image);
    memory_image_free(image);
}

START_TEST(png_keeps_every_sample)
{
    random_state r = {1};
    for (int i = 0; i < 80; i++) {
        const image_info info = random_info(&r, IMF_U16);
        assert_round_trip(&info, "random.png", &r);
    }
}

START_TEST(tiff_keeps_every_sample_and_dimension)
{
    random_state r = {2};
    for (int i = 0; i < 80; i++) {
        image_info info = random_info(&r, IMF_F32);
        if (info.shape.type == IMF_U16 && random_between(&r, 0, 1))
            info.shape.flags |= IMF_IMAGE_SIGNED;
        if (info.shape.width <= 70) {
            info.shape.channels = random_between(&r, 1, 3);
            info.shape.depth = random_between(&r, 1, 2);
            info.shape.frames = random_between(&r, 1, 2);
        }
        assert_round_trip(&info, "random.tif", &r);
    }
}

START_TEST(rows_may_be_longer_than_a_band_and_more_than_65535)
{
    random_state r = {3};
    const image_info wide = image_info_make(IMF_U16, 150001, 3, 1);
    const image_info tall = image_info_make(IMF_U8, 2, 70001, 3);
    assert_round_trip(_i % 2 ? &wide : &tall, _i / 2 ? "long.png" : "long.tif", &r);
}

static const struct {
    const char *name;
    compression level;
} outputs[] = {
    {"threads.png", COMPRESSION_FAST}, {"threads.png", COMPRESSION_SMALL},
    {"threads.tif", COMPRESSION_FAST}, {"threads.tif", COMPRESSION_NONE},
    {"threads.jpg", COMPRESSION_FAST},
};

START_TEST(bytes_depend_on_neither_threads_nor_old_memory)
{
    const image_info info = image_info_make(IMF_U8, 1000, 1100, 3);
    const char *path = scratch_path(outputs[_i].name);
    memory_image *image = random_image(&info, &(random_state){4});
    blob files[2];
    for (int i = 0; i < 2; i++) {
        parallel_set_threads(i ? 5 : 1);
        mallopt(M_PERTURB, i ? 0xff : 0x05);
        write_image(image, path, (write_options){.compression = outputs[_i].level}, NULL);
        files[i] = read_bytes(path);
    }
    ck_assert(files[0].size == files[1].size &&
              !memcmp(files[0].data, files[1].data, files[0].size));
    free((void *)files[0].data);
    free((void *)files[1].data);
    memory_image_free(image);
}

START_TEST(a_failing_disk_is_not_taken_for_damage)
{
    const char *path = scratch_path(outputs[_i].name);
    memory_image *image = new_image(IMF_U8, 600, 500, 3);
    fill_with_noise(image, &(random_state){5});
    write_image(image, path, (write_options){.compression = outputs[_i].level}, NULL);
    image_source *source = open_image(path);
    const int unreadable = open(path, O_WRONLY);
    ck_assert_int_ge(dup2(unreadable, ((decoder *)source)->file.descriptor), 0);
    close(unreadable);
    error err;
    ck_assert_ptr_null(memory_image_read(source, &err));
    assert_contains(err.message, "cannot read: Bad file descriptor");
    source->close(source);
    memory_image_free(image);
}

START_TEST(a_full_disk_is_named)
{
    memory_image *image = new_image(IMF_U8, _i % 2 ? 1000 : 1, _i % 2 ? 600 : 1, 3);
    const slice from = memory_image_slice(image, 0);
    const write_options options = {.format = format_from_path(outputs[_i / 2].name),
                                   .compression = outputs[_i / 2].level};
    error err;
    image_sink *sink = codec_create("/dev/full", &image->source.info, &options, &err);
    assert_ok(sink, err);
    ck_assert(!sink->write(sink, &from, &(slice_facts){0}, &err) || !sink->finish(sink, &err));
    ck_assert_int_eq(err.status, IMF_ERR_WRITE);
    ck_assert_str_eq(err.message, "/dev/full: cannot write: No space left on device");
    sink->close(sink);
    memory_image_free(image);
}

static const struct {
    file_format format;
    imf_type type;
    uint32_t flags;
    int32_t width, depth;
    const char *advice;
} misfits[] = {
    {FORMAT_PNG, IMF_F32, 0, 1, 1,
     "PNG cannot hold float samples; write a .tif, or add '+ convert"},
    {FORMAT_PNG, IMF_U16, IMF_IMAGE_SIGNED, 1, 1, "PNG cannot hold signed samples"},
    {FORMAT_PNG, IMF_U8, 0, 1, 4,
     "a stack of 4 slices; write a .tif, or add '+ montage' or '+ z-project"},
    {FORMAT_JPEG, IMF_U16, 0, 1, 1, "JPEG cannot hold 16-bit samples; write a .png or a .tif"},
    {FORMAT_JPEG, IMF_U8, IMF_IMAGE_ALPHA, 1, 1, "'+ convert alpha=drop'"},
    {FORMAT_JPEG, IMF_U8, 0, 65501, 1, "JPEG cannot hold 65501x1 pixels"},
};

START_TEST(what_a_format_cannot_hold_is_refused_with_advice)
{
    image_info info = image_info_make(misfits[_i].type, misfits[_i].width, 1, 1);
    info.shape.flags = misfits[_i].flags;
    info.shape.depth = misfits[_i].depth;
    const write_options options = {.format = misfits[_i].format};
    error err;
    ck_assert_ptr_null(codec_create(scratch_path("misfit"), &info, &options, &err));
    ck_assert_int_eq(err.status, IMF_ERR_USAGE);
    assert_contains(err.message, misfits[_i].advice);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, png_keeps_every_sample);
    tcase_add_test(tests, tiff_keeps_every_sample_and_dimension);
    tcase_add_loop_test(tests, rows_may_be_longer_than_a_band_and_more_than_65535, 0, 4);
    tcase_add_loop_test(tests, bytes_depend_on_neither_threads_nor_old_memory, 0,
                        COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_failing_disk_is_not_taken_for_damage, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_full_disk_is_named, 0, 2 * COUNT_OF(outputs));
    tcase_add_loop_test(tests, what_a_format_cannot_hold_is_refused_with_advice, 0,
                        COUNT_OF(misfits));
}
