/* The median of any window, from bit planes. A block takes a row of dst in segments, and makes the
 * planes of each before it finds the medians. */
#include "common/warp.h"
#include "median.h"

/* A block's working memory, which worker_bytes adds up. */
struct plane_memory {
    uint4 *running;     /* a thread's pieces: the samples that may still be its median */
    int64_t *row_bytes; /* from the row of dst to each of the window's; 0 for those outside src */
    uint32_t *inside;   /* by group, a bit for each row inside src */
    uint32_t *planes;   /* by group and bit, a word for each column */
};

IMF_FN plane_memory lay_out(uint8_t *space, plane_plan plan)
{
    plane_memory memory;
    memory.running = (uint4 *)space;
    memory.row_bytes = (int64_t *)(memory.running + plan.turns * PLANE_THREADS);
    memory.inside = (uint32_t *)(memory.row_bytes + plan.groups * GROUP_ROWS);
    memory.planes = memory.inside + plan.groups;
    return memory;
}

IMF_FN void find_rows(plane_memory memory, imf_src src, const ball_row *rows, plane_plan plan,
                      int y, int z)
{
    FOR_BLOCK (i, plan.groups * GROUP_ROWS) {
        const ball_row row = rows[min(i, plan.window.row_count - 1)];
        const bool is_inside = is_row_inside(src, row, y, z);
        memory.row_bytes[i] = is_inside ? row.dz * src.stride + row.dy * src.pitch : 0;
        const uint32_t inside = __ballot_sync(~0u, is_inside);
        if (LANE == 0)
            memory.inside[i / GROUP_ROWS] = inside;
    }
}

/* Transposes each square of BITS by BITS bits. */
template <int BITS> IMF_FN void transpose_bits(uint32_t (&words)[BITS])
{
    IMF_UNROLL
    for (int step = 1; step < BITS; step *= 2) {
        const uint32_t low = ~0u / ((1u << step) + 1);
        IMF_UNROLL
        for (int i = 0; i < BITS; i++) {
            if (i & step)
                continue;
            const uint32_t a = words[i], b = words[i | step];
            words[i] = (a & low) | (b << step & ~low);
            words[i | step] = (a >> step & low) | (b & ~low);
        }
    }
}

/* For the columns of `row` from `left`. Returns the bits in which any key differs from `usual`. */
template <class sample>
IMF_FN uint32_t make_planes(plane_memory memory, imf_src src, const sample *row, int left,
                            uint32_t usual, plane_plan plan)
{
    enum { BITS = 8 * sizeof(sample) };
    __shared__ uint32_t of_warp[PLANE_THREADS / WARP_SIZE];
    uint32_t varying = 0;
    __syncthreads();
    FOR_BLOCK (item, plan.groups * plan.columns) {
        const int group = item / plan.columns, column = item % plan.columns;
        const char *centre = (const char *)&row[imf_clamp(left + column, 0, src.width - 1)];
        uint32_t words[BITS] = {};
        IMF_UNROLL
        for (int i = 0; i < GROUP_ROWS; i++) {
            const sample *at = (const sample *)(centre + memory.row_bytes[group * GROUP_ROWS + i]);
            const uint32_t key = key_of(src.type, __ldg(at));
            varying |= key ^ usual;
            words[i % BITS] += key << i / BITS * BITS;
        }
        transpose_bits(words);
        IMF_UNROLL
        for (int bit = 0; bit < BITS; bit++)
            memory.planes[(group * BITS + bit) * plan.columns + column] = words[bit];
    }
    for (int step = WARP_SIZE / 2; step; step /= 2)
        varying |= __shfl_xor_sync(~0u, varying, step);
    if (LANE == 0)
        of_warp[WARP_INDEX] = varying;
    __syncthreads();
    for (int warp = 0; warp < PLANE_THREADS / WARP_SIZE; warp++)
        varying |= of_warp[warp];
    return varying;
}

/* One thread's part in the search for the median at column x. */
struct voxel_search {
    const piece_set *sets; /* its first; the others are `sharers` apart */
    uint4 *running;        /* likewise, PLANE_THREADS apart */
    const uint32_t *planes;
    int x;
};

IMF_FN int sum_of_sharers(int count, plane_plan plan)
{
    for (int step = 1; step < plan.sharers; step *= 2)
        count += __shfl_xor_sync(~0u, count, step);
    return count;
}

/* Puts every sample of the window in the running, and returns their count. */
IMF_FN int start_search(voxel_search search, const uint32_t *inside, int width, plane_plan plan)
{
    int count = 0;
    for (int turn = 0; turn < plan.turns; turn++) {
        const piece_set set = search.sets[turn * plan.sharers];
        uint32_t rows[SET_PIECES];
        IMF_UNROLL
        for (int i = 0; i < SET_PIECES; i++) {
            const bool is_inside = (unsigned)search.x + set.dx[i] < (unsigned)width;
            rows[i] = is_inside ? set.rows[i] & inside[set.group[i]] : 0;
            count += __popc(rows[i]);
        }
        search.running[turn * PLANE_THREADS] = {rows[0], rows[1], rows[2], rows[3]};
    }
    return sum_of_sharers(count, plan);
}

