/* Projections that take the slices in order, some at a time, and keep a running result for each
 * pixel. With `is_first`, what that result holds is disregarded. */
#include "running.h"

#include "pixel_runs.h"

#define RUNNING_KERNEL(name, ...)                                                                  \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(4 * GPU_WARP_SIZE, 1), IMF_TILE(RUNS_WIDTH, 4),               \
                     (imf_src, src), (slice_groups, groups), (int, is_first), __VA_ARGS__)

/* Runs `statement` for pixel i of the run in each slice, where `raw` is its sample. */
#define FOR_SLICES(run, statement)                                                                 \
    do {                                                                                           \
        const int first = first_plane_for(groups, tile.z);                                         \
        OVERLAP_READS                                                                              \
        for (int slice = 0; slice < groups.size; slice++) {                                        \
            const run_samples samples =                                                            \
                read_run(src, (run).x, (run).y, first + slice * groups.colors);                    \
            FOR_PIXELS (i, run) {                                                                  \
                const uint32_t raw = run_sample(samples, src.type, i);                             \
                statement;                                                                         \
            }                                                                                      \
        }                                                                                          \
    } while (0)

/* Makes each sample of `dst` the `value` of `so_far` and `raw`, for one slice after another. A GPU
 * keeps the result in registers meanwhile. The CPU is faster with it in dst, in its own type. */
#if IMF_GPU
#define FOLD(dst, start, value)                                                                    \
    FOR_RUNS (run, 1) {                                                                            \
        const imf_src before = PLANES_AS((dst).type, dst);                                         \
        uint32_t kept[RUN];                                                                        \
        sample_vector held = {};                                                                   \
        if (!is_first)                                                                             \
            held = read_run(before, run.x, run.y, tile.z);                                         \
        FOR_PIXELS (i, run)                                                                        \
            kept[i] = is_first ? (start) : run_sample(held, (dst).type, i);                        \
        FOR_SLICES(run, const uint32_t so_far = kept[i]; kept[i] = (value));                       \
        held = {};                                                                                 \
        FOR_PIXELS (i, run)                                                                        \
            add_to_vector(held, (dst).type, i, kept[i]);                                           \
        store_vector(dst, run.x, run.y, tile.z, RUN, held);                                        \
    }
#else
#define FOLD_PLANE(dst, plane, before, value)                                                      \
    for (int y = tile.y0; y < tile.y1; y++) {                                                      \
        IMF_INDEPENDENT                                                                            \
        for (int x = tile.x0; x < tile.x1; x++) {                                                  \
            const uint32_t so_far = (before), raw = imf_get_raw(src, x, y, plane);                 \
            imf_put_raw(dst, x, y, tile.z, value);                                                 \
        }                                                                                          \
    }
#define FOLD(dst, start, value)                                                                    \
    for (int slice = 0; slice < groups.size; slice++) {                                            \
        const imf_src kept = PLANES_AS((dst).type, dst);                                           \
        const int plane = first_plane_for(groups, tile.z) + slice * groups.colors;                 \
        if (is_first && slice == 0) {                                                              \
            FOLD_PLANE(dst, plane, start, value)                                                   \
        } else {                                                                                   \
            FOLD_PLANE(dst, plane, imf_get_raw(kept, x, y, tile.z), value)                         \
        }                                                                                          \
    }
#endif

IMF_FN uint32_t extreme_sample(imf_type type, uint32_t so_far, uint32_t raw, bool greatest)
{
    if (type != IMF_F32)
        return greatest ? imf_max((int)so_far, (int)raw) : imf_min((int)so_far, (int)raw);
    const float a = imf_float_from_bits(so_far), b = imf_float_from_bits(raw);
    return imf_float_bits(greatest ? imf_maxf(a, b) : imf_minf(a, b));
}

RUNNING_KERNEL(keep_extreme, (imf_dst, dst), (int, greatest))
{
    const bool floats = dst.type == IMF_F32;
    const uint32_t least = floats ? imf_float_bits(-IMF_FLOAT_MAX) : 0;
    const uint32_t most =
        floats ? imf_float_bits(IMF_FLOAT_MAX) : (uint32_t)greatest_sample(dst.type);
    if (greatest) {
        FOLD(dst, least, extreme_sample(dst.type, so_far, raw, true));
    } else {
        FOLD(dst, most, extreme_sample(dst.type, so_far, raw, false));
    }
}

