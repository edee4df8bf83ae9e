/* The kernels of walks.h.
 *
 * The threads of a warp take turns wherever their objects differ. So while a GPU has warps to
 * spare, only every `spacing`-th item takes an object. */
#include "walks.h"

#include "common/warp.h"

/* Over blocks, which share out `count` records, by a plane for each kind of walk. A walk keeps
 * reading what it has just written, so it works in shared memory while the block has some left. */
IMF_TUNED_KERNEL(walk_objects, IMF_BLOCK(WALK_THREADS, 1), IMF_TILE(1, 1),
                 (const pixel_run *, runs), (shape_sums *, shapes), (object_details *, details),
                 (vertex *, hulls), (boundary_edge *, edges), (walk_plan, plan), (int, count),
                 (int, spacing))
{
    enum { SHARED_WORDS = IMF_GPU ? 2560 : 1 };
    BLOCK_SHARED uint64_t shared[SHARED_WORDS];
    BLOCK_SHARED uint32_t words_taken;
    if (THREAD_INDEX == 0)
        words_taken = 0;
    block_sync();
    if (!(plan.wanted >> tile.z & 1) || THREAD_INDEX % spacing != 0)
        return;
    const walk_memory memory = {runs, shapes, details, hulls, edges};
    for (int block = tile.x0; block < tile.x1; block++) {
        const int record = (block * BLOCK_SIZE + THREAD_INDEX) / spacing;
        if (record >= count || is_left_to_host(&shapes[record], plan))
            continue;
        const uint32_t words = (uint32_t)(bytes_for_walk(&shapes[record], tile.z) / sizeof *shared);
        /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only a GPU reads it */
        const uint32_t first = shared_add(&words_taken, words);
        const bool fits = IMF_GPU && first + words <= SHARED_WORDS;
        walk_object(memory, plan, record, tile.z, fits ? shared + first : 0);
    }
}

/* Over records. */
IMF_KERNEL(sum_value_moments, (const pixel_run *, runs), (const shape_sums *, shapes),
           (object_details *, details), (imf_src, image), (walk_plan, plan), (int, spacing))
{
    if (x % spacing == 0 && !is_left_to_host(&shapes[x / spacing], plan))
        details[x / spacing].values = sum_moments(runs, &shapes[x / spacing], image, plan.zero);
}
