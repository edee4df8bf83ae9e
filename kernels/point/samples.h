/* Between raw samples (see imf_get_raw) and the numbers they stand for. */
#ifndef KERNELS_POINT_SAMPLES_H
#define KERNELS_POINT_SAMPLES_H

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

/* A straight line from values to whole numbers. */
typedef struct scaling {
    double low, factor;
    double bias; /* 0.5 rounds, and 0 truncates */
} scaling;

/* From 0 to `most`; NaN gives 0. */
IMF_FN uint32_t scaled(double v, scaling line, int most)
{
    const double level = (v - line.low) * line.factor + line.bias;
    const double raised = level > 0 ? level : 0;
    return (uint32_t)(int)(raised < most ? raised : most);
}

/* ImageJ's conversion to 8 bits of an image whose display range is `low` to `high`. */
IMF_FN scaling scaling_to_bytes(imf_type from, double low, double high)
{
    const scaling line = {low, from == IMF_F32 ? 255 / (high - low) : 256 / (high - low + 1), 0.5};
    return line;
}

#endif
