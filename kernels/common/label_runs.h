/* A label is a value above 0, and its object is all the pixels that have it, joined or not. */
#ifndef KERNELS_COMMON_LABEL_RUNS_H
#define KERNELS_COMMON_LABEL_RUNS_H

#include <imgfilter/kernel.h>

/* Which of 32 pixels of a row are the first of a run, and which the last. */
typedef struct run_ends {
    uint32_t firsts, lasts;
} run_ends;

/* The first run and the first object of a plane, in lists that go plane by plane. */
typedef struct label_start {
    int32_t run, object;
} label_start;

/* Returns a raw sample if it is a label, and else 0. Raw labels are in the order of their values,
 * floats too. `zero` is the sample that stands for 0. */
IMF_FN uint32_t as_raw_label(uint32_t raw, imf_type type, int zero)
{
    const bool is_label = type == IMF_F32 ? imf_float_from_bits(raw) > 0 : (int)raw > zero;
    return is_label ? raw : 0;
}

IMF_FN uint32_t raw_label_at(imf_src image, int x, int y, int z, int zero)
{
    return as_raw_label(imf_get_raw(image, x, y, z), image.type, zero);
}

#endif
