/* OME-TIFF. XML in the description lists images, each with its dimensions and their order. An
 * image's TiffData elements say which pages, in which files, are which of its planes. */
#include "codec/tiff/dialects/ome_set.h"
#include "codec/tiff/dialects/settings.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static bool recognizes(const dialect_input *in)
{
    static const char before_xml[] = "\xef\xbb\xbf \t\r\n"; /* a byte order mark, or spaces */
    const char *text = in->description + strspn(in->description, before_xml);
    return *text == '<' && (strstr(text, "<OME") || strstr(text, ":OME "));
}

/* An attribute that counts something. -1 unless it is a whole number, from 0. */
static int32_t find_whole(const xml_element *element, const char *name, int32_t otherwise)
{
    const char *text = xml_attribute(element, name);
    if (!text)
        return otherwise;
    return strcmp(text, "0") == 0 ? 0 : count_or(number_or_zero(text), -1);
}

/* The axes along which an image's pages run. SizeC counts each sample of a page, as of RGB. */
static bool find_axes(const dialect_input *in, const xml_element *pixels, axis_list *axes,
                      error *err)
{
    int32_t sizes[IMAGE_AXES] = {find_whole(pixels, "SizeC", 1), find_whole(pixels, "SizeZ", 1),
                                 find_whole(pixels, "SizeT", 1)};
    const int32_t samples =
        find_whole(xml_child(pixels, "Channel"), "SamplesPerPixel", in->first.layout.samples);
    if (samples > 1 && sizes[AXIS_CHANNEL] % samples == 0)
        sizes[AXIS_CHANNEL] /= samples;
    if (sizes[AXIS_CHANNEL] < 1 || sizes[AXIS_DEPTH] < 1 || sizes[AXIS_TIME] < 1)
        return fail_read(err, "its OME-XML has an impossible SizeC, SizeZ or SizeT");

    const char *order = xml_attribute(pixels, "DimensionOrder");
    if (!order)
        order = "XYCZT";
    if (strncmp(order, "XY", 2) != 0 || !axes_from_order(order + 2, sizes, axes))
        return fail_read(err, "its OME-XML has an impossible DimensionOrder, '%.16s'", order);
    if (axes_plane_count(axes) > INT32_MAX)
        return fail_read(err, "it has too many slices");
    return true;
}

static bool fail_missing(double present, const axis_list *axes, error *err)
{
    return fail_read(err, "planes are missing: its OME-XML calls for %.0f, and there are %.0f",
                     axes_plane_count(axes), present);
}

/* Gives a TiffData element's pages to the planes from its first on. */
static bool place_pages(const xml_element *data, const ome_member *file, const axis_list *axes,
                        plane_table *planes, error *err)
{
    static const char *const first_names[IMAGE_AXES] = {"FirstC", "FirstZ", "FirstT"};
    int32_t first = 0;
    for (const axis *a = axes->axes + axes->count; a-- > axes->axes;) {
        const int32_t position = find_whole(data, first_names[a->kind], 0);
        if (position < 0 || position >= a->size)
            return fail_read(err, "its OME-XML has a %s outside the image", first_names[a->kind]);
        first = first * a->size + position;
    }
    const int32_t first_page = find_whole(data, "IFD", 0);
    const int32_t unsaid_count = xml_attribute(data, "IFD") ? 1 : file->page_count;
    const int32_t count =
        find_whole(data, "PlaneCount", find_whole(data, "NumPlanes", unsaid_count));
    if (first_page < 0 || count < 0)
        return fail_read(err, "its OME-XML has an impossible IFD or PlaneCount");

    const int64_t present = smaller(count, (int64_t)file->page_count - first_page);
    for (int32_t i = 0; i < smaller(present, planes->count - first); i++) {
        const int32_t page = first_page + i;
        plane_place *place = &planes->places[first + i];
        if (place->directory && (place->file != file->number || place->page != page))
            return fail_read(err, "its OME-XML gives two pages for one plane");
        *place = (plane_place){file->directories[page], file->number, .page = page};
    }
    return true;
}

static bool list_named_pages(ome_set *set, const xml_element *pixels, const axis_list *axes,
                             plane_table *planes, error *err)
{
    /* The files come first, so that no memory is taken for planes that they cannot hold. */
    const xml_element *first_data = xml_child(pixels, "TiffData");
    for (const xml_element *data = first_data; data; data = xml_next(data))
        if (!ome_set_member(set, data, err))
            return false;
    if (axes_plane_count(axes) > (double)set->page_count)
        return fail_missing((double)set->page_count, axes, err);
    if (!plane_table_reset(planes, (int64_t)axes_plane_count(axes), err))
        return false;

    for (const xml_element *data = first_data; data; data = xml_next(data)) {
        const ome_member *file = ome_set_member(set, data, err);
        if (!file || !place_pages(data, file, axes, planes, err))
            return false;
    }
    int32_t present = 0;
    for (int32_t i = 0; i < planes->count; i++)
        present += planes->places[i].directory != 0;
    if (present < planes->count)
        return fail_missing(present, axes, err);
    return true;
}

/* Without TiffData, the images take the pages in turn. */
static bool list_pages_in_turn(const ome_set *set, const xml_element *image, const axis_list *axes,
                               plane_table *planes, error *err)
{
    double first = 0;
    for (const xml_element *earlier = xml_child(set->root, "Image"); earlier != image;
         earlier = xml_next(earlier)) {
        axis_list earlier_axes;
        if (!find_axes(set->in, xml_child(earlier, "Pixels"), &earlier_axes, err))
            return false;
        first += axes_plane_count(&earlier_axes);
    }
    const double count = axes_plane_count(axes);
    if (first + count > planes->count)
        return fail_missing(fmax(planes->count - first, 0), axes, err);
    memmove(planes->places, planes->places + (size_t)first, (size_t)count * sizeof *planes->places);
    plane_table_shorten(planes, (int32_t)count);
    return true;
}

