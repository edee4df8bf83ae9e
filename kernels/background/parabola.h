/* The search for the points of one line that a parabola touches. parabola_cpu.h and parabola_gpu.h
 * each have list_candidates and next_contact.
 *
 * list_candidates lists the last point, and the inner ones where the line bends down less than the
 * parabola does. NaN and the infinities are passed over.
 *
 * next_contact returns the first candidate with the least slope, of those from `first`. Its search
 * ends where even the line's lowest point would give a greater one. */
#ifndef KERNELS_BACKGROUND_PARABOLA_H
#define KERNELS_BACKGROUND_PARABOLA_H

#include "common/warp.h"
#include "paraboloid.h"

typedef struct line {
    float *first;
    int64_t step;
    int length;
    float curvature;
} line;

/* The points of a line that the parabola may touch: their places, and the bits of their heights. */
typedef struct candidate_list {
    int32_t *places, *heights;
    int count;
    float lowest;
} candidate_list;

IMF_FN candidate_list empty_list(imf_dst_u32 room, int worker)
{
    const candidate_list list = {(int32_t *)IMF_ROW(room, worker, 0),
                                 (int32_t *)IMF_ROW(room, worker, 1), 0, IMF_FLOAT_MAX};
    return list;
}

IMF_FN bool is_candidate(line along, int at, float before, float v, float after)
{
    return imf_is_finite(v) &
           ((at == along.length - 1) | !(v + v - before - after >= 1.999f * along.curvature));
}

/* Ends the list with a chunk that can never be touched. */
IMF_FN void close_list(candidate_list list, line along)
{
    for (int i = LANE; i < SEARCH_CHUNK; i += WARP_SIZE) {
        list.places[list.count + i] = along.length;
        list.heights[list.count + i] = (int)imf_float_bits(IMF_NAN);
    }
    warp_sync();
}

typedef struct contact {
    int place;
    float height;
} contact;

IMF_FN contact candidate_at(candidate_list list, int index)
{
    const contact point = {list.places[index], imf_float_from_bits(list.heights[index])};
    return point;
}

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

/* Lowers every `stride`th point between two contacts, from the `first` after `from`. */
IMF_FN void draw_arc(line along, contact from, contact to, int first, int stride)
{
    if (to.place - from.place <= 1)
        return;
    const float slope = slope_to(from, to.place, to.height, along.curvature);
    const int end = fabsf(slope) < IMF_FLOAT_MAX ? to.place - from.place : 0;
    for (int steps = first; steps < end; steps += stride)
        along.first[(from.place + steps) * along.step] =
            from.height + (float)steps * (slope - (float)steps * along.curvature);
}

#endif
