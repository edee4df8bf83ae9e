/* Files that libtiff wrote, in every arrangement, and stacks in ImageJ's. */
#include "base/parallel.h"
#include "codec/bytes.h"
#include "files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

typedef struct arrangement {
    const char *mode; /* byte order and BigTIFF, as TIFFOpen takes them */
    const char *description;
    int scheme, orientation;
    int tile_side, rows_per_strip; /* one of the two */
    bool planar;
} arrangement;

static void set_tags(TIFF *tiff, const imf_image *shape, arrangement how)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * imf_type_size(shape->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image_plane_count(shape));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 shape->type == IMF_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 shape->colors == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 how.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    if (how.scheme)
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, how.scheme);
    if (how.scheme == COMPRESSION_LZW && shape->type != IMF_F32)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    if (image_has_alpha(shape))
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    if (how.orientation)
        TIFFSetField(tiff, TIFFTAG_ORIENTATION, how.orientation);
    if (how.description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, how.description);
    TIFFSetField(tiff, how.tile_side ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 how.tile_side + how.rows_per_strip);
    if (how.tile_side)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, how.tile_side);
}

static void write_block(TIFF *tiff, const slice *from, imf_rect area, int first_plane, int planes)
{
    const int size = imf_type_size(from->colors.type);
    const tmsize_t bytes = (tmsize_t)area.width * area.height * planes * size;
    uint8_t *block = calloc(bytes, 1);
    ck_assert_ptr_nonnull(block);
    for (int y = 0; y < area.height && area.y + y < from->colors.height; y++)
        for (int x = 0; x < area.width && area.x + x < from->colors.width; x++)
            for (int i = 0; i < planes; i++)
                memcpy(block + ((y * area.width + x) * planes + i) * size,
                       (uint8_t *)slice_row(from, first_plane + i, area.y + y) +
                           (area.x + x) * size,
                       size);
    const tmsize_t written =
        TIFFIsTiled(tiff)
            ? TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, area.x, area.y, 0, first_plane),
                                   block, bytes)
            : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, area.y, first_plane), block,
                                    bytes);
    ck_assert_int_eq(written, bytes);
    free(block);
}

