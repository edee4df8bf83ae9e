#include "codec/tiff/page.h"

#include "codec/bytes.h"
#include "codec/pixels/palette_kind.h"

#include <math.h>
#include <stdlib.h>

static uint16_t get_short(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t get_long(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static int first_extra_sample(TIFF *tiff)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

static bool describe_as_converted(TIFF *tiff, tiff_page *page, error *err)
{
    char reason[1024];
    if (page->photometric == PHOTOMETRIC_CFA)
        return fail_read(err, "it is a camera raw file; develop it to a plain TIFF first");
    if (!TIFFRGBAImageOK(tiff, reason))
        return fail_read(err,
                         "its colours, of photometric interpretation %d, cannot be read as RGB",
                         page->photometric);
    page->access = ACCESS_CONVERTED;
    page->shape.type = IMF_U8;
    page->shape.colors = 3;
    return true;
}

/* How many samples make a colour; 0 if libtiff has to convert them. */
static int choose_model(TIFF *tiff, page_hints hints, tiff_page *page)
{
    pixel_layout *layout = &page->layout;
    switch (page->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MASK:
        /* From 8 bits on the samples are an instrument's signal, and get an inverting table. */
        layout->inverted = page->photometric == PHOTOMETRIC_MINISWHITE && layout->bits < 8 &&
                           !hints.palette_is_lut;
        return 1;
    case PHOTOMETRIC_PALETTE:
        layout->model = hints.palette_is_lut ? MODEL_DIRECT : MODEL_INDEXED;
        layout->stretched = false;
        return 1;
    case PHOTOMETRIC_RGB:
        return hints.rgb_is_channels ? 1 : 3;
    case PHOTOMETRIC_YCBCR:
        return page->compression == COMPRESSION_JPEG && !page->is_planar ? 3 : 0;
    case PHOTOMETRIC_SEPARATED:
        if (layout->samples < 4 || get_short(tiff, TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
            return 1;
        layout->model = MODEL_CMYK;
        return 4;
    default:
        return 0;
    }
}

static bool fail_samples(const pixel_layout *layout, error *err)
{
    static const char *const formats[] = {
        [SAMPLE_UNSIGNED] = "", [SAMPLE_SIGNED] = "signed ", [SAMPLE_FLOAT] = "float "};
    static const char *const models[] = {
        [MODEL_DIRECT] = "samples", [MODEL_INDEXED] = "palette indexes", [MODEL_CMYK] = "CMYK"};
    return fail_read(err, "it has %d-bit %s%s, which imgfilter does not read", layout->bits,
                     formats[layout->format], models[layout->model]);
}

palette_color *tiff_load_palette(TIFF *tiff, int bits, error *err)
{
    const size_t count = (size_t)1 << bits;
    uint16_t *red, *green, *blue;
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue)) {
        error_set(err, IMF_ERR_READ, "its palette is missing");
        return NULL;
    }
    palette_color *palette = malloc(count * sizeof *palette);
    if (!palette) {
        (void)fail_memory(err);
        return NULL;
    }
    /* Old programs fill only the low bytes. */
    unsigned used_bits = 0;
    for (size_t i = 0; i < count; i++)
        used_bits |= red[i] | green[i] | blue[i];
    const int shift = used_bits > UINT8_MAX ? 8 : 0;
    for (size_t i = 0; i < count; i++)
        palette[i] =
            (palette_color){{red[i] >> shift, green[i] >> shift, blue[i] >> shift, UINT8_MAX}};
    return palette;
}

static bool describe_palette(TIFF *tiff, palette_meaning requested, tiff_page *page, error *err)
{
    pixel_layout *layout = &page->layout;
    palette_color *palette = tiff_load_palette(tiff, layout->bits, err);
    if (!palette)
        return false;
    const palette_kind kind = palette_classify(palette, 1 << layout->bits, requested);
    free(palette);

    page->has_palette = true;
    palette_describe(kind, &page->shape);
    if (palette_keeps_indices(kind)) {
        layout->model = MODEL_DIRECT;
        page->shape.type = pixel_layout_type(layout);
    }
    return true;
}

/* Decides what the samples after a pixel's colour are: alpha, padding or more channels. */
static bool describe_extra_samples(TIFF *tiff, int color_samples, tiff_page *page, error *err)
{
    const pixel_layout *layout = &page->layout;
    imf_image *shape = &page->shape;
    const int extras = layout->samples - color_samples, kind = first_extra_sample(tiff);
    const bool is_alpha = extras == 1 && kind != EXTRASAMPLE_UNSPECIFIED;
    /* Photographs are padded to four bytes. Wider samples beside RGB are a fourth signal. */
    const bool is_picture =
        layout->model != MODEL_DIRECT || (color_samples == 3 && layout->bits <= 8);
    page->has_unused_sample = extras == 1 && !is_alpha && is_picture;

    if (extras == 0 || is_alpha || page->has_unused_sample) {
        shape->colors = color_samples > 1 ? 3 : 1;
        if (is_alpha)
            shape->flags |= IMF_IMAGE_ALPHA;
        if (is_alpha && kind == EXTRASAMPLE_ASSOCALPHA)
            shape->flags |= IMF_IMAGE_PREMULTIPLIED;
        return true;
    }
    if (layout->model != MODEL_DIRECT)
        return fail_read(
            err, "it has %d channels beside its colours; imgfilter reads one, as alpha", extras);
    shape->channels = layout->samples;
    return true;
}

static bool describe_samples(const decoder *d, TIFF *tiff, page_hints hints, tiff_page *page,
                             error *err)
{
    const int format = get_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    pixel_layout *layout = &page->layout;
    layout->format = format == SAMPLEFORMAT_IEEEFP ? SAMPLE_FLOAT
                     : format == SAMPLEFORMAT_INT  ? SAMPLE_SIGNED
                                                   : SAMPLE_UNSIGNED;
    const int color_samples = choose_model(tiff, hints, page);
    if (color_samples == 0)
        return describe_as_converted(tiff, page, err);

    imf_image *shape = &page->shape;
    shape->type = pixel_layout_type(layout);
    if (format > SAMPLEFORMAT_VOID)
        return fail_read(err, "its samples are complex numbers, which imgfilter does not read");
    if (!shape->type || (layout->bits > 16 && layout->bits % 8 != 0))
        return fail_samples(layout, err);
    if (shape->type == IMF_U16 && layout->format == SAMPLE_SIGNED)
        shape->flags |= IMF_IMAGE_SIGNED;
    if (layout->format != SAMPLE_FLOAT && layout->bits > 24)
        shape->flags |= IMF_IMAGE_WIDE_INTEGERS;

    if (!describe_extra_samples(tiff, color_samples, page, err))
        return false;
    if (layout->model == MODEL_INDEXED)
        return describe_palette(tiff, d->options.palette, page, err);
    return true;
}

static uint32_t block_count(TIFF *tiff, const tiff_page *page)
{
    return page->is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

static int64_t rows_in_strip(const tiff_page *page, uint32_t strip)
{
    const int64_t height = page->shape.height;
    const int64_t y = strip % divide_up(height, page->block_height) * page->block_height;
    return smaller(page->block_height, height - y);
}

static bool lies_in_one_piece(TIFF *tiff, const tiff_page *page)
{
    if (page->is_tiled || page->compression != COMPRESSION_NONE ||
        get_short(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB ||
        page->layout.bits == 24)
        return false;
    uint64_t offset = page->data_offset;
    for (uint32_t i = 0, count = block_count(tiff, page); i < count; i++) {
        if (TIFFGetStrileOffset(tiff, i) != offset)
            return false;
        offset += rows_in_strip(page, i) * page->row_bytes;
    }
    return true;
}

static bool describe_blocks(const decoder *d, TIFF *tiff, tiff_page *page, error *err)
{
    const int64_t height = page->shape.height;
    const int64_t block_width =
        page->is_tiled ? get_long(tiff, TIFFTAG_TILEWIDTH, 0) : (uint32_t)page->shape.width;
    const int64_t block_height =
        page->is_tiled ? get_long(tiff, TIFFTAG_TILELENGTH, 0)
                       : smaller(get_long(tiff, TIFFTAG_ROWSPERSTRIP, height), height);
    /* A small image may well lie in a larger tile, whatever the limit. */
    enum { USUAL_TILE_SIDE = 4096 };
    if ((block_width > USUAL_TILE_SIDE || block_height > USUAL_TILE_SIDE || !block_width ||
         !block_height) &&
        !decoder_check_size(d, block_width, block_height, err))
        return fail_within(err, "its tiles");

    const int samples = page->is_planar ? 1 : page->layout.samples;
    page->block_width = (int32_t)block_width;
    page->block_height = (int32_t)block_height;
    page->row_bytes = divide_up(block_width * samples * page->layout.bits, 8);
    page->data_offset = (int64_t)TIFFGetStrileOffset(tiff, 0);
    if ((double)page->row_bytes * page->layout.samples * fmax(height, block_height) > 0x1p62)
        return fail_read(err, "its header gives an impossible size");
    if (page->access == ACCESS_BLOCKS && lies_in_one_piece(tiff, page))
        page->access = ACCESS_RAW;
    return true;
}

static bool check_compression(uint16_t compression, error *err)
{
    static const char advice[] = "save it again with LZW, Deflate or no compression";
    const TIFFCodec *codec = TIFFFindCODEC(compression);
    if (!codec)
        return fail_read(err, "it uses TIFF compression %d, which libtiff does not know; %s",
                         compression, advice);
    if (TIFFIsCODECConfigured(compression))
        return true;
    return fail_read(err, "it uses %s compression, which this libtiff was built without; %s",
                     codec->name, advice);
}

bool tiff_page_describe(const decoder *d, TIFF *tiff, page_hints hints, tiff_page *page, error *err)
{
    const uint32_t width = get_long(tiff, TIFFTAG_IMAGEWIDTH, 0);
    const uint32_t height = get_long(tiff, TIFFTAG_IMAGELENGTH, 0);
    const int samples = get_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    if (!decoder_check_size(d, width, height, err))
        return false;
    if (get_long(tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
        return fail_read(err, "it keeps a volume in one page, which imgfilter does not read");

    *page = (tiff_page){
        .directory = TIFFCurrentDirOffset(tiff),
        .shape = image_info_make(0, (int32_t)width, (int32_t)height, 1).shape,
        .layout = {.bits = get_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                   .samples = samples,
                   .stretched = true},
        .access = ACCESS_BLOCKS,
        .orientation = get_short(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
        .photometric = get_short(tiff, TIFFTAG_PHOTOMETRIC,
                                 samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK),
        .compression = get_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .is_planar =
            samples > 1 && get_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
        .is_tiled = TIFFIsTiled(tiff),
        .is_big_endian = TIFFIsBigEndian(tiff),
    };
    if (!check_compression(page->compression, err))
        return false;
    if (!describe_samples(d, tiff, hints, page, err))
        return false;
    return describe_blocks(d, tiff, page, err);
}

/* The most that a byte can decode to. */
static double best_ratio(const tiff_page *page)
{
    const double subsampling = page->access == ACCESS_CONVERTED ? 3 : 1;
    switch (page->compression) {
    case COMPRESSION_NONE:
        return subsampling;
    case COMPRESSION_PACKBITS:
        return subsampling * 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return subsampling * 1032;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
        return subsampling * 4096;
    case COMPRESSION_ZSTD:
    case COMPRESSION_LZMA:
        return subsampling * 65536;
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
        return 8.0 * (double)page->row_bytes;
    default:
        return INFINITY;
    }
}

bool tiff_page_check_data(const decoder *d, TIFF *tiff, const tiff_page *page, error *err)
{
    const uint64_t file_size = ((const tiff_handle *)TIFFClientdata(tiff))->file->size;
    const uint32_t count = block_count(tiff, page);
    const double ratio = best_ratio(page);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t rows = page->is_tiled ? page->block_height : rows_in_strip(page, i);
        const uint64_t decoded = rows * page->row_bytes, offset = TIFFGetStrileOffset(tiff, i);
        /* Some programs miscount uncompressed strips, whose size is plain anyway. */
        const uint64_t size =
            page->access == ACCESS_RAW ? decoded : TIFFGetStrileByteCount(tiff, i);
        if (offset == 0 || size == 0 || offset > file_size || size > file_size - offset)
            return fail_truncated(err);
        if (!decoder_check_data(d, (double)decoded / ratio, (int64_t)size, err))
            return false;
    }
    if (count > 0)
        return true;
    return fail_truncated(err);
}
