#include "paraboloid.h"

#include "common/extremes.h"
#include "common/warp.h"

IMF_POINT_KERNEL(paraboloid_start, (imf_src, src), (imf_dst_f32, surface), (float, sign))
{
    IMF_AT(surface, x, y, z) = sign * imf_get(src, x, y, z);
}

IMF_FN float greatest_across(imf_window window, int dy, float sign)
{
    return imf_maxf(imf_maxf(sign * imf_near(window, 0, dy), sign * imf_near(window, -1, dy)),
                    sign * imf_near(window, 1, dy));
}

/* The greatest of 3 x 3 pixels, which removes dust, and what each of its two steps added. */
IMF_WINDOW_KERNEL(paraboloid_raise, (imf_dst_f32, raised), (imf_dst_f32, rises_across),
                  (imf_dst_f32, rises_down), (float, sign))
{
    const float across = greatest_across(window, 0, sign);
    const float greatest = imf_maxf(imf_maxf(across, greatest_across(window, -1, sign)),
                                    greatest_across(window, 1, sign));
    IMF_AT(raised, x, y, z) = greatest;
    IMF_AT(rises_across, x, y, z) = across - sign * imf_near(window, 0, 0);
    IMF_AT(rises_down, x, y, z) = greatest - across;
}

IMF_FN float smooth_across(imf_window window, int dy)
{
    return smooth_three(imf_near(window, -1, dy), imf_near(window, 0, dy), imf_near(window, 1, dy));
}

IMF_WINDOW_KERNEL(paraboloid_smooth, (imf_dst_f32, surface))
{
    IMF_AT(surface, x, y, z) =
        smooth_three(smooth_across(window, -1), smooth_across(window, 0), smooth_across(window, 1));
}

IMF_POINT_KERNEL(paraboloid_subtract, (imf_src, src), (imf_dst, dst), (imf_src_f32, surface),
                 (float, rise), (surface_use, use))
{
    put_result(dst, x, y, z, imf_get(src, x, y, z), IMF_AT(surface, x, y, z) - rise, use);
}

typedef struct line {
    float *first;
    int64_t step;
    int length;
    float curvature;
} line;

/* From (x, y) to the edge of the image. */
IMF_FN line line_from(imf_dst_f32 surface, int x, int y, int dx, int dy, curvatures curves)
{
    const int across = dx > 0 ? surface.width - x : x + 1,
              down = dy > 0 ? surface.height - y : y + 1;
    const int length = !dy ? across : !dx ? down : imf_min(across, down);
    const line found = {&IMF_AT(surface, x, y, 0), dy * (surface.pitch / (int)sizeof(float)) + dx,
                        length, dx && dy ? curves.diagonal : curves.straight};
    return found;
}

/* The points of a line that the parabola may touch: their places, and the bits of their heights. */
typedef struct candidate_list {
    int32_t *places, *heights;
    int count;
    float lowest;
} candidate_list;

/* A warp looks at this many at a time. */
enum { CHUNK = IMF_GPU ? SEARCH_CHUNK : 32 };

/* Lists the last point, and the inner ones where the line bends down less than the parabola does.
 * NaN and the infinities are passed over. A chunk that can never be touched ends the list. */
