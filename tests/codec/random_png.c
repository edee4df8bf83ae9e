#include "random_png.h"

#include <png.h>
#include <stdlib.h>

static void add_palette_and_transparency(png_structp png, png_infop header, png_kind kind,
                                         random_state *r)
{
    png_color colors[256];
    uint8_t alphas[256];
    for (int i = 0; i < 256; i++) {
        const uint32_t bits = random_bits(r);
        colors[i] = (png_color){bits, bits >> 8, bits >> 16};
        alphas[i] = bits >> 24;
    }
    const int count = kind.color_type == PNG_COLOR_TYPE_PALETTE ? 1 << kind.bits : 0;
    if (count)
        png_set_PLTE(png, header, colors, count);
    if (!(kind.color_type & PNG_COLOR_MASK_ALPHA) && random_between(r, 0, 2) == 0)
        png_set_tRNS(png, header, alphas, count ? random_between(r, 1, count) : 0,
                     &(png_color_16){0});
}

void write_random_png(const char *path, png_kind kind, int width, int height, bool interlaced,
                      random_state *r)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop header = png_create_info_struct(png);
    ck_assert(file && header);
    png_init_io(png, file);
    png_set_compression_level(png, random_between(r, 0, 4));
    png_set_compression_buffer_size(png, (size_t[]){37, 8192, 1 << 20}[random_between(r, 0, 2)]);
    png_set_filter(png, 0, PNG_ALL_FILTERS);
    png_set_IHDR(png, header, width, height, kind.bits, kind.color_type, interlaced, 0, 0);
    add_palette_and_transparency(png, header, kind, r);
    png_write_info(png, header);

    const size_t size = png_get_rowbytes(png, header);
    const uint32_t mask = random_between(r, 0, 1) ? 0xff : 0x81;
    uint8_t *row = malloc(size);
    ck_assert_ptr_nonnull(row);
    for (int rows = png_set_interlace_handling(png) * height; rows > 0; rows--) {
        for (size_t i = 0; i < size; i++)
            row[i] = random_bits(r) & mask;
        png_write_row(png, row);
        if (width > 1 && height > 1)
            png_set_filter(png, 0, PNG_FILTER_NONE << random_between(r, 0, 4));
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &header);
    free(row);
    fclose(file);
}
