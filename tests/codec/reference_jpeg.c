#include "reference_jpeg.h"

#include "codec/bytes.h"
#include "codec/pixels/interleave.h"

#include <jpeglib.h>
#include <stdlib.h>

static void write_orientation(j_compress_ptr jpeg, uint8_t orientation)
{
    enum { VALUE_AT = 25 };
    uint8_t exif[] = "Exif\0\0MM\0*\0\0\0\10"       /* the header */
                     "\0\1\1\22\0\3\0\0\0\1\0?\0\0" /* one entry: tag 274, one short */
                     "\0\0\0";
    exif[VALUE_AT] = orientation;
    jpeg_write_marker(jpeg, JPEG_APP0 + 1, exif, sizeof exif);
}

static void make_codes_similar(j_compress_ptr jpeg)
{
    enum { LAST_AC_CODE = 161 };
    *jpeg->dc_huff_tbl_ptrs[1] = *jpeg->dc_huff_tbl_ptrs[0];
    *jpeg->ac_huff_tbl_ptrs[1] = *jpeg->ac_huff_tbl_ptrs[0];
    const UINT8 *luma = jpeg->ac_huff_tbl_ptrs[0]->huffval;
    UINT8 *chroma = jpeg->ac_huff_tbl_ptrs[1]->huffval;
    chroma[LAST_AC_CODE] = luma[LAST_AC_CODE - 1];
    chroma[LAST_AC_CODE - 1] = luma[LAST_AC_CODE];
}

void write_with_libjpeg(const memory_image *image, const char *path, coding how)
{
    const imf_image *shape = &image->source.info.shape;
    const slice from = memory_image_slice(image, 0);
    FILE *file = fopen(path, "wb");
    uint8_t *row = malloc(slice_row_bytes(&from));
    ck_assert(file && row);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = shape->width;
    jpeg.image_height = shape->height;
    jpeg.input_components = shape->colors;
    jpeg.in_color_space = shape->colors == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, how.quality ? how.quality : 90, TRUE);
    if (how.as_rgb)
        jpeg_set_colorspace(&jpeg, JCS_RGB);
    if (how.similar_codes)
        make_codes_similar(&jpeg);
    jpeg.optimize_coding = how.fitted_codes;
    jpeg.arith_code = how.arithmetic;
    jpeg.restart_interval = how.restart_interval;
    if (how.luma_across) {
        jpeg.comp_info[0].h_samp_factor = how.luma_across;
        jpeg.comp_info[0].v_samp_factor = how.luma_down;
    }
    for (int i = 1; i < shape->colors && how.chroma_across; i++) {
        jpeg.comp_info[i].h_samp_factor = how.chroma_across;
        jpeg.comp_info[i].v_samp_factor = how.chroma_down;
    }
    static const jpeg_scan_info scans[] = {
        {1, {0}, .Se = 63}, {1, {1}, .Se = 63}, {1, {2}, .Se = 63}};
    if (how.scan_for_each_color) {
        jpeg.scan_info = scans;
        jpeg.num_scans = COUNT_OF(scans);
    }
    if (how.progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    if (how.orientation)
        write_orientation(&jpeg, how.orientation);
    for (int32_t y = 0; y < shape->height; y++) {
        pixels_join(&from, y, row);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    free(row);
    fclose(file);
}

uint8_t *find_marker(blob file, uint8_t marker)
{
    uint8_t *found = memmem(file.data, file.size, (uint8_t[]){0xff, marker}, 2);
    ck_assert_ptr_nonnull(found);
    return found;
}
