#include "codec/png/inflate_device.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "codec/png/image_stream.h"
#include "codec/png_read_inflate.h"

#include <semaphore.h>
#include <string.h>

/* Positions in the stream are counts of bits in 32. */
enum { MAX_STREAM_BYTES = 1 << 28 };

/* Enough pieces to fill a GPU, and few enough for one block to go through them in order. */
enum { MAX_SEGMENTS = 4096, MIN_SEGMENT_BYTES = 64 };

/* The kernels take some milliseconds however short the stream is, and a core is quick at one that
 * is mostly long matches. */
enum { LEAST_SUITABLE_BYTES = 2 << 20, MOST_SUITABLE_RATIO = 10 };

/* An estimate: one multiprocessor at 1 GHz inflates as fast as this many cores. */
static const double CORES_PER_MULTIPROCESSOR = 0.12;

/* A few streams fill a GPU. More would only all end together, and leave the disk idle till then. */
enum { STREAMS_AT_ONCE = 6 };
static sem_t turns;

__attribute__((constructor)) static void make_turns(void)
{
    sem_init(&turns, 0, STREAMS_AT_ONCE);
}

bool inflating_suits_device(const device *d, const chunk_survey *survey, int64_t inflated_size)
{
    const int64_t size = survey->image_bytes;
    if (size < LEAST_SUITABLE_BYTES || inflated_size > MOST_SUITABLE_RATIO * size)
        return false;
    return CORES_PER_MULTIPROCESSOR * d->gpu.multiprocessors * d->gpu.clock_ghz >
           parallel_threads();
}

/* Each buffer is named after the kernels' parameter that takes it. */
typedef struct device_stream {
    inflate_layout layout;
    int32_t segments;
    imf_buffer stream, starts;
} device_stream;

/* Copies the rest of an inflater's input to the start of `to`, and pads it with zeros. Returns how
 * many bytes it was, or 0 if they are damaged. */
static int64_t upload_input(const imf_job *job, inflater *f, imf_buffer to)
{
    uint8_t *part = imf_memory(job, UPLOAD_PART_BYTES);
    if (!part)
        return 0;
    const size_t room = UPLOAD_PART_BYTES - INFLATE_STREAM_PADDING;
    int64_t size = 0;
    for (size_t taken = room; taken == room; size += (int64_t)taken) {
        error ignored;
        if (!inflater_take_input(f, part, room, &taken, &ignored))
            return 0;
        memset(part + taken, 0, INFLATE_STREAM_PADDING);
        const imf_rect place = {(int32_t)size, 0, (int32_t)taken + INFLATE_STREAM_PADDING, 1};
        if (imf_write(job, imf_crop(to, place), part) != IMF_OK)
            return 0;
    }
    return size;
}

static bool upload_stream(const imf_job *job, const input_file *file, const chunk_survey *survey,
                          device_stream *s)
{
    error ignored;
    image_stream *opened = image_stream_open(file, survey, 0, 0, &ignored);
    if (!opened)
        return false;
    s->stream = imf_alloc_array(job, IMF_BYTES, survey->image_bytes + INFLATE_STREAM_PADDING);
    const int64_t size = upload_input(job, opened->inflater, s->stream);
    image_stream_close(opened);

    s->stream.type = IMF_U32;
    s->stream.width /= (int32_t)sizeof(uint32_t);
    const int64_t segment_bytes = larger(divide_up(size, MAX_SEGMENTS), MIN_SEGMENT_BYTES);
    s->segments = (int32_t)divide_up(size, segment_bytes);
    s->layout = (inflate_layout){(uint32_t)(8 * size), (uint32_t)(8 * segment_bytes)};
    return size > 0;
}

/* NULL if the job has failed. */
static const measured_piece *measure_pieces(const imf_job *job, device_stream *s)
{
    const size_t size = (size_t)s->segments * sizeof(measured_piece);
    const imf_buffer pieces = imf_alloc_array(job, IMF_BYTES, (int64_t)size);
    s->starts = imf_alloc_array(job, IMF_U32, s->segments);
    imf_fill(job, s->starts, (uint8_t)NO_PIECE);
    imf_launch(job, "png_read_find_pieces",
               imf_over_size((int32_t)divide_up(s->layout.bits, 32), 1, 1), s->stream, s->layout,
               s->starts);
    imf_launch(job, "png_read_measure_pieces", imf_over_size(s->segments, 1, 1), s->stream,
               s->layout, s->starts, pieces);
    measured_piece *measured = imf_memory(job, size);
    return imf_read(job, pieces, measured) == IMF_OK ? measured : NULL;
}

/* Returns the number of links, or 0 unless they make `size` bytes and end the stream. Each piece
 * ends in a later segment than it starts in, so there are no more links than segments. */
static int32_t follow_chain(const measured_piece *pieces, int32_t size, placed_piece *chain)
{
    int32_t links = 0, start = 0, segment = 0;
    for (; segment >= 0 && pieces[segment].size <= size - start; segment = pieces[segment].next) {
        chain[links++] = (placed_piece){segment, start, pieces[segment].size};
        start += pieces[segment].size;
    }
    return segment == PIECE_ENDS_STREAM && start == size ? links : 0;
}

static bool inflate_chain(const imf_job *job, const device_stream *s, const placed_piece *placed,
                          int32_t links, imf_buffer rows, inflate_totals *sums)
{
    const imf_buffer chain = imf_upload(job, IMF_BYTES, placed, links * (int32_t)sizeof *placed);
    const imf_buffer totals = imf_upload(job, IMF_BYTES, &(inflate_totals){0}, sizeof *sums);
    const imf_buffer unresolved = imf_alloc_array(job, IMF_U16, rows.width);
    const imf_extent over_links = imf_over_size(links, 1, 1);
    imf_launch(job, "png_read_inflate_pieces", over_links, s->stream, s->layout, s->starts, chain,
               unresolved);
    imf_launch(job, "png_read_resolve_tails", imf_over_size(1, 1, 1), chain, links, unresolved,
               rows);
    imf_launch(job, "png_read_resolve_pieces", over_links, chain, unresolved, rows.width, rows,
               totals);
    return imf_read(job, totals, sums) == IMF_OK && !sums->reaches_before_start;
}

static bool inflate_stream(const imf_job *job, device_stream *s, imf_buffer rows)
{
    const measured_piece *pieces = measure_pieces(job, s);
    placed_piece *chain = imf_memory(job, (size_t)s->segments * sizeof *chain);
    if (!pieces || !chain)
        return false;
    const int32_t links = follow_chain(pieces, rows.width, chain);
    inflate_totals sums;
    if (links == 0 || !inflate_chain(job, s, chain, links, rows, &sums))
        return false;
    const uint64_t low = (sums.byte_sum + 1) % ADLER_MODULUS;
    const uint64_t high = (sums.weighted_sum + (uint64_t)rows.width) % ADLER_MODULUS;
    return (high << 16 | low) == pieces[chain[links - 1].segment].checksum;
}

bool inflate_on_device(const imf_job *job, const input_file *file, const chunk_survey *survey,
                       imf_buffer rows)
{
    device_stream s;
    if (survey->image_bytes > MAX_STREAM_BYTES || !upload_stream(job, file, survey, &s))
        return false;
    while (sem_wait(&turns) != 0) /* a signal */
        continue;
    const bool ok = inflate_stream(job, &s, rows);
    sem_post(&turns);
    return ok;
}
