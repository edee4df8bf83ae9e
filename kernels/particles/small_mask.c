#include "small_mask.h"

#include "common/labelling.h"
#include "common/map.h"
#include "common/rounding.h"
#include "common/warp.h"
#include "outline.h"

IMF_FN void pack_with_frame(imf_dst_u32 bits, imf_src_u8 mask, imf_rect area)
{
    FOR_BLOCK (i, bits.width * bits.height) {
        const int word = i % bits.width - 1, y = i / bits.width - 1;
        const bool is_frame = word < 0 || word == bits.width - 2 || y < 0 || y == mask.height;
        BITS_WORD(bits, word, y) =
            is_frame ? 0 : pack_word(mask, word, y) & bits_within(area, word, y);
    }
    block_sync();
}

IMF_FN small_mask_counts label_in_block(imf_src_u32 bits, uint32_t *earlier, pixel_run *runs,
                                        uint32_t *roots)
{
    const int across = bits.width - 2, words = across * (bits.height - 2);
    FOR_BLOCK (i, words)
        earlier[i] = count_bits(run_starts(bits, i % across, i / across));
    const int run_count = (int)block_prefix_sums(earlier, words);
    FOR_BLOCK (i, words)
        list_runs_in_word(bits, earlier, runs, i % across, i / across);
    block_sync();
    FOR_BLOCK (run, run_count)
        join_run(bits, earlier, runs, run, 1);
    block_sync();
    FOR_BLOCK (run, run_count)
        roots[run] = point_at_root(forest_of_runs(runs), run) == (uint32_t)run;
    const small_mask_counts counts = {run_count, (int)block_prefix_sums(roots, run_count)};
    FOR_BLOCK (run, run_count)
        runs[run].object = roots[runs[run].object];
    return counts;
}

IMF_FN void measure_in_block(imf_src_u32 bits, const pixel_run *runs, small_mask_counts counts,
                             bool traces, shape_sums *shapes)
{
    FOR_BLOCK (object, counts.objects)
        memset(&shapes[object], 0, sizeof *shapes);
    block_sync();
    const int share = (counts.runs + BLOCK_SIZE - 1) / BLOCK_SIZE, first = THREAD_INDEX * share;
    const object_range all = {0, (uint32_t)counts.objects};
    add_to_shapes(runs, first, imf_min(first + share, counts.runs), all, shapes);
    block_sync();
    if (!traces)
        return;
    const traced_mask mask = {bits, bits, false};
    FOR_BLOCK (object, counts.objects) {
        shapes[object].outline.start_x = runs[first_run_of(&shapes[object])].x1 - 1;
        trace_outline(&shapes[object], mask, ~0u);
    }
}

/* Each thread reads only the outlines that it traced itself. */
IMF_FN void paint_in_block(imf_dst dst, const pixel_run *runs, small_mask_counts counts,
                           const shape_sums *shapes, particle_limits limits, uint32_t *numbers)
{
    const int across = divide_up(dst.width * imf_type_size(dst.type), sizeof(eight_pixels));
    FOR_BLOCK (i, across * dst.height)
        ((eight_pixels *)IMF_ROW(dst, i / across, 0))[i % across] = 0;
    FOR_BLOCK (object, counts.objects)
        numbers[object] = is_within_limits(&shapes[object], shapes[object].pixels, limits);
    const uint32_t kept = block_prefix_sums(numbers, counts.objects);
    FOR_BLOCK (run, counts.runs) {
        const int object = (int)runs[run].object;
        const uint32_t through = object + 1 < counts.objects ? numbers[object + 1] : kept;
        if (through == numbers[object])
            continue;
        const pixel_run own = runs[run];
        for (int column = own.x0; column < own.x1; column++)
            imf_put_raw(dst, column, own.y, 0, sample_for_number(dst.type, through));
    }
}

IMF_TUNED_KERNEL(ANALYZE_SMALL_MASK)
{
    (void)tile;
    pack_with_frame(bits, mask, plan.limits.area);
    const imf_src_u32 packed = PLANES_AS(bits.type, bits);
    const small_mask_counts counts = label_in_block(packed, earlier, runs, numbers);
    if (THREAD_INDEX == 0)
        memcpy(results, &counts, sizeof counts);
    measure_in_block(packed, runs, counts, plan.traces, results + 1);
    const imf_dst output = PLANES_AS(plan.paints, dst);
    if (plan.paints)
        paint_in_block(output, runs, counts, results + 1, plan.limits, numbers);
}
