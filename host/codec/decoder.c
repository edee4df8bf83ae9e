#include "codec/decoder.h"

#include "base/log.h"
#include "base/wording.h"
#include "codec/pixels/orientation.h"
#include "image/calibration.h"
#include "image/planes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool decoder_pick_series(decoder *d, int32_t count, int32_t *index, error *err)
{
    const int32_t series = d->options.series;
    d->source.series_count = count;
    *index = 0;
    if (series == SERIES_ALL || (count == 1 && d->options.is_second_image))
        return true;
    if (series == SERIES_UNSAID && count > 1)
        return fail_read(err,
                         "it holds %d separate images; 'imgfilter info' lists them, and "
                         "%s says which to take",
                         count, option_wording()->series);
    if (series > count)
        return fail_read(err, "it has no series %d: it holds %d image%s", series, count,
                         count == 1 ? "" : "s");
    if (series != SERIES_UNSAID)
        *index = series - 1;
    return true;
}

bool decoder_check_size(const decoder *d, int64_t width, int64_t height, error *err)
{
    if (width < 1 || height < 1 || width > INT32_MAX || height > INT32_MAX)
        return fail_read(err, "its header gives an impossible size, %" PRId64 "x%" PRId64, width,
                         height);
    if (width * height > read_max_pixels(&d->options))
        return fail_read(err,
                         "%" PRId64 "x%" PRId64 " is more than the limit of %" PRId64
                         " pixels; %s raises it",
                         width, height, read_max_pixels(&d->options), option_wording()->max_pixels);
    return true;
}

bool decoder_check_data(const decoder *d, double needed, int64_t present, error *err)
{
    const imf_image *shape = &d->source.info.shape;
    if (needed <= (double)present)
        return true;
    return fail_read(err, "the file is truncated or damaged: it is too small for %dx%d pixels",
                     shape->width, shape->height);
}

bool decoder_keep(decoder *d, blob *kept, const void *data, size_t size, error *err)
{
    *kept = (blob){arena_copy(&d->memory, data, size), size};
    if (!kept->data)
        return fail_memory(err);
    return true;
}

static bool read_turned(decoder *d, int32_t index, const slice *into, error *err)
{
    imf_image shape = d->source.info.shape;
    orientation_apply_to_shape(d->orientation, &shape);
    imf_buffer planes =
        planes_layout(shape.type, shape.width, shape.height, image_plane_count(&shape));
    planes.data = aligned_alloc(IMF_ROW_ALIGNMENT, planes_bytes(&planes));
    if (!planes.data)
        return fail_memory(err);

    const slice stored = slice_of_planes(planes, &shape);
    const bool read = d->class->read(d, index, &stored, err);
    if (read)
        orientation_apply(d->orientation, &stored, into);
    free(planes.data);
    return read;
}

static bool may_be_rounded(const slice *s)
{
    bool found = false;
    for (int plane = 0; plane < s->colors.depth; plane++) {
        for (int32_t y = 0; y < s->colors.height && !found; y++) {
            const float *row = slice_row(s, plane, y);
            for (int32_t x = 0; x < s->colors.width; x++)
                found |= fabsf(row[x]) >= IMF_EXACT_INTEGER_LIMIT;
        }
    }
    return found;
}

/* Says, once for each file, what it holds that the slices do not. */
static void tell_of_loss(decoder *d, const slice *read)
{
    const image_source *source = &d->source;
    if (d->has_told_of_loss)
        return;
    if (d->leaves_sample_out) {
        log_line(LOG_NOTICE, "%s: its extra sample is not marked as alpha, and is left out",
                 source->name);
        d->has_told_of_loss = true;
    } else if ((source->info.shape.flags & IMF_IMAGE_WIDE_INTEGERS) && may_be_rounded(read)) {
        log_line(LOG_NOTICE,
                 "%s: its integers are read as 32-bit floats, which round those beyond %d",
                 source->name, IMF_EXACT_INTEGER_LIMIT);
        d->has_told_of_loss = true;
    }
}

static bool read_slice(image_source *source, int32_t index, const slice *into, error *err)
{
    decoder *d = (decoder *)source;
    const bool read = orientation_is_upright(d->orientation) ? d->class->read(d, index, into, err)
                                                             : read_turned(d, index, into, err);
    if (!read)
        return fail_within(err, "%s", source->name);
    tell_of_loss(d, into);
    return true;
}

static void close_source(image_source *source)
{
    decoder *d = (decoder *)source;
    d->class->release(d);
    input_file_close(&d->file);
    arena_free(&d->memory);
    free(d);
}

/* A profile for CMYK, or one left on an image that was made gray, describes other samples. */
static bool profile_fits(const image_info *info)
{
    enum { HEADER_SIZE = 128, COLOR_SPACE_AT = 16 };
    const char *space = info->shape.colors == 1 ? "GRAY" : "RGB ";
    return info->icc_profile.size >= HEADER_SIZE &&
           memcmp(info->icc_profile.data + COLOR_SPACE_AT, space, 4) == 0;
}

image_source *decoder_open(const decoder_class *class, input_file file, const char *name,
                           const read_options *options, error *err)
{
    decoder *d = calloc(1, class->size);
    if (!d) {
        input_file_close(&file);
        (void)fail_memory(err);
        return NULL;
    }
    *d = (decoder){.source = {.name = name, .read = read_slice, .close = close_source},
                   .class = class,
                   .file = file,
                   .options = *options};
    int32_t series;
    bool ok = class->open(d, err);
    if (ok && d->source.series_count == 0)
        ok = decoder_pick_series(d, 1, &series, err);
    if (ok)
        ok = calibration_make_table(&d->source.info, &d->memory, err);
    if (!ok) {
        close_source(&d->source);
        return NULL;
    }
    image_info *info = &d->source.info;
    orientation_apply_to_shape(d->orientation, &info->shape);
    if (!profile_fits(info))
        info->icc_profile = (blob){0};
    return &d->source;
}
