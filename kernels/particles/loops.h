/* The whole boundary of a label, holes and all, as ImageJ's ThresholdToSelection makes it.
 *
 * Each run has a left edge, walked downward, and a right edge, walked upward. On each grid line in
 * turn the edges of the rows above and below are linked in pairs from left to right, and a chain
 * whose ends meet is measured as a loop. Where four edges meet, the pairing depends on the chains
 * made so far, so the work is serial within a label. */
#ifndef KERNELS_PARTICLES_LOOPS_H
#define KERNELS_PARTICLES_LOOPS_H

#include "sums.h"

/* Edge 2 * i is the left one of run i, and the next is its right one. */
typedef struct boundary_edge {
    uint32_t next;
    uint32_t across;    /* the length of the horizontal side from this edge to `next`, or 0 */
    uint32_t other_end; /* of its chain, while this edge is an end of one */
} boundary_edge;

/* Where an edge meets the grid line at hand. */
typedef struct edge_end {
    uint32_t edge;
    int32_t x;
    bool arrives; /* the walk comes to the line along this edge */
} edge_end;

enum { NO_EDGE_X = 0x7fffffff };

/* In a staircase of single steps, ImageJ cuts only every other corner. */
IMF_FN bool count_side(outline *sides, uint32_t length, bool has_just_cut)
{
    const bool cuts = length > 1 || !has_just_cut;
    sides->cut_corners += cuts;
    return cuts;
}

/* Adds a loop's sides, beginning with the horizontal one after edge `start`. */
IMF_FN void measure_loop(outline *sides, const boundary_edge *edges, uint32_t start)
{
    bool has_just_cut = false;
    uint32_t at = start;
    do {
        sides->horizontal += edges[at].across;
        has_just_cut = count_side(sides, edges[at].across, has_just_cut);
        uint32_t length = 0;
        do {
            at = edges[at].next;
            length++;
        } while (edges[at].across == 0);
        sides->vertical += length;
        has_just_cut = count_side(sides, length, has_just_cut);
    } while (at != start);
}

/* `left` is not right of `right`. A loop's last link is its lowest side, where ImageJ begins. */
IMF_FN void link_edges(outline *sides, boundary_edge *edges, edge_end left, edge_end right)
{
    const uint32_t from = left.arrives ? left.edge : right.edge;
    const uint32_t to = left.arrives ? right.edge : left.edge;
    const uint32_t first = edges[from].other_end, last = edges[to].other_end;
    edges[from].next = to;
    edges[from].across = right.x - left.x;
    edges[first].other_end = last;
    edges[last].other_end = first;
    if (first == to)
        measure_loop(sides, edges, from);
}

/* Returns the end of an edge of the row above or below the line, or none at the row's `end`. */
IMF_FN edge_end end_of_edge(const pixel_run *runs, uint32_t edge, uint32_t end, bool is_above)
{
    const bool is_left = edge % 2 == 0;
    edge_end found = {edge, NO_EDGE_X, is_left == is_above};
    if (edge < end)
        found.x = is_left ? runs[edge / 2].x0 : runs[edge / 2].x1;
    return found;
}

/* Links the edges from `above` to before `below`, of the row above a line, and those from there to
 * before `end`, of the row below it. */
IMF_FN void link_line(outline *sides, boundary_edge *edges, const pixel_run *runs, uint32_t above,
                      uint32_t below, uint32_t end)
{
    for (uint32_t edge = below; edge < end; edge++)
        edges[edge].other_end = edge;
    edge_end up = end_of_edge(runs, above, below, true),
             down = end_of_edge(runs, below, end, false);
    edge_end open = {0, NO_EDGE_X, false}; /* the left end of an unfinished horizontal side */
    int last_down_x = -2;
    while (up.x != NO_EDGE_X || down.x != NO_EDGE_X) {
        const int x = imf_min(up.x, down.x);
        const bool has_up = up.x == x, has_down = down.x == x, is_open = open.x != NO_EDGE_X;
        edge_end left = open, right = has_up ? up : down;
        if (has_up && has_down && is_open) {
            /* Two pixels touch at a corner. */
            const bool lower_right_is_inside = !down.arrives;
            const bool would_close = edges[open.edge].other_end == up.edge;
            const bool turns_down = last_down_x != x - 1 && (lower_right_is_inside || would_close);
            right = turns_down ? down : up;
            open = turns_down ? up : down;
        } else if (has_up && has_down) {
            left = down;
        } else if (is_open) {
            open.x = NO_EDGE_X;
        } else {
            open = right;
        }
        if (left.x != NO_EDGE_X)
            link_edges(sides, edges, left, right);
        if (has_up)
            up = end_of_edge(runs, up.edge + 1, below, true);
        if (has_down) {
            last_down_x = x;
            down = end_of_edge(runs, down.edge + 1, end, false);
        }
    }
}

/* Sums the sides of all the loops round an object's runs. `edges` has room for two for each run. */
IMF_FN outline trace_loops(const pixel_run *runs, uint32_t count, boundary_edge *edges)
{
    outline sides = {0, 0, 0, 0, true, false};
    int line = 0;
    for (uint32_t above = 0, below = 0; above < count; line++) {
        if (above == below)
            line = runs[below].y;
        uint32_t end = below;
        while (end < count && runs[end].y == line)
            end++;
        link_line(&sides, edges, runs, 2 * above, 2 * below, 2 * end);
        above = below;
        below = end;
    }
    return sides;
}

#endif
