/* Turns each unit's codes into samples. The transform is Loeffler, Ligtenberg and Moschytz's, with
 * the scaling and rounding of libjpeg's accurate integer version (JDCT_ISLOW). An item is a unit,
 * and the coefficients never leave the block's shared memory. */
#include "jpeg_read_bits.h"

enum { IDCT_TILE_WIDTH = 32, IDCT_TILE_HEIGHT = 4, IDCT_THREADS = 128 };

/* The threads' coefficients are interleaved in shared memory, this far apart. */
enum { COEFFICIENT_STEP = IMF_GPU ? IDCT_THREADS : 1 };

/* The factors have 13 bits of fraction, and values between the two passes keep 2. */
enum { FACTOR_BITS = 13, KEPT_BITS = 2 };

/* libjpeg's plain C clamps samples within this distance of mid-gray, and wraps those beyond. */
enum { MID_GRAY = 128, CLAMPED_RANGE = 512 };

/* Transforms 8 values that lie `step` apart, and drops `shift` bits. */
IMF_FN void idct_line(int32_t *v, int step, int shift)
{
    const int32_t f0 = v[0], f1 = v[step], f2 = v[2 * step], f3 = v[3 * step];
    const int32_t f4 = v[4 * step], f5 = v[5 * step], f6 = v[6 * step], f7 = v[7 * step];

    const int32_t half = 1 << (shift - 1);
    const int32_t sum = (f0 + f4) * (1 << FACTOR_BITS) + half;
    const int32_t difference = (f0 - f4) * (1 << FACTOR_BITS) + half;
    const int32_t outer = f2 * 10703 + f6 * 4433, inner = f2 * 4433 - f6 * 10704;
    const int32_t even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

    /* These are libjpeg's rotations multiplied out, which changes no bit. */
    const int32_t odd[4] = {f1 * 11363 + f3 * 9633 + f5 * 6437 + f7 * 2260,
                            f1 * 9633 - f3 * 2259 - f5 * 11362 - f7 * 6436,
                            f1 * 6437 - f3 * 11362 + f5 * 2261 + f7 * 9633,
                            f1 * 2260 - f3 * 6436 + f5 * 9633 - f7 * 11363};
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        v[i * step] = (even[i] + odd[i]) >> shift;
        v[(7 - i) * step] = (even[i] - odd[i]) >> shift;
    }
}

IMF_FN bool all_within(const int32_t values[UNIT_SIZE], int32_t low, int32_t high)
{
    int32_t least = 0, greatest = 0;
    IMF_UNROLL
    for (int i = 0; i < UNIT_SIZE; i++) {
        least = imf_min(least, values[i]);
        greatest = imf_max(greatest, values[i]);
    }
    return least >= low && greatest <= high;
}

/* Returns false if a value is out of range. */
IMF_FN bool idct_unit(int32_t values[UNIT_SIZE])
{
    IMF_UNROLL
    for (int x = 0; x < UNIT_SIDE; x++)
        idct_line(values + x, UNIT_SIDE, FACTOR_BITS - KEPT_BITS);
    if (!all_within(values, -MAX_TRANSFORMED, MAX_TRANSFORMED))
        return false;
    /* The two passes scale by 8 between them. */
    IMF_UNROLL
    for (int y = 0; y < UNIT_SIDE; y++)
        idct_line(values + y * UNIT_SIDE, 1, FACTOR_BITS + KEPT_BITS + 3);
    return all_within(values, -CLAMPED_RANGE, CLAMPED_RANGE - 1);
}

IMF_FN bool put_coefficient(int16_t *coefficients, const component_layout *component,
                            uint32_t index, int32_t value)
{
    const int32_t product = value * component->quantiser[index];
    coefficients[component->place[index] * COEFFICIENT_STEP] = (int16_t)product;
    return product >= -MAX_TRANSFORMED && product <= MAX_TRANSFORMED;
}

/* jpeg_read_locate has read these codes, and found them all inside the unit and the stream. Returns
 * false if a coefficient is out of range. */
