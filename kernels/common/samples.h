/* Between raw samples (see imf_get_raw) and the numbers they stand for. */
#ifndef KERNELS_COMMON_SAMPLES_H
#define KERNELS_COMMON_SAMPLES_H

#include <imgfilter/kernel.h>

IMF_FN float sample_value(imf_type type, uint32_t raw)
{
    return type == IMF_F32 ? imf_float_from_bits(raw) : (float)(int)raw;
}

IMF_FN double sample_double(imf_type type, uint32_t raw)
{
    return type == IMF_F32 ? (double)imf_float_from_bits(raw) : (double)(int)raw;
}

IMF_FN uint32_t float_sample(float v)
{
    return imf_float_bits(imf_canonical(v));
}

IMF_FN int greatest_sample(imf_type type)
{
    return type == IMF_U8 ? 255 : 65535;
}

/* The sample for a value, where `zero` stands for 0. As in ImageJ, the sum wraps at 32 bits before
 * it is clamped. */
IMF_FN uint32_t integer_sample(imf_type type, int v, int zero)
{
    return imf_clamp((int)((uint32_t)v + zero), 0, greatest_sample(type));
}

/* A straight line from values to the whole numbers from 0 to `most`. */
typedef struct scaling {
    double low, factor;
    double bias; /* 0.5 rounds, and 0 truncates */
    double most;
} scaling;

/* NaN gives 0. The limits are variables because gcc makes slower code of constant ones. */
IMF_FN uint32_t scaled(double v, scaling line)
{
    const double level = (v - line.low) * line.factor;
    const double raised = level > -line.bias ? level : -line.bias;
    return (uint32_t)(int)((raised < line.most ? raised : line.most) + line.bias);
}

/* ImageJ's conversion to 8 bits of an image whose display range is `low` to `high`. */
IMF_FN scaling scaling_to_bytes(imf_type from, double low, double high)
{
    const double factor = from == IMF_F32 ? 255 / (high - low) : 256 / (high - low + 1);
    const scaling line = {low, factor, 0.5, 255};
    return line;
}

#endif