/* Returns the key of that rank, which has the bits of `usual` except for those `varying`. One pass
 * drops the samples that the last bit ruled out, and counts the zeros in the next. */
IMF_FN uint32_t select_key(voxel_search search, int rank, uint32_t usual, uint32_t varying,
                           plane_plan plan)
{
    uint32_t key = usual & ~varying, keeps_zeros = ~0u, keeps_ones = ~0u;
    const uint32_t *last = search.planes;
    while (varying) {
        const int bit = 31 - __clz(varying);
        const uint32_t *next = search.planes + bit * plan.columns;
        int zeros = 0;
        const auto narrow = [&](uint32_t running, int word) {
            running &= (last[word] & keeps_ones) | (~last[word] & keeps_zeros);
            zeros += __popc(running & ~next[word]);
            return running;
        };
#pragma unroll 2
        for (int turn = 0; turn < plan.turns; turn++) {
            const int4 word = __ldg((const int4 *)search.sets[turn * plan.sharers].word);
            const uint4 was = search.running[turn * PLANE_THREADS];
            search.running[turn * PLANE_THREADS] = {narrow(was.x, word.x), narrow(was.y, word.y),
                                                    narrow(was.z, word.z), narrow(was.w, word.w)};
        }
        zeros = sum_of_sharers(zeros, plan);
        keeps_ones = rank >= zeros ? ~0u : 0;
        keeps_zeros = ~keeps_ones;
        rank -= zeros & keeps_ones;
        key |= 1u << bit & keeps_ones;
        varying ^= 1u << bit;
        last = next;
    }
    return key;
}

IMF_FN uint32_t find_median(voxel_search search, const uint32_t *inside, imf_src src,
                            uint32_t usual, uint32_t varying, plane_plan plan)
{
    const int count = start_search(search, inside, src.width, plan);
    const uint32_t lower = select_key(search, (count - 1) / 2, usual, varying, plan);
    if (!warp_any(count % 2 == 0))
        return raw_of(src.type, lower);
    start_search(search, inside, src.width, plan);
    const uint32_t upper = select_key(search, count / 2, usual, varying, plan);
    return count % 2 ? raw_of(src.type, lower) : mean_of_keys(src.type, lower, upper);
}

template <class sample>
IMF_FN void filter_rows(uint8_t *space, int worker, imf_src src, imf_dst dst, const ball_row *rows,
                        const piece_set *sets, plane_plan plan)
{
    const plane_memory memory = lay_out(space, plan);
    const int voxel = THREAD_INDEX / plan.sharers, sharer = THREAD_INDEX % plan.sharers;
    for (int64_t line = worker; line < (int64_t)dst.height * dst.depth; line += plan.workers) {
        const int y = line % dst.height, z = line / dst.height;
        const sample *row = (const sample *)IMF_ROW(src, y, z + plan.window.src_z);
        __syncthreads();
        find_rows(memory, src, rows, plan, y, z + plan.window.src_z);
        for (int first = 0; first < dst.width; first += PLANE_THREADS / plan.sharers) {
            const uint32_t usual = key_of(src.type, row[first]);
            const uint32_t varying =
                make_planes(memory, src, row, first - plan.window.reach_x, usual, plan);
            const int own = min(voxel, dst.width - 1 - first);
            const voxel_search search = {sets + sharer, memory.running + THREAD_INDEX,
                                         memory.planes + own, first + own};
            const uint32_t median = find_median(search, memory.inside, src, usual, varying, plan);
            if (own == voxel && sharer == 0)
                imf_put_raw(dst, search.x, y, z, median);
        }
    }
}

IMF_FN void filter_by_type(uint8_t *space, int worker, imf_src src, imf_dst dst,
                           const ball_row *rows, const piece_set *sets, plane_plan plan)
{
    if (src.type == IMF_U8)
        filter_rows<uint8_t>(space, worker, src, dst, rows, sets, plan);
    else if (src.type == IMF_U16)
        filter_rows<uint16_t>(space, worker, src, dst, rows, sets, plan);
    else
        filter_rows<uint32_t>(space, worker, src, dst, rows, sets, plan);
}

/* Two calls, so that the one in shared memory has its shorter addresses. */
IMF_TUNED_KERNEL(MEDIAN_BY_PLANES)
{
    if (plan.in_buffer)
        filter_by_type(workspace + (int64_t)tile.x0 * plan.bytes, tile.x0, src, dst, rows, sets,
                       plan);
    else
        filter_by_type((uint8_t *)tile.scratch, tile.x0, src, dst, rows, sets, plan);
}
