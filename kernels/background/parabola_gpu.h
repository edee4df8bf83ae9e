/* The search of parabola.h, by one warp. */
#ifndef KERNELS_BACKGROUND_PARABOLA_GPU_H
#define KERNELS_BACKGROUND_PARABOLA_GPU_H

#include "common/extremes.h"
#include "parabola.h"

/* The outer lanes only load the neighbours of the others, so that each point is loaded about once.
 */
IMF_FN candidate_list list_candidates(line along, imf_dst_u32 room, int worker)
{
    enum { INNER_LANES = WARP_SIZE - 2, LOADS = 4 };
    candidate_list list = empty_list(room, worker);
    const unsigned last = along.length - 1;
    for (unsigned start = 0; start < last; start += LOADS * INNER_LANES) {
        float loaded[LOADS];
        IMF_UNROLL
        for (int i = 0; i < LOADS; i++)
            loaded[i] = along.first[min(start + i * INNER_LANES + LANE, last) * along.step];
        IMF_UNROLL
        for (int i = 0; i < LOADS; i++) {
            const unsigned at = start + i * INNER_LANES + LANE;
            const float v = loaded[i];
            const float before = __shfl_up_sync(~0u, v, 1), after = __shfl_down_sync(~0u, v, 1);
            const bool is_listed = LANE >= 1 && LANE <= INNER_LANES && at <= last &&
                                   is_candidate(along, at, before, v, after);
            warp_append(list.heights, list.count, is_listed, imf_float_bits(v));
            list.count = warp_append(list.places, list.count, is_listed, at);
            list.lowest = is_listed ? fminf(list.lowest, v) : list.lowest;
        }
    }
    list.lowest = ordered_value(~warp_max(~ordered_key(list.lowest)));
    close_list(list, along);
    return list;
}

IMF_FN int next_contact(contact from, candidate_list list, int first, float curvature)
{
    const float lowest = imf_minf(list.lowest, from.height);
    uint32_t own = steepness(IMF_FLOAT_MAX), best = own;
    int own_index = first;
    for (int chunk = first; chunk < list.count; chunk += SEARCH_CHUNK) {
        const int farthest = list.places[chunk + SEARCH_CHUNK - 1];
        contact points[SEARCH_CHUNK / WARP_SIZE];
        IMF_UNROLL
        for (int i = 0; i < SEARCH_CHUNK / WARP_SIZE; i++)
            points[i] = candidate_at(list, chunk + i * WARP_SIZE + LANE);
        IMF_UNROLL
        for (int i = 0; i < SEARCH_CHUNK / WARP_SIZE; i++) {
            const uint32_t key =
                steepness(slope_to(from, points[i].place, points[i].height, curvature));
            own_index = key > own ? chunk + i * WARP_SIZE + LANE : own_index;
            own = max(own, key);
        }
        best = warp_max(own);
        if (steepness(slope_to(from, farthest, lowest, curvature)) <= best)
            break;
    }
    return (int)~warp_max(own == best ? ~own_index : 0);
}

/* Under a smooth line the parabola touches one candidate after another, and a search for each would
 * be most of the work. Bit i says that the contact after candidate `first` + i is the next one. */
struct sure_steps {
    int first;
    uint32_t bits;
};

/* Each lane shows, without dividing, that no later candidate has less than the slope to its next.
 * Rounding keeps order, so it is enough that a rise be at least `needed` for each step. */
IMF_FN sure_steps find_sure_steps(candidate_list list, int first, float curvature)
{
    enum { GROUP = 16 };
    const contact from = candidate_at(list, first + LANE);
    const contact next = candidate_at(list, first + LANE + 1);
    const float slope = slope_to(from, next.place, next.height, curvature);
    float spare = fabsf(slope) < IMF_FLOAT_MAX ? 0 : -1;
    for (int group = (first + 2) & -4; group < list.count; group += GROUP) {
        __align__(16) int places[GROUP], heights[GROUP];
        IMF_UNROLL
        for (int i = 0; i < GROUP; i += 4) {
            *(int4 *)&places[i] = *(const int4 *)&list.places[group + i];
            *(int4 *)&heights[i] = *(const int4 *)&list.heights[group + i];
        }
        IMF_UNROLL
        for (int i = 0; i < GROUP; i++) {
            const float steps = (float)(places[i] - from.place);
            const float needed = __fsub_ru(slope, curvature * steps);
            const float over = fmaf(-needed, steps, imf_float_from_bits(heights[i]) - from.height);
            if (places[i] > next.place)
                spare = fminf(spare, over);
        }
        const int farthest = max(places[GROUP - 1], next.place);
        if (!warp_any(spare == 0 && !(slope_to(from, farthest, list.lowest, curvature) >= slope)))
            break;
    }
    return {first, __ballot_sync(~0u, spare == 0)};
}

/* Takes what sure steps there are from candidate `index`, and returns the one that they lead to.
 * New ones are sought if the step to `index` was a short one. */
IMF_FN int take_sure_steps(sure_steps *sure, line along, candidate_list list, int index,
                           bool was_short)
{
    if (index - sure->first >= WARP_SIZE) {
        if (!was_short)
            return index;
        *sure = find_sure_steps(list, index, along.curvature);
    }
    const int count = __clz(__brev(~(sure->bits >> (index - sure->first))));
    if (LANE < count)
        draw_arc(along, candidate_at(list, index + LANE), candidate_at(list, index + LANE + 1), 1,
                 1);
    return index + count;
}

#endif
