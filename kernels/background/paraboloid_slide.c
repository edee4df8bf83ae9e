/* Slides the parabola under lines of the surface, with a warp for each. */
#include "parabola.h"
#if IMF_GPU
#include "parabola_gpu.h"
#else
#include "parabola_cpu.h"
#endif

/* From (x, y) to the edge of the image. */
IMF_FN line line_from(imf_dst_f32 surface, int x, int y, int z, int dx, int dy, curvatures curves)
{
    const int across = dx > 0 ? surface.width - x : x + 1,
              down = dy > 0 ? surface.height - y : y + 1;
    const int length = !dy ? across : !dx ? down : imf_min(across, down);
    const line found = {&IMF_AT(surface, x, y, z), dy * (surface.pitch / (int)sizeof(float)) + dx,
                        length, dx && dy ? curves.diagonal : curves.straight};
    return found;
}

/* The contacts next to the two ends of a line. */
typedef struct outer_contacts {
    int second, last_but_one;
} outer_contacts;

IMF_FN outer_contacts slide(line along, imf_dst_u32 room, int worker)
{
    const candidate_list list = list_candidates(along, room, worker);
    outer_contacts outer = {along.length - 1, 0};
    contact from = {0, *along.first};
#if IMF_GPU
    sure_steps sure = {-WARP_SIZE, 0};
#endif
    for (int first = 0, index; first < list.count; first = index + 1) {
        index = next_contact(from, list, first, along.curvature);
        const contact to = candidate_at(list, index);
        draw_arc(along, from, to, 1 + LANE, WARP_SIZE);
        outer.second = first == 0 ? to.place : outer.second;
        outer.last_but_one = from.place;
        from = to;
#if IMF_GPU
        const int reached = take_sure_steps(&sure, along, list, index, index == first);
        if (reached > index) {
            index = reached;
            outer.last_but_one = list.places[index - 1];
            from = candidate_at(list, index);
        }
#endif
    }
    warp_sync();
    return outer;
}

/* Diagonals are numbered by where they start: along the top row, and then down a side. */
IMF_FN line numbered_line(imf_dst_f32 surface, int z, int direction, int number, curvatures curves)
{
    if (direction == ALONG_ROWS)
        return line_from(surface, 0, number, z, 1, 0, curves);
    const int dx = direction == ALONG_COLUMNS ? 0 : direction == DOWN_RIGHT ? 1 : -1;
    const int side = dx > 0 ? 0 : surface.width - 1, below = imf_max(number - surface.width + 1, 0);
    return line_from(surface, below ? side : number, below, z, dx, 1, curves);
}

IMF_TUNED_KERNEL(PARABOLOID_SLIDE)
{
    /* On the CPU a worker takes the lines that share cache lines. */
    enum { CACHE_LINE_FLOATS = 16 };
    const int run = IMF_GPU ? 1 : CACHE_LINE_FLOATS;
    const int count = line_count(surface.width, surface.height, direction);
    const int total = count * surface.depth;
    for (int worker = tile.x0 + WARP_INDEX; worker < tile.x1; worker += BLOCK_WARPS) {
        for (int first = worker * run; first < total; first += candidates.height * run) {
            for (int i = first; i < imf_min(first + run, total); i++) {
                const int number = i % count;
                const line along = numbered_line(surface, i / count, direction, number, curves);
                /* ImageJ slides one diagonal twice, which can round it otherwise. */
                const int times = direction == DOWN_LEFT && number == surface.width - 1 ? 2 : 1;
                for (int time = 0; time < times; time++)
                    slide(along, candidates, worker);
            }
        }
    }
}

/* Slides a line, and estimates the background at its two ends from the contacts next to them. */
IMF_FN void estimate_ends(float ends[2], line along, imf_dst_u32 room, int worker)
{
    const outer_contacts outer = slide(along, room, worker);
    const int end = along.length - 1;
    const int first = 4.0 * outer.second >= along.length ? 0 : outer.second;
    const int last = 4.0 * (end - outer.last_but_one) >= along.length ? end : outer.last_but_one;
    const float at_first = along.first[first * along.step],
                at_last = along.first[last * along.step];
    const float slope = (at_last - at_first) / (float)(last - first);
    const float start = at_first - slope * (float)first;
    if (LANE != 0)
        return;
    ends[0] = start + along.curvature * (float)first * (float)first;
    ends[1] =
        start + (float)end * slope + along.curvature * (float)(end - last) * (float)(end - last);
}

/* The sides and then the diagonals, in ImageJ's order: the corner that each starts in, where 1 is
 * right and 2 is bottom, and its steps along x and y. */
IMF_CONSTANT int corner_lines[8][3] = {{0, 1, 0}, {2, 1, 0},  {0, 0, 1},  {1, 0, 1},
                                       {0, 1, 1}, {1, -1, 1}, {2, 1, -1}, {3, -1, -1}};

IMF_FN line corner_line(imf_dst_f32 surface, int z, int i, curvatures curves)
{
    const int corner = corner_lines[i][0];
    return line_from(surface, corner % 2 * (surface.width - 1), corner / 2 * (surface.height - 1),
                     z, corner_lines[i][1], corner_lines[i][2], curves);
}

IMF_FN void lower_corners(imf_dst_f32 surface, int z, imf_dst_u32 room, curvatures curves)
{
    /* Sliding leaves a line's ends, so four sides can be slid at once. The diagonals cross. */
    BLOCK_SHARED float ends[8][2];
    const bool has_four_sides = surface.width > 1 && surface.height > 1;
    for (int first = 0, count; first < 8; first += count) {
        count = first == 0 && has_four_sides ? 4 : 1;
        for (int i = first + WARP_INDEX; i < first + count; i += BLOCK_WARPS)
            estimate_ends(ends[i], corner_line(surface, z, i, curves), room,
                          z * BLOCK_WARPS + WARP_INDEX);
        block_sync();
    }
    if (THREAD_INDEX != 0)
        return;

    float sums[4] = {0, 0, 0, 0};
    for (int i = 0; i < 8; i++) {
        const int corner = corner_lines[i][0], dx = corner_lines[i][1], dy = corner_lines[i][2];
        sums[corner] += ends[i][0];
        if (!dx || !dy)
            sums[corner + dx + 2 * dy] += ends[i][1];
    }
    for (int corner = 0; corner < 4; corner++) {
        float *point = corner_line(surface, z, 4 + corner, curves).first;
        *point = imf_minf(*point, sums[corner] / 3);
    }
}

IMF_TUNED_KERNEL(PARABOLOID_CORNERS)
{
    lower_corners(surface, tile.z, candidates, curves);
}
