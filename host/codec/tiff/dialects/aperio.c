/* Aperio's SVS slides. The first page is the image. The others are a thumbnail, smaller copies, and
 * photographs of the slide and its label, which are not always marked as previews. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"

#include <string.h>

static bool recognizes(const dialect_input *in)
{
    return strncmp(in->description, "Aperio ", strlen("Aperio ")) == 0;
}

/* A slide that was scanned at several depths has a page of the full size for each. */
static bool has_full_size(const dialect_input *in, uint64_t directory)
{
    const tiff_handle *handle = tiff_file_handle(in->file);
    const imf_image *full = &in->first.shape;
    return tiff_raw_number(handle, directory, TIFFTAG_IMAGEWIDTH, 0) == (uint32_t)full->width &&
           tiff_raw_number(handle, directory, TIFFTAG_IMAGELENGTH, 0) == (uint32_t)full->height;
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    (void)err;
    plane_table *planes = &layout->planes;
    int32_t count = 1;
    for (int32_t i = 1; i < planes->count; i++)
        if (has_full_size(in, planes->places[i].directory))
            planes->places[count++] = planes->places[i];
    plane_table_shorten(planes, count);

    layout->calibration.width = (quantity){settings_number(in->description, "MPP"), UNIT_MICRON};
    layout->calibration.ignores_resolution = true;
    return true;
}

const tiff_dialect aperio_dialect = {"Aperio SVS", .recognizes = recognizes, .describe = describe};
