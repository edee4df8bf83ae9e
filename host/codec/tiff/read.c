/* Opens a TIFF: lists its pages, lets its dialect say which of them are which planes, and checks
 * that those make one image. */
#include "codec/tiff/color_map.h"
#include "codec/tiff/metadata.h"

#include "base/paths.h"

#include <stdlib.h>

/* A set may have thousands of files. Its planes commonly alternate among one for each channel. */
enum { MAX_OPEN_NEIGHBORS = 8 };

typedef struct neighbor {
    int32_t number; /* as in a plane_place; 0 while none is open */
    tiff_file file;
} neighbor;

typedef struct tiff_decoder {
    decoder base;
    tiff_file file;
    neighbor *neighbors; /* MAX_OPEN_NEIGHBORS of them, if the image has other files */
    image_layout layout;
    tiff_page first; /* the page of the first plane */
} tiff_decoder;

static tiff_file *file_of(tiff_decoder *d, const plane_place *place, error *err)
{
    if (place->file == 0)
        return &d->file;
    neighbor *n = &d->neighbors[place->file % MAX_OPEN_NEIGHBORS];
    if (n->number != place->file) {
        n->number = 0;
        tiff_file_close(&n->file);
        if (!tiff_file_open_path(&n->file, d->base.source.other_files[place->file - 1], err))
            return NULL;
        n->number = place->file;
    }
    return &n->file;
}

/* Makes a plane's page the current directory of its file, which it returns. */
static tiff_file *select_page(tiff_decoder *d, const plane_place *place, tiff_page *page,
                              error *err)
{
    tiff_file *file = file_of(d, place, err);
    if (!file)
        return NULL;
    tiff_handle *handle = tiff_file_handle(file);
    if (!tiff_handle_select(handle, place->directory, err) ||
        !tiff_page_describe(&d->base, handle->tiff, d->layout.hints, page, err))
        return NULL;
    return file;
}

/* Adds the name of a plane's file to a failure, unless that is the input. */
static bool fail_in_file(const tiff_decoder *d, const plane_place *place, error *err)
{
    if (place->file != 0)
        error_add_context(err, "%s", path_leaf(d->base.source.other_files[place->file - 1]));
    return false;
}

static bool check_match(const tiff_decoder *d, const plane_place *place, const tiff_page *page,
                        error *err)
{
    const int first = d->layout.planes.places[0].page + 1, number = place->page + 1;
    const imf_image *a = &d->first.shape, *b = &page->shape;
    if (a->width != b->width || a->height != b->height)
        return fail_read(err, "its pages are not a stack: page %d is %dx%d and page %d is %dx%d",
                         first, a->width, a->height, number, b->width, b->height);
    if (a->type != b->type || a->colors != b->colors || a->flags != b->flags ||
        a->channels != b->channels)
        return fail_read(err, "its pages are not a stack: pages %d and %d differ in type", first,
                         number);
    if (d->first.orientation != page->orientation)
        return fail_read(err, "its pages are not a stack: pages %d and %d differ in orientation",
                         first, number);
    return true;
}

static bool check_page(tiff_decoder *d, const plane_place *place, error *err)
{
    tiff_page page;
    const tiff_file *file = select_page(d, place, &page, err);
    if (!file || !check_match(d, place, &page, err) ||
        !tiff_page_check_data(&d->base, tiff_file_handle(file)->tiff, &page, err))
        return fail_in_file(d, place, err);
    return true;
}

/* A preview is the image only if no full picture hides in a subdirectory. */
static bool list_only_preview(tiff_decoder *d, error *err)
{
    if (d->file.has_lost_pages)
        return fail_lost_page(err);
    const uint64_t directory = d->file.directories[0];
    if (tiff_find_entry(tiff_file_handle(&d->file), directory, TIFFTAG_SUBIFD, 0).count > 0)
        return fail_read(err,
                         "it is a camera raw file or the like, with only a preview as its page");
    if (!plane_table_reset(&d->layout.planes, 1, err))
        return false;
    d->layout.planes.places[0].directory = directory;
    return true;
}

static bool list_plain_stack(tiff_decoder *d, error *err)
{
    if (!tiff_file_open(&d->file, &d->base.file, err) || !tiff_file_list_pages(&d->file, err) ||
        !plane_table_list_pages(&d->layout.planes, &d->file, 0, d->file.page_count, err))
        return false;
    if (d->layout.planes.count == 0)
        return list_only_preview(d, err);
    return true;
}

/* A description that a program carried over to a resized or cropped copy is of another image. */
static bool check_described_size(tiff_decoder *d, const dialect_input *in, error *err)
{
    image_layout *layout = &d->layout;
    const imf_image *shape = &d->first.shape;
    if (layout->width <= 0 || layout->height <= 0 ||
        (layout->width == shape->width && layout->height == shape->height))
        return true;
    error_set(err, IMF_ERR_READ, "its description is of a %dx%d image, and its pixels are %dx%d",
              layout->width, layout->height, shape->width, shape->height);
    if (d->file.page_count > 1 || layout->planes.count > 1)
        return false;
    dialect_notice(in, "%s, so its pixel size is not read", err->message);
    layout->calibration = (calibration){.ignores_resolution = true};
    return true;
}

