/* Blurring a run of one line in a GPU thread's registers, and storing the result. */
#ifndef KERNELS_LINEAR_GAUSSIAN_LINE_GPU_H
#define KERNELS_LINEAR_GAUSSIAN_LINE_GPU_H

#include "gaussian.h"

enum { ROW_RUN = 16, COLUMN_RUN = 8 };

/* Copies of taps.beyond, since a variable index into the argument would put it on the stack. They
 * have a run's room on either side, and the second stops one short of the radius. */
enum { BEYOND_COUNT = GAUSSIAN_MAX_RADIUS + 1 + ROW_RUN };
static __shared__ __align__(16) float shared_beyond[2][ROW_RUN + BEYOND_COUNT + 3];

/* A barrier must follow. */
IMF_FN void share_beyond(const gaussian_taps &taps)
{
    if (threadIdx.x < 2 && threadIdx.y == 0) {
        float *beyond = shared_beyond[threadIdx.x] + ROW_RUN;
        IMF_UNROLL
        for (int d = 0; d < BEYOND_COUNT; d++)
            beyond[d] = d <= GAUSSIAN_MAX_RADIUS ? taps.beyond[d] : GAUSSIAN_OUT_OF_REACH;
        beyond[taps.radius + 1 - threadIdx.x] = GAUSSIAN_OUT_OF_REACH;
    }
}

/* Adds the share of the line's sample at `offset`. Output i is i * STEP farther from it. */
template <int STEP, int RUN, int LANES, class Line>
IMF_FN void add_end(float (&sums)[RUN][LANES], const Line &line, int offset, const float *beyond)
{
    IMF_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const float end = line.at(offset, lane);
        IMF_UNROLL
        for (int i = 0; i < RUN; i++) {
            const float weight = beyond[ROW_RUN + (i - offset) * STEP];
            if (weight != GAUSSIAN_OUT_OF_REACH)
                sums[i][lane] += weight * end;
        }
    }
}

/* Outputs `start` to `start + RUN - 1` of LANES lines side by side. Exact sums allow no fused
 * multiply-add, so arithmetic is the limit, and each sample is fetched once for all the outputs
 * that use it. The taps are unrolled with a way out after each, which keeps the sliding window in
 * registers for any radius.
 *
 * line.fetch() is asked for offsets 0 to RUN - 1 and then outwards, a step at a time. */
template <int MAX_RADIUS, int RUN, int LANES, class Line>
IMF_FN void blur_run(float (&sums)[RUN][LANES], Line line, const gaussian_taps &taps, int start,
                     int length)
{
    float window[RUN + 2 * MAX_RADIUS][LANES];
    IMF_UNROLL
    for (int i = 0; i < RUN; i++) {
        line.fetch(window[MAX_RADIUS + i], i);
        IMF_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            sums[i][lane] = window[MAX_RADIUS + i][lane] * taps.weight[0];
    }
    if (start <= taps.radius)
        add_end<1>(sums, line, -start, shared_beyond[0]);
    if (length - start - RUN <= taps.radius)
        add_end<-1>(sums, line, length - 1 - start,
                    shared_beyond[taps.radius - gaussian_reach_of_last(taps.radius, length)]);
    IMF_UNROLL
    for (int d = 1; d <= MAX_RADIUS; d++) {
        if (d > taps.radius)
            break;
        line.fetch(window[MAX_RADIUS - d], -d);
        line.fetch(window[MAX_RADIUS + RUN - 1 + d], RUN - 1 + d);
        IMF_UNROLL
        for (int i = 0; i < RUN; i++) {
            IMF_UNROLL
            for (int lane = 0; lane < LANES; lane++)
                sums[i][lane] += taps.weight[d] * (window[MAX_RADIUS + i - d][lane] +
                                                   window[MAX_RADIUS + i + d][lane]);
        }
    }
}

/* Two columns of shared memory whose rows are GAUSSIAN_SHARED_PITCH apart. */
struct shared_columns {
    const float *start;

    __device__ __forceinline__ float at(int offset, int lane) const
    {
        return start[offset * GAUSSIAN_SHARED_PITCH + lane];
    }
    __device__ __forceinline__ void fetch(float *to, int offset) const
    {
        const float2 pair = *(const float2 *)(start + offset * GAUSSIAN_SHARED_PITCH);
        to[0] = pair.x;
        to[1] = pair.y;
    }
};

