/* The kernels of watershed.h, in running order. Those that take `pending`, `list` and `tally` work
 * in rounds, and gather there the voxels of the next. */
#include "watershed.h"

#include "common/union_find.h"

/* Returns a bit for each step that leads to a neighbour. */
IMF_FN uint32_t neighbors_of(voxel v, imf_src_u32 bits, volume_size size)
{
    const int first = v.x - 1;
    uint32_t found = 0;
    IMF_UNROLL
    for (int i = 0; i < 9; i++) {
        const int dy = i % 3 - 1, dz = i / 3 - 1, row = v.row + dz * size.height + dy;
        if ((uint32_t)(v.y + dy) >= (uint32_t)size.height ||
            (uint32_t)(v.z + dz) >= (uint32_t)size.depth)
            continue;
        const uint32_t *words = &BITS_WORD(bits, first >> 5, row);
        found |= (uint32_t)(((uint64_t)words[1] << 32 | words[0]) >> (first & 31) & 7) << 3 * i;
    }
    return found & ~(1u << OWN_STEP);
}

IMF_FN void add_neighbor(uint32_t *pending, voxel_word *list, round_tally *tally, volume_size size,
                         voxel v, neighbor_step step)
{
    const int x = v.x + step.dx;
    add_to_set(pending, list, tally, word_of_voxel(size, x, v.row + step.rows), 1u << (x & 31));
}

IMF_FN int32_t relief_at(const uint32_t *relief, int index)
{
    return (int32_t)load_shared_word(&relief[index]);
}

enum { SUPPLY_EXTENSIONS = 4 };

/* A voxel's supply names the voxel that its level came from, and in its high half the lowest height
 * on the way there. Whatever level that voxel reaches later may be taken too, up to that height. */
IMF_FN uint64_t supply_from(int source, int32_t pass)
{
    return (uint64_t)pass << 32 | (uint32_t)source;
}

IMF_FN int source_of(uint64_t supply)
{
    return (int32_t)supply;
}

IMF_FN int32_t pass_of(uint64_t supply)
{
    return (int32_t)(supply >> 32);
}

/* Returns the supply of one that has `supply`, and takes over that of its source. */
IMF_FN uint64_t extend_supply(const uint64_t *supplies, uint64_t supply)
{
    const uint64_t further = load_shared_word64(&supplies[source_of(supply)]);
    return supply_from(source_of(further), imf_min(pass_of(supply), pass_of(further)));
}

/* The relief starts at what one round would make of the heights less the tolerance. */
VOXEL_KERNEL(start_relief, (const neighbor_step *, steps), (const int32_t *, heights),
             (int, tolerance), (int32_t *, relief), (uint64_t *, supplies))
{
    int32_t highest = heights[v.index];
    for (uint32_t next = neighbors_of(v, bits, size); next; next &= next - 1)
        highest = imf_max(highest, heights[v.index + steps[lowest_bit(next)].indices]);
    relief[v.index] = imf_min(heights[v.index], highest - tolerance);
    supplies[v.index] = supply_from(v.index, heights[v.index]);
}

/* A voxel takes the best level that its neighbours offer, and calls up those that may gain from it.
 * Levels only ever rise, so one that is read too early does no harm.
 *
 * Along a tapering object, each of many peaks sends its level after that of the one before. So a
 * voxel also asks the source of its level for a newer one, which doubles its reach each time. */
VOXEL_KERNEL(raise_relief, (const neighbor_step *, steps), (const int32_t *, heights),
             (uint32_t *, relief), (uint64_t *, supplies), (uint32_t *, pending),
             (voxel_word *, list), (round_tally *, tally))
{
    const int32_t before = relief_at(relief, v.index), height = heights[v.index];
    if (before == height)
        return;
    const uint32_t neighbors = neighbors_of(v, bits, size);
    int32_t level = before;
    int giver = v.index;
    for (uint32_t next = neighbors; next; next &= next - 1) {
        const int other = v.index + steps[lowest_bit(next)].indices;
        const int32_t offered = relief_at(relief, other);
        giver = offered > level ? other : giver;
        level = imf_max(level, offered);
    }
    if (level == before)
        return;

    uint64_t supply = supply_from(giver, height);
    for (int i = 0; i < SUPPLY_EXTENSIONS && level < height; i++) {
        const uint64_t longer = extend_supply(supplies, supply);
        const int32_t offered = imf_min(relief_at(relief, source_of(longer)), pass_of(longer));
        if (offered < level || longer == supply)
            break;
        supply = longer;
        level = offered;
    }
    level = imf_min(level, height);
    store_shared_word64(&supplies[v.index], supply);
    store_shared_word(&relief[v.index], (uint32_t)level);
    for (uint32_t next = neighbors; next; next &= next - 1) {
        const neighbor_step step = steps[lowest_bit(next)];
        const int other = v.index + step.indices;
        if (relief_at(relief, other) < imf_min(level, heights[other]))
            add_neighbor(pending, list, tally, size, v, step);
    }
}

/* Each voxel also becomes a set of its own. */
VOXEL_KERNEL(find_slopes, (const neighbor_step *, steps), (const int32_t *, relief),
             (uint64_t *, ways), (uint32_t *, parents))
{
    uint32_t next = neighbors_of(v, bits, size);
    while (next && relief[v.index + steps[lowest_bit(next)].indices] <= relief[v.index])
        next &= next - 1;
    ways[v.index] = next ? ON_A_SLOPE : 0;
    parents[v.index] = v.index;
}

