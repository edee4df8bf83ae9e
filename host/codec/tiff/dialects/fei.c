/* Electron microscopes from FEI, now Thermo Fisher. A private tag holds their settings. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"

#include <string.h>

enum { TAG_FEI_SETTINGS = 34682 };

static bool recognizes(const dialect_input *in)
{
    return dialect_entry(in, TAG_FEI_SETTINGS).count > 0;
}

static quantity find_length(const char *settings, const char *name)
{
    return quantity_in((quantity){settings_number(settings, name), "m"}, UNIT_MICRON);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    (void)err;
    const char *settings = dialect_text(in, TAG_FEI_SETTINGS);
    /* Each beam has a section of its own; this one is for the beam that made the image. */
    const char *scan = strstr(settings, "[Scan]");
    if (scan && settings_number(scan, "PixelWidth") > 0)
        settings = scan;
    layout->calibration = (calibration){.width = find_length(settings, "PixelWidth"),
                                        .height = find_length(settings, "PixelHeight"),
                                        .ignores_resolution = true};
    return true;
}

const tiff_dialect fei_dialect = {"FEI", .recognizes = recognizes, .describe = describe};
