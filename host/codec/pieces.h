/* Runs an encoder's kernels, and brings the strings of bits that they make to the host.
 * kernels/codec/piece_output.h describes their output. */
#ifndef CODEC_PIECES_H
#define CODEC_PIECES_H

#include "codec/job.h"
#include "codec/piece_output.h"

enum { MAX_PIECE_TABLE_BYTES = 4096 };

/* What the kernels are launched with. */
typedef struct piece_buffers {
    imf_buffer tables, output;
    piece_space space;
} piece_buffers;

typedef struct piece_plan {
    int32_t count;
    /* Room for the strings. If it proves too little, the kernels run again with enough. */
    int64_t expected_bytes;
    blob tables; /* copied to the device for the kernels */
    void (*launch)(const imf_job *job, const piece_buffers *buffers, const void *context);
    const void *context;
} piece_plan;

/* In host memory that lasts as long as the job. */
typedef struct coded_pieces {
    const uint32_t *output;
    const piece_entry *entries;
} coded_pieces;

/* False if the job has failed, or if a kernel refused the image. */
bool pieces_code(codec_job *job, const piece_plan *plan, coded_pieces *coded);

#endif