IMF_FN candidate_list list_candidates(line along, imf_dst_u32 room, int worker)
{
    candidate_list list = {(int32_t *)IMF_ROW(room, worker, 0), (int32_t *)IMF_ROW(room, worker, 1),
                           0, IMF_FLOAT_MAX};
    const int last = along.length - 1;
    for (int start = 1; start <= last; start += WARP_SIZE) {
        const int at = imf_min(start + LANE, last);
        const float *point = along.first + at * along.step;
        const float v = *point,
                    bend = v + v - point[-along.step] - point[at < last ? along.step : 0];
        const bool is_listed = (start + LANE <= last) & imf_is_finite(v) &
                               ((at == last) | !(bend >= 1.999f * along.curvature));
        const int index = list.count + (int)warp_sum_before(is_listed);
        if (is_listed || !IMF_GPU) { /* the CPU would mispredict the test */
            list.places[index] = at;
            list.heights[index] = (int)imf_float_bits(v);
        }
        list.count += (int)warp_sum(is_listed);
    }
    warp_sync();
    uint32_t depth = ~ordered_key(IMF_FLOAT_MAX);
    for (int i = LANE; i < list.count; i += WARP_SIZE) {
        const uint32_t key = ~ordered_key(imf_float_from_bits(list.heights[i]));
        depth = key > depth ? key : depth;
    }
    list.lowest = ordered_value(~warp_max(depth));
    for (int i = LANE; i < CHUNK; i += WARP_SIZE) {
        list.places[list.count + i] = along.length;
        list.heights[list.count + i] = (int)imf_float_bits(IMF_NAN);
    }
    warp_sync();
    return list;
}

typedef struct contact {
    int place;
    float height;
} contact;

/* The slope at `from` of the parabola that also passes through a later point. */
IMF_FN float slope_to(contact from, int place, float height, float curvature)
{
    const float steps = (float)(place - from.place);
    return (height - from.height) / steps + curvature * steps;
}

IMF_FN float slope_to_candidate(contact from, candidate_list list, int index, float curvature)
{
    return slope_to(from, list.places[index], imf_float_from_bits(list.heights[index]), curvature);
}

/* Rises as the slope falls. Every slope that is no use has the same one. */
IMF_FN uint32_t steepness(float slope)
{
    const uint32_t bits = imf_float_bits(imf_minf(IMF_FLOAT_MAX, slope) + 0.0f);
    return bits ^ (~(uint32_t)((int32_t)bits >> 31) >> 1);
}

/* Returns the first candidate with the least slope, of those from `first`. The search ends where
 * even the line's lowest point would give a greater one. */
IMF_FN int next_contact(contact from, candidate_list list, int first, float curvature)
{
    const float lowest = imf_minf(list.lowest, from.height);
    uint32_t best = steepness(IMF_FLOAT_MAX);
    int best_chunk = first;
    for (int chunk = first; chunk < list.count; chunk += CHUNK) {
        uint32_t own = 0;
        for (int i = 0; i < CHUNK / WARP_SIZE; i++) {
            const int index = chunk + i * WARP_SIZE + LANE;
            const uint32_t key = steepness(slope_to_candidate(from, list, index, curvature));
            own = key > own ? key : own;
        }
        const uint32_t steepest = warp_max(own);
        best_chunk = steepest > best ? chunk : best_chunk;
        best = steepest > best ? steepest : best;
        if (steepness(slope_to(from, list.places[chunk + CHUNK - 1], lowest, curvature)) <= best)
            break;
    }

    /* The first is often the one, and a CPU that predicts so can begin the next search early. */
    if (!IMF_GPU && steepness(slope_to_candidate(from, list, first, curvature)) == best)
        return first;
    int from_end = 0;
    for (int i = 0; i < CHUNK / WARP_SIZE; i++) {
        const int offset = i * WARP_SIZE + LANE;
        const float slope = slope_to_candidate(from, list, best_chunk + offset, curvature);
        from_end = imf_max(from_end, steepness(slope) == best ? CHUNK - offset : 0);
    }
    return best_chunk + CHUNK - (int)warp_max(from_end);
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
    for (int index = 0; index < list.count; index++) {
        index = next_contact(from, list, index, along.curvature);
        const contact to = {list.places[index], imf_float_from_bits(list.heights[index])};
        const float slope = slope_to(from, to.place, to.height, along.curvature);
        const int end = fabsf(slope) < IMF_FLOAT_MAX ? to.place - from.place : 0;
        for (int steps = 1 + LANE; steps < end; steps += WARP_SIZE)
            along.first[(from.place + steps) * along.step] =
                from.height + (float)steps * (slope - (float)steps * along.curvature);
        outer.second = from.place == 0 ? to.place : outer.second;
        outer.last_but_one = from.place;
        from = to;
    }
    warp_sync();
    return outer;
}

