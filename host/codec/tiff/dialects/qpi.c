/* PerkinElmer's and Akoya's QPTIFF. Each page's XML says what it is: the pages of full resolution
 * are the channels, and the rest are previews. The resolution tags are true. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/xml.h"

#include <string.h>

static bool recognizes(const dialect_input *in)
{
    return strstr(in->description, "<PerkinElmer-QPI-ImageDescription") != NULL;
}

static bool find_if_channel(const tiff_file *file, int32_t page, bool *is_channel, error *err)
{
    /* The XML declares UTF-16, which it is not. */
    const xml_options any_bytes = {.encoding = "ISO-8859-1"};
    arena memory = {0};
    const char *text = tiff_file_text(file, page, TIFFTAG_IMAGEDESCRIPTION, &memory);
    const xml_element *root;
    const bool parsed = xml_parse(text, any_bytes, &memory, &root, err);
    const xml_element *type = xml_child(root, "ImageType");
    const bool has_type = type && *type->text;
    *is_channel = has_type && strcmp(type->text, "FullResolution") == 0;
    arena_free(&memory);

    if (!parsed && err->status == IMF_ERR_MEMORY)
        return false;
    if (!has_type)
        return fail_read(err, "the description of page %d does not say what it is", page + 1);
    return true;
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    plane_table *planes = &layout->planes;
    int32_t count = 0;
    for (int32_t i = 0; i < planes->count; i++) {
        bool is_channel;
        if (!find_if_channel(in->file, planes->places[i].page, &is_channel, err))
            return false;
        if (is_channel)
            planes->places[count++] = planes->places[i];
    }
    if (count == 0)
        return fail_read(err, "it has only previews, and no page of full resolution");
    plane_table_shorten(planes, count);
    return plane_table_arrange(planes, &(axis_list){1, {{AXIS_CHANNEL, count}}}, 0, err);
}

const tiff_dialect qpi_dialect = {"PerkinElmer QPI", .recognizes = recognizes,
                                  .describe = describe};
