#include "codec/pixels/unpack.h"

#include "codec/bytes.h"
#include "codec/pixels/interleave.h"

#include <math.h>
#include <string.h>

/* Unusual layouts pass through 32-bit values, a run of pixels at a time. */
enum { RUN = 256, INKS = 4 };

typedef struct row_piece {
    const pixel_layout *layout;
    const uint8_t *row;
    size_t first;
    int count;
    const slice *into;
    int32_t x, y;
} row_piece;

imf_type pixel_layout_type(const pixel_layout *layout)
{
    const int bits = layout->bits;
    const bool is_unsigned = layout->format == SAMPLE_UNSIGNED && bits >= 1;
    if (layout->model == MODEL_INDEXED)
        return is_unsigned && bits <= 16 ? IMF_U8 : 0;
    if (layout->model == MODEL_CMYK && !(is_unsigned && (bits == 8 || bits == 16)))
        return 0;
    if (layout->format == SAMPLE_FLOAT)
        return bits == 16 || bits == 32 || bits == 64 ? IMF_F32 : 0;
    if (is_unsigned && bits <= 24)
        return bits <= 8 ? IMF_U8 : bits <= 16 ? IMF_U16 : IMF_F32;
    return bits == 8 || bits == 16 ? IMF_U16 : bits == 32 || bits == 64 ? IMF_F32 : 0;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float from_half(uint32_t half)
{
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                            : exponent == 0 ? ldexpf(fraction, -24)
                                            : ldexpf(1024 + fraction, exponent - 25);
    return half >> 15 ? -magnitude : magnitude;
}

static float from_64_bits(const uint8_t *at, sample_format format)
{
    union {
        uint64_t whole;
        int64_t signed_whole;
        double real;
    } sample;
    memcpy(&sample, at, sizeof sample);
    return format == SAMPLE_FLOAT    ? (float)sample.real
           : format == SAMPLE_SIGNED ? (float)sample.signed_whole
                                     : (float)sample.whole;
}

static uint32_t load_packed(const uint8_t *row, size_t index, int bits)
{
    const size_t first = index * bits, last = first + bits - 1;
    const uint32_t bytes = load_be(row + first / 8, (int)(last / 8 - first / 8) + 1);
    return bytes >> (7 - last % 8) & ((1U << bits) - 1);
}

/* One sample of each pixel, as stored; but 64 bits become a float's. */
static void load(const row_piece *r, int sample, uint32_t values[RUN])
{
    const pixel_layout *layout = r->layout;
    const int bits = layout->bits, count = r->count;
    sample += layout->first_sample;
    const uint8_t *row = r->row + sample * layout->plane_stride;
    const size_t step = layout->plane_stride ? 1 : layout->samples;
    const size_t first = r->first * step + (layout->plane_stride ? 0 : sample);

    if (bits == 8)
        for (int i = 0; i < count; i++)
            values[i] = row[first + i * step];
    else if (bits == 16)
        for (int i = 0; i < count; i++)
            values[i] = load_uint(row + (first + i * step) * 2, 2, false);
    else if (bits == 24 || bits == 32)
        for (int i = 0; i < count; i++)
            values[i] = load_uint(row + (first + i * step) * (bits / 8), bits / 8, false);
    else if (bits == 64)
        for (int i = 0; i < count; i++)
            values[i] = bits_of(from_64_bits(row + (first + i * step) * 8, layout->format));
    else
        for (int i = 0; i < count; i++)
            values[i] = load_packed(row, first + i * step, bits);
}

static void store(const row_piece *r, int plane, const uint32_t values[RUN])
{
    void *row = slice_row(r->into, plane, r->y);
    const size_t x = r->x + r->first;
    const int count = r->count;
    if (r->into->colors.type == IMF_U8)
        for (int i = 0; i < count; i++)
            ((uint8_t *)row)[x + i] = (uint8_t)values[i];
    else if (r->into->colors.type == IMF_U16)
        for (int i = 0; i < count; i++)
            ((uint16_t *)row)[x + i] = (uint16_t)values[i];
    else
        memcpy((float *)row + x, values, count * sizeof *values);
}

static void convert_unsigned(const row_piece *r, bool inverts, uint32_t values[RUN])
{
    const int bits = r->layout->bits;
    const uint32_t top = UINT32_MAX >> (32 - bits);
    if (inverts)
        for (int i = 0; i < r->count; i++)
            values[i] ^= top;
    if (bits > 16)
        for (int i = 0; i < r->count; i++)
            values[i] = bits_of((float)values[i]);
    else if (bits < 8 && r->layout->stretched)
        for (int i = 0; i < r->count; i++)
            values[i] = (uint32_t)((float)values[i] * (255.0F / (float)top) + 0.5F);
}

/* From what load() gives to what the plane holds. */
static void convert(const row_piece *r, int plane, uint32_t values[RUN])
{
    const pixel_layout *layout = r->layout;
    const int bits = layout->bits;
    if (bits == 64)
        return;
    if (layout->format == SAMPLE_UNSIGNED)
        convert_unsigned(r, layout->inverted && plane < r->into->colors.depth, values);
    else if (layout->format == SAMPLE_SIGNED)
        for (int i = 0; i < r->count; i++)
            values[i] = bits == 32 ? bits_of((float)(int32_t)values[i])
                                   : (values[i] ^ 1U << (bits - 1)) + 32768 - (1U << (bits - 1));
    else if (bits == 16)
        for (int i = 0; i < r->count; i++)
            values[i] = bits_of(from_half(values[i]));
}

static void unpack_plane(const row_piece *r, int sample, int plane)
{
    uint32_t values[RUN];
    load(r, sample, values);
    convert(r, plane, values);
    store(r, plane, values);
}

/* A gray slice takes the palette's reds. */
static void unpack_indexed_gray(const row_piece *r)
{
    uint32_t indexes[RUN], values[RUN];
    load(r, 0, indexes);
    for (int plane = 0; plane < slice_plane_count(r->into); plane++) {
        for (int i = 0; i < r->count; i++)
            values[i] = r->layout->palette[indexes[i]].rgba[plane == 0 ? 0 : 3];
        store(r, plane, values);
    }
    if (r->into->alpha.data && r->layout->samples > 1)
        unpack_plane(r, 1, 1);
}

static void unpack_indexed(const row_piece *r)
{
    uint32_t indexes[RUN];
    palette_color colors[RUN];
    load(r, 0, indexes);
    for (int i = 0; i < r->count; i++)
        colors[i] = r->layout->palette[indexes[i]];

    uint8_t unwanted_alpha[RUN];
    slice view = *r->into;
    view.colors.data = (uint8_t *)slice_row(r->into, 0, r->y) + r->x + r->first;
    view.alpha.data =
        view.alpha.data ? (uint8_t *)slice_row(r->into, 3, r->y) + r->x + r->first : unwanted_alpha;
    pixels_split(colors[0].rgba, &view, 0, 0, r->count);
    if (r->into->alpha.data && r->layout->samples > 1)
        unpack_plane(r, 1, 3);
}

static void unpack_cmyk(const row_piece *r)
{
    const int bits = r->layout->bits;
    const uint32_t top = (1U << bits) - 1, to_light = r->layout->inverted ? 0 : top;
    uint32_t black[RUN], values[RUN];
    load(r, INKS - 1, black);
    for (int plane = 0; plane < 3; plane++) {
        load(r, plane, values);
        for (int i = 0; i < r->count; i++) {
            /* The product over `top`, rounded. */
            const uint32_t scaled = (values[i] ^ to_light) * (black[i] ^ to_light) + top / 2 + 1;
            values[i] = (scaled + (scaled >> bits)) >> bits;
        }
        store(r, plane, values);
    }
    if (r->into->alpha.data)
        unpack_plane(r, INKS, 3);
}

static bool is_held_as_stored(const pixel_layout *layout)
{
    return layout->model == MODEL_DIRECT && !layout->inverted &&
           (layout->format == SAMPLE_UNSIGNED
                ? layout->bits == 8 || layout->bits == 16
                : layout->format == SAMPLE_FLOAT && layout->bits == 32);
}

static void copy_planes(const pixel_layout *layout, const uint8_t *row, const slice *into,
                        int32_t x, int32_t y, int32_t count)
{
    const size_t sample_bytes = layout->bits / 8;
    for (int plane = 0; plane < slice_plane_count(into); plane++)
        memcpy((uint8_t *)slice_row(into, plane, y) + x * sample_bytes,
               row + (layout->first_sample + plane) * layout->plane_stride, count * sample_bytes);
}

void unpack_row(const pixel_layout *layout, const uint8_t *row, const slice *into, int32_t x,
                int32_t y, int32_t count)
{
    const int planes = slice_plane_count(into);
    if (is_held_as_stored(layout) && layout->plane_stride) {
        copy_planes(layout, row, into, x, y, count);
        return;
    }
    if (is_held_as_stored(layout) && layout->samples == planes) {
        pixels_split(row, into, x, y, count);
        return;
    }
    for (int64_t first = 0; first < count; first += RUN) {
        const row_piece r = {layout, row, first, (int)smaller(count - first, RUN), into, x, y};
        if (layout->model == MODEL_INDEXED && into->colors.depth == 1)
            unpack_indexed_gray(&r);
        else if (layout->model == MODEL_INDEXED)
            unpack_indexed(&r);
        else if (layout->model == MODEL_CMYK)
            unpack_cmyk(&r);
        else
            for (int plane = 0; plane < planes; plane++)
                unpack_plane(&r, plane, plane);
    }
}
