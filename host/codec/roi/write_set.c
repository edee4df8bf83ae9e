#include "codec/roi/write_set.h"

#include "base/number_text.h"
#include "base/text.h"
#include "base/wording.h"
#include "codec/roi/layout.h"
#include "codec/roi/libzip.h"
#include "codec/roi/outlines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* ImageJ's Create Selection makes a rectangle of one whose width and height add up to this. */
enum { LEAST_RECTANGLE_SIDES = 8 };

/* Setting up to deflate an entry takes longer than a small one is worth. */
enum { LEAST_DEFLATED_BYTES = 512 };

/* A picture has more gray levels than a classifier has classes, and its noise gives each of them
 * many specks. */
enum { MOST_CLASSES = 32, PIXELS_PER_SPECK = 10, SPECKS_PER_OBJECT = 2 };

typedef struct set_writer {
    image_sink sink;
    imf_image shape;
    output_file file;
    zip_source_t *bytes; /* the archive, in memory */
    zip_t *zip;
    time_t entry_time;
    int32_t slice;
    int64_t objects, specks; /* in this slice; a speck is a loop around one pixel */
} set_writer;

static bool fail_zip(const set_writer *w, zip_error_t *why, error *err)
{
    const bool is_memory = libzip->zip_error_code_zip(why) == ZIP_ER_MEMORY;
    return fail(err, is_memory ? IMF_ERR_MEMORY : IMF_ERR_WRITE, "%s: cannot make the zip: %s",
                w->file.name, libzip->zip_error_strerror(why));
}

static bool add_entry(set_writer *w, const stored_roi *r, error *err)
{
    size_t size;
    uint8_t *content = roi_format(r, &size);
    zip_source_t *source = content ? libzip->zip_source_buffer(w->zip, content, size, true) : NULL;
    if (!source) {
        free(content);
        return fail_memory(err);
    }
    char name[128];
    snprintf(name, sizeof name, "%s.roi", r->abi.name);
    const zip_int64_t added = libzip->zip_file_add(w->zip, name, source, 0);
    if (added < 0) {
        libzip->zip_source_free(source);
        return fail_zip(w, libzip->zip_get_error(w->zip), err);
    }
    const zip_int32_t method = size < LEAST_DEFLATED_BYTES ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
    if (libzip->zip_set_file_compression(w->zip, (zip_uint64_t)added, method, 0) != 0 ||
        libzip->zip_file_set_mtime(w->zip, (zip_uint64_t)added, w->entry_time, 0) != 0)
        return fail_zip(w, libzip->zip_get_error(w->zip), err);
    return true;
}

/* A dimension of 1 is left open, so that the ROIs of one channel serve every channel. */
static void place(stored_roi *r, const imf_image *shape, int32_t index)
{
    const imf_position at = imf_position_of(shape, index);
    r->position = imf_slice_count(shape) > 1 ? index + 1 : 0;
    r->channel = shape->channels > 1 ? at.channel + 1 : 0;
    r->plane = shape->depth > 1 ? at.z + 1 : 0;
    r->frame = shape->frames > 1 ? at.frame + 1 : 0;
}

static int32_t count_specks(const imf_point *vertices, const int32_t *loop_ends, int32_t loop_count)
{
    int32_t count = 0;
    for (int32_t loop = 0, first = 0; loop < loop_count; first = loop_ends[loop++]) {
        const imf_point a = vertices[first], opposite = vertices[first + 2];
        count += loop_ends[loop] - first == 4 && fabsf(opposite.x - a.x) == 1 &&
                 fabsf(opposite.y - a.y) == 1;
    }
    return count;
}

static bool fail_picture(const set_writer *w, error *err)
{
    return fail(err, IMF_ERR_USAGE,
                "%s: a RoiSet is made from labels or a mask, and this looks like a picture; find "
                "its objects first, as with 'threshold + particles'",
                w->file.name);
}

static bool add_object(void *context, float label, const imf_point *vertices,
                       const int32_t *loop_ends, int32_t loop_count, error *err)
{
    set_writer *w = context;
    if (label != floorf(label))
        return fail_picture(w, err);
    w->objects++;
    w->specks += count_specks(vertices, loop_ends, loop_count);

    stored_roi r = {0};
    const int32_t kind = loop_count > 1 ? IMF_ROI_COMPOSITE : IMF_ROI_TRACED;
    if (!roi_set_loops(&r, kind, vertices, loop_ends, loop_count, err))
        return false;
    const imf_rect bounds = r.abi.uncut_bounds;
    if (loop_ends[loop_count - 1] == 4 && bounds.width + bounds.height >= LEAST_RECTANGLE_SIDES)
        r.abi.kind = IMF_ROI_RECTANGLE;
    place(&r, &w->shape, w->slice);

    char name[64] = "";
    if (r.position)
        text_append(name, sizeof name, "s%d-", r.position);
    text_append(name, sizeof name, "%s", number_format_float(label).text);
    r.abi.name = name;
    return add_entry(w, &r, err);
}

