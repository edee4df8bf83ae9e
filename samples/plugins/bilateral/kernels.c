#include <imgfilter/kernel.h>

/* A mean in which a neighbour counts less the further it is, in position and in value. Each
 * falloff is -1 / (2 sigma^2). */
IMF_FOLD_KERNEL(bilateral, IMF_TOTALS((float, sum), (float, weight)), (imf_dst, dst),
                (float, space_falloff), (float, value_falloff))
{
    IMF_FOR_NEIGHBOURS {
        const float value = imf_near(window, dx, dy), step = value - imf_near(window, 0, 0);
        const float distance = (float)(dx * dx + dy * dy) * space_falloff;
        /* The floor keeps weights from becoming subnormal, which is slow on a CPU. */
        const float weight = imf_expf(imf_maxf(distance + step * step * value_falloff, -60));
        totals->sum += weight * value;
        totals->weight += weight;
    }
    IMF_AT_END {
        imf_put(dst, x, y, z, totals->sum / totals->weight);
    }
}
