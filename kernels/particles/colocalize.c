#include "colocalize.h"

#include "common/map.h"
#include "common/runs.h"

IMF_FN float value_at(imf_src_u8 bytes, channel_rule rule, int x, int y)
{
    const imf_src image = PLANES_AS(rule.type, bytes);
    return imf_get(image, x, y, 0) - rule.zero;
}

IMF_FN bool are_finite(float a, float b)
{
    return imf_is_finite(a) && imf_is_finite(b);
}

/* Over runs. */
IMF_KERNEL(sum_pairs, (const pixel_run *, runs), (imf_src_u8, first), (channel_rule, first_rule),
           (imf_src_u8, second), (channel_rule, second_rule), (pair_sums *, results))
{
    const pixel_run run = runs[x];
    pair_sums sums = {0, {0, 0}, {0, 0}, 0, {0, 0}, {0, 0}};
    for (int column = run.x0; column < run.x1; column++) {
        const float a = value_at(first, first_rule, column, run.y),
                    b = value_at(second, second_rule, column, run.y);
        if (!are_finite(a, b))
            continue;
        const bool a_is_above = a > first_rule.threshold, b_is_above = b > second_rule.threshold;
        sums.count++;
        sums.means[0] += a;
        sums.means[1] += b;
        sums.above[0] += a_is_above ? a : 0;
        sums.above[1] += b_is_above ? b : 0;
        sums.shared[0] += a_is_above && b_is_above ? a : 0;
        sums.shared[1] += a_is_above && b_is_above ? b : 0;
    }
    sums.means[0] /= sums.count;
    sums.means[1] /= sums.count;
    for (int column = run.x0; column < run.x1; column++) {
        const float a = value_at(first, first_rule, column, run.y),
                    b = value_at(second, second_rule, column, run.y);
        if (!are_finite(a, b))
            continue;
        const double da = a - sums.means[0], db = b - sums.means[1];
        sums.squares[0] += da * da;
        sums.squares[1] += db * db;
        sums.products += da * db;
    }
    results[x] = sums;
}
