#include "codec/png/image_stream.h"

#include "base/numbers.h"
#include "codec/deflate.h"

#include <stdlib.h>
#include <string.h>

/* How far back Deflate can copy from. */
enum { WINDOW = ISAL_DEF_HIST_SIZE };

static bool read_zlib_header(inflater *f, error *err)
{
    enum { METHOD = 0x0f00, DEFLATE = 0x0800, NEEDS_DICTIONARY = 0x20, CHECK_DIVISOR = 31 };
    uint32_t header;
    if (!inflater_take_number(f, 2, &header, err))
        return false;
    return ((header & (METHOD | NEEDS_DICTIONARY)) == DEFLATE && header % CHECK_DIVISOR == 0) ||
           fail_damaged(err, "they do not decompress");
}

image_stream *image_stream_open(const input_file *file, const chunk_survey *survey, size_t size,
                                int scout_count, error *err)
{
    image_stream *s = calloc(1, sizeof *s + scout_count * sizeof *s->scouts);
    if (!s) {
        (void)fail_memory(err);
        return NULL;
    }
    s->file = file;
    s->first_chunk = survey->first_image_chunk;
    s->checksum = 1;
    s->inflater = &s->own;
    s->scout_count = scout_count;
    const int64_t share = survey->image_bytes / (scout_count + 1);
    for (int i = 0; i < scout_count; i++) {
        scout *ahead = &s->scouts[i];
        ahead->start = s->first_chunk + (i + 1) * share;
        ahead->stop = i + 1 < scout_count ? ahead->start + share : INT64_MAX;
        ahead->capacity = size / (scout_count + 1) * 2;
        pthread_mutex_init(&ahead->lock, NULL);
    }
    if (inflater_start(&s->own, file, s->first_chunk, err) && read_zlib_header(&s->own, err))
        return s;
    image_stream_close(s);
    return NULL;
}

void image_stream_close(image_stream *s)
{
    for (int i = 0; i < s->scout_count; i++)
        free(s->scouts[i].output);
    free(s);
}

void image_stream_scout(image_stream *s, int number)
{
    scout_run(&s->scouts[number], s->file, s->first_chunk);
}

static void leave_scout(image_stream *s)
{
    s->next_scout++;
    s->is_beside_scout = false;
    s->position = s->agreed = 0;
}

static void meet_scout(image_stream *s)
{
    const inflater *f = s->inflater;
    scout *ahead = &s->scouts[s->next_scout];
    if (s->is_beside_scout || s->next_scout == s->scout_count || !f->is_drained ||
        f->offset < ahead->start)
        return;
    scout_collect(ahead);
    if (f->offset == ahead->first_offset && f->state.read_in_length == ahead->first_bits)
        s->is_beside_scout = true;
    else if (f->offset >= ahead->first_offset)
        leave_scout(s);
}

static void compare_with_scout(image_stream *s, const uint8_t *bytes, size_t size)
{
    const scout *ahead = &s->scouts[s->next_scout];
    if (s->position + size >= ahead->size) {
        leave_scout(s);
        return;
    }
    s->agreed = memcmp(bytes, ahead->output + s->position, size) == 0 ? s->agreed + size : 0;
    s->position += size;
}

static size_t take_from_scout(image_stream *s, uint8_t *into, size_t size)
{
    scout *ahead = &s->scouts[s->next_scout];
    size = smaller(size, ahead->size - s->position);
    memcpy(into, ahead->output + s->position, size);
    s->position += size;
    if (s->position == ahead->size) {
        s->inflater = &ahead->inflater;
        leave_scout(s);
    }
    return size;
}

static bool read_some(image_stream *s, uint8_t *into, size_t size, size_t *made, error *err)
{
    meet_scout(s);
    if (s->agreed >= WINDOW)
        *made = take_from_scout(s, into, size);
    else if (!inflater_run(s->inflater, into, size, made, err))
        return false;
    else if (s->is_beside_scout)
        compare_with_scout(s, into, *made);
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
