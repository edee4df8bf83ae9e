/* Connected components, with a kernel for each step of labelling.h. */
#include "labelling.h"
#include "prefix_sum.h"

/* Shares the words of a span among the threads of a block, as word x of row y. The CPU goes along
 * the rows, since it divides slowly. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if IMF_GPU
#define FOR_WORDS(x, y, span, across)                                                              \
    for (int i = span.first + THREAD_INDEX, x, y;                                                  \
         y = i / across, x = i % across, i < span.first + span.length; i += BLOCK_SIZE)
#else
#define FOR_WORDS(x, y, span, across)                                                              \
    for (int y = span.first / across, end = span.first + span.length; y <= (end - 1) / across;     \
         y++)                                                                                      \
        for (int x = imf_max(span.first - y * across, 0); x < imf_min(across, end - y * across);   \
             x++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* Over the chunks of the words. */
IMF_TUNED_KERNEL(count_runs, OVER_CHUNKS, (imf_src_u32, bits), (uint32_t *, earlier),
                 (uint32_t *, totals))
{
    const int across = bits.width - 2, count = across * (bits.height - 2);
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        const word_span span = words_of_chunk(chunk, count);
        FOR_WORDS (x, y, span, across)
            earlier[word_number(bits, x, y)] = count_bits(run_starts(bits, x, y));
        sum_within_chunk(earlier, chunk, count, totals);
    }
}

/* Over the same chunks. This completes `earlier`. */
IMF_TUNED_KERNEL(list_runs, OVER_CHUNKS, (imf_src_u32, bits), (uint32_t *, earlier),
                 (const uint32_t *, totals), (pixel_run *, runs))
{
    BLOCK_SHARED uint32_t starts[MOST_CHUNKS];
    const int across = bits.width - 2, count = across * (bits.height - 2);
    find_chunk_starts(totals, count, starts);
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        const word_span span = words_of_chunk(chunk, count);
        FOR_WORDS (x, y, span, across) {
            earlier[word_number(bits, x, y)] += starts[chunk];
            list_runs_in_word(bits, earlier, runs, x, y);
        }
    }
}

/* Over runs. */
IMF_KERNEL(join_runs, (imf_src_u32, bits), (const uint32_t *, earlier), (pixel_run *, runs),
           (int, reach))
{
    join_run(bits, earlier, runs, x, reach);
}

/* Over the chunks of the runs: counts, within its chunk, the roots before each run. */
IMF_TUNED_KERNEL(find_roots, OVER_CHUNKS, (pixel_run *, runs), (int, count),
                 (uint32_t *, earlier_roots), (uint32_t *, totals))
{
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        const word_span span = words_of_chunk(chunk, count);
        FOR_BLOCK (i, span.length) {
            const uint32_t run = span.first + i;
            earlier_roots[run] = point_at_root(forest_of_runs(runs), run) == run;
        }
        sum_within_chunk(earlier_roots, chunk, count, totals);
    }
}

/* Over the same chunks. */
IMF_TUNED_KERNEL(name_objects, OVER_CHUNKS, (pixel_run *, runs), (int, count),
                 (const uint32_t *, earlier_roots), (const uint32_t *, totals))
{
    BLOCK_SHARED uint32_t starts[MOST_CHUNKS];
    const int shift = chunk_shift(count);
    find_chunk_starts(totals, count, starts);
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        const word_span span = words_of_chunk(chunk, count);
        FOR_BLOCK (i, span.length) {
            uint32_t *object = &runs[span.first + i].object;
            *object = starts[*object >> shift] + earlier_roots[*object];
        }
    }
}

/* Over runs. */
IMF_KERNEL(measure_run_lengths, (const pixel_run *, runs), (uint32_t *, lengths))
{
    lengths[x] = runs[x].x1 - runs[x].x0;
}

/* Over lanes: gives each object's pixels its value, a raw sample, unless that is 0. If
 * dst has several planes, the runs are those of a tall mask. */
IMF_KERNEL(paint_objects, (const pixel_run *, runs), (const uint32_t *, values), (imf_dst, dst))
{
    pixel_run run = runs[y];
    imf_dst plane = dst;
    if (dst.depth > 1) {
        const int own = plane_of_row(run.y, dst.height);
        plane.data = IMF_ROW(dst, 0, own);
        run.y -= top_of_plane(own, dst.height);
    }
    const uint32_t raw = values[run.object];
    if (raw != 0)
        FOR_RUN_PIXELS (i, run, x)
            imf_put_raw(plane, run.x0 + i, run.y, 0, raw);
}
