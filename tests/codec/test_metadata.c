/* What travels with the pixels: through files, and through filters. */
#include "codec/exif.h"
#include "codec/tiff/description.h"
#include "files.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t labels[] = {'a', 0, 'b', 0};
static const blob label_list[] = {{labels, 2}, {labels, 0}, {labels, 4},
                                  {labels, 2}, {labels, 2}, {labels, 2}};

static image_info microscope_stack(void)
{
    static const value_calibration values = {
        .function = 0, .coefficient_count = 2, .coefficients = {-3, 0.5}};
    static const imf_lut luts[2] = {{.red[7] = 200}, {.blue[188] = 9}};
    image_info info = image_info_make(IMF_U16, 5, 4, 1);
    info.shape.channels = 2;
    info.shape.frames = 3;
    info.shape.unit = "\u00b5m";
    info.shape.y_unit = "a\\b";
    info.shape.pixel_width = 1 / (3076923 / 1e6);
    info.shape.pixel_height = 0.125;
    info.shape.origin_x = -2.5;
    info.range = (display_range){true, 200, 900};
    info.shape.luts = luts;
    info.shape.lut_count = 2;
    info.value_formula = &values;
    info.shape.value_unit = "OD";
    info.shape.pixel_depth = 2;
    info.shape.frame_interval = 1.5;
    info.shape.time_unit = "ms";
    info.stack.channel_mode = "color";
    info.attachments[ATTACHMENT_SLICE_LABELS] = (blob_list){label_list, COUNT_OF(label_list)};
    return info;
}

static image_source *write_and_open(const image_info *info, const char *name, write_options options)
{
    const char *path = scratch_path(name);
    memory_image *image = random_image(info, &(random_state){1});
    write_image(image, path, options, NULL);
    memory_image_free(image);
    return open_image(path);
}

START_TEST(the_description_is_as_imagej_writes_it)
{
    const image_info info = microscope_stack();
    arena memory = {0};
    ck_assert_str_eq(description_format(&info, info.range, &memory),
                     "ImageJ=1.53t\nimages=6\nchannels=2\nframes=3\nhyperstack=true\nmode=color\n"
                     "unit=\\u00B5m\ncf=0\nc0=-3\nc1=0.5\nvunit=OD\nfinterval=1.5\ntunit=ms\n"
                     "yunit=a\\u005Cb\nspacing=2\nloop=false\nmin=200\nmax=900\nxorigin=-2.5\n");
    arena_free(&memory);
}

START_TEST(tiff_keeps_what_imagej_knows)
{
    const image_info info = microscope_stack();
    image_source *source = write_and_open(&info, "kept.tif", (write_options){.compression = _i});
    const image_info *read = &source->info;
    arena memory = {0};
    ck_assert_str_eq(description_format(read, read->range, &memory),
                     description_format(&info, info.range, &memory));
    ck_assert(read->shape.pixel_width == info.shape.pixel_width &&
              read->shape.pixel_height == 0.125);
    ck_assert_int_eq(read->shape.lut_count, 2);
    ck_assert_int_eq(memcmp(read->shape.luts, info.shape.luts, 2 * sizeof(imf_lut)), 0);
    ck_assert_uint_eq(read->attachments[ATTACHMENT_SLICE_LABELS].count, COUNT_OF(label_list));
    ck_assert_mem_eq(read->attachments[ATTACHMENT_SLICE_LABELS].items[2].data, labels, 4);
    arena_free(&memory);
    source->close(source);
}

START_TEST(strip_keeps_only_the_dimensions)
{
    const image_info info = microscope_stack();
    image_source *source = write_and_open(&info, "stripped.tif", (write_options){.strip = true});
    const image_info *read = &source->info;
    ck_assert(read->shape.channels == 2 && read->shape.frames == 3);
    ck_assert(!read->shape.unit && !read->range.known && !read->shape.luts && !read->value_formula);
    ck_assert(!read->shape.pixel_depth && !read->attachments[ATTACHMENT_SLICE_LABELS].count);
    source->close(source);
}

START_TEST(a_filter_keeps_what_still_holds)
{
    const image_info in = microscope_stack();
    const image_info picture = image_info_derive(&in, &in.shape, IMF_OUTPUT_PICTURE);
    ck_assert(picture.shape.luts && picture.value_formula &&
              picture.attachments[ATTACHMENT_SLICE_LABELS].count);

    const image_info mask = image_info_derive(&in, &in.shape, IMF_OUTPUT_MASK);
    ck_assert(!mask.shape.luts && !mask.value_formula && mask.shape.pixel_depth == 2);

    imf_image one_channel = in.shape;
    one_channel.channels = 1;
    const image_info channel = image_info_derive(&in, &one_channel, IMF_OUTPUT_PICTURE);
    ck_assert(!channel.stack.channel_mode && !channel.attachments[ATTACHMENT_SLICE_LABELS].count);
    ck_assert(channel.shape.frame_interval == 1.5 && !channel.shape.luts);
}

