#include "roi_outline.h"

#include <stdlib.h>

/* An oval's hull is that of four cubic Bézier curves, each halved until it is nearly straight. */
enum { MOST_HALVINGS = 10, MOST_OVAL_VERTICES = 4 << MOST_HALVINGS };
static const double BEZIER_HANDLE = 0.5522847498307933, FLATNESS = 0.1, OVAL_MARGIN = 0.0004;

static int vertex_count(const imf_roi *roi)
{
    return roi->loop_count ? roi->loop_ends[roi->loop_count - 1] : 0;
}

/* The vertices come first, and then their hull, which repeats the first of them. */
int64_t room_for_roi(const imf_roi *roi)
{
    const int64_t count = roi->kind == IMF_ROI_OVAL ? MOST_OVAL_VERTICES : vertex_count(roi);
    return 3 * count + 1;
}

static int by_row_then_column(const void *left, const void *right)
{
    const vertex *a = left, *b = right;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->x > b->x) - (a->x < b->x);
}

/* Sorts the points, and builds their hull in the room after them. */
static void measure_hull_of_points(vertex *points, int count, double u, double v,
                                   measured_object *object)
{
    qsort(points, (size_t)count, sizeof *points, by_row_then_column);
    vertex *hull = points + count;
    int length = 0;
    for (int i = 0; i < count; i++)
        length = extend_chain(hull, length, 1, points[i]);
    const int left_side = length;
    for (int i = count - 2; i >= 0; i--)
        length = extend_chain(hull, length, left_side, points[i]);

    const hull_measures measures = measure_hull(hull, imf_max(length - 1, 1), u, v);
    object->hull_area = measures.area;
    object->feret = feret_of_hull(&measures, u, v);
}

static double rectangle_perimeter(imf_rect bounds, double u, double v)
{
    return 2.0 * bounds.width * u + 2.0 * bounds.height * v;
}

void measure_rectangle(imf_rect bounds, double u, double v, measured_object *object)
{
    const float left = (float)bounds.x, right = (float)(bounds.x + bounds.width);
    const float top = (float)bounds.y, bottom = (float)(bounds.y + bounds.height);
    vertex room[3 * 4] = {{left, top}, {left, bottom}, {right, bottom}, {right, top}};
    measure_hull_of_points(room, 4, u, v, object);
    object->perimeter = rectangle_perimeter(bounds, u, v);
}

typedef struct curve_point {
    double x, y;
} curve_point;