/* How closely an image is tied to the input. The input's series are the images tied most closely,
 * so a set with a file for each stage position gives one position for each file. */
typedef enum image_tie { HAS_NO_TIFF_DATA, IS_IN_OTHER_FILES, IS_IN_INPUT } image_tie;

static image_tie tie_of(const ome_set *set, const xml_element *image)
{
    const xml_element *first_data = xml_child(xml_child(image, "Pixels"), "TiffData");
    for (const xml_element *data = first_data; data; data = xml_next(data))
        if (ome_set_is_in_input(set, data))
            return IS_IN_INPUT;
    return first_data ? IS_IN_OTHER_FILES : HAS_NO_TIFF_DATA;
}

static const xml_element *pick_image(const ome_set *set, error *err)
{
    const xml_element *image = xml_child(set->root, "Image");
    int32_t counts[IS_IN_INPUT + 1] = {0};
    for (const xml_element *each = image; each; each = xml_next(each))
        counts[tie_of(set, each)]++;
    image_tie closest = IS_IN_INPUT;
    while (closest > HAS_NO_TIFF_DATA && counts[closest] == 0)
        closest--;
    if (set->metadata_name && closest != IS_IN_INPUT) {
        error_set(err, IMF_ERR_READ, "its dimensions should be in %s, which does not mention it",
                  set->metadata_name);
        return NULL;
    }

    int32_t series;
    if (!decoder_pick_series(set->in->decoder, counts[closest], &series, err))
        return NULL;
    while (tie_of(set, image) != closest || series-- > 0)
        image = xml_next(image);
    return image;
}

static bool find_quantity(const xml_element *pixels, const char *name, const char *unit_name,
                          const char *usual_unit, arena *memory, quantity *q)
{
    const char *unit = xml_attribute(pixels, unit_name);
    if (!unit || !*unit)
        unit = usual_unit;
    const char *known = unit_usual_name(unit);
    *q = (quantity){number_or_zero(xml_attribute(pixels, name)),
                    known ? known : arena_strdup(memory, unit)};
    return q->unit != NULL;
}

static bool find_calibration(const xml_element *pixels, arena *memory, calibration *c)
{
    return find_quantity(pixels, "PhysicalSizeX", "PhysicalSizeXUnit", UNIT_MICRON, memory,
                         &c->width) &&
           find_quantity(pixels, "PhysicalSizeY", "PhysicalSizeYUnit", UNIT_MICRON, memory,
                         &c->height) &&
           find_quantity(pixels, "PhysicalSizeZ", "PhysicalSizeZUnit", UNIT_MICRON, memory,
                         &c->depth) &&
           find_quantity(pixels, "TimeIncrement", "TimeIncrementUnit", UNIT_SECOND, memory,
                         &c->frame_interval);
}

static bool describe_image(ome_set *set, image_layout *layout, error *err)
{
    const dialect_input *in = set->in;
    const xml_element *image = pick_image(set, err), *pixels = xml_child(image, "Pixels");
    axis_list axes;
    if (!image || !find_axes(in, pixels, &axes, err))
        return false;

    plane_table *planes = &layout->planes;
    const int32_t own_pages = planes->count;
    const bool listed = xml_child(pixels, "TiffData")
                            ? list_named_pages(set, pixels, &axes, planes, err)
                            : list_pages_in_turn(set, image, &axes, planes, err);
    if (!listed || !plane_table_arrange(planes, &axes, 0, err))
        return false;

    image_source *source = &in->decoder->source;
    if (planes->places[0].file != 0) {
        source->first_file = source->other_files[planes->places[0].file - 1];
        dialect_notice(in, "it is part of the image that starts in %s", source->first_file);
    }
    if (source->series_count == 1 && planes->count < own_pages)
        dialect_notice(in, "its OME-XML has a place for only %d of its %d pages", planes->count,
                       own_pages);

    layout->width = find_whole(pixels, "SizeX", 0);
    layout->height = find_whole(pixels, "SizeY", 0);
    arena *memory = &in->decoder->memory;
    const char *name = xml_attribute(image, "Name");
    if (name)
        source->series_name = arena_strdup(memory, name);
    if ((name && !source->series_name) || !find_calibration(pixels, memory, &layout->calibration))
        return fail_memory(err);
    return true;
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    if (in->file->has_lost_pages)
        return fail_lost_page(err);
    const xml_element *root;
    if (!xml_parse(in->description, (xml_options){0}, in->scratch, &root, err)) {
        if (err->status == IMF_ERR_MEMORY || layout->planes.count > 1)
            return fail_within(err, "its OME-XML, which says what its pages are, is damaged");
        dialect_notice(in, "its OME-XML is damaged, so its pixel size is not read: %s",
                       err->message);
        return true;
    }

    ome_set set;
    bool ok = ome_set_open(&set, in, root, err);
    if (ok && xml_child(set.root, "Image"))
        ok = describe_image(&set, layout, err);
    ome_set_close(&set);
    return ok;
}

const tiff_dialect ome_dialect = {"OME", .hints.palette_is_lut = true, .recognizes = recognizes,
                                  .describe = describe};
