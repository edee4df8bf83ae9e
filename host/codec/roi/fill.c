/* The pixels of an ROI, as ImageJ's OvalRoi and PolygonFiller find them: a pixel is inside if its
 * centre is, by the even-odd rule. */
#include "codec/roi/roi.h"

#include "base/numbers.h"

#include <math.h>

/* ROIs may overlap, so the work and memory of filling them are limited to this many images, beyond
 * an allowance that no list of real outlines reaches. */
static const double MOST_IMAGES_OF_WORK = 64, WORK_ALLOWANCE = 1 << 28;

/* Keeps a side that passes exactly through a centre from being decided by rounding. */
static const double NUDGE = 1e-8;

static imf_rect cut_to(imf_rect r, int32_t width, int32_t height)
{
    const int32_t x = (int32_t)larger(r.x, 0), y = (int32_t)larger(r.y, 0);
    return (imf_rect){x, y, (int32_t)smaller(r.x + r.width, width) - x,
                      (int32_t)smaller(r.y + r.height, height) - y};
}

static void fill_oval(const imf_roi *r, uint8_t *mask)
{
    const double a = r->uncut_bounds.width / 2.0, b = r->uncut_bounds.height / 2.0;
    for (int32_t y = 0; y < r->bounds.height; y++) {
        const double dy = r->bounds.y + y - r->uncut_bounds.y - (b - 0.5);
        for (int32_t x = 0; x < r->bounds.width; x++) {
            const double dx = r->bounds.x + x - r->uncut_bounds.x - (a - 0.5);
            *mask++ = dx * dx / (a * a) + dy * dy / (b * b) <= 1;
        }
    }
}

/* From the corner of the uncut bounds. */
typedef struct offset {
    double x, y;
} offset;

/* ImageJ holds vertices as floats that count from this point, which rounds some of them. */
static imf_point origin_of(const imf_roi *r)
{
    if (r->kind == IMF_ROI_COMPOSITE)
        return (imf_point){(float)r->uncut_bounds.x, (float)r->uncut_bounds.y};
    imf_point least = r->vertices[0];
    for (int32_t i = 1; i < r->loop_ends[0]; i++)
        least = (imf_point){fminf(least.x, r->vertices[i].x), fminf(least.y, r->vertices[i].y)};
    return least;
}

static offset vertex_offset(const imf_roi *r, imf_point origin, int32_t index)
{
    const imf_point held = {r->vertices[index].x - origin.x, r->vertices[index].y - origin.y};
    return (offset){held.x + ((double)origin.x - r->uncut_bounds.x),
                    held.y + ((double)origin.y - r->uncut_bounds.y)};
}

/* Flips, in each row that a side crosses, the first pixel to its right. */
static void mark_crossings(const imf_roi *r, offset top, offset bottom, uint8_t *mask)
{
    const int32_t first = (int32_t)floor(top.y + 0.5), end = (int32_t)floor(bottom.y + 0.5);
    if (first == end)
        return;
    const int32_t cut_left = r->bounds.x - r->uncut_bounds.x;
    const int32_t cut_top = r->bounds.y - r->uncut_bounds.y;
    const double slope = (bottom.x - top.x) / (bottom.y - top.y);
    double crossing = top.x + (first - top.y + 0.5) * slope + NUDGE;
    for (int32_t y = first - cut_top; y < end - cut_top && y < r->bounds.height; y++) {
        const double x = fmax(trunc(crossing + 0.5) - cut_left, 0);
        if (y >= 0 && x < r->bounds.width)
            mask[(int64_t)y * r->bounds.width + (int64_t)x] ^= 1;
        crossing += slope;
    }
}

static void fill_loops(const imf_roi *r, uint8_t *mask)
{
    const imf_point origin = origin_of(r);
    for (int32_t loop = 0, first = 0; loop < r->loop_count; first = r->loop_ends[loop++]) {
        for (int32_t i = first, before = r->loop_ends[loop] - 1; i < r->loop_ends[loop];
             before = i++) {
            const offset a = vertex_offset(r, origin, before), b = vertex_offset(r, origin, i);
            mark_crossings(r, a.y < b.y ? a : b, a.y < b.y ? b : a, mask);
        }
    }
    for (int32_t y = 0; y < r->bounds.height; y++, mask += r->bounds.width)
        for (int32_t x = 1; x < r->bounds.width; x++)
            mask[x] ^= mask[x - 1];
}

/* Its pixels, and the rows that its sides cross. */
static double work_of(const imf_roi *r)
{
    double work = (double)r->bounds.width * r->bounds.height;
    for (int32_t i = 1; r->loop_count && i < r->loop_ends[r->loop_count - 1]; i++)
        work += fabsf(r->vertices[i].y - r->vertices[i - 1].y);
    return work;
}

static bool cut_all(roi_list *list, int32_t width, int32_t height, error *err)
{
    double work = 0;
    for (int32_t i = 0; i < list->count; i++) {
        imf_roi *r = &list->items[i].abi;
        r->bounds = cut_to(r->uncut_bounds, width, height);
        if (r->bounds.width <= 0 || r->bounds.height <= 0)
            return fail(err, IMF_ERR_USAGE, "the ROI %s has no area in the image, which is %d x %d",
                        r->name, width, height);
        if (r->kind != IMF_ROI_RECTANGLE)
            work += work_of(r);
    }
    if (work > WORK_ALLOWANCE + MOST_IMAGES_OF_WORK * width * height)
        return fail(err, IMF_ERR_USAGE,
                    "the ROIs' bounds cover the image more than %.0f times over; use a label image",
                    MOST_IMAGES_OF_WORK);
    return true;
}

bool roi_list_fill(roi_list *list, int32_t width, int32_t height, error *err)
{
    if (!cut_all(list, width, height, err))
        return false;
    for (int32_t i = 0; i < list->count; i++) {
        imf_roi *r = &list->items[i].abi;
        if (r->kind == IMF_ROI_RECTANGLE)
            continue;
        uint8_t *mask =
            arena_alloc(&list->memory, (size_t)r->bounds.width, (size_t)r->bounds.height);
        if (!mask)
            return fail_memory(err);
        if (r->kind == IMF_ROI_OVAL)
            fill_oval(r, mask);
        else
            fill_loops(r, mask);
        r->mask = mask;
    }
    return true;
}
