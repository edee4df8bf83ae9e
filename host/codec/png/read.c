/* libpng reads every header, and the pixels of files that are interlaced or have a colour key. */
#include "codec/decoder.h"
#include "codec/exif.h"
#include "codec/pixels/interleave.h"
#include "codec/pixels/orientation.h"
#include "codec/pixels/palette_kind.h"
#include "codec/png/chunks.h"
#include "codec/png/read_device.h"
#include "codec/png/read_fast.h"
#include "image/lut.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

/* No Deflate stream expands by more. */
enum { MAX_DEFLATE_RATIO = 1032 };
/* Some versions of libpng refuse a file with a larger chunk, and editors leave large ones. */
enum { MAX_METADATA_BYTES = 1 << 27 };

typedef struct png_decoder {
    decoder base;
    png_structp png;
    png_infop header;
    int64_t offset; /* that libpng has reached */
    error *err;     /* of the call in progress */
    chunk_survey survey;
    palette_color palette[PNG_MAX_PALETTE_LENGTH];
    imf_lut lut;
    uint8_t *row;
    png_rows for_device;
} png_decoder;

static void on_error(png_structp png, const char *message)
{
    const png_decoder *d = png_get_error_ptr(png);
    if (strstr(message, "memory"))
        (void)fail_memory(d->err);
    else
        error_set(d->err, IMF_ERR_READ, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

/* libpng only warns of a wrong checksum that it meets after the last row, of damaged transparency,
 * and of metadata that it has no memory for. */
static void on_warning(png_structp png, const char *message)
{
    if (strstr(message, "IDAT: incorrect data check") || strstr(message, "tRNS: CRC error") ||
        strcasestr(message, "out of memory") || strcasestr(message, "insufficient memory"))
        on_error(png, message);
}

static void on_read(png_structp png, png_bytep into, size_t size)
{
    png_decoder *d = png_get_io_ptr(png);
    if (!input_file_read(&d->base.file, d->offset, into, size, d->err))
        png_longjmp(png, 1);
    d->offset += (int64_t)size;
}

static bool read_header(png_decoder *d)
{
    if (setjmp(png_jmpbuf(d->png)))
        return false;
    png_set_read_fn(d->png, d, on_read);
    png_set_user_limits(d->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(d->png, MAX_METADATA_BYTES);
    /* Skip all that we have no use for, such as compressed text. */
    png_set_keep_unknown_chunks(d->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(d->png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "iCCP\0pHYs",
                                2);
    png_set_option(d->png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(d->png, d->header);
    return true;
}

/* The whole number of dots per inch that was rounded to this, if there is one. */
static double to_dpi(uint32_t per_metre)
{
    const double dpi = per_metre * 0.0254;
    return round(round(dpi) / 0.0254) == per_metre ? round(dpi) : dpi;
}

static void read_metadata(png_decoder *d, image_info *info)
{
    png_uint_32 x, y, size;
    int unit, method;
    if (png_get_pHYs(d->png, d->header, &x, &y, &unit) && unit == PNG_RESOLUTION_METER && x && y) {
        info->shape.x_dpi = to_dpi(x);
        info->shape.y_dpi = to_dpi(y);
    }
    png_charp name;
    png_bytep profile;
    if (png_get_iCCP(d->png, d->header, &name, &method, &profile, &size))
        info->icc_profile = (blob){profile, size};
    info->png_color_chunks = d->survey.color_chunks;
    info->exif = d->survey.exif;
    d->base.orientation = exif_orientation(info->exif);
}

static bool has_transparency_chunk(const png_decoder *d)
{
    return png_get_valid(d->png, d->header, PNG_INFO_tRNS) != 0;
}

static bool has_palette(const png_decoder *d)
{
    return png_get_color_type(d->png, d->header) == PNG_COLOR_TYPE_PALETTE;
}

/* Returns the number of entries. An index past them is black, as it is for libpng. */
static int load_palette(png_decoder *d)
{
    png_colorp colors = NULL;
    png_bytep alphas = NULL;
    int color_count = 0, alpha_count = 0;
    png_get_PLTE(d->png, d->header, &colors, &color_count);
    png_get_tRNS(d->png, d->header, &alphas, &alpha_count, NULL);
    for (int i = 0; i < PNG_MAX_PALETTE_LENGTH; i++) {
        const png_color color = i < color_count ? colors[i] : (png_color){0};
        d->palette[i] = (palette_color){
            {color.red, color.green, color.blue, i < alpha_count ? alphas[i] : UINT8_MAX}};
    }
    return color_count;
}

/* Leaves in d->palette the samples that each index is read as. */
static void describe_palette(png_decoder *d, imf_image *shape)
{
    d->base.source.has_palette = true;
    const int count = load_palette(d);
    const palette_kind kind = palette_classify(d->palette, count, d->base.options.palette);
    palette_describe(kind, shape);
    if (!palette_keeps_indices(kind))
        return;
    palette_to_lut(d->palette, count, &d->lut);
    image_set_luts(shape, &d->lut, 1);
    for (int i = 0; i < PNG_MAX_PALETTE_LENGTH; i++)
        d->palette[i].rgba[0] = (uint8_t)i;
}

static void stage_for_device(image_source *source, int32_t index, pool *host_memory)
{
    (void)index;
    png_decoder *d = (png_decoder *)source;
    png_stage_rows(&d->for_device, host_memory);
}

static codec_outcome read_on_device(image_source *source, int32_t index, const slice *into,
                                    const codec_device *on, error *err)
{
    (void)index;
    png_decoder *d = (png_decoder *)source;
    const codec_outcome outcome = png_read_on_device(&d->for_device, into, on, err);
    png_unstage_rows(&d->for_device);
    if (outcome == CODEC_FAILED)
        error_add_context(err, "%s", source->name);
    return outcome;
}

/* The kernels take files whose rows hold the slice's own samples. */
static void offer_device_reading(png_decoder *d)
{
    image_source *source = &d->base.source;
    const bool holds_samples =
        png_get_bit_depth(d->png, d->header) >= 8 && !has_palette(d) && !has_transparency_chunk(d);
    const bool is_interlaced = png_get_interlace_type(d->png, d->header) != PNG_INTERLACE_NONE;
    if (!holds_samples || is_interlaced || !orientation_is_upright(d->base.orientation))
        return;
    source->device_saving_ns = png_read_saving_ns(&source->info.shape);
    if (source->device_saving_ns > 0) {
        d->for_device = (png_rows){&d->base.file, &d->survey, &source->info.shape, NULL};
        source->stage_for_device = stage_for_device;
        source->read_on_device = read_on_device;
    }
}

static bool open_png(decoder *base, error *err)
{
    png_decoder *d = (png_decoder *)base;
    d->err = err;
    d->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, d, on_error, on_warning);
    d->header = png_create_info_struct(d->png);
    if (!d->header)
        return fail_memory(err);
    if (!read_header(d))
        return false;

    const int64_t width = png_get_image_width(d->png, d->header);
    const int64_t height = png_get_image_height(d->png, d->header);
    const int bits = png_get_bit_depth(d->png, d->header);
    const int color_type = png_get_color_type(d->png, d->header);
    if (!decoder_check_size(base, width, height, err) ||
        !chunks_survey(&base->file, &base->memory, &d->survey, err))
        return false;

    image_info *info = &base->source.info;
    *info = image_info_make(bits == 16 ? IMF_U16 : IMF_U8, (int32_t)width, (int32_t)height,
                            color_type & PNG_COLOR_MASK_COLOR ? 3 : 1);
    if (color_type & PNG_COLOR_MASK_ALPHA || has_transparency_chunk(d))
        info->shape.flags |= IMF_IMAGE_ALPHA;
    if (has_palette(d))
        describe_palette(d, &info->shape);
    read_metadata(d, info);
    offer_device_reading(d);

    const double bytes = (double)png_get_rowbytes(d->png, d->header) * (double)height;
    return decoder_check_data(base, bytes / MAX_DEFLATE_RATIO, d->survey.image_bytes, err);
}

/* Each pass of an interlaced image adds pixels to rows that the slice already holds. */
static void read_passes(png_decoder *d, int passes, const slice *into)
{
    for (int pass = 0; pass < passes; pass++) {
        for (int32_t y = 0; y < into->colors.height; y++) {
            const bool changes = passes == 1 || PNG_ROW_IN_INTERLACE_PASS(y, pass);
            if (changes && PNG_PASS_START_COL(pass) > 0)
                pixels_join(into, y, d->row);
            png_read_row(d->png, d->row, NULL);
            if (changes)
                pixels_split(d->row, into, 0, y, into->colors.width);
        }
    }
}

/* The indices are gathered in the slice's first plane, and looked up after the last pass. */
static void read_indexed_passes(png_decoder *d, int passes, const slice *into)
{
    read_passes(d, passes, &(slice){.colors = imf_plane(into->colors, 0)});
    const pixel_layout layout = {
        .model = MODEL_INDEXED, .bits = 8, .samples = 1, .palette = d->palette};
    for (int32_t y = 0; y < into->colors.height; y++) {
        memcpy(d->row, slice_row(into, 0, y), into->colors.width);
        unpack_row(&layout, d->row, into, 0, y, into->colors.width);
    }
}

static bool read_with_libpng(png_decoder *d, const slice *into, error *err)
{
    d->err = err;
    d->row = calloc(slice_row_bytes(into), 1);
    if (!d->row)
        return fail_memory(err);
    if (setjmp(png_jmpbuf(d->png)))
        return false;
    if (has_palette(d))
        png_set_packing(d->png);
    else
        png_set_expand(d->png);
    png_set_swap(d->png);
    const int passes = png_set_interlace_handling(d->png);
    png_read_update_info(d->png, d->header);
    if (has_palette(d))
        read_indexed_passes(d, passes, into);
    else
        read_passes(d, passes, into);
    return true;
}

static bool read_png(decoder *base, int32_t index, const slice *into, error *err)
{
    (void)index;
    png_decoder *d = (png_decoder *)base;
    png_unstage_rows(&d->for_device);
    const bool is_indexed = has_palette(d);
    if (png_get_interlace_type(d->png, d->header) != PNG_INTERLACE_NONE ||
        (has_transparency_chunk(d) && !is_indexed))
        return read_with_libpng(d, into, err);

    const pixel_layout layout = {.model = is_indexed ? MODEL_INDEXED : MODEL_DIRECT,
                                 .bits = png_get_bit_depth(d->png, d->header),
                                 .samples = png_get_channels(d->png, d->header),
                                 .stretched = true,
                                 .palette = d->palette};
    return read_png_fast(&base->file, &d->survey, &layout, into, err);
}

static void release_png(decoder *base)
{
    png_decoder *d = (png_decoder *)base;
    png_destroy_read_struct(&d->png, &d->header, NULL);
    free(d->row);
    png_unstage_rows(&d->for_device);
}

const decoder_class png_decoder_class = {
    .size = sizeof(png_decoder), .open = open_png, .read = read_png, .release = release_png};
