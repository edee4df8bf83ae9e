#include <imgfilter/kernel.h>

/* Weighs a neighbour by its offset, so that one out of place or out of order shows. */
IMF_FOLD_KERNEL(fold, IMF_TOTALS((float, sum), (int, count)), (imf_dst, dst))
{
    IMF_AT_START {
        totals->sum = imf_near(window, 0, 0);
    }
    IMF_FOR_NEIGHBOURS {
        totals->sum += imf_near(window, dx, dy) * (1 + (float)(3 * dx + dy) / 1000);
        totals->count++;
    }
    IMF_AT_END {
        imf_put(dst, x, y, z, totals->sum / (float)(totals->count + 1));
    }
}

IMF_CONSTANT float corner_weights[] = {0.125f, 0.25f, 0.0625f, 0.5625f};

IMF_WINDOW_KERNEL(corners, (imf_dst, dst))
{
    const int dx = window.shape.reach_x, dy = window.shape.reach_y;
    const float weight = corner_weights[y & 3];
    imf_put(dst, x, y, z,
            weight * imf_near(window, -dx, dy) + (1 - weight) * imf_near(window, dx, -dy));
}

/* Every bit of every function's result reaches the output. */
IMF_KERNEL(functions, (imf_src_f32, src), (imf_dst_f32, dst))
{
    const float v = IMF_AT(src, x, y, z), w = IMF_AT(src, src.width - 1 - x, y, z) / 50;
    const uint64_t bits = imf_double_bits(imf_exp(v)) ^ imf_double_bits(imf_log(v)) ^
                          imf_double_bits(imf_pow(v, w)) ^ imf_double_bits(imf_sin(v)) ^
                          imf_double_bits(imf_cos(v)) ^ imf_double_bits(imf_atan2(v, w)) ^
                          imf_float_bits(imf_expf(v / 8)) ^ imf_float_bits(imf_logf(v));
    IMF_AT(dst, x, y, z) = (float)(int)((bits ^ bits >> 22 ^ bits >> 44) & 0x3fffff);
}
