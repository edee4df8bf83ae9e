/* Counts the samples of a gray plane. */
#ifndef KERNELS_COMMON_HISTOGRAM_H
#define KERNELS_COMMON_HISTOGRAM_H

#include "extremes.h"
#include "samples.h"

enum {
    BIN_EACH_VALUE,    /* of an integer image */
    BIN_SCALED,        /* 256 bins; NaN is in the first */
    BIN_SCALED_FINITE, /* the same, but NaN and the infinities are in none */
    /* BIN_SCALED, over the extremes that follow the counts: see counts_and_extremes. */
    BIN_BETWEEN_EXTREMES,
};

enum { SCALED_BINS = 256 };

typedef struct counts_and_extremes {
    uint64_t counts[SCALED_BINS];
    uint32_t keys[2]; /* as the kernel `extremes` leaves them */
} counts_and_extremes;

typedef struct binning {
    scaling line;
    int32_t rule;
} binning;

/* Adds to `counts` the samples, or if `masked` those where `mask` is not 0. A mask with fewer rows
 * than src is repeated. Layer z of the launch does the z-th group of `group` bins, which is how
 * 65,536 of them fit in a GPU's shared memory. If src has several planes, layer z does plane z
 * instead, into the z-th counts_and_extremes. */
#define HISTOGRAM                                                                                  \
    histogram, IMF_BLOCK(32, 32), IMF_TILE(512, 256), (imf_src, src), (imf_src_u8, mask),          \
        (int, masked), (binning, bins), (int, group), (uint64_t *, counts)

enum { NO_BIN = 65536 };

/* Moves src on to the plane that a tile counts, and returns the counts of that plane. */
IMF_FN uint64_t *enter_plane(imf_tile tile, imf_src *src, uint64_t *counts)
{
    if (src->depth == 1)
        return counts;
    src->data = IMF_ROW(*src, 0, tile.z);
    return ((counts_and_extremes *)counts)[tile.z].counts;
}

/* On the CPU, neighbours count in different copies of a short table, so that a flat region does
 * not wait on one counter. */
IMF_FN int histogram_copies(int group)
{
    return group == 256 ? 8 : 1;
}

IMF_FN int64_t histogram_scratch_bytes(int group)
{
    return (int64_t)sizeof(uint32_t) * (group + 1) * histogram_copies(group);
}

/* Turns BIN_BETWEEN_EXTREMES into BIN_SCALED. */
IMF_FN binning resolve_binning(binning bins, imf_type type, const uint64_t *counts)
{
    if (bins.rule == BIN_BETWEEN_EXTREMES) {
        const uint32_t *keys = ((const counts_and_extremes *)counts)->keys;
        bins.line = scaling_to_bytes(type, extremes_low(keys), extremes_high(keys));
        bins.rule = BIN_SCALED;
    }
    return bins;
}

IMF_FN uint32_t scaled_bin(binning bins, imf_type type, uint32_t raw)
{
    const uint32_t bin = scaled(sample_double(type, raw), bins.line);
    const bool left_out = type == IMF_F32 && bins.rule == BIN_SCALED_FINITE &&
                          !imf_is_finite(sample_value(type, raw));
    return left_out ? NO_BIN : bin;
}

IMF_FN bool bins_are_scaled(binning bins, imf_type type)
{
    return type == IMF_F32 || (type == IMF_U16 && bins.rule != BIN_EACH_VALUE);
}

#endif
