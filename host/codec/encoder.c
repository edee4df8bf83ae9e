#include "codec/encoder.h"

#include "base/log.h"
#include "base/paths.h"
#include "codec/exif.h"
#include "codec/pixels/appearance.h"
#include "image/lut.h"
#include "image/planes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A step that leaves an image as it is but for its depth, which becomes 8 bits. */
static const char *narrowing_step(const imf_image *shape)
{
    return shape->colors == 1 ? "convert type=gray8" : "convert type=rgb";
}

static const char *flattening_hint(const imf_image *shape)
{
    const int32_t slices = imf_slice_count(shape);
    if (slices == shape->channels)
        return ", or add '+ stack-to-rgb' or '+ channel index=1'";
    return slices == shape->depth ? ", or add '+ montage' or '+ z-project method=max'" : "";
}

static bool check_fit(const encoder_class *class, const imf_image *shape, error *err)
{
    const char *name = class->name;
    if (class->holds_everything)
        return true;
    if (imf_slice_count(shape) > 1)
        return fail(err, IMF_ERR_USAGE, "%s cannot hold a stack of %d slices; write a .tif%s", name,
                    imf_slice_count(shape), flattening_hint(shape));
    if (shape->type == IMF_F32 || image_is_signed(shape))
        return fail(err, IMF_ERR_USAGE, "%s cannot hold %s samples; write a .tif, or add '+ %s'",
                    name, shape->type == IMF_F32 ? "float" : "signed", narrowing_step(shape));
    if (image_has_alpha(shape) && !class->holds_alpha)
        return fail(err, IMF_ERR_USAGE,
                    "%s cannot hold alpha; write a .png or a .tif, or add '+ convert alpha=drop'",
                    name);
    if (shape->type == IMF_U16 && !class->holds_16_bits)
        return fail(err, IMF_ERR_USAGE,
                    "%s cannot hold 16-bit samples; write a .png or a .tif, or add '+ %s'", name,
                    narrowing_step(shape));
    if (shape->width > class->max_side || shape->height > class->max_side)
        return fail(err, IMF_ERR_USAGE,
                    "%s cannot hold %dx%d pixels, as its sides end at %d; write a .png or a .tif",
                    name, shape->width, shape->height, class->max_side);
    return true;
}

bool encoder_put(encoder *e, const void *data, size_t size)
{
    return size == 0 || fwrite(data, size, 1, e->file.stream) == 1;
}

static bool write_with_changed_colors(encoder *e, const slice *from, const slice_facts *facts)
{
    const imf_image *shape = &e->info.shape;
    slice changed = {planes_layout(shape->type, shape->width, shape->height, shape->colors),
                     from->alpha};
    changed.colors.data = aligned_alloc(IMF_ROW_ALIGNMENT, planes_bytes(&changed.colors));
    if (!changed.colors.data) {
        errno = ENOMEM;
        return false;
    }
    if (e->divides_by_alpha)
        slice_divide_by_alpha(from, &changed.colors);
    else
        slice_apply_lut(from, e->lut_to_apply, &changed.colors);
    const bool written = e->class->write(e, &changed, facts);
    free(changed.colors.data);
    return written;
}

static bool write_slice(image_sink *sink, const slice *from, const slice_facts *facts, error *err)
{
    encoder *e = (encoder *)sink;
    const bool written = encoder_changes_colors(e) ? write_with_changed_colors(e, from, facts)
                                                   : e->class->write(e, from, facts);
    if (!written)
        return output_file_fail(&e->file, err);
    e->slices_written++;
    return true;
}

static codec_outcome write_slice_from_device(image_sink *sink, const slice *from,
                                             const slice_facts *facts, const codec_device *on,
                                             error *err)
{
    encoder *e = (encoder *)sink;
    const codec_outcome outcome = e->class->write_from_device(e, from, facts, on, err);
    if (outcome == CODEC_DONE)
        e->slices_written++;
    return outcome;
}

static bool finish_sink(image_sink *sink, error *err)
{
    return output_file_commit(&((encoder *)sink)->file, err);
}

static void close_sink(image_sink *sink)
{
    encoder *e = (encoder *)sink;
    output_file_discard(&e->file);
    free(e->stream_buffer);
    arena_free(&e->memory);
    free(e);
}