IMF_FN bool decode_unit(const uint32_t *stream, const code_table *codes,
                        const component_layout *component, unit_start unit, int16_t *coefficients)
{
    IMF_UNROLL
    for (int i = 0; i < UNIT_SIZE; i++)
        coefficients[i * COEFFICIENT_STEP] = 0;
    bool is_in_range = put_coefficient(coefficients, component, 0, unit.dc);

    const stream_view whole = {stream, 0, false};
    bit_reader r = bits_open(whole, unit.ac_bit);
    for (uint32_t next = 1; next < UNIT_SIZE;) {
        const uint32_t bits = bits_peek(&r), symbol = symbol_at(codes, bits);
        next += SYMBOL_ADVANCE(symbol);
        if (next <= UNIT_SIZE)
            is_in_range &=
                put_coefficient(coefficients, component, next - 1, value_at(symbol, bits));
        bits_skip(&r, SYMBOL_BITS(symbol));
    }
    return is_in_range;
}

/* The last unit of a row ends in the row's padding. */
IMF_FN void put_samples(const int32_t values[UNIT_SIZE], uint8_t *corner, int64_t pitch, int rows)
{
    IMF_UNROLL
    for (int y = 0; y < UNIT_SIDE; y++) {
        uint64_t row = 0;
        IMF_UNROLL
        for (int x = 0; x < UNIT_SIDE; x++)
            row |= (uint64_t)imf_clamp(values[y * UNIT_SIDE + x] + MID_GRAY, 0, 255) << 8 * x;
        if (y < rows)
            *(uint64_t *)(corner + y * pitch) = row;
    }
}

/* A component has one or two units each way in an MCU. */
IMF_FN uint32_t unit_number(scan_layout scan, const component_layout *component, int x, int y)
{
    const int x_shift = component->across - 1, y_shift = component->down - 1;
    const int mcu = (y >> y_shift) * scan.mcus_across + (x >> x_shift);
    const int within = component->first_unit + (y & y_shift) * component->across + (x & x_shift);
    return (uint32_t)mcu * scan.mcu_units + (uint32_t)within;
}

/* The extent is the first component's units, with a plane for each component. */
IMF_TUNED_KERNEL(jpeg_read_idct, IMF_BLOCK(IDCT_THREADS, 1),
                 IMF_TILE(IDCT_TILE_WIDTH, IDCT_TILE_HEIGHT), (const uint32_t *, stream),
                 (const scan_tables *, tables), (scan_layout, scan), (const unit_start *, units),
                 (imf_dst_u8, luma), (imf_dst_u8, chroma), (uint32_t *, findings))
{
    BLOCK_SHARED code_table cached;
    BLOCK_SHARED component_layout component;
    BLOCK_SHARED int16_t coefficients[UNIT_SIZE * COEFFICIENT_STEP];
    const imf_dst_u8 planes = tile.z == 0 ? luma : chroma;
    const int width = imf_min(tile.x1, (planes.width + UNIT_SIDE - 1) / UNIT_SIDE) - tile.x0;
    const int height = imf_min(tile.y1, (planes.height + UNIT_SIDE - 1) / UNIT_SIDE) - tile.y0;
    if (width <= 0 || height <= 0)
        return;
    if (findings[FOUND_OUT_OF_STEP] || findings[FOUND_DAMAGE] || findings[FOUND_WILD_DC])
        return;

    for (int i = THREAD_INDEX; i < (int)sizeof component; i += BLOCK_SIZE)
        ((uint8_t *)&component)[i] = ((const uint8_t *)&tables->components[tile.z])[i];
    const code_table *codes = block_cache_tables(&cached, &tables->codes[2 * tile.z + 1], 1);
    int16_t *own = coefficients + THREAD_INDEX;

    for (int i = THREAD_INDEX; i < width * height; i += BLOCK_SIZE) {
        const int x = tile.x0 + i % width, y = tile.y0 + i / width;
        const unit_start unit = units[unit_number(scan, &component, x, y)];
        const bool is_decoded = decode_unit(stream, codes, &component, unit, own);
        int32_t values[UNIT_SIZE];
        IMF_UNROLL
        for (int k = 0; k < UNIT_SIZE; k++)
            values[k] = own[k * COEFFICIENT_STEP];
        if (is_decoded && idct_unit(values))
            put_samples(values,
                        &IMF_AT(planes, x * UNIT_SIDE, y * UNIT_SIDE, imf_max(tile.z - 1, 0)),
                        planes.pitch, planes.height - y * UNIT_SIDE);
        else
            imf_atomic_max(&findings[FOUND_WILD_SAMPLE], 1);
    }
}
