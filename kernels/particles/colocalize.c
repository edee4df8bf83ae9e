/* A warp takes a run, a piece at a time. Its lanes work out the pixels' terms together, and then
 * each sum takes its own in order. A pixel that does not count has terms of 0. */
#include "colocalize.h"

#include "common/map.h"
#include "common/runs.h"
#include "common/warp.h"

enum { PIECE = 64 };

/* The sums of the first pass along a run, and of the second. A pair has one for each image. */
enum { COUNT, VALUES, ABOVE = VALUES + 2, SHARED = ABOVE + 2, FIRST_SUMS = SHARED + 2 };
enum { SQUARES, PRODUCTS = SQUARES + 2, SECOND_SUMS };

typedef struct pair_piece {
    float values[2][PIECE];
    double terms[FIRST_SUMS][PIECE + IMF_GPU]; /* a GPU's rows start in different banks */
} pair_piece;

/* Each lane reads the values whose terms it will work out. */
IMF_FN void read_values(float *values, imf_src_u8 bytes, channel_rule rule, int x, int y, int z,
                        int length)
{
    const imf_src image = PLANES_AS(rule.type, bytes);
    FOR_BLOCK (i, length)
        values[i] = imf_get(image, x + i, y, z) - rule.zero;
}

IMF_FN bool are_finite(float a, float b)
{
    return imf_is_finite(a) && imf_is_finite(b);
}

IMF_FN void find_first_terms(pair_piece *p, int length, double threshold_a, double threshold_b)
{
    FOR_BLOCK (i, length) {
        const bool counts = are_finite(p->values[0][i], p->values[1][i]);
        const double a = counts ? p->values[0][i] : 0, b = counts ? p->values[1][i] : 0;
        const double above_a = a > threshold_a ? a : 0, above_b = b > threshold_b ? b : 0;
        p->terms[COUNT][i] = counts ? 1.0f : 0.0f;
        p->terms[VALUES][i] = a;
        p->terms[VALUES + 1][i] = b;
        p->terms[ABOVE][i] = above_a;
        p->terms[ABOVE + 1][i] = above_b;
        p->terms[SHARED][i] = b > threshold_b ? above_a : 0;
        p->terms[SHARED + 1][i] = a > threshold_a ? above_b : 0;
    }
}

IMF_FN void find_second_terms(pair_piece *p, int length, double mean_a, double mean_b)
{
    FOR_BLOCK (i, length) {
        const bool counts = are_finite(p->values[0][i], p->values[1][i]);
        const double a = counts ? p->values[0][i] - mean_a : 0;
        const double b = counts ? p->values[1][i] - mean_b : 0;
        p->terms[SQUARES][i] = a * a;
        p->terms[SQUARES + 1][i] = b * b;
        p->terms[PRODUCTS][i] = a * b;
    }
}

/* A GPU has a lane for each sum. The CPU takes them side by side, so that their waits overlap. */
IMF_FN void add_terms(double *sums, int count, const pair_piece *p, int length)
{
    const int own = IMF_GPU ? 1 : count;
    block_sync();
    if (LANE < count) {
        double totals[FIRST_SUMS];
        for (int k = 0; k < own; k++)
            totals[k] = sums[LANE + k];
        for (int i = 0; i < length; i++)
            for (int k = 0; k < own; k++)
                totals[k] += p->terms[LANE + k][i];
        for (int k = 0; k < own; k++)
            sums[LANE + k] = totals[k];
    }
    block_sync();
}

/* Does the first pass for integers, whose sums are exact in any order. This vectorises. */
IMF_FN void add_integer_terms(double *sums, const pair_piece *p, int length, double threshold_a,
                              double threshold_b)
{
    const int most_a = imf_trunc(floor(threshold_a)), most_b = imf_trunc(floor(threshold_b));
    int totals[FIRST_SUMS] = {length};
    for (int i = 0; i < length; i++) {
        const int a = (int)p->values[0][i], b = (int)p->values[1][i];
        const int if_a = -(a > most_a), if_b = -(b > most_b);
        totals[VALUES] += a;
        totals[VALUES + 1] += b;
        totals[ABOVE] += a & if_a;
        totals[ABOVE + 1] += b & if_b;
        totals[SHARED] += a & if_a & if_b;
        totals[SHARED + 1] += b & if_a & if_b;
    }
    for (int k = 0; k < FIRST_SUMS; k++)
        sums[k] += totals[k];
}

/* Over runs, with a layer for each plane. `results` has the planes in turn. */
IMF_TUNED_KERNEL(sum_pairs, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), (const pixel_run *, runs),
                 (int, run_count), (imf_src_u8, first), (channel_rule, first_rule),
                 (imf_src_u8, second), (channel_rule, second_rule), (pair_sums *, results))
{
    BLOCK_SHARED pair_piece p;
    BLOCK_SHARED double sums[2][FIRST_SUMS];
    for (int index = tile.x0; index < tile.x1; index++) {
        const pixel_run run = runs[index];
        FOR_BLOCK (k, FIRST_SUMS)
            sums[0][k] = sums[1][k] = 0;
        double means[2] = {0, 0};
        IMF_UNROLL
        for (int pass = 0; pass < 2; pass++) {
            for (int x = run.x0, length = 0; x < run.x1; x += length) {
                length = imf_min(run.x1 - x, PIECE);
                read_values(p.values[0], first, first_rule, x, run.y, tile.z, length);
                read_values(p.values[1], second, second_rule, x, run.y, tile.z, length);
                if (pass == 1) {
                    find_second_terms(&p, length, means[0], means[1]);
                    add_terms(sums[1], SECOND_SUMS, &p, length);
                } else if (IMF_GPU || first_rule.type == IMF_F32 || second_rule.type == IMF_F32) {
                    find_first_terms(&p, length, first_rule.threshold, second_rule.threshold);
                    add_terms(sums[0], FIRST_SUMS, &p, length);
                } else {
                    add_integer_terms(sums[0], &p, length, first_rule.threshold,
                                      second_rule.threshold);
                }
            }
            means[0] = sums[0][VALUES] / sums[0][COUNT];
            means[1] = sums[0][VALUES + 1] / sums[0][COUNT];
        }
        const pair_sums found = {sums[0][COUNT],
                                 {means[0], means[1]},
                                 {sums[1][SQUARES], sums[1][SQUARES + 1]},
                                 sums[1][PRODUCTS],
                                 {sums[0][ABOVE], sums[0][ABOVE + 1]},
                                 {sums[0][SHARED], sums[0][SHARED + 1]}};
        if (LANE == 0)
            results[(int64_t)tile.z * run_count + index] = found;
    }
}
