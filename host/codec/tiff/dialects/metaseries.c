/* MetaMorph's and MetaXpress's TIFFs, whose description is a list of properties in XML. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"
#include "codec/tiff/dialects/xml.h"

#include <string.h>

static bool recognizes(const dialect_input *in)
{
    return strncmp(in->description, "<MetaData>", strlen("<MetaData>")) == 0;
}

/* Empty if there is none. */
static const char *find_property(const xml_element *list, const char *name)
{
    for (const xml_element *property = xml_child(list, "prop"); property;
         property = xml_next(property)) {
        const char *id = xml_attribute(property, "id"), *value = xml_attribute(property, "value");
        if (id && value && strcmp(id, name) == 0)
            return value;
    }
    return "";
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    calibration *c = &layout->calibration;
    c->ignores_resolution = true;

    const xml_element *root;
    const xml_options from_windows = {.encoding = "ISO-8859-1"};
    if (!xml_parse(in->description, from_windows, in->scratch, &root, err) &&
        err->status == IMF_ERR_MEMORY)
        return false;
    const xml_element *plane = xml_child(root, "PlaneInfo");
    const char *unit = unit_usual_name(find_property(plane, "spatial-calibration-units"));
    if (!unit || strcmp(find_property(plane, "spatial-calibration-state"), "off") == 0)
        return true;
    c->width = (quantity){number_or_zero(find_property(plane, "spatial-calibration-x")), unit};
    c->height = (quantity){number_or_zero(find_property(plane, "spatial-calibration-y")), unit};
    return true;
}

const tiff_dialect metaseries_dialect = {"MetaSeries", .hints.palette_is_lut = true,
                                         .recognizes = recognizes, .describe = describe};
