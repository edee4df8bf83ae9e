#include "codec/tiff/color_map.h"

#include "codec/pixels/palette_kind.h"
#include "codec/tiff/raw_tags.h"
#include "image/lut.h"

#include <stdlib.h>

/* ImageJ's colour map has 256 entries at any depth, which libtiff accepts only for 8 bits. */
static bool read_imagej_map(const tiff_handle *handle, imf_lut *lut, arena *memory)
{
    const blob map = tiff_raw_tag(handle, TIFFTAG_COLORMAP, TIFF_SHORT, memory);
    if (map.size != 2 * sizeof *lut)
        return false;
    const int high_byte = TIFFIsBigEndian(handle->tiff) ? 0 : 1;
    for (size_t i = 0; i < sizeof *lut; i++)
        ((uint8_t *)lut)[i] = map.data[2 * i + high_byte];
    return true;
}

bool tiff_read_lut(decoder *d, const tiff_handle *handle, const tiff_page *page, error *err)
{
    imf_image *shape = &d->source.info.shape;
    const pixel_layout *layout = &page->layout;
    if (shape->colors != 1 || shape->luts || layout->model != MODEL_DIRECT || layout->inverted)
        return true;
    imf_lut *lut = arena_alloc(&d->memory, 1, sizeof *lut);
    if (!lut)
        return fail_memory(err);

    if (page->has_palette) {
        palette_color *palette = tiff_load_palette(handle->tiff, layout->bits, err);
        if (!palette)
            return false;
        /* Only a ramp can be sampled: the colours of 16-bit labels would be mixed up. */
        const int count = 1 << layout->bits;
        palette_to_lut(palette, count, lut);
        if (count <= IMF_LUT_SIZE ||
            palette_classify(palette, count, PALETTE_UNSAID) == PALETTE_IS_RAMP)
            image_set_luts(shape, lut, 1);
        free(palette);
    } else if (read_imagej_map(handle, lut, &d->memory)) {
        image_set_luts(shape, lut, 1);
    } else if (page->photometric == PHOTOMETRIC_MINISWHITE) {
        image_set_luts(shape, lut_inverted_gray(), 1);
    }
    return true;
}
