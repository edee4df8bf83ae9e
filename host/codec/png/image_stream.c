#include "codec/png/image_stream.h"

#include "base/numbers.h"
#include "codec/deflate.h"

#include <stdlib.h>
#include <string.h>

/* How far back Deflate can copy from. */
enum { WINDOW = ISAL_DEF_HIST_SIZE };

/* With more speculations, what follows inflating would hold the stream up. A shorter stretch would
 * end before its output became right. */
enum { MAX_SPECULATIONS = 5, MIN_STRETCH_BYTES = 3 << 19 };

int image_stream_speculations(const chunk_survey *survey, int free_threads)
{
    const int64_t wanted = smaller(survey->image_bytes / MIN_STRETCH_BYTES - 1, MAX_SPECULATIONS);
    return (int)larger(smaller(wanted, free_threads), 0);
}

static bool read_zlib_header(inflater *f, error *err)
{
    enum { METHOD = 0x0f00, DEFLATE = 0x0800, NEEDS_DICTIONARY = 0x20, CHECK_DIVISOR = 31 };
    uint32_t header;
    if (!inflater_take_number(f, 2, &header, err))
        return false;
    if ((header & (METHOD | NEEDS_DICTIONARY)) == DEFLATE && header % CHECK_DIVISOR == 0)
        return true;
    return fail_damaged(err, "they do not decompress");
}

image_stream *image_stream_open(const input_file *file, const chunk_survey *survey, size_t size,
                                int speculation_count, error *err)
{
    image_stream *s = calloc(1, sizeof *s + speculation_count * sizeof *s->speculations);
    if (!s) {
        (void)fail_memory(err);
        return NULL;
    }
    s->file = file;
    s->first_chunk = survey->first_image_chunk;
    s->checksum = 1;
    s->inflater = &s->own;
    s->speculation_count = speculation_count;
    const int64_t share = survey->image_bytes / (speculation_count + 1);
    for (int i = 0; i < speculation_count; i++) {
        speculation *ahead = &s->speculations[i];
        ahead->start = s->first_chunk + (i + 1) * share;
        ahead->stop = i + 1 < speculation_count ? ahead->start + share : INT64_MAX;
        ahead->capacity = size / (speculation_count + 1) * 2;
        pthread_mutex_init(&ahead->lock, NULL);
    }
    if (inflater_start(&s->own, file, s->first_chunk, err) && read_zlib_header(&s->own, err))
        return s;
    image_stream_close(s);
    return NULL;
}

void image_stream_close(image_stream *s)
{
    for (int i = 0; i < s->speculation_count; i++)
        free(s->speculations[i].output);
    free(s);
}

void image_stream_speculate(image_stream *s, int number)
{
    speculation_run(&s->speculations[number], s->file, s->first_chunk);
}

static void go_to_next_speculation(image_stream *s)
{
    s->next_speculation++;
    s->is_comparing = false;
    s->position = s->agreed = 0;
}

static void start_comparing_if_due(image_stream *s)
{
    const inflater *f = s->inflater;
    speculation *ahead = &s->speculations[s->next_speculation];
    if (s->is_comparing || s->next_speculation == s->speculation_count || !f->is_drained ||
        f->offset < ahead->start)
        return;
    speculation_join(ahead);
    if (f->offset == ahead->first_offset && f->state.read_in_length == ahead->first_bits)
        s->is_comparing = true;
    else if (f->offset >= ahead->first_offset)
        go_to_next_speculation(s);
}

static void compare_with_speculation(image_stream *s, const uint8_t *bytes, size_t size)
{
    const speculation *ahead = &s->speculations[s->next_speculation];
    if (s->position + size >= ahead->size) {
        go_to_next_speculation(s);
        return;
    }
    s->agreed = memcmp(bytes, ahead->output + s->position, size) == 0 ? s->agreed + size : 0;
    s->position += size;
}

static size_t copy_from_speculation(image_stream *s, uint8_t *into, size_t size)
{
    speculation *ahead = &s->speculations[s->next_speculation];
    size = smaller(size, ahead->size - s->position);
    memcpy(into, ahead->output + s->position, size);
    s->position += size;
    if (s->position == ahead->size) {
        s->inflater = &ahead->inflater;
        go_to_next_speculation(s);
    }
    return size;
}

static bool read_some(image_stream *s, uint8_t *into, size_t size, size_t *made, error *err)
{
    start_comparing_if_due(s);
    if (s->agreed >= WINDOW)
        *made = copy_from_speculation(s, into, size);
    else if (!inflater_run(s->inflater, into, size, made, err))
        return false;
    else if (s->is_comparing)
        compare_with_speculation(s, into, *made);
    s->checksum = isal_adler32(s->checksum, into, *made);
    return true;
}

bool image_stream_read(image_stream *s, uint8_t *into, size_t size, error *err)
{
    for (size_t done = 0, made; done < size; done += made) {
        if (inflater_is_finished(s->inflater))
            return fail_damaged(err, "some rows are missing");
        if (!read_some(s, into + done, size - done, &made, err))
            return false;
    }
    return true;
}

bool image_stream_finish(image_stream *s, error *err)
{
    uint8_t surplus[1 << 14];
    for (size_t made; !inflater_is_finished(s->inflater);)
        if (!read_some(s, surplus, sizeof surplus, &made, err))
            return false;
    uint32_t checksum;
    if (!inflater_take_number(s->inflater, ZLIB_TRAILER_SIZE, &checksum, err))
        return false;
    if (checksum != s->checksum)
        return fail_damaged(err, "a checksum is wrong");
    while (!s->inflater->has_no_more_chunks)
        if (!inflater_refill(s->inflater, err))
            return false;
    return true;
}