/* Diagonals are numbered by where they start: along the top row, and then down a side. */
IMF_FN line numbered_line(imf_dst_f32 surface, int direction, int number, curvatures curves)
{
    if (direction == ALONG_ROWS)
        return line_from(surface, 0, number, 1, 0, curves);
    const int dx = direction == ALONG_COLUMNS ? 0 : direction == DOWN_RIGHT ? 1 : -1;
    const int side = dx > 0 ? 0 : surface.width - 1, below = imf_max(number - surface.width + 1, 0);
    return line_from(surface, below ? side : number, below, dx, 1, curves);
}

IMF_TUNED_KERNEL(PARABOLOID_SLIDE)
{
    /* On the CPU a worker takes the lines that share cache lines. */
    enum { CACHE_LINE_FLOATS = 16 };
    const int run = IMF_GPU ? 1 : CACHE_LINE_FLOATS;
    const int count = line_count(surface.width, surface.height, direction);
    for (int worker = tile.x0 + WARP_INDEX; worker < tile.x1; worker += BLOCK_WARPS) {
        for (int first = worker * run; first < count; first += candidates.height * run) {
            for (int number = first; number < imf_min(first + run, count); number++) {
                /* ImageJ slides one diagonal twice, which can round it otherwise. */
                const int times = direction == DOWN_LEFT && number == surface.width - 1 ? 2 : 1;
                for (int time = 0; time < times; time++)
                    slide(numbered_line(surface, direction, number, curves), candidates, worker);
            }
        }
    }
}

/* Slides a line, and estimates the background at its two ends from the contacts next to them. */
IMF_FN void estimate_ends(float ends[2], line along, imf_dst_u32 room)
{
    const outer_contacts outer = slide(along, room, 0);
    const int end = along.length - 1;
    const int first = 4.0 * outer.second >= along.length ? 0 : outer.second;
    const int last = 4.0 * (end - outer.last_but_one) >= along.length ? end : outer.last_but_one;
    const float at_first = along.first[first * along.step],
                at_last = along.first[last * along.step];
    const float slope = (at_last - at_first) / (float)(last - first);
    const float start = at_first - slope * (float)first;
    ends[0] = start + along.curvature * (float)first * (float)first;
    ends[1] =
        start + (float)end * slope + along.curvature * (float)(end - last) * (float)(end - last);
    warp_sync();
}

/* The sides and then the diagonals, in ImageJ's order: the corner that each starts in, where 1 is
 * right and 2 is bottom, and its steps along x and y. */
IMF_CONSTANT int corner_lines[8][3] = {{0, 1, 0}, {2, 1, 0},  {0, 0, 1},  {1, 0, 1},
                                       {0, 1, 1}, {1, -1, 1}, {2, 1, -1}, {3, -1, -1}};

IMF_TUNED_KERNEL(PARABOLOID_CORNERS)
{
    (void)tile;
    const int xs[] = {0, surface.width - 1}, ys[] = {0, surface.height - 1};
    float sums[4] = {0, 0, 0, 0};
    for (int i = 0; i < 8; i++) {
        const int corner = corner_lines[i][0], dx = corner_lines[i][1], dy = corner_lines[i][2];
        float ends[2];
        estimate_ends(ends, line_from(surface, xs[corner % 2], ys[corner / 2], dx, dy, curves),
                      candidates);
        sums[corner] += ends[0];
        if (!dx || !dy)
            sums[corner + dx + 2 * dy] += ends[1];
    }
    for (int corner = 0; corner < 4 && LANE == 0; corner++) {
        float *point = &IMF_AT(surface, xs[corner % 2], ys[corner / 2], 0);
        *point = imf_minf(*point, sums[corner] / 3);
    }
}