static curve_point midway(curve_point a, curve_point b)
{
    return (curve_point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

static bool is_near_chord(const curve_point curve[4], curve_point p)
{
    const double dx = curve[3].x - curve[0].x, dy = curve[3].y - curve[0].y;
    const double cross = (p.x - curve[0].x) * dy - (p.y - curve[0].y) * dx;
    return cross * cross < FLATNESS * FLATNESS * (dx * dx + dy * dy);
}

/* Appends the end of each straight piece of the curve, and returns the new count. */
static int flatten_curve(const curve_point curve[4], int halvings, vertex *points, int count)
{
    if (halvings == MOST_HALVINGS ||
        (is_near_chord(curve, curve[1]) && is_near_chord(curve, curve[2]))) {
        points[count] = (vertex){(float)curve[3].x, (float)curve[3].y};
        return count + 1;
    }
    const curve_point between = midway(curve[1], curve[2]);
    curve_point halves[7] = {[0] = curve[0],
                             [1] = midway(curve[0], curve[1]),
                             [5] = midway(curve[2], curve[3]),
                             [6] = curve[3]};
    halves[2] = midway(halves[1], between);
    halves[4] = midway(between, halves[5]);
    halves[3] = midway(halves[2], halves[4]);
    count = flatten_curve(halves, halvings + 1, points, count);
    return flatten_curve(halves + 3, halvings + 1, points, count);
}

static void measure_oval(imf_rect box, double u, double v, vertex *room, measured_object *object)
{
    const curve_point middle = {box.x + box.width / 2.0, box.y + box.height / 2.0};
    int count = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        const double dx = (quarter & 1 ? -1 : 1) * (box.width / 2.0 + OVAL_MARGIN);
        const double dy = (quarter & 2 ? -1 : 1) * (box.height / 2.0 + OVAL_MARGIN);
        curve_point curve[4] = {
            {dx, 0}, {dx, dy * BEZIER_HANDLE}, {dx * BEZIER_HANDLE, dy}, {0, dy}};
        for (int i = 0; i < 4; i++)
            curve[i] = (curve_point){middle.x + curve[i].x, middle.y + curve[i].y};
        /* Alternate quarters run the other way, so that each of the four ends is listed. */
        const curve_point reversed[4] = {curve[3], curve[2], curve[1], curve[0]};
        count = flatten_curve(dx * dy > 0 ? curve : reversed, 0, room, count);
    }
    measure_hull_of_points(room, count, u, v, object);

    /* The perimeter is Ramanujan's. Unlike other outlines', the start of Feret is calibrated. */
    const double a = box.width * u / 2, b = box.height * v / 2;
    object->perimeter = IMF_PI * (3 * (a + b) - sqrt((3 * a + b) * (a + 3 * b)));
    if (b > a)
        object->feret = (feret_measures){2 * b, 2 * a, 90, middle.x * u, (box.y + box.height) * v};
    else
        object->feret = (feret_measures){2 * a, 2 * b, 0, box.x * u, middle.y * v};
}

static double length_of(double dx, double dy, double u, double v)
{
    return sqrt(dx * dx * (u * u) + dy * dy * (v * v));
}

static double polygon_perimeter(const vertex *p, int count, double u, double v)
{
    double length = 0;
    for (int i = 0, before = count - 1; i < count; before = i++)
        length += distance_between(p[i], p[before], u, v);
    return length;
}

static bool has_whole_upright_sides(const vertex *p, int count)
{
    for (int i = 0, before = count - 1; i < count; before = i++) {
        const float dx = p[i].x - p[before].x, dy = p[i].y - p[before].y;
        if ((dx != 0 && dy != 0) || dx + dy != floorf(dx + dy))
            return false;
    }
    return true;
}

static double traced_perimeter(const vertex *p, int count, double u, double v)
{
    outline sides = {0};
    bool has_just_cut = false;
    for (int i = 0, before = count - 1; i < count; before = i++) {
        const uint32_t dx = imf_trunc(fabsf(p[i].x - p[before].x)),
                       dy = imf_trunc(fabsf(p[i].y - p[before].y));
        sides.horizontal += dx;
        sides.vertical += dy;
        /* In a staircase of single steps, ImageJ cuts only every other corner. */
        has_just_cut = dx + dy > 1 || !has_just_cut;
        sides.cut_corners += has_just_cut;
    }
    return perimeter_of(sides, u, v);
}

/* Each vertex but the first and last is moved to the mean of itself and its two neighbours. */
static double smoothed_perimeter(const vertex *p, int count, double u, double v)
{
    if (count < 3)
        return polygon_perimeter(p, count, u, v);
    const vertex *q = p + count - 3;
    double length = length_of((p[0].x + p[1].x + p[2].x) / 3.0 - p[0].x,
                              (p[0].y + p[1].y + p[2].y) / 3.0 - p[0].y, u, v);
    for (int i = 0; i + 3 < count; i++)
        length += length_of((p[i + 3].x - p[i].x) / 3.0, (p[i + 3].y - p[i].y) / 3.0, u, v);
    length += length_of(q[2].x - (q[0].x + q[1].x + q[2].x) / 3.0,
                        q[2].y - (q[0].y + q[1].y + q[2].y) / 3.0, u, v);
    return length + distance_between(q[2], p[0], u, v);
}

/* ImageJ guesses each loop's kind from its sides, and from their length so far. */
static double composite_perimeter(const imf_roi *roi, const vertex *points, double u, double v)
{
    double length = 0, pixels_so_far = 0;
    for (int loop = 0, first = 0; loop < roi->loop_count; first = roi->loop_ends[loop++]) {
        const vertex *p = points + first;
        const int count = roi->loop_ends[loop] - first;
        if (count == 0)
            continue;
        pixels_so_far += polygon_perimeter(p, count, 1, 1);
        const bool starts_whole = p->x == floorf(p->x) && p->y == floorf(p->y);
        if (starts_whole && has_whole_upright_sides(p, count))
            length += traced_perimeter(p, count, u, v);
        else if (count <= 10 || pixels_so_far >= 2 * count * sqrt(count))
            length += polygon_perimeter(p, count, u, v);
        else
            length += smoothed_perimeter(p, count, u, v);
    }
    return length;
}

static double perimeter_of_loops(const imf_roi *roi, const vertex *points, double u, double v)
{
    const int count = vertex_count(roi);
    if (roi->kind == IMF_ROI_RECTANGLE)
        return rectangle_perimeter(roi->uncut_bounds, u, v);
    if (roi->kind == IMF_ROI_COMPOSITE)
        return composite_perimeter(roi, points, u, v);
    if (roi->kind == IMF_ROI_FREEHAND)
        return smoothed_perimeter(points, count, u, v);
    if (roi->kind == IMF_ROI_TRACED || has_whole_upright_sides(points, count))
        return traced_perimeter(points, count, u, v);
    return polygon_perimeter(points, count, u, v);
}

/* ImageJ holds vertices as floats that count from this point, which rounds some of them. */
static vertex origin_of(const imf_roi *roi)
{
    if (roi->kind == IMF_ROI_RECTANGLE)
        return (vertex){0, 0};
    if (roi->kind == IMF_ROI_COMPOSITE)
        return (vertex){(float)roi->uncut_bounds.x, (float)roi->uncut_bounds.y};
    vertex least = {IMF_INFINITY, IMF_INFINITY};
    for (int i = 0; i < vertex_count(roi); i++)
        least =
            (vertex){imf_minf(least.x, roi->vertices[i].x), imf_minf(least.y, roi->vertices[i].y)};
    return least;
}

void measure_roi_outline(const imf_roi *roi, double u, double v, vertex *room,
                         measured_object *object)
{
    if (roi->kind == IMF_ROI_OVAL) {
        measure_oval(roi->uncut_bounds, u, v, room, object);
        return;
    }
    const int count = vertex_count(roi);
    if (count == 0)
        return;
    const vertex origin = origin_of(roi);
    for (int i = 0; i < count; i++)
        room[i] = (vertex){roi->vertices[i].x - origin.x, roi->vertices[i].y - origin.y};
    object->perimeter = perimeter_of_loops(roi, room, u, v);
    for (int i = 0; i < count; i++)
        room[i] = (vertex){room[i].x + origin.x, room[i].y + origin.y};
    measure_hull_of_points(room, count, u, v, object);
}
