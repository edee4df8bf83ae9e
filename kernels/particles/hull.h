/* The convex hull of an outline by Andrew's monotone chain, and its Feret diameters by rotating
 * calipers. As in ImageJ, a hull runs anticlockwise on screen from its leftmost top vertex. */
#ifndef KERNELS_PARTICLES_HULL_H
#define KERNELS_PARTICLES_HULL_H

#include "common/runs.h"

typedef struct vertex {
    float x, y;
} vertex;

typedef struct hull_measures {
    double area;             /* in pixels */
    double feret, min_feret; /* calibrated */
    vertex from, to;         /* the ends of the longest diameter; `from` is not the right one */
} hull_measures;

/* Returns twice the triangle's area, which is positive if a, b, c run anticlockwise on screen. */
IMF_FN double turn_of(vertex a, vertex b, vertex c)
{
    return ((double)b.y - a.y) * ((double)c.x - a.x) - ((double)b.x - a.x) * ((double)c.y - a.y);
}

/* Appends a vertex to a chain of `length`, after dropping those that it shows not to be convex,
 * apart from the first `fixed`. Returns the new length. */
IMF_FN int extend_chain(vertex *chain, int length, int fixed, vertex next)
{
    while (length > fixed && turn_of(chain[length - 2], chain[length - 1], next) <= 0)
        length--;
    chain[length] = next;
    return length + 1;
}

/* An object needs room for two vertices for each run, and these besides. */
enum { HULL_EXTRA_VERTICES = 4 };

/* Appends both corners at one end of a row, in the order that the hull passes them. */
IMF_FN int add_row_end(vertex *chain, int length, int fixed, int x, int first_y, int second_y)
{
    const vertex first = {(float)x, (float)first_y}, second = {(float)x, (float)second_y};
    return extend_chain(chain, extend_chain(chain, length, fixed, first), fixed, second);
}

/* Makes the hull of the corners of an object's pixels, with y counted from row `top`, and returns
 * its length. */
IMF_FN int hull_of_runs(vertex *hull, const pixel_run *runs, int count, int top)
{
    int length = 0;
    for (int i = 0; i < count; i++) {
        const int y = runs[i].y - top;
        if (i == 0 || runs[i].y != runs[i - 1].y)
            length = add_row_end(hull, length, 1, runs[i].x0, y, y + 1);
    }
    const int left_side = length;
    for (int i = count - 1; i >= 0; i--) {
        const int y = runs[i].y - top;
        if (i == count - 1 || runs[i].y != runs[i + 1].y)
            length = add_row_end(hull, length, left_side, runs[i].x1, y + 1, y);
    }
    return length;
}

/* ImageJ rounds the vertices first. */
IMF_FN double hull_area(const vertex *hull, int count)
{
    double twice = 0;
    for (int i = 0, before = count - 1; i < count; before = i++)
        twice += (floor(hull[i].x + 0.5) + floor(hull[before].x + 0.5)) *
                 (floor(hull[i].y + 0.5) - floor(hull[before].y + 0.5));
    return fabs(twice / 2);
}

IMF_FN double distance_between(vertex a, vertex b, double u, double v)
{
    const double dx = (a.x - b.x) * u, dy = (a.y - b.y) * v;
    return sqrt(dx * dx + dy * dy);
}

typedef struct diameter {
    double length;
    int first, second;
} diameter;

/* Of equally long diameters ImageJ takes the first, by the lower vertex and then the higher. */
IMF_FN void offer_diameter(diameter *longest, const vertex *hull, int a, int b, double u, double v)
{
    const diameter own = {distance_between(hull[a], hull[b], u, v), imf_min(a, b), imf_max(a, b)};
    const bool is_earlier =
        own.first < longest->first || (own.first == longest->first && own.second < longest->second);
    if (own.length > longest->length || (own.length == longest->length && is_earlier))
        *longest = own;
}

IMF_FN int vertex_after(int i, int count)
{
    return i + 1 < count ? i + 1 : 0;
}

/* Measures a hull of pixels that are u wide and v high. The longest diameter joins an end of some
 * side to the vertex farthest from that side, or to the next one if the two are equally far. */
IMF_FN hull_measures measure_hull(const vertex *hull, int count, double u, double v)
{
    diameter longest = {0, 0, 0};
    double narrowest = count > 2 ? IMF_INFINITY : 0;
    for (int start = 0, far = vertex_after(0, count); start < count; start++) {
        const int end = vertex_after(start, count);
        while (turn_of(hull[start], hull[end], hull[vertex_after(far, count)]) >
               turn_of(hull[start], hull[end], hull[far]))
            far = vertex_after(far, count);
        const double width = turn_of(hull[start], hull[end], hull[far]) * u * v /
                             distance_between(hull[start], hull[end], u, v);
        narrowest = width < narrowest ? width : narrowest;
        for (int pair = 0; pair < 4; pair++)
            offer_diameter(&longest, hull, pair & 1 ? end : start,
                           pair & 2 ? vertex_after(far, count) : far, u, v);
    }
    const vertex a = hull[longest.first], b = hull[longest.second];
    const hull_measures found = {hull_area(hull, count), longest.length, narrowest,
                                 a.x > b.x ? b : a, a.x > b.x ? a : b};
    return found;
}

#endif
