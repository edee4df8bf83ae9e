/* The kernels of bleach-correction. `shift` takes the background off, as `math op=subtract` does,
 * and `zero` is the sample that stands for 0. */
#include "pixel_runs.h"

/* A thread adds up SUM_ROWS rows. */
enum { SUM_THREADS = 256, SUM_ROWS = 16, SUM_HEIGHT = SUM_THREADS / GPU_WARP_SIZE * SUM_ROWS };

IMF_FN int above_background(imf_type type, uint32_t raw, int shift)
{
    return imf_clamp((int)raw + shift, 0, greatest_sample(type));
}

/* Adds the selected samples of a run's columns, from its row down, to the sum and the count. */
IMF_FN void add_columns(uint64_t *sum, uint64_t *count, imf_tile tile, vector_run run, int left,
                        imf_src src, imf_src mask, bool masked, int shift)
{
    uint32_t sums[RUN], counts[RUN];
    FOR_PIXELS (i, run)
        sums[i] = counts[i] = 0;
    const int rows = imf_min(SUM_ROWS, tile.y1 - run.y);
    OVERLAP_READS
    for (int y = run.y; y < run.y + rows; y++) {
        const run_samples samples = read_run(src, run.x, y, tile.z);
        const run_samples selected = masked ? read_run(mask, run.x, y, 0) : samples;
        FOR_PIXELS (i, run) {
            const int is_selected = !masked || run_sample(selected, IMF_U8, i);
            sums[i] +=
                is_selected * above_background(src.type, run_sample(samples, src.type, i), shift);
            counts[i] += masked && is_selected;
        }
    }
    uint32_t run_sum = 0, run_count = 0;
    FOR_PIXELS (i, run) {
        const int is_inside = (run.x + i >= left) & (i < run.length);
        run_sum += is_inside * sums[i];
        run_count += is_inside * (masked ? counts[i] : (uint32_t)rows);
    }
    *sum += run_sum;
    *count += run_count;
}

/* Additions to one address wait for each other, so a GPU's block makes only one to each. Its tile
 * has 16,384 samples, whose sum fits 32 bits. */
IMF_FN void add_to_totals(uint64_t totals[2], uint64_t sum, uint64_t count)
{
#if IMF_GPU
    __shared__ uint32_t of_block[2];
    if (THREAD_INDEX < 2)
        of_block[THREAD_INDEX] = 0;
    block_sync();
    const uint32_t of_warp[] = {warp_sum((uint32_t)sum), warp_sum((uint32_t)count)};
    if (LANE < 2)
        shared_add(&of_block[LANE], LANE ? of_warp[1] : of_warp[0]);
    block_sync();
    if (THREAD_INDEX < 2)
        imf_atomic_add64(&totals[THREAD_INDEX], of_block[THREAD_INDEX]);
#else
    imf_atomic_add64(&totals[0], sum);
    imf_atomic_add64(&totals[1], count);
#endif
}

/* Adds up the selected samples of each plane, and counts them: `totals` has the two for each.
 * Integers give the same sum in any order. The columns before `left` only align the runs. */
IMF_TUNED_KERNEL(sum_selected, IMF_BLOCK(SUM_THREADS, 1), IMF_TILE(RUNS_WIDTH, SUM_HEIGHT),
                 (imf_src, src), (imf_src_u8, selection), (int, masked), (int, left), (int, shift),
                 (uint64_t *, totals))
{
    if (src.type == IMF_F32)
        return;
    const imf_src mask = PLANES_AS(IMF_U8, selection);
    uint64_t sum = 0, count = 0;
    FOR_RUNS (run, SUM_ROWS) {
        if (masked)
            add_columns(&sum, &count, tile, run, left, src, mask, true, shift);
        else
            add_columns(&sum, &count, tile, run, left, src, mask, false, shift);
    }
    add_to_totals(totals + 2 * (int64_t)tile.z, sum, count);
}

IMF_FN uint32_t corrected(imf_type type, uint32_t raw, int shift, int zero, double ratio)
{
    const double value = (above_background(type, raw, shift) - zero) * ratio + 0.5;
#if IMF_GPU
    const int rounded = __double2int_rd(value); /* which stops at the ends of an int */
#else
    const int rounded = imf_trunc(floor(value));
#endif
    return imf_clamp(rounded, -zero, greatest_sample(type) - zero) + zero;
}

/* `ratios` has one for each colour of every slice from src's first on, and src has every `step`th
 * of those slices. */
MAP_KERNEL(correct_bleaching, (imf_src, src), (imf_dst, dst), (int, shift), (int, zero),
           (const double *, ratios), (int, colors), (int, step))
{
    const double ratio = ratios[(int64_t)(tile.z / colors) * step * colors + tile.z % colors];
    if (src.type != IMF_F32)
        MAP(dst, corrected(src.type, in[0], shift, zero, ratio), src);
}
