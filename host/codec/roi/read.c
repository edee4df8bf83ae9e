#include "codec/roi/roi.h"

#include "base/paths.h"
#include "codec/bytes.h"
#include "codec/input_file.h"
#include "codec/roi/layout.h"

#include <iconv.h>

typedef struct roi_file {
    blob content;
    arena *memory;
} roi_file;

/* The caller has checked that these lie in the file. */

static uint32_t u16_at(const roi_file *f, size_t at)
{
    return load_be(f->content.data + at, 2);
}

static int32_t i32_at(const roi_file *f, size_t at)
{
    return (int32_t)load_be(f->content.data + at, 4);
}

static float f32_at(const roi_file *f, size_t at)
{
    const int32_t bits = i32_at(f, at);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int32_t coordinate_at(const roi_file *f, size_t at)
{
    const int32_t value = (int32_t)u16_at(f, at);
    return value > GREATEST_SHORT_COORDINATE ? value - (UINT16_MAX + 1) : value;
}

static bool holds(const roi_file *f, int64_t at, int64_t size)
{
    return at >= 0 && size >= 0 && (uint64_t)(at + size) <= f->content.size;
}

static bool fail_cut(error *err)
{
    return fail_read(err, "the ROI is cut short or damaged");
}

static bool is_subpixel_since(const roi_file *f, uint32_t version)
{
    return (u16_at(f, AT_FLAGS) & FLAG_SUBPIXEL) && u16_at(f, AT_VERSION) >= version;
}

/* What the ROI is, if its pixels are not ones that we find; otherwise NULL. */
static const char *unsupported_kind(const roi_file *f)
{
    static const char *const subtypes[] = {NULL,         "text",     "an arrow",
                                           "an ellipse", "an image", "a rotated rectangle"};
    static const char *const types[] = {
        [3] = "a straight line", [4] = "a freehand line", [5] = "a segmented line",
        [6] = "empty",           [9] = "an angle",        [10] = "a set of points"};
    const uint32_t type = f->content.data[AT_TYPE], subtype = u16_at(f, AT_SUBTYPE);
    if (type >= COUNT_OF(types) || subtype >= COUNT_OF(subtypes))
        return "of an unknown kind";
    if (subtypes[subtype] || types[type])
        return subtypes[subtype] ? subtypes[subtype] : types[type];
    if (u16_at(f, AT_FLAGS) & FLAG_SPLINE)
        return "a spline";
    if (type == TYPE_RECTANGLE && u16_at(f, AT_CORNER_DIAMETER))
        return "a rounded rectangle";
    return NULL;
}

static bool fail_kind(const char *kind, error *err)
{
    return fail(err, IMF_ERR_USAGE,
                "the ROI is %s, and only rectangles, ovals, polygons, freehand, traced and "
                "composite areas are taken; in ImageJ, Edit > Selection > Create Mask makes a mask "
                "of any",
                kind);
}

static bool parse_box(const roi_file *f, stored_roi *r, int32_t kind, error *err)
{
    const int32_t left = coordinate_at(f, AT_LEFT), top = coordinate_at(f, AT_TOP);
    float box[4] = {(float)left, (float)top, (float)(coordinate_at(f, AT_RIGHT) - left),
                    (float)(coordinate_at(f, AT_BOTTOM) - top)};
    for (size_t i = 0; i < 4 && is_subpixel_since(f, SUBPIXEL_BOX_SINCE); i++)
        box[i] = f32_at(f, AT_SUBPIXEL_BOX + 4 * i);
    return roi_set_box(r, kind, box, f->memory, err);
}

static bool parse_polygon(const roi_file *f, stored_roi *r, int32_t kind, error *err)
{
    const int64_t count =
        u16_at(f, AT_COUNT) ? (int32_t)u16_at(f, AT_COUNT) : i32_at(f, AT_LONG_COUNT);
    const bool is_subpixel = is_subpixel_since(f, SUBPIXEL_VERTICES_SINCE);
    if (!holds(f, ROI_HEADER_SIZE, count * (is_subpixel ? 12 : 4)))
        return fail_cut(err);
    imf_point *vertices = arena_alloc(f->memory, (size_t)count, sizeof *vertices);
    const int32_t *end = arena_copy(f->memory, &(int32_t){(int32_t)count}, sizeof *end);
    if (!vertices || !end)
        return fail_memory(err);

    const size_t n = (size_t)count, shorts = ROI_HEADER_SIZE, floats = shorts + 4 * n;
    const int32_t left = coordinate_at(f, AT_LEFT), top = coordinate_at(f, AT_TOP);
    for (size_t i = 0; i < n; i++) {
        if (is_subpixel)
            vertices[i] = (imf_point){f32_at(f, floats + 4 * i), f32_at(f, floats + 4 * (n + i))};
        else
            vertices[i] = (imf_point){(float)(left + coordinate_at(f, shorts + 2 * i)),
                                      (float)(top + coordinate_at(f, shorts + 2 * (n + i)))};
    }
    return roi_set_loops(r, kind, vertices, end, 1, err);
}

typedef struct path_loops {
    imf_point *vertices;
    int32_t *ends;
    int32_t count, loop_count;
} path_loops;

/* A loop is closed anyway, so a last vertex that repeats the first is left out. */
static void end_loop(path_loops *loops)
{
    const int32_t first = loops->loop_count ? loops->ends[loops->loop_count - 1] : 0;
    if (loops->count == first)
        return;
    const imf_point start = loops->vertices[first], last = loops->vertices[loops->count - 1];
    if (loops->count > first + 1 && start.x == last.x && start.y == last.y)
        loops->count--;
    loops->ends[loops->loop_count++] = loops->count;
}

static bool parse_composite(const roi_file *f, stored_roi *r, int32_t length, error *err)
{
    if (!holds(f, ROI_HEADER_SIZE, 4 * (int64_t)length))
        return fail_cut(err);
    const size_t most = (size_t)length / 3;
    path_loops loops = {.vertices = arena_alloc(f->memory, most, sizeof(imf_point)),
                        .ends = arena_alloc(f->memory, most, sizeof(int32_t))};
    if (!loops.vertices || !loops.ends)
        return fail_memory(err);

    const size_t end = ROI_HEADER_SIZE + 4 * (size_t)length;
    for (size_t at = ROI_HEADER_SIZE; at < end; at += 4) {
        const float operation = f32_at(f, at);
        if (operation == PATH_QUADRATIC || operation == PATH_CUBIC)
            return fail_kind("a composite with curves", err);
        if (operation != PATH_LINE)
            end_loop(&loops);
        if (operation == PATH_CLOSE)
            continue;
        if ((operation != PATH_MOVE && operation != PATH_LINE) || at + 12 > end)
            return fail_cut(err);
        loops.vertices[loops.count++] = (imf_point){f32_at(f, at + 4), f32_at(f, at + 8)};
        at += 8;
    }
    end_loop(&loops);
    return roi_set_loops(r, IMF_ROI_COMPOSITE, loops.vertices, loops.ends, loops.loop_count, err);
}

/* The name as UTF-8, as far as it is valid UTF-16. NULL when memory runs out. */
static const char *convert_name(const roi_file *f, size_t at, size_t units)
{
    size_t in_left = 2 * units, out_left = 3 * units;
    char *in = (char *)f->content.data + at, *name = arena_alloc(f->memory, out_left + 1, 1);
    iconv_t converter = iconv_open("UTF-8", "UTF-16BE");
    if ((intptr_t)converter == -1)
        return NULL;
    char *out = name;
    if (name)
        iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    return name;
}

static bool parse_place_and_name(const roi_file *f, stored_roi *r, const char *file_name,
                                 error *err)
{
    r->position = i32_at(f, AT_POSITION);
    const int64_t second = i32_at(f, AT_SECOND_HEADER);
    int64_t name_at = 0, name_units = 0;
    if (second > 0 && holds(f, second, AT_NAME_LENGTH + 4)) {
        r->channel = i32_at(f, (size_t)second + AT_CHANNEL);
        r->plane = i32_at(f, (size_t)second + AT_PLANE);
        r->frame = i32_at(f, (size_t)second + AT_FRAME);
        name_at = i32_at(f, (size_t)second + AT_NAME);
        name_units = i32_at(f, (size_t)second + AT_NAME_LENGTH);
    }
    if (r->position < 0 || r->channel < 0 || r->plane < 0 || r->frame < 0)
        return fail_cut(err);

    const char *leaf = path_leaf(file_name), *dot = strrchr(leaf, '.');
    if (name_at > 0 && name_units > 0 && holds(f, name_at, 2 * name_units))
        r->abi.name = convert_name(f, (size_t)name_at, (size_t)name_units);
    else
        r->abi.name = arena_copy(f->memory, leaf, dot ? (size_t)(dot - leaf) : strlen(leaf));
    if (!r->abi.name)
        return fail_memory(err);
    return true;
}

bool roi_parse(stored_roi *r, blob content, const char *file_name, arena *memory, error *err)
{
    const roi_file f = {content, memory};
    *r = (stored_roi){0};
    if (content.size < strlen(ROI_MAGIC) || memcmp(content.data, ROI_MAGIC, strlen(ROI_MAGIC)) != 0)
        return fail_read(err, "it is not one of ImageJ's ROI files");
    if (content.size < ROI_HEADER_SIZE)
        return fail_cut(err);
    if (unsupported_kind(&f))
        return fail_kind(unsupported_kind(&f), err);
    if (!parse_place_and_name(&f, r, file_name, err))
        return false;

    if (i32_at(&f, AT_PATH_LENGTH) > 0)
        return parse_composite(&f, r, i32_at(&f, AT_PATH_LENGTH), err);
    switch (content.data[AT_TYPE]) {
    case TYPE_RECTANGLE:
        return parse_box(&f, r, IMF_ROI_RECTANGLE, err);
    case TYPE_OVAL:
        return parse_box(&f, r, IMF_ROI_OVAL, err);
    case TYPE_FREEHAND:
        return parse_polygon(&f, r, IMF_ROI_FREEHAND, err);
    case TYPE_TRACED:
        return parse_polygon(&f, r, IMF_ROI_TRACED, err);
    default:
        return parse_polygon(&f, r, IMF_ROI_POLYGON, err);
    }
}
