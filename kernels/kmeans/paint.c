/* Draws the clusters. No pass stores labels, so kmeans_paint assigns the pixels once more. */
#include "walk.h"

/* Finds each pixel's colour in one plane. A choice for each cluster vectorises; a lookup would not.
 */
IMF_FN void choose_colors(uint32_t raw[PER_LANE], const walk *w, const batch *b,
                          const uint32_t *colors)
{
    const uint32_t first = colors[w->shortlist[0] * COLOR_AXES];
    FOR_LANE (i)
        raw[i] = first;
    KEEP_LOOP
    for (int entry = 1; entry < w->length; entry++) {
        const int cluster = w->shortlist[entry];
        const uint32_t change = first ^ colors[cluster * COLOR_AXES];
        FOR_LANE (i)
            raw[i] ^= b->cluster[i] == cluster ? change : 0;
    }
}

/* Stores colours in every pixel of the patch if `all`, else in those that have a cluster. */
IMF_FN void store_colors(imf_dst_u8 bytes, imf_type type, int plane, patch p, bool all,
                         const batch *b, const uint32_t raw[PER_LANE])
{
    imf_dst dst = {0, bytes.pitch, 0, 0, 0, 0, type};
    dst.data = IMF_ROW(bytes, p.y, plane) + (int64_t)p.x * imf_type_size(type);
#if IMF_GPU
    dst.data = (char *)IMF_ROW(dst, LANE / PATCH_SIDE, 0) + LANE % PATCH_SIDE * imf_type_size(type);
    FOR_LANE (i) {
        if (all || b->cluster[i] != NO_CLUSTER)
            imf_put_raw(dst, 0, 0, 0, raw[i]);
        dst.data = IMF_ROW(dst, GPU_WARP_SIZE / PATCH_SIDE, 0);
    }
#else
    if (all) {
        FOR_PIXELS (i, column, row)
            imf_put_raw(dst, column, row, 0, raw[i]);
    } else {
        FOR_PIXELS (i, column, row) {
            if (b->cluster[i] != NO_CLUSTER)
                imf_put_raw(dst, column, row, 0, raw[i]);
        }
    }
#endif
}

IMF_TUNED_KERNEL(KMEANS_PAINT)
{
    for (walk w = start_walk(tile, summaries, centers, space); next_patch(&w);) {
        const bool all = all_count(&w);
        batch b;
        if (w.length > 1 || !all)
            assign_patch(&b, &w, image, mask, space.metric.axes);
        KEEP_LOOP
        for (int plane = 0; plane < dst.depth; plane++) {
            uint32_t raw[PER_LANE];
            choose_colors(raw, &w, &b, colors + plane);
            if (dst_type == IMF_U8)
                store_colors(dst, IMF_U8, plane, w.patch, all, &b, raw);
            else if (dst_type == IMF_U16)
                store_colors(dst, IMF_U16, plane, w.patch, all, &b, raw);
            else
                store_colors(dst, IMF_F32, plane, w.patch, all, &b, raw);
        }
    }
}

IMF_FN bool parts_clusters(int label, int neighbour)
{
    return (label != neighbour) & (label != 0) & (neighbour != 0);
}

/* Marks each pixel whose right or lower neighbour is in another cluster: with `high` in the first
 * two planes and `low` in the third, which is white in gray and yellow in colour. */
IMF_POINT_KERNEL(kmeans_outline, (imf_src, src), (imf_src_u16, labels), (imf_dst, dst),
                 (float, low), (float, high))
{
    const int label = IMF_AT(labels, x, y, 0);
    const int right = x + 1 < labels.width ? IMF_AT(labels, x + 1, y, 0) : 0;
    const int below = IMF_AT(labels, x, imf_min(y + 1, labels.height - 1), 0);
    const float color_value = z < 2 ? high : low;
    const uint32_t raw_ink =
        dst.type == IMF_F32 ? imf_float_bits(color_value) : (uint32_t)(int)color_value;
    const uint32_t raw = imf_get_raw(src, x, y, z);
    imf_put_raw(dst, x, y, z,
                parts_clusters(label, right) || parts_clusters(label, below) ? raw_ink : raw);
}