static bool update_exif(encoder *e, error *err)
{
    blob *exif = &e->info.exif;
    if (exif->size == 0)
        return true;
    uint8_t *block = arena_alloc(&e->memory, exif_rewrite_capacity(*exif), 1);
    if (!block)
        return fail_memory(err);
    *exif = (blob){block, exif_rewrite(*exif, e->info.shape.width, e->info.shape.height, block)};
    return true;
}

/* Makes a PNG or a JPEG look as the image does. Neither has premultiplied colour, and the only
 * place for a lookup table is the palette of an opaque 8-bit PNG. */
static void plan_appearance(encoder *e, const imf_image *source, const char *name)
{
    imf_image *shape = &e->info.shape;
    e->divides_by_alpha = (shape->flags & IMF_IMAGE_PREMULTIPLIED) != 0;
    image_set_luts(shape, NULL, 0);
    if (!source->luts)
        return;
    if (shape->type != IMF_U8 || e->divides_by_alpha) {
        if (source->flags & IMF_IMAGE_INVERTING_LUT)
            log_line(LOG_NOTICE,
                     "%s: this %s cannot hold the inverting lookup table, so it looks like a "
                     "negative; a .tif keeps the table",
                     name, e->class->name);
        else if (!lut_is_gray(source->luts))
            log_line(LOG_NOTICE,
                     "%s: this %s cannot hold the lookup table, so it looks gray; a .tif keeps the "
                     "table, and '+ stack-to-rgb' applies it",
                     name, e->class->name);
        return;
    }

    const bool as_palette = e->class->holds_palette && !image_has_alpha(shape);
    if (as_palette) {
        image_set_luts(shape, source->luts, 1);
    } else {
        e->lut_to_apply = source->luts;
        shape->colors = lut_is_gray(source->luts) ? 1 : 3;
    }
    if (as_palette || shape->colors == 3)
        e->info.icc_profile = (blob){0}; /* it describes gray, and the file has colours */
}

/* The page cache keeps large, aligned writes in large pieces, which reach the disk faster. A TIFF
 * is not written in one pass, and a small image does not repay the buffer. */
static void gather_writes(encoder *e)
{
    enum { WRITE_BYTES = 1 << 20, LEAST_IMAGE_BYTES = 16 * WRITE_BYTES };
    if (e->class->holds_everything || image_slice_bytes(&e->info.shape) < LEAST_IMAGE_BYTES)
        return;
    e->stream_buffer = malloc(WRITE_BYTES);
    if (e->stream_buffer)
        setvbuf(e->file.stream, e->stream_buffer, _IOFBF, WRITE_BYTES);
}

/* Only the host can work a lookup table or alpha into the colours. */
static void offer_device_writing(encoder *e)
{
    if (!e->class->device_saving_ns || encoder_changes_colors(e))
        return;
    e->sink.device_saving_ns = e->class->device_saving_ns(e);
    if (e->sink.device_saving_ns > 0)
        e->sink.write_from_device = write_slice_from_device;
}

double encoder_device_saving_ns(const encoder_class *class, const image_info *info,
                                const write_options *options)
{
    if (!class->device_saving_ns)
        return 0;
    return class->device_saving_ns(&(encoder){.class = class, .info = *info, .options = *options});
}

image_sink *encoder_create(const encoder_class *class, const char *path, const image_info *info,
                           const write_options *options, error *err)
{
    const char *name = path_is_dash(path) ? "standard output" : path;
    encoder *e = calloc(1, class->size);
    if (!e) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", name);
        return NULL;
    }
    *e = (encoder){.sink = {.stores_range = class->holds_everything && !options->strip,
                            .write = write_slice,
                            .finish = finish_sink,
                            .close = close_sink},
                   .class = class,
                   .info = options->strip ? image_info_strip(info) : *info,
                   .options = *options};
    if (!check_fit(class, &info->shape, err) || !update_exif(e, err)) {
        error_add_context(err, "%s", name);
    } else if (output_file_open(&e->file, path, &options->file, err)) {
        if (!class->holds_everything)
            plan_appearance(e, &info->shape, name);
        gather_writes(e);
        offer_device_writing(e);
        return &e->sink;
    }
    close_sink(&e->sink);
    return NULL;
}
