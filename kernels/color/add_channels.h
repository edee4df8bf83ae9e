/* Adds gray channels up into 8-bit RGB, in one pass. */
#ifndef KERNELS_COLOR_ADD_CHANNELS_H
#define KERNELS_COLOR_ADD_CHANNELS_H

#include "common/map.h"

enum { MAX_CHANNELS = 7 };

/* A packed colour has red, green and blue this many bits apart, which leaves room for a carry. */
enum { COLOR_SHIFT = 10, COLOR_CARRIES = 256 << 2 * COLOR_SHIFT | 256 << COLOR_SHIFT | 256 };

enum { COLOR_TABLE_SIZE = 256 };

/* How one channel is shown. */
typedef struct channel_look {
    scaling line; /* from a sample to an index. A gray8 sample is its own index. */
    /* If not 0, the packed colour is the index times this, as for red or gray. It needs no table.
     */
    uint32_t ramp;
} channel_look;

typedef struct channel_looks {
    int32_t count;
    channel_look of[MAX_CHANNELS];
} channel_looks;

enum { COMPOSITE_THREADS = 256, COMPOSITE_WIDTH = 512, COMPOSITE_HEIGHT = 8 };

/* `tables` has the packed colours of each channel in turn. Launch it over whole rows of aligned
 * buffers, with a plane for each slice of `rgb`. A channel of one plane serves them all. */
#define ADD_CHANNELS                                                                               \
    add_channels, IMF_BLOCK(COMPOSITE_THREADS, 1), IMF_TILE(COMPOSITE_WIDTH, COMPOSITE_HEIGHT),    \
        (imf_src, c1), (imf_src, c2), (imf_src, c3), (imf_src, c4), (imf_src, c5), (imf_src, c6),  \
        (imf_src, c7), (channel_looks, looks), (const uint32_t *, tables), (imf_dst_u8, rgb)

IMF_FN uint32_t index_of_sample(imf_type type, uint32_t raw, scaling line)
{
    if (type == IMF_U8)
        return raw;
#if IMF_GPU
    /* As `scaled`: a GPU's conversion stops at the ends of an int, and gives at most 0 for NaN. */
    const double level = (sample_double(type, raw) - line.low) * line.factor;
    return imf_clamp(__double2int_rz(level + line.bias), 0, 255);
#else
    return scaled(sample_double(type, raw), line);
#endif
}

/* Adds packed colours, each component stopping at 255. */
IMF_FN uint32_t add_colors(uint32_t a, uint32_t b)
{
    const uint32_t sum = a + b, carries = sum & COLOR_CARRIES;
    return (sum ^ carries) | (carries - (carries >> 8));
}

IMF_FN uint8_t component_of(uint32_t packed, int color)
{
    return (uint8_t)(packed >> color * COLOR_SHIFT);
}

#endif
