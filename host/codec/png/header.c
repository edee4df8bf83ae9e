#include "codec/png/header.h"

#include "codec/bytes.h"
#include "codec/png/chunks.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

static bool write_image_header(encoder *e, int index_bits)
{
    const imf_image *shape = &e->info.shape;
    uint8_t header[13] = {0};
    store_be(header, 4, shape->width);
    store_be(header + 4, 4, shape->height);
    header[8] = index_bits ? index_bits : 8 * imf_type_size(shape->type);
    header[9] = (index_bits || shape->luts ? PNG_COLOR_TYPE_PALETTE : 0) |
                (shape->colors == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                (image_has_alpha(shape) ? PNG_COLOR_MASK_ALPHA : 0);
    if (!encoder_put(e, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE))
        return false;
    return chunk_write(e, "IHDR", header, sizeof header);
}

static bool write_profile(encoder *e)
{
    static const char name_and_method[] = "ICC profile\0";
    const blob profile = e->info.icc_profile;
    uLongf size = compressBound(profile.size);
    uint8_t *chunk = arena_alloc(&e->memory, sizeof name_and_method + size, 1);
    if (!chunk || compress(chunk + sizeof name_and_method, &size, profile.data, profile.size)) {
        errno = ENOMEM;
        return false;
    }
    memcpy(chunk, name_and_method, sizeof name_and_method);
    return chunk_write(e, "iCCP", chunk, sizeof name_and_method + size);
}

/* A profile overrides gAMA and cHRM, and may not stand beside sRGB. cICP overrides the profile. */
static bool write_color_space(encoder *e)
{
    const blob chunks = e->info.png_color_chunks;
    if (e->info.icc_profile.size == 0)
        return encoder_put(e, chunks.data, chunks.size);
    const blob code_points = chunk_find(chunks, "cICP");
    if (!encoder_put(e, code_points.data, code_points.size))
        return false;
    return write_profile(e);
}

static bool write_palette(encoder *e, const slice_facts *facts, int index_bits)
{
    if (index_bits)
        return chunk_write(e, "PLTE", facts->palette, 3 * facts->palette_size);
    const imf_lut *lut = e->info.shape.luts;
    if (!lut)
        return true;
    png_color palette[IMF_LUT_SIZE];
    for (int i = 0; i < IMF_LUT_SIZE; i++)
        palette[i] = (png_color){lut->red[i], lut->green[i], lut->blue[i]};
    return chunk_write(e, "PLTE", palette, sizeof palette);
}

static bool write_resolution(encoder *e)
{
    const double x = round(e->info.shape.x_dpi / 0.0254), y = round(e->info.shape.y_dpi / 0.0254);
    if (!(x >= 1 && y >= 1 && x <= PNG_UINT_31_MAX && y <= PNG_UINT_31_MAX))
        return true;
    uint8_t resolution[9] = {[8] = PNG_RESOLUTION_METER};
    store_be(resolution, 4, (uint32_t)x);
    store_be(resolution + 4, 4, (uint32_t)y);
    return chunk_write(e, "pHYs", resolution, sizeof resolution);
}

bool header_write(encoder *e, const slice_facts *facts, int index_bits)
{
    if (!write_image_header(e, index_bits) || !write_color_space(e) || !write_resolution(e))
        return false;
    const blob exif = e->info.exif;
    if (exif.size && !chunk_write(e, "eXIf", exif.data, exif.size))
        return false;
    return write_palette(e, facts, index_bits);
}
