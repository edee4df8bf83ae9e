/* Gathers a few neighbouring samples for each of many pixels, in such a way that the arithmetic on
 * them vectorises. The samples stay packed in words as they are in the image, so that one move
 * takes several, and each word has an array of its own. */
#ifndef KERNELS_GEOMETRY_GATHER_CPU_H
#define KERNELS_GEOMETRY_GATHER_CPU_H

#include "common/samples.h"

enum { GATHER_LENGTH = 128, GATHER_WORD = sizeof(uint32_t) };

typedef struct gathered {
    uint32_t words[4][GATHER_LENGTH];
} gathered;

/* Takes `count` samples, four at most, for pixel i. */
IMF_FN void gather(gathered *into, int i, const char *samples, imf_type type, int count)
{
    const int bytes = count * imf_type_size(type);
    IMF_UNROLL
    for (int byte = 0; byte < bytes; byte += GATHER_WORD) {
        uint32_t word = 0;
        memcpy(&word, samples + byte, imf_min(bytes, GATHER_WORD));
        into->words[byte / GATHER_WORD][i] = word;
    }
}

/* Returns the nth sample of pixel i. */
IMF_FN double gathered_sample(const gathered *from, int i, imf_type type, int n)
{
    const int byte = n * imf_type_size(type);
    const uint32_t word = from->words[byte / GATHER_WORD][i] >> byte % GATHER_WORD * 8;
    return sample_double(type, type == IMF_F32 ? word : word & greatest_sample(type));
}

#endif