/* The `size` bytes of `word` from `byte` on, as a float. Told this way, it is one instruction. */
IMF_FN float part_as_float(uint32_t word, int byte, int size)
{
    uint16_t halves[2];
    asm("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(word));
    return size == 2 ? (float)halves[byte / 2] : (float)(uint8_t)(word >> byte * 8);
}

/* A row read 16 bytes at a time, from a source that has chunk(), at() and type(). */
template <class Source> struct chunked_row : Source {
    uint4 before, after, ahead;

    __device__ __forceinline__ void fetch(float *to, int offset)
    {
        const int size = imf_type_size(this->type()), count = 16 / size;
        const int index = offset & (count - 1);
        if (offset == 0) /* so that the waits for the nearest chunks overlap */
            before = this->chunk(-count), ahead = this->chunk(ROW_RUN);
        if (offset >= 0 && index == 0)
            after = offset == ROW_RUN ? ahead : this->chunk(offset);
        if (offset < -count && index == count - 1)
            before = this->chunk(offset - index);

        const uint4 chunk = offset < 0 ? before : after;
        const int byte = index * size;
        const uint32_t word = byte < 4    ? chunk.x
                              : byte < 8  ? chunk.y
                              : byte < 12 ? chunk.z
                                          : chunk.w;
        *to = size == 4 ? __uint_as_float(word) : part_as_float(word, byte % 4, size);
    }
};

IMF_FN void store_row_run(float *to, const float (&sums)[ROW_RUN][1])
{
    IMF_UNROLL
    for (int i = 0; i < ROW_RUN; i += 4)
        *(float4 *)(to + i) =
            make_float4(sums[i][0], sums[i + 1][0], sums[i + 2][0], sums[i + 3][0]);
}

/* As imf_put rounds, with the clamp left to the conversion. */
IMF_FN uint32_t stored_bits(imf_type type, float v)
{
    uint32_t bits = imf_float_bits(imf_canonical(v));
    if (type == IMF_U8)
        asm("cvt.rzi.u8.f32 %0, %1;" : "=r"(bits) : "f"(v + 0.5f));
    if (type == IMF_U16)
        asm("cvt.rzi.u16.f32 %0, %1;" : "=r"(bits) : "f"(v + 0.5f));
    return bits;
}

/* Two neighbouring samples in one store; the second may be a row's padding. */
IMF_FN void store_pair(imf_type type, char *to, const float (&pair)[2])
{
    const uint32_t a = stored_bits(type, pair[0]), b = stored_bits(type, pair[1]);
    if (type == IMF_U8)
        *(uint16_t *)to = __byte_perm(a, b, 0x40);
    else if (type == IMF_U16)
        *(uint32_t *)to = __byte_perm(a, b, 0x5410);
    else
        *(uint2 *)to = make_uint2(a, b);
}

/* Stores columns x and x + 1 of rows y, y + step and so on, as far as they lie from `top` to
 * before `bottom`. */
IMF_FN void store_column_run(float (&pairs)[COLUMN_RUN][2], imf_src src, imf_dst dst, int x, int y,
                             int z, int step, int top, int bottom, float unsharp)
{
    if (unsharp != GAUSSIAN_ONLY_BLUR) {
        IMF_UNROLL
        for (int i = 0; i < COLUMN_RUN; i++) {
            const int row = imf_clamp(y + i * step, top, bottom - 1);
            IMF_UNROLL
            for (int lane = 0; lane < 2; lane++)
                pairs[i][lane] =
                    unsharp_mask(imf_get(src, imf_min(x + lane, src.width - 1), row, z),
                                 pairs[i][lane], unsharp);
        }
    }
    char *to = (char *)IMF_ROW(dst, y, z) + (int64_t)x * imf_type_size(dst.type);
    IMF_UNROLL
    for (int i = 0; i < COLUMN_RUN; i++, to += step * dst.pitch) {
        if ((unsigned)(y - top + i * step) < (unsigned)(bottom - top))
            store_pair(dst.type, to, pairs[i]);
    }
}

#endif
