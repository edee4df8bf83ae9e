/* Blurring a run of one line in a GPU thread's registers, and storing the result. */
#ifndef KERNELS_LINEAR_GAUSSIAN_LINE_GPU_H
#define KERNELS_LINEAR_GAUSSIAN_LINE_GPU_H

#include "gaussian.h"

/* A thread blurs this many samples of one row, or of two columns. */
enum { ROW_RUN = 16, COLUMN_RUN = GAUSSIAN_COLUMN_RUN };

/* A `Line` is one or more lines side by side, its lanes, seen from the first sample of a run.
 * at(offset, lane) is any sample. fetch(to, base, offset) reads each lane at base + offset, where
 * `base` is a multiple of the run and `offset` a constant; it is asked for the run itself, and
 * then for one sample after another outwards on either side. */

/* Two columns of shared memory. */
template <int PITCH> struct shared_columns {
    const float *start;

    __device__ __forceinline__ float at(int offset, int lane) const
    {
        return start[offset * PITCH + lane];
    }
    __device__ __forceinline__ void fetch(float *to, int base, int offset) const
    {
        const float2 pair = *(const float2 *)(start + (base + offset) * PITCH);
        to[0] = pair.x;
        to[1] = pair.y;
    }
};

/* The `size` bytes of `word` from `byte` on, as a float. Written this way, it compiles to one
 * instruction. */
IMF_FN float part_as_float(uint32_t word, int byte, int size)
{
    uint16_t halves[2];
    asm("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(word));
    return size == 2 ? (float)halves[byte / 2] : (float)(uint8_t)(word >> byte * 8);
}

/* A row read 16 bytes at a time. If BOUNDED, it has samples from `first`, which starts a chunk, to
 * before `end`, and is 0 outside; otherwise it goes on for a sample past the taps' reach. */
template <bool BOUNDED> struct chunked_row {
    const void *start;
    imf_type type;
    int first, end;
    uint4 before, after; /* the chunks at hand, each asked for a step before it is needed */

    __device__ __forceinline__ float at(int offset, int) const
    {
        return type == IMF_U8    ? ((const uint8_t *)start)[offset]
               : type == IMF_U16 ? ((const uint16_t *)start)[offset]
                                 : ((const float *)start)[offset];
    }
    __device__ __forceinline__ uint4 chunk_at(int base, int offset) const
    {
        const int size = imf_type_size(type);
        const bool inside = !BOUNDED || (offset < 0 ? offset >= first - base : offset < end - base);
        return inside ? *(const uint4 *)((const char *)start + base * size + offset * size)
                      : uint4{};
    }
    __device__ __forceinline__ void fetch(float *to, int base, int offset)
    {
        const int size = imf_type_size(type), count = 16 / size, byte = offset * size & 15;
        if (offset == 0)
            before = chunk_at(0, -count), after = chunk_at(0, 0);
        uint4 &chunk = offset < 0 ? before : after;
        const uint32_t words[4] = {chunk.x, chunk.y, chunk.z, chunk.w}, word = words[byte / 4];
        *to = size == 4 ? __uint_as_float(word) : part_as_float(word, byte % 4, size);
        if (BOUNDED && offset >= 0 && offset >= end - base)
            *to = 0;
        if (byte == (offset < 0 ? 0 : 16 - size))
            chunk = chunk_at(base, offset < 0 ? offset - count : offset + 1);
    }
};

/* Adds the shares of the line's first and last sample to the outputs near them. */
template <int RUN, int LANES, class Line>
IMF_FN void add_ends(float (&sums)[RUN][LANES], const Line &line, const gaussian_taps &taps,
                     int start, int length)
{
#pragma unroll 1
    for (int last = 0; last < 2; last++) {
        const int offset = last ? length - 1 - start : -start;
        const int reach = last ? gaussian_reach_of_last(taps.radius, length) : taps.radius;
        if (offset + reach < 0 || offset - reach >= RUN)
            continue;
        IMF_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const float end = line.at(offset, lane);
            IMF_UNROLL
            for (int i = 0; i < RUN; i++) {
                if (abs(i - offset) <= reach)
                    sums[i][lane] += taps.beyond[abs(i - offset)] * end;
            }
        }
    }
}

/* Outputs `start` to start + RUN - 1 of a line of `length`, which has zeros outside.
 *
 * Exact sums allow no fused multiply-add, so arithmetic is the limit, and each sample is fetched
 * once for all the outputs that use it. `before` and `after` are rings that hold the run shifted
 * by a tap's distance each way. Unrolling one turn of them keeps them in registers. */
template <int RUN, int LANES, class Line>
IMF_FN void blur_run(float (&sums)[RUN][LANES], Line line, const gaussian_taps &taps, int start,
                     int length)
{
    float before[RUN][LANES], after[RUN][LANES];
    IMF_UNROLL
    for (int i = 0; i < RUN; i++) {
        line.fetch(before[i], 0, i);
        IMF_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            after[i][lane] = before[i][lane];
            sums[i][lane] = before[i][lane] * taps.weight[0];
        }
    }
    if (start <= taps.radius || length - start - RUN <= taps.radius)
        add_ends(sums, line, taps, start, length);

#pragma unroll 1
    for (int base = 0;; base += RUN) {
        IMF_UNROLL
        for (int d = 1; d <= RUN; d++) {
            if (d > taps.radius - base)
                return;
            line.fetch(before[RUN - d], -base, -d);
            line.fetch(after[d - 1], base, RUN - 1 + d);
            IMF_UNROLL
            for (int i = 0; i < RUN; i++) {
                IMF_UNROLL
                for (int lane = 0; lane < LANES; lane++)
                    sums[i][lane] += taps.weight[base + d] * (before[(i + RUN - d) % RUN][lane] +
                                                              after[(i + d) % RUN][lane]);
            }
        }
    }
}

/* `to` is aligned to 16 bytes. */
IMF_FN void store_row_run(float *to, const float (&sums)[ROW_RUN][1])
{
    IMF_UNROLL
    for (int i = 0; i < ROW_RUN; i += 4)
        *(float4 *)(to + i) =
            make_float4(sums[i][0], sums[i + 1][0], sums[i + 2][0], sums[i + 3][0]);
}

/* Rounds as imf_put does, with the clamp left to the conversion. */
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
