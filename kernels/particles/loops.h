/* The whole boundary of a label, holes and all, as ImageJ's ThresholdToSelection makes it.
 *
 * Each run has a left edge, walked downward, and a right edge, walked upward. On each grid line in
 * turn the edges of the rows above and below are linked in pairs from left to right, into chains.
 * Sides are counted as they are linked, since a walk round a long loop would miss the caches at
 * each step. Where four edges meet, the pairing depends on the chains made so far, so the work is
 * serial within a label. */
#ifndef KERNELS_PARTICLES_LOOPS_H
#define KERNELS_PARTICLES_LOOPS_H

#include "sums.h"

/* Edge 2 * i is the left one of run i, and the next is its right one. These fields hold while the
 * edge is an end of a chain. */
typedef struct boundary_edge {
    uint32_t other_end;
    uint32_t state; /* the bits below */
} boundary_edge;

/* ImageJ cuts the corner after each long side, and after every other one in a staircase of single
 * steps. So those are counted in pairs, and a chain need only know what is left over at its ends.
 */
enum {
    ODD_STEP = 1 << 0,      /* at this end */
    HAS_LONG_SIDE = 1 << 1, /* without one, the chain is one staircase, and its ends are alike */
    EDGE_GOES_ON = 1 << 2,  /* it continues the edge above. Its side is counted where that ends. */
};

/* Where an edge meets the grid line at hand. */
typedef struct edge_end {
    uint32_t edge;
    int32_t x;
    bool is_above; /* the line */
    bool arrives;  /* the walk comes to the line along this edge */
} edge_end;

enum { NO_EDGE_X = 0x7fffffff };

/* A chain, seen from one of its ends. */
typedef struct staircases {
    bool near_is_odd, far_is_odd, has_long_side;
} staircases;

IMF_FN staircases turned_round(staircases chain)
{
    const staircases turned = {chain.far_is_odd, chain.near_is_odd, chain.has_long_side};
    return turned;
}

/* Joins the near ends. The result's near end is the far one of `b`. */
IMF_FN staircases join_chains(outline *sides, staircases a, staircases b)
{
    const bool is_odd = a.near_is_odd != b.near_is_odd;
    sides->cut_corners += a.near_is_odd & b.near_is_odd;
    const staircases joined = {b.has_long_side ? b.far_is_odd : is_odd,
                               a.has_long_side ? a.far_is_odd : is_odd,
                               a.has_long_side || b.has_long_side};
    return joined;
}

IMF_FN staircases add_side(outline *sides, staircases chain, bool is_long)
{
    const staircases side = {!is_long, !is_long, is_long};
    sides->cut_corners += is_long;
    return join_chains(sides, chain, side);
}

/* The chain that ends in an edge at a corner. An edge below the line begins an empty one. */
IMF_FN staircases chain_at_corner(outline *sides, const boundary_edge *edges, edge_end end)
{
    const staircases none = {false, false, false};
    if (!end.is_above)
        return none;
    const boundary_edge near = edges[end.edge];
    const staircases chain = {(near.state & ODD_STEP) != 0,
                              (edges[near.other_end].state & ODD_STEP) != 0,
                              (near.state & HAS_LONG_SIDE) != 0};
    return add_side(sides, chain, (near.state & EDGE_GOES_ON) != 0);
}

IMF_FN void set_end(boundary_edge *end, uint32_t other_end, staircases chain)
{
    end->other_end = other_end;
    end->state = (end->state & EDGE_GOES_ON) | (chain.near_is_odd ? ODD_STEP : 0) |
                 (chain.has_long_side ? HAS_LONG_SIDE : 0);
}

IMF_FN void continue_edge(boundary_edge *edges, uint32_t up, uint32_t down)
{
    const boundary_edge end = {edges[up].other_end, edges[up].state | EDGE_GOES_ON};
    edges[down] = end;
    edges[end.other_end].other_end = down;
}

/* Links two edges by a horizontal side. A loop's last link is its lowest side, where ImageJ begins,
 * and there it cuts the first of a staircase's corners. */
IMF_FN void link_edges(outline *sides, boundary_edge *edges, edge_end left, edge_end right)
{
    const edge_end from = left.arrives ? left : right, to = left.arrives ? right : left;
    const uint32_t first = edges[from.edge].other_end, last = edges[to.edge].other_end;
    sides->horizontal += right.x - left.x;
    const staircases ahead =
        add_side(sides, chain_at_corner(sides, edges, to), right.x - left.x > 1);
    if (first == to.edge) {
        const bool is_long = (edges[from.edge].state & EDGE_GOES_ON) != 0;
        sides->cut_corners += add_side(sides, turned_round(ahead), is_long).far_is_odd;
        return;
    }
    const staircases joined = join_chains(sides, chain_at_corner(sides, edges, from), ahead);
    set_end(&edges[last], first, joined);
    set_end(&edges[first], last, turned_round(joined));
}

/* Returns the end of an edge of the row above or below the line, or none at the row's `end`. */
IMF_FN edge_end end_of_edge(const pixel_run *runs, uint32_t edge, uint32_t end, bool is_above)
{
    const bool is_left = edge % 2 == 0;
    edge_end found = {edge, NO_EDGE_X, is_above, is_left == is_above};
    if (edge < end)
        found.x = is_left ? runs[edge / 2].x0 : runs[edge / 2].x1;
    return found;
}

/* Links the edges from `above` to before `below`, of the row above a line, and those from there to
 * before `end`, of the row below it. */
IMF_FN void link_line(outline *sides, boundary_edge *edges, const pixel_run *runs, uint32_t above,
                      uint32_t below, uint32_t end)
{
    for (uint32_t edge = below; edge < end; edge++) {
        const boundary_edge alone = {edge, 0};
        edges[edge] = alone;
    }
    edge_end up = end_of_edge(runs, above, below, true),
             down = end_of_edge(runs, below, end, false);
    edge_end open = {0, NO_EDGE_X, false,
                     false}; /* the left end of an unfinished horizontal side */
    int last_down_x = -2;
    while (up.x != NO_EDGE_X || down.x != NO_EDGE_X) {
        const int x = imf_min(up.x, down.x);
        const bool has_up = up.x == x, has_down = down.x == x, is_open = open.x != NO_EDGE_X;
        if (has_up && has_down && is_open) {
            /* Two pixels touch at a corner. */
            const bool lower_right_is_inside = !down.arrives;
            const bool would_close = edges[open.edge].other_end == up.edge;
            const bool turns_down = last_down_x != x - 1 && (lower_right_is_inside || would_close);
            link_edges(sides, edges, open, turns_down ? down : up);
            open = turns_down ? up : down;
        } else if (has_up && has_down) {
            continue_edge(edges, up.edge, down.edge);
        } else if (is_open) {
            link_edges(sides, edges, open, has_up ? up : down);
            open.x = NO_EDGE_X;
        } else {
            open = has_up ? up : down;
        }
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
    sides.vertical = 2 * count;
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