static bool write_slice(image_sink *sink, const slice *from, const slice_facts *facts, error *err)
{
    (void)facts;
    set_writer *w = (set_writer *)sink;
    w->objects = w->specks = 0;
    if (!outlines_trace(&from->colors, image_zero(&w->shape), add_object, w, err))
        return false;
    w->slice++;
    if (w->specks * PIXELS_PER_SPECK > (int64_t)w->shape.width * w->shape.height &&
        w->specks > SPECKS_PER_OBJECT * w->objects && w->objects > MOST_CLASSES)
        return fail_picture(w, err);
    return true;
}

static bool copy_archive(set_writer *w, error *err)
{
    if (libzip->zip_close(w->zip) != 0)
        return fail_zip(w, libzip->zip_get_error(w->zip), err);
    w->zip = NULL;
    if (libzip->zip_source_open(w->bytes) != 0)
        return fail_zip(w, libzip->zip_source_error(w->bytes), err);
    char piece[1 << 16];
    zip_int64_t size;
    while ((size = libzip->zip_source_read(w->bytes, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)size, w->file.stream);
    if (size < 0)
        return fail_zip(w, libzip->zip_source_error(w->bytes), err);
    return true;
}

static bool finish(image_sink *sink, error *err)
{
    /* libzip writes no archive without entries, which is just the record that ends one. */
    static const char empty_archive[22] = "PK\5\6";
    set_writer *w = (set_writer *)sink;
    if (libzip->zip_get_num_entries(w->zip, 0) == 0)
        fwrite(empty_archive, 1, sizeof empty_archive, w->file.stream);
    else if (!copy_archive(w, err))
        return false;
    return output_file_commit(&w->file, err);
}

static void close_writer(image_sink *sink)
{
    set_writer *w = (set_writer *)sink;
    if (w->zip)
        libzip->zip_discard(w->zip);
    libzip->zip_source_free(w->bytes);
    output_file_discard(&w->file);
    free(w);
}

static bool open_archive(set_writer *w, error *err)
{
    zip_error_t why;
    libzip->zip_error_init(&why);
    w->bytes = libzip->zip_source_buffer_create(NULL, 0, 0, &why);
    w->zip = w->bytes ? libzip->zip_open_from_source(w->bytes, ZIP_TRUNCATE, &why) : NULL;
    if (w->zip)
        libzip->zip_source_keep(w->bytes);
    else
        fail_zip(w, &why, err);
    libzip->zip_error_fini(&why);
    return w->zip != NULL;
}

static bool check_fits(const char *path, const imf_image *shape, error *err)
{
    if (shape->colors != 1)
        return fail(err, IMF_ERR_USAGE,
                    "%s: a RoiSet is made from labels or a mask, not from colours; for a palette's "
                    "labels, give %s",
                    path, option_wording()->palette_indices);
    if (shape->width > GREATEST_SHORT_COORDINATE || shape->height > GREATEST_SHORT_COORDINATE)
        return fail(err, IMF_ERR_USAGE,
                    "%s: ImageJ's ROIs reach only to %d pixels; write labels as .tif", path,
                    GREATEST_SHORT_COORDINATE);
    return true;
}

image_sink *roi_set_create(const char *path, const image_info *info, const output_options *options,
                           error *err)
{
    if (!check_fits(path, &info->shape, err) || !libzip_load(err))
        return NULL;
    set_writer *w = malloc(sizeof *w);
    if (!w) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", path);
        return NULL;
    }
    *w = (set_writer){.sink = {.write = write_slice, .finish = finish, .close = close_writer},
                      .shape = info->shape};
    /* The first day that a zip knows, so that the same objects give the same file. It is converted
     * once, because mktime looks at the time zone's file under a lock that all threads share. */
    w->entry_time = mktime(&(struct tm){.tm_year = 80, .tm_mday = 1, .tm_isdst = -1});
    if (output_file_open(&w->file, path, options, err) && open_archive(w, err))
        return &w->sink;
    close_writer(&w->sink);
    return NULL;
}