RUNNING_KERNEL(add_slices, (imf_dst_f32, sums), (float, zero))
{
    const imf_dst dst = PLANES_AS(IMF_F32, sums);
    FOLD(dst, 0, float_sample(imf_float_from_bits(so_far) + (sample_value(src.type, raw) - zero)));
}

MAP_KERNEL(round_quotient, (imf_src_f32, sums), (imf_dst, dst), (float, divisor))
{
    const imf_src src = PLANES_AS(IMF_F32, sums);
    if (dst.type != IMF_F32)
        MAP(dst, imf_round_to(imf_float_from_bits(in[0]) / divisor, imf_white(dst.type)), src);
}

/* Multiplies in float and then converts to 8 bits, as ImageJ brings sums of RGB back to RGB. */
MAP_KERNEL(product_to_bytes, (imf_src_f32, sums), (imf_dst_u8, dst), (float, factor),
           (scaling, line))
{
    const imf_src src = PLANES_AS(IMF_F32, sums);
    MAP_TO(IMF_U8, dst, scaled(imf_float_from_bits(in[0]) * factor, line), src);
}

/* The remaining kernels keep doubles, in arrays of totals. */

#define TOTAL_INDEX(planes, x, y, z) total_index((planes).width, (planes).height, x, y, z)

IMF_FN void add_number(double *sum, int32_t *count, float v)
{
    *count += !imf_is_nan(v);
    *sum += imf_is_nan(v) ? 0.0f : v;
}

RUNNING_KERNEL(add_numbers, (double *, all_sums), (int32_t *, all_counts))
{
    if (src.type != IMF_F32)
        return;
    FOR_RUNS (run, 1) {
        const int64_t at = TOTAL_INDEX(src, run.x, run.y, tile.z);
        double sums[RUN];
        int32_t counts[RUN];
        FOR_PIXELS (i, run) {
            sums[i] = is_first ? 0 : all_sums[at + i];
            counts[i] = is_first ? 0 : all_counts[at + i];
        }
        FOR_SLICES(run, add_number(&sums[i], &counts[i], imf_float_from_bits(raw)));
        FOR_PIXELS (i, run) {
            all_sums[at + i] = sums[i];
            all_counts[at + i] = counts[i];
        }
    }
}

IMF_KERNEL(mean_of_numbers, (const double *, sums), (const int32_t *, counts), (imf_dst_f32, dst))
{
    const int64_t i = TOTAL_INDEX(dst, x, y, z);
    IMF_AT(dst, x, y, z) = imf_canonical((float)(sums[i] / counts[i]));
}

IMF_FN void add_moment(double *sum, double *squares, double v)
{
    *sum += v;
    *squares += v * v;
}

RUNNING_KERNEL(add_moments, (double *, all_sums), (double *, all_squares))
{
    FOR_RUNS (run, 1) {
        const int64_t at = TOTAL_INDEX(src, run.x, run.y, tile.z);
        double sums[RUN], squares[RUN];
        FOR_PIXELS (i, run) {
            sums[i] = is_first ? 0 : all_sums[at + i];
            squares[i] = is_first ? 0 : all_squares[at + i];
        }
        FOR_SLICES(run, add_moment(&sums[i], &squares[i], sample_double(src.type, raw)));
        FOR_PIXELS (i, run) {
            all_sums[at + i] = sums[i];
            all_squares[at + i] = squares[i];
        }
    }
}

IMF_KERNEL(deviation_of_moments, (const double *, sums), (const double *, squares),
           (imf_dst_f32, dst), (double, n))
{
    const int64_t i = TOTAL_INDEX(dst, x, y, z);
    const double spread = (n * squares[i] - sums[i] * sums[i]) / n;
    IMF_AT(dst, x, y, z) = (float)sqrt(spread > 0 ? spread / (n - 1) : 0);
}