static bool apply_dialect(tiff_decoder *d, arena *scratch, error *err)
{
    image_layout *layout = &d->layout;
    const plane_place start = layout->planes.places[0];
    const tiff_handle *handle = tiff_file_handle(&d->file);
    const tiff_entry second = tiff_find_entry(handle, start.directory, TIFFTAG_IMAGEDESCRIPTION, 1);
    dialect_input in = {
        .decoder = &d->base, .file = &d->file, .first_page = start.page, .scratch = scratch};
    in.description = dialect_text(&in, TIFFTAG_IMAGEDESCRIPTION);
    in.second_description = tiff_entry_text(handle, second, scratch);
    in.software = dialect_text(&in, TIFFTAG_SOFTWARE);

    const tiff_dialect *dialect = dialect_recognize(&in);
    if (dialect) {
        d->base.source.dialect = dialect->name;
        layout->hints = dialect->hints;
        if (!select_page(d, &start, &in.first, err) || !dialect->describe(&in, layout, err))
            return false;
    }
    if (d->file.has_lost_pages && !layout->planes.needs_one_page)
        return fail_lost_page(err);

    if (d->base.source.other_file_count > 0) {
        d->neighbors = calloc(MAX_OPEN_NEIGHBORS, sizeof *d->neighbors);
        if (!d->neighbors)
            return fail_memory(err);
    }
    if (!select_page(d, layout->planes.places, &d->first, err))
        return fail_in_file(d, layout->planes.places, err);
    return check_described_size(d, &in, err);
}

static bool describe_image(tiff_decoder *d, error *err)
{
    plane_table *planes = &d->layout.planes;
    imf_image *shape = &d->base.source.info.shape;
    *shape = d->first.shape;
    d->base.source.has_palette = d->first.has_palette;
    d->base.orientation = d->first.orientation;
    d->base.leaves_sample_out = d->first.has_unused_sample;
    if (!planes->has_split_samples && shape->channels > 1 &&
        !plane_table_split_samples(planes, shape->channels, err))
        return false;
    shape->channels = planes->sizes[AXIS_CHANNEL];
    shape->depth = planes->sizes[AXIS_DEPTH];
    shape->frames = planes->sizes[AXIS_TIME];

    const tiff_file *file = file_of(d, planes->places, err);
    if (!file)
        return false;
    const tiff_handle *handle = tiff_file_handle(file);
    if (!d->layout.imagej_description && tiff_has_lost_palette(handle))
        return fail_read(err, "the file is truncated or damaged, and its palette is lost");
    if (!tiff_read_lut(&d->base, handle, &d->first, err) ||
        !tiff_read_metadata(&d->base, handle, &d->layout, err))
        return false;

    for (const plane_place *place = planes->places; place < planes->places + planes->count; place++)
        if (place->planes_before == 0 && place->sample == 0 && !check_page(d, place, err))
            return false;
    return true;
}

static bool open_tiff(decoder *base, error *err)
{
    tiff_decoder *d = (tiff_decoder *)base;
    arena scratch = {0};
    bool ok = list_plain_stack(d, err);
    if (ok)
        ok = apply_dialect(d, &scratch, err);
    if (ok)
        ok = describe_image(d, err);
    arena_free(&scratch);
    return tiff_check_deferred(err) && ok;
}

static bool read_plane(tiff_decoder *d, const plane_place *place, const slice *into, error *err)
{
    tiff_page page;
    tiff_file *file = select_page(d, place, &page, err);
    if (!file || !check_match(d, place, &page, err))
        return false;
    page.data_offset += place->planes_before * tiff_page_raw_bytes(&page);
    return tiff_read_pixels(&file->handles, &page, place->sample, into, err);
}

static bool read_tiff(decoder *base, int32_t index, const slice *into, error *err)
{
    tiff_decoder *d = (tiff_decoder *)base;
    const plane_place *place = &d->layout.planes.places[index];
    const bool read = read_plane(d, place, into, err);
    if (tiff_check_deferred(err) && read)
        return true;
    if (d->layout.planes.count > d->first.shape.channels)
        error_add_context(err, "page %d", place->page + place->planes_before + 1);
    return fail_in_file(d, place, err);
}

static void release_tiff(decoder *base)
{
    tiff_decoder *d = (tiff_decoder *)base;
    for (int i = 0; d->neighbors && i < MAX_OPEN_NEIGHBORS; i++)
        tiff_file_close(&d->neighbors[i].file);
    free(d->neighbors);
    tiff_file_close(&d->file);
    plane_table_free(&d->layout.planes);
}

const decoder_class tiff_decoder_class = {
    .size = sizeof(tiff_decoder), .open = open_tiff, .read = read_tiff, .release = release_tiff};