/* Makes a locale of its own, since a machine need not have one with a decimal comma. */
static void use_decimal_comma(void)
{
    static const char charmap[] = "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n";
    static const char numbers[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                                  "grouping -1\nEND LC_NUMERIC\n";
    write_bytes(scratch_path("charmap"), charmap, strlen(charmap));
    write_bytes(scratch_path("numbers"), numbers, strlen(numbers));
    ck_assert_int_eq(setenv("LOCPATH", scratch_path("."), true), 0);
    /* localedef warns of the missing categories, with a status of 1. NOLINTNEXTLINE(cert-env33-c)
     */
    ck_assert_int_ge(
        system("cd \"$LOCPATH\" && localedef -c --quiet -f ./charmap -i ./numbers ./comma"), 0);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

START_TEST(numbers_in_files_do_not_follow_the_locale)
{
    use_decimal_comma();
    image_info info = image_info_make(IMF_U8, 1, 1, 1);
    info.shape.unit = info.shape.y_unit = "mm";
    info.shape.pixel_depth = 0.25;
    info.shape.frame_interval = 1.5e-7;
    memory_image *image = random_image(&info, &(random_state){1});
    const char *path = scratch_path(_i ? "comma.ome.tif" : "comma.tif");
    write_image(image, path, (write_options){0}, NULL);
    image_source *source = open_image(path);
    ck_assert(source->info.shape.pixel_depth == 0.25 &&
              source->info.shape.frame_interval == 1.5e-7);
    source->close(source);
    memory_image_free(image);
    setlocale(LC_NUMERIC, "C");
}

START_TEST(nonsense_in_a_description_is_passed_over)
{
    image_info info = image_info_make(IMF_U8, 1, 1, 1);
    arena memory = {0};
    ck_assert(description_parse("ImageJ=1\r\nmin=NaN\r\nspacing=x\r\n"
                                "unit=\xb5m\\u001b\\u12\r\n",
                                &info, &memory));
    ck_assert(!info.range.known && !info.shape.pixel_depth);
    ck_assert_str_eq(info.shape.unit, "\u00b5m?\\u12");
    arena_free(&memory);
}

/* Orientation 6, a width of 640, and a thumbnail of four bytes. */
static const char camera_exif[] = "MM\0*\0\0\0\x08"
                                  "\0\2\x01\x12\0\3\0\0\0\1\0\6\0\0\x87\x69\0\4\0\0\0\1\0\0\0\x26"
                                  "\0\0\0\x38"
                                  "\0\1\xa0\x02\0\3\0\0\0\1\x02\x80\0\0\0\0\0\0"
                                  "\0\2\x02\x01\0\4\0\0\0\1\0\0\0\x56\x02\x02\0\4\0\0\0\1\0\0\0\4"
                                  "\0\0\0\0"
                                  "\xff\xd8\xff\xd9";
enum { EXIF_WIDTH_AT = 48, EXIF_THUMBNAIL_AT = 56 };

START_TEST(a_photograph_keeps_its_profile_resolution_and_exif)
{
    static const char *const names[] = {"photo.jpg", "photo.png", "photo.tif"};
    static uint8_t profile[70000];
    for (size_t i = 132; i < sizeof profile; i++)
        profile[i] = i * i >> 5;
    memcpy(profile, "\0\1\x11\x70\0\0\0\0\4\0\0\0mntrRGB XYZ ", 25);
    memcpy(profile + 36, "acsp", 5);
    image_info info = image_info_make(IMF_U8, 9, 4, 3);
    info.shape.x_dpi = 300;
    info.shape.y_dpi = 150;
    info.icc_profile = (blob){profile, sizeof profile};
    info.exif = (blob){(const uint8_t *)camera_exif, sizeof camera_exif - 1};
    ck_assert_int_eq(exif_orientation(info.exif), 6);

    image_source *source = write_and_open(&info, names[_i], (write_options){0});
    const image_info *read = &source->info;
    ck_assert(read->shape.width == 9 && read->shape.x_dpi == 300 && read->shape.y_dpi == 150);
    ck_assert(read->icc_profile.size == sizeof profile &&
              memcmp(read->icc_profile.data, profile, sizeof profile) == 0);
    if (format_from_path(names[_i]) == FORMAT_TIFF) {
        ck_assert_str_eq(read->shape.unit, "inch");
    } else {
        ck_assert_ptr_null(read->shape.unit);
        ck_assert_int_eq(exif_orientation(read->exif), 1);
        ck_assert_uint_eq(read->exif.size, EXIF_THUMBNAIL_AT);
        ck_assert_mem_eq(read->exif.data + EXIF_WIDTH_AT, "\0\x09", 2);
    }
    source->close(source);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_description_is_as_imagej_writes_it);
    tcase_add_loop_test(tests, tiff_keeps_what_imagej_knows, COMPRESSION_DEFAULT,
                        COMPRESSION_FAST + 1);
    tcase_add_test(tests, strip_keeps_only_the_dimensions);
    tcase_add_test(tests, a_filter_keeps_what_still_holds);
    tcase_add_loop_test(tests, numbers_in_files_do_not_follow_the_locale, 0, 2);
    tcase_add_test(tests, nonsense_in_a_description_is_passed_over);
    tcase_add_loop_test(tests, a_photograph_keeps_its_profile_resolution_and_exif, 0, 3);
}
