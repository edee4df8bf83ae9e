#include "codec/pieces.h"

#include "base/numbers.h"

#include <string.h>

enum { WORD_BYTES = sizeof(uint32_t) };

/* The first copy takes this much of the strings, before their size is known. It costs less than a
 * second wait would, and is all that a small file has. */
enum { FIRST_COPY_WORDS = (256 << 10) / WORD_BYTES };

static imf_buffer words_of(imf_buffer words, int64_t start, int64_t count)
{
    return imf_crop(words, (imf_rect){(int32_t)start, 0, (int32_t)count, 1});
}

/* The tables lie just before the output, so that one copy brings them and zeroes the totals. */
static piece_buffers prepare_buffers(const imf_job *job, const piece_plan *plan,
                                     int64_t string_words)
{
    const int64_t table_words = round_up((int64_t)plan->tables.size, 16) / WORD_BYTES;
    const int64_t strings_start = PIECE_TOTALS_WORDS + (int64_t)plan->count * PIECE_ENTRY_WORDS;
    const int64_t end = strings_start + string_words;
    if (table_words + end > INT32_MAX) {
        imf_fail(job, IMF_ERR_MEMORY, "the file is too large to be coded on a device");
        return (piece_buffers){0};
    }

    uint8_t start[MAX_PIECE_TABLE_BYTES + sizeof(piece_totals)] = {0};
    if (plan->tables.size)
        memcpy(start, plan->tables.data, plan->tables.size);
    const imf_buffer all = imf_alloc_array(job, IMF_U32, table_words + end);
    imf_write(job, words_of(all, 0, table_words + PIECE_TOTALS_WORDS), start);

    piece_buffers buffers = {.tables = words_of(all, 0, (int64_t)plan->tables.size),
                             .output = words_of(all, table_words, end),
                             .space = {(uint32_t)strings_start, (uint32_t)end}};
    buffers.tables.type = IMF_BYTES;
    return buffers;
}

/* NULL if the job has failed. */
static const uint32_t *download(codec_job *job, imf_buffer output, int64_t words)
{
    uint32_t *copy = imf_memory(&job->abi, (uint64_t)words * WORD_BYTES);
    imf_read(&job->abi, words_of(output, 0, words), copy);
    return codec_job_ok(job) ? copy : NULL;
}

bool pieces_code(codec_job *job, const piece_plan *plan, coded_pieces *coded)
{
    int64_t room = divide_up(plan->expected_bytes, WORD_BYTES);
    /* The kernels make the same strings each time, so this goes round twice at most. */
    for (;;) {
        const piece_buffers buffers = prepare_buffers(&job->abi, plan, room);
        plan->launch(&job->abi, &buffers, plan->context);
        const int64_t start = buffers.space.strings_start, copied = smaller(room, FIRST_COPY_WORDS);
        const uint32_t *output = download(job, buffers.output, start + copied);
        if (!output)
            return false;

        piece_totals totals;
        memcpy(&totals, output, sizeof totals);
        if (totals.is_refused)
            return false;
        const int64_t needed = (int64_t)totals.string_words;
        if (needed > room) {
            room = needed;
            continue;
        }

        if (needed > copied)
            output = download(job, buffers.output, start + needed);
        if (!output)
            return false;
        *coded = (coded_pieces){output, (const piece_entry *)(output + PIECE_TOTALS_WORDS)};
        return true;
    }
}
