#include "files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

memory_image *random_image(const image_info *info, random_state *r)
{
    memory_image *image = memory_image_new(info);
    ck_assert_ptr_nonnull(image);
    const imf_buffer *planes = &image->planes;
    const int size = imf_type_size(planes->type);
    const uint32_t noise = (uint32_t[]){UINT32_MAX, 3, 0}[random_between(r, 0, 2)];
    const int patch = random_between(r, 1, 40);
    for (int64_t z = 0; z < planes->depth; z++) {
        for (int64_t y = 0; y < planes->height; y++) {
            uint8_t *row = (uint8_t *)planes->data + z * planes->stride + y * planes->pitch;
            for (int64_t x = 0; x < planes->width; x++) {
                const uint32_t sample =
                    (x / patch + y / patch + z) * 263 + (random_bits(r) & noise);
                memcpy(row + x * size, &sample, size);
            }
        }
    }
    return image;
}

void write_image(const memory_image *image, const char *path, write_options options,
                 const slice_facts *facts)
{
    const image_info *info = &image->source.info;
    const slice_facts plain = {.range = info->range};
    error err;
    options.format = format_from_path(path);
    image_sink *sink = codec_create(path, info, &options, &err);
    assert_ok(sink, err);
    for (int32_t i = 0; i < imf_slice_count(&info->shape); i++) {
        const slice from = memory_image_slice(image, i);
        assert_ok(sink->write(sink, &from, facts ? facts : &plain, &err), err);
    }
    assert_ok(sink->finish(sink, &err), err);
    sink->close(sink);
}

/* The references expand every palette. */
static const read_options as_references_read = {.max_pixels = INT32_MAX, .palette = PALETTE_COLORS};

image_source *open_image(const char *path)
{
    error err;
    image_source *source = codec_open(path, &as_references_read, NULL, &err);
    assert_ok(source, err);
    return source;
}

memory_image *try_to_read(const char *path, error *err)
{
    image_source *source = codec_open(path, &as_references_read, NULL, err);
    memory_image *image = source ? memory_image_read(source, err) : NULL;
    if (image)
        image->source.info = image_info_strip(&source->info);
    if (source)
        source->close(source);
    if (!image) {
        ck_assert_int_eq(err->status, IMF_ERR_READ);
        assert_contains(err->message, path);
        ck_assert_ptr_null(strchr(err->message, '\n'));
    }
    return image;
}

void assert_reads_as(const char *path, const memory_image *expected)
{
    error err;
    memory_image *image = try_to_read(path, &err);
    assert_ok(image, err);
    ck_assert_uint_eq(image->source.info.shape.flags, expected->source.info.shape.flags);
    assert_same_image(image, expected, path);
    memory_image_free(image);
}

void assert_file_refused(const char *path, const char *cause)
{
    error err;
    ck_assert_msg(!try_to_read(path, &err), "%s was read", path);
    assert_contains(err.message, cause);
}

size_t assert_cuts_are_noticed(const char *path)
{
    error err;
    memory_image *whole = try_to_read(path, &err);
    assert_ok(whole, err);
    const blob bytes = read_bytes(path);
    size_t spare = 0;
    for (size_t size = bytes.size; size-- > 0;) {
        ck_assert_int_eq(truncate(path, (off_t)size), 0);
        memory_image *cut = try_to_read(path, &err);
        if (cut) {
            assert_same_image(cut, whole, "a file cut short");
            spare = bytes.size - size;
        }
        memory_image_free(cut);
    }
    memory_image_free(whole);
    free((void *)bytes.data);
    return spare;
}

blob read_bytes(const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert(file && fseek(file, 0, SEEK_END) == 0);
    const size_t size = ftell(file);
    rewind(file);
    uint8_t *data = malloc(size);
    ck_assert(data && fread(data, 1, size, file) == size);
    fclose(file);
    return (blob){data, size};
}

void write_bytes(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}
