/* The squared distance separates into a pass along each axis. Background cuts a line into stretches
 * that do not affect each other, so each kernel runs over the first voxels of the stretches.
 *
 * Along y and z each voxel offers a parabola, and the result is their lower envelope, found in
 * linear time with a stack (Maurer, Qi and Raghavan, 2003). */
#include "distance.h"

#define NO_BACKGROUND 0xffffffffu

/* Writes how many columns lie between each voxel and the nearest background in its row. */
VOXEL_KERNEL(distance_along_x, (imf_dst_u32, columns))
{
    int end = v.x + 1;
    while (bit_at(bits, end, v.row))
        end++;
    for (int at = v.x; at < end; at++) {
        const uint32_t left = v.x > 0 ? (uint32_t)(at - v.x + 1) : NO_BACKGROUND;
        const uint32_t right = end < size.width ? (uint32_t)(end - at) : NO_BACKGROUND;
        IMF_AT(columns, at, v.row, 0) = left < right ? left : right;
    }
}

/* A stretch of foreground along y or z. Its voxels are counted from 0. */
typedef struct stretch {
    voxel first;
    int length;
    int row_step, index_step;
    bool has_background_before, has_background_after;
    int64_t side_square;
    /* The pass before left its results in `squares`, or if that is NULL in `columns`. */
    const int64_t *squares;
    imf_src_u32 columns;
    int64_t column_square;
    uint32_t *stack; /* in the stretch's own elements of an array */
    int stack_size;
} stretch;

IMF_FN int index_in(const stretch *s, int i)
{
    return s->first.index + i * s->index_step;
}

IMF_FN int row_in(const stretch *s, int i)
{
    return s->first.row + i * s->row_step;
}

/* `room` is the number of voxels from `v` to the end of its line. */
IMF_FN stretch stretch_from(voxel v, imf_src_u32 bits, int row_step, int width, int room)
{
    stretch s;
    memset(&s, 0, sizeof s);
    s.first = v;
    s.row_step = row_step;
    s.index_step = row_step * width;
    s.length = 1;
    while (s.length < room && bit_at(bits, v.x, row_in(&s, s.length)))
        s.length++;
    s.has_background_after = s.length < room;
    return s;
}

/* The vertex of a voxel's parabola. */
typedef struct parabola {
    int at;
    int64_t square;
} parabola;

IMF_FN parabola parabola_at(const stretch *s, int i)
{
    parabola p = {i, FAR_SQUARE};
    if (s->squares) {
        p.square = s->squares[index_in(s, i)];
        return p;
    }
    const int64_t columns = IMF_AT(s->columns, s->first.x, row_in(s, i), 0);
    if (columns != NO_BACKGROUND)
        p.square = s->column_square * columns * columns;
    return p;
}

IMF_FN parabola stacked(const stretch *s, int place)
{
    return parabola_at(s, (int)s->stack[index_in(s, place)]);
}

IMF_FN int64_t height_at(const stretch *s, parabola p, int i)
{
    return p.square + s->side_square * (i - p.at) * (i - p.at);
}

/* Returns whether the middle of three parabolas is nowhere the lowest. */
IMF_FN bool is_hidden(const stretch *s, parabola a, parabola b, parabola c)
{
    const int64_t middle = height_at(s, b, 0);
    return (__int128)(middle - height_at(s, a, 0)) * (c.at - b.at) >=
           (__int128)(height_at(s, c, 0) - middle) * (b.at - a.at);
}

IMF_FN void stack_envelope(stretch *s)
{
    parabola below = {0, 0}, top = {0, 0};
    for (int i = 0; i < s->length; i++) {
        const parabola next = parabola_at(s, i);
        if (next.square == FAR_SQUARE)
            continue;
        while (s->stack_size >= 2 && is_hidden(s, below, top, next)) {
            top = below;
            if (--s->stack_size >= 2)
                below = stacked(s, s->stack_size - 2);
        }
        s->stack[index_in(s, s->stack_size++)] = i;
        below = top;
        top = next;
    }
}

IMF_FN int64_t lesser(int64_t a, int64_t b)
{
    return b < a ? b : a;
}

/* Returns the result for voxel `i`. The calls go from the stretch's last voxel to its first. */
IMF_FN int64_t square_at(stretch *s, int i)
{
    int64_t least = FAR_SQUARE;
    if (s->stack_size > 0)
        least = height_at(s, stacked(s, s->stack_size - 1), i);
    for (; s->stack_size >= 2; s->stack_size--) {
        const int64_t below = height_at(s, stacked(s, s->stack_size - 2), i);
        if (below > least)
            break;
        least = below;
    }
    const parabola before = {-1, 0}, after = {s->length, 0};
    if (s->has_background_before)
        least = lesser(least, height_at(s, before, i));
    if (s->has_background_after)
        least = lesser(least, height_at(s, after, i));
    return least;
}

VOXEL_KERNEL(distance_along_y, (side_squares, sides), (imf_src_u32, columns), (uint32_t *, stack),
             (int64_t *, squares))
{
    stretch s = stretch_from(v, bits, 1, size.width, size.height - v.y);
    s.has_background_before = v.y > 0;
    s.side_square = sides.y;
    s.columns = columns;
    s.column_square = sides.x;
    s.stack = stack;
    stack_envelope(&s);
    for (int i = s.length - 1; i >= 0; i--)
        squares[index_in(&s, i)] = square_at(&s, i);
}

/* Writes floats in the image's unit, of which `shortest_side` is a length; or if that is 0, whole
 * units rounded down. */
VOXEL_KERNEL(distance_along_z, (side_squares, sides), (const int64_t *, squares),
             (uint32_t *, stack), (double, shortest_side), (imf_dst_u32, distances))
{
    stretch s = stretch_from(v, bits, size.height, size.width, size.depth - v.z);
    s.has_background_before = v.z > 0;
    s.side_square = sides.z;
    s.squares = squares;
    s.stack = stack;
    stack_envelope(&s);
    for (int i = s.length - 1; i >= 0; i--) {
        const int64_t square = square_at(&s, i);
        uint32_t *out = &IMF_AT(distances, v.x, row_in(&s, i), 0);
        if (shortest_side == 0)
            *out = (uint32_t)integer_root(lesser(square, FAR_SQUARE - 1));
        else if (square == FAR_SQUARE)
            *out = imf_float_bits(IMF_INFINITY);
        else
            *out = imf_float_bits(
                (float)(sqrt((double)square) / UNITS_IN_SHORTEST_SIDE * shortest_side));
    }
}
