/* For GPU kernels: neighbouring samples moved with one instruction. A run starts at a multiple of
 * its length, so it is aligned, and ends within its row's padding. */
#ifndef KERNELS_POINT_RUNS_H
#define KERNELS_POINT_RUNS_H

#include <imgfilter/kernel.h>

enum { RUN_BYTES = 16 };

struct sample_run {
    uint32_t words[RUN_BYTES / 4];
};

/* `length` samples make 4, 8 or 16 bytes. */
IMF_FN sample_run load_run(imf_src src, int x, int y, int z, int length)
{
    const int size = imf_type_size(src.type);
    const char *at = (const char *)IMF_ROW(src, y, z) + (int64_t)x * size;
    if (length * size == 4)
        return {{*(const uint32_t *)at}};
    if (length * size == 8) {
        const uint2 words = *(const uint2 *)at;
        return {{words.x, words.y}};
    }
    const uint4 words = *(const uint4 *)at;
    return {{words.x, words.y, words.z, words.w}};
}

IMF_FN void store_run(imf_dst dst, int x, int y, int z, int length, sample_run run)
{
    const int size = imf_type_size(dst.type);
    char *at = (char *)IMF_ROW(dst, y, z) + (int64_t)x * size;
    if (length * size == 4)
        *(uint32_t *)at = run.words[0];
    else if (length * size == 8)
        *(uint2 *)at = make_uint2(run.words[0], run.words[1]);
    else
        *(uint4 *)at = make_uint4(run.words[0], run.words[1], run.words[2], run.words[3]);
}

IMF_FN uint32_t run_sample(const sample_run &run, imf_type type, int i)
{
    const int bits = 8 * imf_type_size(type);
    return run.words[i * bits / 32] >> (i * bits % 32) & ~0u >> (32 - bits);
}

/* The sample's place must still be zero, and `raw` must fit the type. */
IMF_FN void add_to_run(sample_run &run, imf_type type, int i, uint32_t raw)
{
    const int bits = 8 * imf_type_size(type);
    run.words[i * bits / 32] += raw << (i * bits % 32);
}

#endif
