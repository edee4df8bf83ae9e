#include "codec/jpeg/compressor.h"

#include "base/numbers.h"
#include "codec/exif.h"
#include "codec/jpeg/markers.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Above the default quality, colour is kept at full resolution. */
enum { DEFAULT_QUALITY = 90 };
enum { BAND_PIXELS = 1 << 19, MAX_MCU_SIDE = 2 * DCTSIZE, MAX_PROFILE_SIZE = 255 * 65519 };

typedef struct compressor {
    struct jpeg_compress_struct jpeg;
    jpeg_errors errors;
    struct jpeg_destination_mgr output;
} compressor;

int32_t compressor_band_height(const encoder *e)
{
    /* A small file's Huffman tables are fitted to the whole image, so it is one band. */
    if (e->options.compression == COMPRESSION_SMALL)
        return e->info.shape.height;
    /* A band is whole MCUs, and no more of them than a restart interval can count. */
    const size_t padded_width = round_up(e->info.shape.width, MAX_MCU_SIDE);
    return MAX_MCU_SIDE * band_height_for(padded_width * MAX_MCU_SIDE, BAND_PIXELS);
}

static boolean grow_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    const size_t used = b->capacity;
    if (!band_reserve(b, 2 * used))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    jpeg->dest->next_output_byte = b->bytes + used;
    jpeg->dest->free_in_buffer = b->capacity - used;
    return TRUE;
}

static void start_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    if (!band_reserve(b, 1 << 16))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    jpeg->dest->next_output_byte = b->bytes;
    jpeg->dest->free_in_buffer = b->capacity;
}

static void end_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    b->size = b->capacity - jpeg->dest->free_in_buffer;
}

static void configure(const encoder *e, j_compress_ptr jpeg, int32_t rows)
{
    const imf_image *shape = &e->info.shape;
    const int quality = e->options.quality ? e->options.quality : DEFAULT_QUALITY;
    const int32_t band_height = compressor_band_height(e);
    jpeg->image_width = shape->width;
    jpeg->image_height = rows;
    jpeg->input_components = shape->colors;
    jpeg->in_color_space = shape->colors == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (quality > DEFAULT_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    if (e->options.compression == COMPRESSION_SMALL)
        jpeg_simple_progression(jpeg);
    if (band_height < shape->height)
        jpeg->restart_in_rows = band_height / (DCTSIZE * jpeg->comp_info[0].v_samp_factor);

    const double x_dpi = round(shape->x_dpi), y_dpi = round(shape->y_dpi);
    if (x_dpi >= 1 && y_dpi >= 1 && x_dpi <= UINT16_MAX && y_dpi <= UINT16_MAX) {
        jpeg->density_unit = DENSITY_PER_INCH;
        jpeg->X_density = (UINT16)x_dpi;
        jpeg->Y_density = (UINT16)y_dpi;
    }
}

static void write_metadata(const image_info *info, j_compress_ptr jpeg)
{
    const size_t size = sizeof EXIF_PREFIX + info->exif.size;
    if (info->exif.size && size <= MAX_SEGMENT_DATA) {
        JOCTET *segment = jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, size);
        memcpy(segment, EXIF_PREFIX, sizeof EXIF_PREFIX);
        memcpy(segment + sizeof EXIF_PREFIX, info->exif.data, info->exif.size);
        jpeg_write_marker(jpeg, MARKER_EXIF, segment, size);
    }
    if (info->icc_profile.size && info->icc_profile.size <= MAX_PROFILE_SIZE)
        jpeg_write_icc_profile(jpeg, info->icc_profile.data, info->icc_profile.size);
}

static bool run_or_escape(compressor *c, const encoder *e, const band *b, compressor_fn *go_on,
                          void *context)
{
    if (setjmp(c->errors.escape))
        return false;
    j_compress_ptr jpeg = &c->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &c->output;
    configure(e, jpeg, b->y1 - b->y0);
    jpeg_start_compress(jpeg, TRUE);
    if (b->index == 0)
        write_metadata(&e->info, jpeg);
    go_on(jpeg, b, context);
    end_output(jpeg);
    return true;
}

bool compressor_run(const encoder *e, band *b, compressor_fn *go_on, void *context)
{
    compressor c = {.jpeg.client_data = b,
                    .output = {.init_destination = start_output,
                               .empty_output_buffer = grow_output,
                               .term_destination = end_output}};
    c.jpeg.err = jpeg_errors_init(&c.errors);
    const bool ok = run_or_escape(&c, e, b, go_on, context);
    jpeg_destroy_compress(&c.jpeg);
    if (!ok)
        errno = c.errors.manager.msg_code == JERR_OUT_OF_MEMORY ? ENOMEM : EIO;
    return ok;
}
