/* Zeiss's scanning electron microscopes. A private tag holds their settings, with units. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"

#include <string.h>

enum { TAG_ZEISS_SETTINGS = 34118 };

/* "Pixel Size" is that of an image of this width with the same field of view. */
enum { SCREEN_WIDTH = 1024 };

static bool recognizes(const dialect_input *in)
{
    return dialect_entry(in, TAG_ZEISS_SETTINGS).count > 0;
}

/* The microscope picks a unit for each image. One unit for all keeps a batch's table comparable. */
static quantity find_length(const char *settings, const char *name)
{
    setting value = settings_find(settings, name);
    char *space = strchr(value.text, ' ');
    const char *unit = space ? unit_usual_name(space + 1) : NULL;
    if (!unit)
        return (quantity){0};
    *space = '\0';
    return quantity_in((quantity){number_or_zero(value.text), unit}, UNIT_MICRON);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    (void)err;
    const char *settings = dialect_text(in, TAG_ZEISS_SETTINGS);
    quantity width = find_length(settings, "Image Pixel Size");
    if (!quantity_is_known(width)) {
        width = find_length(settings, "Pixel Size");
        width.size *= (double)SCREEN_WIDTH / in->first.shape.width;
    }
    layout->calibration = (calibration){.width = width, .ignores_resolution = true};
    return true;
}

const tiff_dialect zeiss_sem_dialect = {"Zeiss SEM", .recognizes = recognizes,
                                        .describe = describe};