/* Finds the ways of one step, whose voxels make the first round. */
VOXEL_KERNEL(enter_plateaus, (const neighbor_step *, steps), (const int32_t *, relief),
             (uint64_t *, ways), (uint32_t *, pending), (voxel_word *, list),
             (round_tally *, tally))
{
    if (load_shared_word64(&ways[v.index]) == ON_A_SLOPE)
        return;
    uint64_t best = 0;
    for (uint32_t next = neighbors_of(v, bits, size); next; next &= next - 1) {
        const neighbor_step step = steps[lowest_bit(next)];
        const int other = v.index + step.indices;
        if (relief[other] == relief[v.index] && load_shared_word64(&ways[other]) == ON_A_SLOPE &&
            ON_A_SLOPE - step.length > best)
            best = ON_A_SLOPE - step.length;
    }
    if (best == 0)
        return;
    raise_to64(&ways[v.index], best);
    raise_to64(&tally->best, best);
    add_neighbor(pending, list, tally, size, v, steps[OWN_STEP]);
}

/* Dijkstra's algorithm, for many voxels at once: no step can improve a way above `settled`. Such a
 * voxel offers its way to its neighbours, once, and any other waits. */
VOXEL_KERNEL(cross_plateaus, (const neighbor_step *, steps), (const int32_t *, relief),
             (uint64_t, settled), (uint64_t *, ways), (uint32_t *, pending), (voxel_word *, list),
             (round_tally *, tally))
{
    const uint64_t way = load_shared_word64(&ways[v.index]);
    if (way <= settled) {
        raise_to64(&tally->best, way);
        add_neighbor(pending, list, tally, size, v, steps[OWN_STEP]);
        return;
    }
    for (uint32_t next = neighbors_of(v, bits, size); next; next &= next - 1) {
        const neighbor_step step = steps[lowest_bit(next)];
        const int other = v.index + step.indices;
        if (relief[other] != relief[v.index] ||
            load_shared_word64(&ways[other]) >= way - step.length)
            continue;
        raise_to64(&ways[other], way - step.length);
        raise_to64(&tally->best, way - step.length);
        add_neighbor(pending, list, tally, size, v, step);
    }
}

/* Returns the step to the steepest neighbour, and the first of equals. */
IMF_FN int steepest_step(const neighbor_step *steps, const int32_t *relief, uint32_t neighbors)
{
    int best = OWN_STEP;
    int64_t rise = 0, run = 1;
    for (; neighbors; neighbors &= neighbors - 1) {
        const neighbor_step step = steps[lowest_bit(neighbors)];
        const int64_t gain = (int64_t)relief[step.indices] - relief[0];
        if (gain * run > rise * step.length) {
            best = lowest_bit(neighbors);
            rise = gain;
            run = step.length;
        }
    }
    return best;
}

/* Returns the first step along a shortest way. */
IMF_FN int step_across_plateau(const neighbor_step *steps, const int32_t *relief,
                               const uint64_t *ways, uint32_t neighbors)
{
    for (; neighbors; neighbors &= neighbors - 1) {
        const neighbor_step step = steps[lowest_bit(neighbors)];
        if (relief[step.indices] == relief[0] && ways[step.indices] == ways[0] + step.length)
            return lowest_bit(neighbors);
    }
    return OWN_STEP;
}

/* Unites each voxel with the one that it points at, and the voxels of a seed with each other. The
 * sets are then the regions, and their roots the regions' first voxels. */
VOXEL_KERNEL(join_regions, (const neighbor_step *, steps), (const int32_t *, relief),
             (const uint64_t *, ways), (uint32_t *, parents))
{
    const forest regions = forest_of(parents, sizeof *parents);
    const uint32_t neighbors = neighbors_of(v, bits, size);
    if (ways[v.index] != 0) {
        const int step =
            ways[v.index] == ON_A_SLOPE
                ? steepest_step(steps, relief + v.index, neighbors)
                : step_across_plateau(steps, relief + v.index, ways + v.index, neighbors);
        unite(regions, v.index, v.index + steps[step].indices);
        return;
    }
    for (uint32_t next = neighbors & ((1u << OWN_STEP) - 1); next; next &= next - 1) {
        const int other = v.index + steps[lowest_bit(next)].indices;
        if (ways[other] == 0)
            unite(regions, v.index, other);
    }
}

/* `roots` and `counts` have a word for each of the mask's, and start at 0. */
VOXEL_KERNEL(mark_regions, (uint32_t *, parents), (uint32_t *, roots), (uint32_t *, counts))
{
    if (point_at_root(forest_of(parents, sizeof *parents), v.index) != (uint32_t)v.index)
        return;
    set_shared_bits(&roots[word_of_voxel(size, v.x, v.row)], 1u << (v.x & 31));
    imf_atomic_add(&counts[word_of_voxel(size, v.x, v.row)], 1);
}

/* `earlier` counts the roots before each word. */
VOXEL_KERNEL(paint_regions, (const uint32_t *, parents), (const uint32_t *, roots),
             (const uint32_t *, earlier), (imf_dst, dst))
{
    const int x = (int)(parents[v.index] % size.width), row = (int)(parents[v.index] / size.width);
    const uint32_t word = word_of_voxel(size, x, row);
    const uint32_t label = earlier[word] + count_bits(roots[word] & bits_before(x >> 5, x + 1));
    imf_put_raw(dst, v.x, v.row, 0, dst.type == IMF_F32 ? imf_float_bits((float)label) : label);
}
