#include "files/sequence.h"

#include "base/wording.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct sequence {
    image_source source;
    read_options options;
    image_source *first; /* which owns the units and metadata; it is never read */
    image_source *open;  /* the file last read, if it has more slices; or NULL */
    int32_t open_index;
} sequence;

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_values(const imf_image *a, const imf_image *b)
{
    if (!a->values || !b->values)
        return a->values == b->values;
    const size_t count = image_value_count(a);
    return memcmp((const void *)a->values, (const void *)b->values, count * sizeof(float)) == 0;
}

static bool check_alike(const image_source *file, const image_source *first, error *err)
{
    const imf_image *a = &file->info.shape, *b = &first->info.shape;
    const uint32_t meanings = IMF_IMAGE_ALPHA | IMF_IMAGE_SIGNED | IMF_IMAGE_PREMULTIPLIED |
                              IMF_IMAGE_INVERTING_LUT | IMF_IMAGE_UNDECIDED_PALETTE;
    if (a->width != b->width || a->height != b->height || image_type_bit(a) != image_type_bit(b))
        return fail(err, IMF_ERR_USAGE,
                    "%s: it is %d x %d %s, but the sequence begins with %s, which is %d x %d %s; "
                    "choose its files with %s",
                    file->name, a->width, a->height, image_type_name(image_type_bit(a)),
                    first->name, b->width, b->height, image_type_name(image_type_bit(b)),
                    option_wording()->sequence_files);

    const char *difference = NULL;
    if (a->channels != b->channels || a->depth != b->depth || a->frames != b->frames)
        difference = "number of slices";
    else if (a->pixel_width != b->pixel_width || a->pixel_height != b->pixel_height ||
             !same_text(a->unit, b->unit))
        difference = "pixel size";
    else if (a->depth > 1 &&
             (a->pixel_depth != b->pixel_depth || !same_text(image_z_unit(a), image_z_unit(b))))
        difference = "slice spacing";
    else if (((a->flags ^ b->flags) & meanings) || !same_values(a, b))
        difference = "alpha, sign, palette or intensity calibration";
    if (difference)
        return fail(err, IMF_ERR_USAGE, "%s: its %s is not that of %s, which begins the sequence",
                    file->name, difference, first->name);
    return true;
}

/* Each file of an OME set gives the whole image, which would then be in the stack several times. */
static image_source *open_file(const sequence *s, int32_t index, error *err)
{
    image_source *file = codec_open(s->source.other_files[index], &s->options, NULL, err);
    if (!file || !file->first_file)
        return file;
    error_set(err, IMF_ERR_USAGE,
              "%s: %s already gives all of its image; filter that file by itself, or choose the "
              "sequence's files with %s",
              file->name, file->first_file, option_wording()->sequence_files);
    file->close(file);
    return NULL;
}

static image_source *open_alike(const sequence *s, int32_t index, error *err)
{
    image_source *file = open_file(s, index, err);
    if (!file || check_alike(file, s->first, err))
        return file;
    file->close(file);
    return NULL;
}

static void close_open_file(sequence *s)
{
    if (s->open)
        s->open->close(s->open);
    s->open = NULL;
}

static bool read_slice(image_source *source, int32_t index, const slice *into, error *err)
{
    sequence *s = (sequence *)source;
    const int32_t per_file = imf_slice_count(&s->first->info.shape);
    if (!s->open || s->open_index != index / per_file) {
        close_open_file(s);
        s->open_index = index / per_file;
        s->open = open_alike(s, s->open_index, err);
    }
    const bool ok = s->open && s->open->read(s->open, index % per_file, into, err);
    if (per_file == 1)
        close_open_file(s); /* such a file can be read only once */
    return ok;
}

static void close_sequence(image_source *source)
{
    sequence *s = (sequence *)source;
    close_open_file(s);
    if (s->first)
        s->first->close(s->first);
    free(s);
}

static bool describe(sequence *s, error *err)
{
    const int32_t count = s->source.other_file_count;
    s->first = open_file(s, 0, err);
    if (!s->first)
        return false;
    if ((int64_t)count * imf_slice_count(&s->first->info.shape) > INT32_MAX)
        return fail(err, IMF_ERR_USAGE, "%s: a stack has at most %d slices", s->source.name,
                    INT32_MAX);

    image_info *info = &s->source.info;
    *info = s->first->info;
    for (int32_t i = 1; i < count; i++) {
        image_source *file = open_alike(s, i, err);
        if (!file)
            return false;
        info->shape.flags |= file->info.shape.flags & IMF_IMAGE_WIDE_INTEGERS;
        file->close(file);
    }
    if (info->shape.depth == 1 && info->shape.frames == 1)
        info->shape.depth = count;
    else
        info->shape.frames *= count;
    /* These speak of the first file alone. */
    info->range = (display_range){0};
    info->exif = (blob){0};
    memset(info->attachments, 0, sizeof info->attachments);
    return true;
}

/* Compares the numbers that two texts start with, and moves past them. */
static int compare_numbers(const char **a, const char **b)
{
    static const char digits[] = "0123456789";
    const char *first = *a + strspn(*a, "0"), *second = *b + strspn(*b, "0");
    const size_t length = strspn(first, digits), other_length = strspn(second, digits);
    *a = first + length;
    *b = second + other_length;
    if (length != other_length)
        return length < other_length ? -1 : 1;
    return memcmp(first, second, length);
}

/* Unlike strverscmp, this puts t09 before t010. */
static int compare_naturally(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))
            order = compare_numbers(&a, &b);
        else
            order = (unsigned char)*a++ - (unsigned char)*b++;
    }
    return order ? order : strcmp(*(const char *const *)first, *(const char *const *)second);
}

image_source *sequence_open(const char *name, const char **paths, int32_t count,
                            const read_options *options, error *err)
{
    sequence *s = malloc(sizeof *s);
    if (!s) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", name);
        return NULL;
    }
    qsort(paths, (size_t)count, sizeof *paths, compare_naturally);
    *s = (sequence){.source = {.name = name,
                               .read = read_slice,
                               .close = close_sequence,
                               .other_files = paths,
                               .other_file_count = count},
                    .options = *options};
    if (describe(s, err))
        return &s->source;
    close_sequence(&s->source);
    return NULL;
}
