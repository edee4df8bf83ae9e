/* A step of Lloyd's algorithm. kmeans_tally assigns the points and adds each patch's share of each
 * cluster to the exact sums; a patch with a shortlist of one is settled from its summary, unread.
 * kmeans_update then moves the centres to the means. */
#include "exact_sum.h"
#include "walk.h"

/* The place where a tile adds up its sums. GPU blocks share a few copies of the sums, which spreads
 * their atomics. A tile on the CPU has its own, opened a cluster at a time, and adds them in when
 * it is done. */
typedef struct tile_sums {
    uint64_t *words;
    uint8_t *opened;
} tile_sums;

#if IMF_GPU

IMF_FN tile_sums open_tile_sums(imf_tile, uint64_t *sums, int copies, int k)
{
    const tile_sums own = {sums + (blockIdx.x + blockIdx.y * 5 & copies - 1) * k * CLUSTER_WORDS,
                           0};
    return own;
}

IMF_FN void add_to_tile_sums(tile_sums own, int cluster, slot_sums sums)
{
    FOR_SLOTS (slot) {
        const addend a = addend_of(sums.held[0], slot);
        if (a.amount)
            imf_atomic_add64(&own.words[cluster * CLUSTER_WORDS + a.word], a.amount);
    }
}

IMF_FN void close_tile_sums(tile_sums, uint64_t *, int)
{
}

#else

IMF_FN tile_sums open_tile_sums(imf_tile tile, const uint64_t *sums, int copies, int k)
{
    (void)sums, (void)copies;
    uint64_t *words = (uint64_t *)((char *)tile.scratch + shortlist_bytes(k));
    return (tile_sums){words, memset(words + k * CLUSTER_WORDS, 0, k)};
}

IMF_FN void add_to_tile_sums(tile_sums own, int cluster, slot_sums sums)
{
    uint64_t *words = own.words + cluster * CLUSTER_WORDS;
    if (!own.opened[cluster])
        memset(words, 0, CLUSTER_WORDS * sizeof *words);
    own.opened[cluster] = true;
    FOR_SLOTS (slot) {
        const addend a = addend_of(sums.held[slot], slot);
        words[a.word] += a.amount;
    }
}

IMF_FN void close_tile_sums(tile_sums own, uint64_t *sums, int k)
{
    for (int cluster = 0; cluster < k; cluster++) {
        const int first = cluster * CLUSTER_WORDS;
        for (int word = first; own.opened[cluster] && word < first + CLUSTER_WORDS; word++)
            if (own.words[word])
                imf_atomic_add64(&sums[word], own.words[word]);
    }
}

#endif

/* Returns what sum_members would give for a patch that belongs to one cluster. */
IMF_FN slot_sums sum_whole_patch(const walk *w, int cluster, int axes, int offsets)
{
    const patch_summary *summary = w->summary;
    const point_metric metric = w->space.metric;
    const float count = summary->sums[SLOT_COUNT];
    float error = summary->sums[SLOT_ERROR];
    FOR_AXES (axis, metric.axes) {
        const float gap =
            halfway(summary->low[axis], summary->high[axis]) - IMF_AT(w->centers, cluster, axis, 0);
        const float growth = gap * fmaf(count, gap, 2 * summary->sums[axis]);
        error = fmaf(axis < COLOR_AXES ? 1 : metric.position_weight, growth, error);
    }
    slot_sums sums = {{0}};
    FOR_SLOTS (slot) {
        if (slot >= AXES) {
            SLOT_OF(sums, slot) = slot == SLOT_COUNT ? count : imf_maxf(0, error);
        } else if (has_axis(axes, slot)) {
            const float origin = has_axis(offsets, slot) ? IMF_AT(w->centers, cluster, slot, 0) : 0;
            const float gap = halfway(summary->low[slot], summary->high[slot]) - origin;
            SLOT_OF(sums, slot) = fmaf(count, gap, summary->sums[slot]);
        }
    }
    return sums;
}

IMF_TUNED_KERNEL(KMEANS_TALLY)
{
    const int axes = summed.metric.axes, offsets = same_colors ? offset_axes(space) : 0;
    const tile_sums own = open_tile_sums(tile, sums, copies, centers.width);
    walk w = start_walk(tile, summaries, centers, space);
    /* On a GPU each group settles its own patch if it can, before the warp walks over the rest. */
    if (IMF_GPU && w.own_length == 1 && same_colors) {
        add_to_tile_sums(own, w.shortlist[0], sum_whole_patch(&w, w.shortlist[0], axes, offsets));
        w.own_length = 0;
    }
    while (next_patch(&w)) {
        if (!IMF_GPU && w.length == 1 && same_colors) {
            add_to_tile_sums(own, w.shortlist[0],
                             sum_whole_patch(&w, w.shortlist[0], axes, offsets));
            continue;
        }
        batch b;
        assign_patch(&b, &w, image, mask, axes);
        if (!same_colors) {
            summed.lab = false;
            load_colors(&b, image, w.patch, summed);
        }
        for (int entry = 0; entry < w.length; entry++) {
            const int cluster = w.shortlist[entry];
            if (!has_members(&b, cluster))
                continue;
            const slot_sums found =
                sum_members(&b, cluster, point_in(centers, cluster, offsets), axes);
            if (LANE < GROUP_LANES)
                add_to_tile_sums(own, cluster, found);
        }
    }
    close_tile_sums(own, sums, centers.width);
}

IMF_FN void collect_words(uint64_t words[CLUSTER_WORDS], uint64_t *first_copy, int copies, int k)
{
    FOR_BLOCK (word, CLUSTER_WORDS) {
        uint64_t total = 0;
        for (int copy = 0; copy < copies; copy++)
            total += first_copy[copy * k * CLUSTER_WORDS + word];
        for (int copy = 0; copy < copies; copy++)
            first_copy[copy * k * CLUSTER_WORDS + word] = 0;
        words[word] = total;
    }
}

IMF_TUNED_KERNEL(KMEANS_UPDATE)
{
    BLOCK_SHARED uint64_t words[CLUSTER_WORDS];
    for (int cluster = tile.x0; cluster < tile.x1; cluster++) {
        collect_words(words, sums + cluster * CLUSTER_WORDS, copies, centers.width);
        block_sync();
        const double pixels = sum_of(words, SLOT_COUNT);
        FOR_BLOCK (axis, AXES) {
            const double origin = has_axis(offsets, axis) ? IMF_AT(centers, cluster, axis, 0) : 0;
            const double mean = pixels > 0 ? origin + sum_of(words, axis) / pixels : 0;
            totals[cluster].mean[axis] = mean;
            IMF_AT(next, cluster, axis, 0) = pixels == 0 && axis == 0 ? EMPTY_CENTER : (float)mean;
        }
        if (THREAD_INDEX == 0) {
            totals[cluster].pixels = pixels;
            totals[cluster].error = sum_of(words, SLOT_ERROR);
        }
    }
}
