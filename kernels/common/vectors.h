/* For GPU kernels: neighbouring samples moved with one instruction. A vector starts at a multiple
 * of its length, so it is aligned, and ends within its row's padding. */
#ifndef KERNELS_COMMON_VECTORS_H
#define KERNELS_COMMON_VECTORS_H

#include <imgfilter/kernel.h>

enum { VECTOR_BYTES = 16 };

struct sample_vector {
    uint32_t words[VECTOR_BYTES / 4];
};

/* `length` samples make 4, 8 or 16 bytes. */
IMF_FN sample_vector load_vector(imf_src src, int x, int y, int z, int length)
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

IMF_FN void store_vector(imf_dst dst, int x, int y, int z, int length, sample_vector vector)
{
    const int size = imf_type_size(dst.type);
    char *at = (char *)IMF_ROW(dst, y, z) + (int64_t)x * size;
    if (length * size == 4)
        *(uint32_t *)at = vector.words[0];
    else if (length * size == 8)
        *(uint2 *)at = make_uint2(vector.words[0], vector.words[1]);
    else
        *(uint4 *)at =
            make_uint4(vector.words[0], vector.words[1], vector.words[2], vector.words[3]);
}

IMF_FN uint32_t vector_sample(const sample_vector &vector, imf_type type, int i)
{
    const int bits = 8 * imf_type_size(type);
    return vector.words[i * bits / 32] >> (i * bits % 32) & ~0u >> (32 - bits);
}

/* The sample's place must still be zero, and `raw` must fit the type. */
IMF_FN void add_to_vector(sample_vector &vector, imf_type type, int i, uint32_t raw)
{
    const int bits = 8 * imf_type_size(type);
    vector.words[i * bits / 32] += raw << (i * bits % 32);
}

#endif