static void write_with_libtiff(const memory_image *image, const char *path, arrangement how)
{
    const imf_image *shape = &image->source.info.shape;
    const int planes = image_plane_count(shape), together = how.planar ? 1 : planes;
    TIFF *tiff = TIFFOpen(path, how.mode);
    ck_assert_ptr_nonnull(tiff);
    for (int32_t page = 0; page < imf_slice_count(shape); page++) {
        const slice from = memory_image_slice(image, page);
        set_tags(tiff, shape, how);
        for (int plane = 0; plane < planes; plane += together) {
            imf_rect area = {.width = how.tile_side ? how.tile_side : shape->width};
            for (; area.y < shape->height; area.y += area.height) {
                area.height =
                    how.tile_side + (int)smaller(how.rows_per_strip, shape->height - area.y);
                for (area.x = 0; area.x < shape->width; area.x += area.width)
                    write_block(tiff, &from, area, plane, together);
            }
        }
        ck_assert(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
}

static arrangement random_arrangement(random_state *r)
{
    static const char *const modes[] = {"wl", "wb", "wl8", "wb8"};
    static const int schemes[] = {0, 0, COMPRESSION_LZW, COMPRESSION_PACKBITS,
                                  COMPRESSION_ADOBE_DEFLATE};
    arrangement how = {.mode = modes[random_between(r, 0, 3)]};
    how.scheme = schemes[random_between(r, 0, 4)];
    how.planar = random_between(r, 0, 1);
    if (random_between(r, 0, 2))
        how.rows_per_strip = random_between(r, 1, 80);
    else
        how.tile_side = 16 * random_between(r, 1, 4);
    return how;
}

START_TEST(every_arrangement_gives_the_same_samples)
{
    random_state r = {1};
    const char *path = scratch_path("arranged.tif");
    for (int i = 0; i < 150; i++) {
        const int side = i % 10 ? 70 : 500;
        image_info info = image_info_make(IMF_U8 + i % 3, 1, 1, i % 2 ? 3 : 1);
        info.shape.width = random_between(&r, 1, side);
        info.shape.height = random_between(&r, 1, side);
        info.shape.depth = random_between(&r, 1, 3);
        info.shape.flags = random_between(&r, 0, 2) ? 0 : IMF_IMAGE_ALPHA;
        memory_image *image = random_image(&info, &r);
        write_with_libtiff(image, path, random_arrangement(&r));
        parallel_set_threads(random_between(&r, 1, 4));
        assert_reads_as(path, image);
        memory_image_free(image);
    }
}

START_TEST(every_orientation_is_applied)
{
    enum { WIDTH = 131, HEIGHT = 70 };
    const int orientation = _i % 8 + 1;
    const bool turns = orientation > 4;
    /* Whether the stored rows run backwards, and whether the columns do. */
    const bool backwards = strchr("2378", '0' + orientation),
               upwards = strchr("3467", '0' + orientation);
    memory_image *stored = new_image(IMF_U8 + _i / 8, WIDTH, HEIGHT, 3);
    memory_image *upright =
        new_image(IMF_U8 + _i / 8, turns ? HEIGHT : WIDTH, turns ? WIDTH : HEIGHT, 3);
    fill_with_noise(stored, &(random_state){_i});
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
        const int x = i % WIDTH, y = i / WIDTH % HEIGHT, plane = i / WIDTH / HEIGHT;
        const int along = backwards ? WIDTH - 1 - x : x, across = upwards ? HEIGHT - 1 - y : y;
        set_sample(upright, turns ? across : along, turns ? along : across, plane,
                   sample_at(stored, x, y, plane));
    }
    const char *path = scratch_path("turned.tif");
    write_with_libtiff(stored, path,
                       (arrangement){.mode = "w", .orientation = orientation, .rows_per_strip = 9});
    assert_reads_as(path, upright);
    memory_image_free(stored);
    memory_image_free(upright);
}

static memory_image *small_stack(void)
{
    image_info info = image_info_make(IMF_U16, 7, 5, 1);
    info.shape.depth = 3;
    return random_image(&info, &(random_state){2});
}

START_TEST(a_cut_stack_is_refused_unless_its_planes_are_whole)
{
    const char *path = scratch_path("cut.tif");
    memory_image *stack = small_stack();
    write_image(stack, path, (write_options){0}, NULL);
    ck_assert_uint_gt(assert_cuts_are_noticed(path), 200); /* the later directories */
    write_image(stack, path, (write_options){.compression = COMPRESSION_FAST}, NULL);
    ck_assert_uint_le(assert_cuts_are_noticed(path), 1);
    write_with_libtiff(stack, path, (arrangement){.mode = "w", .rows_per_strip = 2});
    ck_assert_uint_eq(assert_cuts_are_noticed(path), 0);
    memory_image_free(stack);
}

START_TEST(imagejs_description_does_not_vouch_for_the_layout)
{
    const char *path = scratch_path("copied.tif");
    memory_image *stack = small_stack();
    arrangement how = {.mode = "w", .rows_per_strip = 5, .description = "ImageJ=1.53t\nimages=3\n"};
    write_with_libtiff(stack, path, how);
    assert_reads_as(path, stack);
    how.description = "ImageJ=1.53t\nimages=4\n";
    write_with_libtiff(stack, path, how);
    assert_reads_as(path, stack);
    memory_image_free(stack);
}

/* libtiff only warns of a JPEG strip that ends early, so we learn of it only through a handler. */
START_TEST(damage_is_found_after_another_library_replaces_libtiffs_handlers)
{
    const char *path = scratch_path("short.tif");
    const image_info info = image_info_make(IMF_U8, 64, 64, 1);
    memory_image *image = random_image(&info, &(random_state){4});
    write_with_libtiff(
        image, path, (arrangement){.mode = "w", .scheme = COMPRESSION_JPEG, .rows_per_strip = 64});
    memory_image_free(image);
    const int file = open(path, O_WRONLY);
    ck_assert_int_eq(pwrite(file, "\xff\xd9", 2, 500), 2); /* JPEG's end marker */
    close(file);
    assert_file_refused(path, "premature end");

    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    assert_file_refused(path, "premature end");
}

/* The sink starts a file of 5 GB, and all but its first and last planes are left a hole. */
START_TEST(a_stack_past_4_gb_has_one_directory)
{
    enum { SIDE = 1024, PLANE_BYTES = SIDE * SIDE, SLICES = 5000 };
    const char *path = scratch_path("huge.tif");
    image_info info = image_info_make(IMF_U8, SIDE, SIDE, 1);
    memory_image *plane = random_image(&info, &(random_state){3});
    memory_image *read = new_image(IMF_U8, SIDE, SIDE, 1);
    const slice from = memory_image_slice(plane, 0), into = memory_image_slice(read, 0);
    info.shape.depth = SLICES;
    error err;
    image_sink *sink = codec_create(path, &info, &(write_options){.format = FORMAT_TIFF}, &err);
    assert_ok(sink && sink->write(sink, &from, &(slice_facts){0}, &err) && sink->finish(sink, &err),
              err);
    sink->close(sink);
    assert_file_refused(path, "should have 5000 slices");

    const int file = open(path, O_WRONLY);
    const off_t last = lseek(file, 0, SEEK_END) + (off_t)(SLICES - 2) * PLANE_BYTES;
    ck_assert_int_eq(pwrite(file, from.colors.data, PLANE_BYTES, last), PLANE_BYTES);
    close(file);

    TIFF *tiff = TIFFOpen(path, "rm");
    ck_assert(tiff && TIFFLastDirectory(tiff));
    TIFFClose(tiff);
    image_source *source = open_image(path);
    ck_assert_int_eq(source->info.shape.depth, SLICES);
    assert_ok(source->read(source, SLICES - 1, &into, &err), err);
    assert_same_image(read, plane, "the last plane");
    source->close(source);
    memory_image_free(read);
    memory_image_free(plane);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_arrangement_gives_the_same_samples);
    tcase_add_loop_test(tests, every_orientation_is_applied, 0, 3 * 8);
    tcase_add_test(tests, a_cut_stack_is_refused_unless_its_planes_are_whole);
    tcase_add_test(tests, imagejs_description_does_not_vouch_for_the_layout);
    tcase_add_test(tests, damage_is_found_after_another_library_replaces_libtiffs_handlers);
    tcase_add_test(tests, a_stack_past_4_gb_has_one_directory);
}
