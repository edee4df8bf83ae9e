#include "reference_png.h"

#include <png.h>
#include <string.h>

static void give_up(png_structp png, const char *message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void ignore(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static memory_image *to_planes(png_structp png, png_infop header)
{
    const int samples = png_get_channels(png, header), size = png_get_bit_depth(png, header) / 8;
    image_info info =
        image_info_make(size == 1 ? IMF_U8 : IMF_U16, (int32_t)png_get_image_width(png, header),
                        (int32_t)png_get_image_height(png, header), samples < 3 ? 1 : 3);
    info.shape.flags = samples % 2 ? 0 : IMF_IMAGE_ALPHA;
    memory_image *image = memory_image_new(&info);
    if (!image)
        return NULL;

    const slice into = memory_image_slice(image, 0);
    for (int32_t y = 0; y < info.shape.height; y++) {
        const uint8_t *from = png_get_rows(png, header)[y];
        for (int32_t x = 0; x < info.shape.width; x++)
            for (int plane = 0; plane < samples; plane++, from += size)
                memcpy((uint8_t *)slice_row(&into, plane, y) + x * size, from, size);
    }
    return image;
}

static memory_image *decode(png_structp png, png_infop header, FILE *file)
{
    if (setjmp(png_jmpbuf(png)))
        return NULL;
    png_init_io(png, file);
    png_read_png(png, header, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    return to_planes(png, header);
}

memory_image *read_reference_png(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore);
    png_infop header = png_create_info_struct(png);
    memory_image *image = header ? decode(png, header, file) : NULL;
    png_destroy_read_struct(&png, &header, NULL);
    fclose(file);
    return image;
}
