/* What the rolling ball and the sliding paraboloid share. Both find a surface that lies under the
 * image, which is first turned upside down if its background is light. */
#ifndef KERNELS_BACKGROUND_SURFACE_H
#define KERNELS_BACKGROUND_SURFACE_H

#include <imgfilter/kernel.h>

typedef struct surface_use {
    float sign;      /* -1 turns a light background into a dark one */
    int32_t creates; /* the result is the background, not the image less it */
} surface_use;

IMF_FN float smooth_three(float previous, float self, float next)
{
    return (previous + self + next) * 0.33333333f;
}

/* Stores the result for the sample `v`. */
IMF_FN void put_result(imf_dst dst, int x, int y, int z, float v, float surface, surface_use use)
{
    const float background = surface * use.sign, result = use.creates ? background : v - background;
    if (dst.type == IMF_F32) {
        imf_put(dst, x, y, z, result);
        return;
    }
    const float white = imf_white(dst.type);
    const float raised = result + (use.sign < 0 && !use.creates ? white + 0.5f : 0.5f);
    imf_put_raw(dst, x, y, z, (uint32_t)(int)imf_minf(white, imf_maxf(0, raised)));
}

#endif
