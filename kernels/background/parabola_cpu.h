/* The search of parabola.h, in loops that vectorise. */
#ifndef KERNELS_BACKGROUND_PARABOLA_CPU_H
#define KERNELS_BACKGROUND_PARABOLA_CPU_H

#include "common/extremes.h"
#include "parabola.h"

IMF_FN candidate_list list_candidates(line along, imf_dst_u32 room, int worker)
{
    candidate_list list = empty_list(room, worker);
    for (int at = 1; at < along.length; at++) {
        const float *point = along.first + at * along.step;
        const float v = *point, after = point[at < along.length - 1 ? along.step : 0];
        const bool is_listed = is_candidate(along, at, point[-along.step], v, after);
        list.places[list.count] = at; /* in any case, since a branch would be mispredicted */
        list.heights[list.count] = (int)imf_float_bits(v);
        list.count += is_listed;
    }
    uint32_t depth = ~ordered_key(IMF_FLOAT_MAX);
    for (int i = 0; i < list.count; i++) {
        const uint32_t key = ~ordered_key(imf_float_from_bits(list.heights[i]));
        depth = key > depth ? key : depth;
    }
    list.lowest = ordered_value(~depth);
    close_list(list, along);
    return list;
}

IMF_FN int next_contact(contact from, candidate_list list, int first, float curvature)
{
    enum { CHUNK = SEARCH_CHUNK / 2 };
    const float lowest = imf_minf(list.lowest, from.height);
    uint32_t best = steepness(IMF_FLOAT_MAX);
    int best_chunk = first;
    for (int chunk = first; chunk < list.count; chunk += CHUNK) {
        uint32_t steepest = 0;
        for (int i = 0; i < CHUNK; i++) {
            const uint32_t key = steepness(slope_to_candidate(from, list, chunk + i, curvature));
            steepest = key > steepest ? key : steepest;
        }
        best_chunk = steepest > best ? chunk : best_chunk;
        best = steepest > best ? steepest : best;
        if (steepness(slope_to(from, list.places[chunk + CHUNK - 1], lowest, curvature)) <= best)
            break;
    }

    /* The first is often the one, and a CPU that predicts so can begin the next search early. */
    if (steepness(slope_to_candidate(from, list, first, curvature)) == best)
        return first;
    int from_end = 0;
    for (int i = 0; i < CHUNK; i++) {
        const float slope = slope_to_candidate(from, list, best_chunk + i, curvature);
        from_end = imf_max(from_end, steepness(slope) == best ? CHUNK - i : 0);
    }
    return best_chunk + CHUNK - from_end;
}

#endif
