/* ImageJ's watershed, which floods the distance map from its peaks:
 *
 *     watershed.c  lists each object's pixels, gives each a height and a level, and marks those
 *                  that may be peaks
 *     peaks.h      keeps the peaks that stand out as summits, and flattens the rest
 *     flood.h      grows the summits; what they cannot reach without meeting is a cut
 *
 * The last two take each object by itself, since objects have only the greatest distance in common.
 * No region spreads over background, and the flood starts each level in the same direction and runs
 * it until nothing more can change, so neither another object's passes nor a level at which only
 * others have pixels has any effect. */
#ifndef KERNELS_BINARY_WATERSHED_H
#define KERNELS_BINARY_WATERSHED_H

#include <imgfilter/kernel.h>

#define ROOT_TWO 1.41421356f

enum { TOP_LEVEL = 254 };

/* A pixel's state. Background and the frame are 0, and are never written. */
enum {
    CELL_LEVEL = 0xff,        /* 1 to TOP_LEVEL, from the distance */
    CELL_NEIGHBORS_SHIFT = 8, /* a bit for each direction in which the neighbour is set */
    CELL_CANDIDATE = 1 << 16, /* may be a peak */
    CELL_RIM = 1 << 17,       /* touches the background or the frame */
    CELL_LISTED = 1 << 18,    /* is in the region or queue at hand */
    CELL_DONE = 1 << 19,      /* has been searched for a summit */
    CELL_FLATTENED = 1 << 20,
    CELL_SET = 1 << 21, /* is in the result; before the flood, in a summit */
};

/* Pixels are indexes into `heights` and `cells`, as framed_index gives them. */
typedef struct watershed_object {
    const float *heights; /* meaningless on the background */
    uint32_t *cells;
    int32_t stride;
    float order_scale; /* from a height to the integer by which candidates are ordered */
    int32_t area;
    int32_t *pixels, *spare; /* lists with room for `area`; the first comes full, in any order */
} watershed_object;

/* Over objects, whose lists begin at `starts`. */
#define SPLIT_OBJECTS                                                                              \
    split_objects, IMF_BLOCK(32, 1), IMF_TILE(1, 1), (const float *, heights),                     \
        (uint32_t *, cells), (int, stride), (float, order_scale), (const uint32_t *, starts),      \
        (int32_t *, pixels), (int32_t *, spare)

/* Directions count clockwise from up. */
IMF_FN int neighbor_of(int at, int direction, int stride)
{
    const int dx = direction % 4 == 0 ? 0 : direction < 4 ? 1 : -1;
    const int dy = direction % 4 == 2 ? 0 : direction > 2 && direction < 6 ? 1 : -1;
    return at + dy * stride + dx;
}

IMF_FN int opposite(int direction)
{
    return direction ^ 4;
}

IMF_FN int level_of(uint32_t cell)
{
    return (int)(cell & CELL_LEVEL);
}

#endif
