/* Finds the pages of a TIFF, and makes one stack of them. */
#include "codec/tiff/color_map.h"
#include "codec/tiff/description.h"
#include "codec/tiff/metadata.h"
#include "codec/tiff/raw_tags.h"
#include "codec/tiff/read_pixels.h"

#include <stdlib.h>

typedef struct tiff_decoder {
    decoder base;
    tiff_handles handles;
    const char *description; /* of the first page */
    bool is_from_imagej;
    tiff_page first;
    /* Where each page's directory is; NULL if the pages lie back to back after the first. */
    uint64_t *directories;
    int32_t page_count, capacity;
} tiff_decoder;

static tiff_handle *main_handle(const tiff_decoder *d)
{
    return d->handles.of_thread[0];
}

static bool is_thumbnail_or_mask(TIFF *tiff)
{
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

static bool check_match(const tiff_page *first, const tiff_page *page, int number, error *err)
{
    const imf_image *a = &first->shape, *b = &page->shape;
    if (a->width != b->width || a->height != b->height)
        return fail_read(err, "its pages are not a stack: page 1 is %dx%d and page %d is %dx%d",
                         a->width, a->height, number, b->width, b->height);
    if (a->type != b->type || a->colors != b->colors || a->flags != b->flags ||
        a->channels != b->channels)
        return fail_read(err, "its pages are not a stack: pages 1 and %d differ in type", number);
    return first->orientation == page->orientation ||
           fail_read(err, "its pages are not a stack: pages 1 and %d differ in orientation",
                     number);
}

static void read_description(tiff_decoder *d)
{
    const blob text =
        tiff_raw_tag(main_handle(d), TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, &d->base.memory);
    d->description = text.data ? (const char *)text.data : "";
    d->is_from_imagej = description_is_imagej(d->description);
}

static bool add_page(tiff_decoder *d, error *err)
{
    TIFF *tiff = main_handle(d)->tiff;
    tiff_page page;
    if (d->page_count == 0) {
        read_description(d);
        if (!d->is_from_imagej && tiff_has_lost_palette(main_handle(d)))
            return fail_read(err, "the file is truncated or damaged, and its palette is lost");
    }
    if (!tiff_page_describe(&d->base, tiff, (page_hints){d->is_from_imagej, false}, &page, err))
        return false;
    if (d->page_count == 0) {
        d->first = page;
        d->base.source.info.shape = page.shape;
    }
    if (!check_match(&d->first, &page, d->page_count + 1, err) ||
        !tiff_page_check_data(&d->base, tiff, &page, err))
        return false;

    if (d->page_count == d->capacity) {
        const int32_t capacity = 2 * d->capacity + 16;
        uint64_t *grown = reallocarray(d->directories, capacity, sizeof *grown);
        if (!grown)
            return fail_memory(err);
        d->directories = grown;
        d->capacity = capacity;
    }
    d->directories[d->page_count++] = page.directory;
    return true;
}

/* A preview is the image only if no full picture hides in a subdirectory. */
static bool add_only_preview(tiff_decoder *d, uint64_t directory, error *err)
{
    if (!tiff_handle_select(main_handle(d), directory, err))
        return false;
    uint16_t count;
    uint64_t *offsets;
    if (TIFFGetField(main_handle(d)->tiff, TIFFTAG_SUBIFD, &count, &offsets))
        return fail_read(err,
                         "it is a camera raw file or the like, with only a preview as its page");
    return add_page(d, err);
}

static bool find_pages(tiff_decoder *d, error *err)
{
    tiff_handle *handle = main_handle(d);
    const uint64_t first_directory = TIFFCurrentDirOffset(handle->tiff);
    for (;;) {
        if (!is_thumbnail_or_mask(handle->tiff) && !add_page(d, err))
            return false;
        if (tiff_next_directory(handle) == 0)
            break;
        if (!tiff_handle_advance(handle, err))
            return false;
    }
    return d->page_count > 0 || add_only_preview(d, first_directory, err);
}

/* ImageJ puts every plane after the first directory, and the other directories, if there is room
 * for them below 4 GB, after the planes. Other programs may keep its description but not this. */
static bool has_imagej_layout(const tiff_decoder *d, int32_t images)
{
    const tiff_page *page = &d->first;
    if (page->access != ACCESS_RAW)
        return false;
    const uint64_t next = tiff_next_directory(main_handle(d));
    const double end = (double)page->data_offset + (double)tiff_page_raw_bytes(page) * images;
    const bool starts_before = (int64_t)page->directory < page->data_offset;
    return end <= (double)d->base.file.size &&
           (starts_before ? next == 0 || (double)next >= end
                          : next == 0 && (double)page->directory >= end);
}

/* Takes the place of a chain of directories that is short or broken, as `err` then tells. */
static bool use_imagej_count(tiff_decoder *d, bool found_all, error *err)
{
    if (!found_all && (d->page_count == 0 || err->status == IMF_ERR_MEMORY))
        return false;
    /* After a failure libtiff's state is in doubt. */
    if (!found_all) {
        tiff_handle *fresh = tiff_handle_open(&d->base.file, err);
        if (!fresh)
            return false;
        tiff_handle_close(main_handle(d));
        d->handles.of_thread[0] = fresh;
    }
    if (!tiff_handle_select(main_handle(d), d->first.directory, err))
        return false;

    const int32_t images = d->is_from_imagej ? description_image_count(d->description) : 0;
    if (images <= d->page_count ||
        (found_all && images == d->page_count * (int64_t)d->first.shape.channels))
        return found_all;
    if (!has_imagej_layout(d, images))
        return found_all &&
               fail_read(err,
                         "the file is truncated: it should have %d slices, and some are missing",
                         images);
    free(d->directories);
    d->directories = NULL;
    d->page_count = images;
    return true;
}

static bool describe_stack(decoder *base, error *err)
{
    tiff_decoder *d = (tiff_decoder *)base;
    d->handles.of_thread[0] = tiff_handle_open(&base->file, err);
    if (!main_handle(d) || !use_imagej_count(d, find_pages(d, err), err))
        return false;
    if ((int64_t)d->page_count * d->first.shape.channels > INT32_MAX)
        return fail_read(err, "it has too many slices");

    base->source.info.shape.depth = d->page_count;
    base->orientation = d->first.orientation;
    base->leaves_sample_out = d->first.has_unused_sample;
    return tiff_read_lut(base, main_handle(d), &d->first, err) &&
           tiff_read_metadata(base, main_handle(d), d->description, err);
}

static bool open_tiff(decoder *base, error *err)
{
    const bool described = describe_stack(base, err);
    return tiff_check_omissions(err) && described;
}

static bool read_page(tiff_decoder *d, int32_t number, int channel, const slice *into, error *err)
{
    tiff_page page = d->first;
    if (!d->directories)
        page.data_offset += number * tiff_page_raw_bytes(&page);
    else if (!tiff_handle_select(main_handle(d), d->directories[number], err) ||
             !tiff_page_describe(&d->base, main_handle(d)->tiff,
                                 (page_hints){d->is_from_imagej, false}, &page, err) ||
             !check_match(&d->first, &page, number + 1, err))
        return false;
    return tiff_read_pixels(&d->handles, &page, channel, into, err);
}

static bool read_tiff(decoder *base, int32_t index, const slice *into, error *err)
{
    tiff_decoder *d = (tiff_decoder *)base;
    const int32_t channels = d->first.shape.channels, number = index / channels;
    const bool read = read_page(d, number, index % channels, into, err);
    return (tiff_check_omissions(err) && read) ||
           (d->page_count > 1 && fail_within(err, "page %d", number + 1));
}

static void release_tiff(decoder *base)
{
    tiff_decoder *d = (tiff_decoder *)base;
    for (size_t i = 0; i < COUNT_OF(d->handles.of_thread); i++)
        tiff_handle_close(d->handles.of_thread[i]);
    free(d->directories);
}

const decoder_class tiff_decoder_class = {
    .size = sizeof(tiff_decoder), .open = open_tiff, .read = read_tiff, .release = release_tiff};
