#include "layers.h"

#include "random.h"

/* Gives a layer the pixels that it takes from this slice. Launched over the slice's area. `counted`
 * starts as zeros; `alpha` and `selection` are read only if `has_` says so. */
IMF_KERNEL(kmeans_fill_layer, (imf_src, src), (imf_src, alpha), (int, has_alpha),
           (imf_src_u8, selection), (int, has_selection), (layering, plan), (int, slice),
           (int, layer), (imf_dst, layers), (imf_dst_u8, counted))
{
    const int column = x - plan.area.x, row = layer * plan.stride + (y - plan.area.y);
    const uint64_t random = random_at(plan.seed, (uint64_t)row * plan.area.width + column) >> 32;

    /* The stack is layers * slices long: a layer's stretch is `slices`, and a slice `layers`. */
    const uint64_t place = (uint64_t)layer * plan.slices + (random * plan.slices >> 32);
    if (place - (uint64_t)slice * plan.layers >= (uint64_t)plan.layers)
        return;
    for (int color = 0; color < src.depth; color++)
        imf_put_raw(layers, column, row, color, imf_get_raw(src, x, y, color));
    IMF_AT(counted, column, row, 0) = (!has_alpha || imf_get(alpha, x, y, 0) > 0) &&
                                      (!has_selection || IMF_AT(selection, x, y, 0));
}
