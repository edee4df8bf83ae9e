/* A PNG's zlib stream, with speculative inflating. Every speculation runs before it is read. */
#include "codec/bytes.h"
#include "codec/png/image_stream.h"
#include "files.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { SIZE = 4 << 20, SPECULATIONS = 2 };

typedef enum content {
    NOISE,          /* matches are chance, and a speculation is soon right */
    REPEATS,        /* a part of every row is copied from the first, so a speculation never is */
    NOISE_AND_FLAT, /* the last speculation runs out of room */
} content;

static const struct {
    content content;
    int level, strategy, chunk_size;
    bool is_helped;
} streams[] = {
    {NOISE, 1, Z_FILTERED, 8192, true},     {NOISE, 1, Z_HUFFMAN_ONLY, SIZE, true},
    {NOISE_AND_FLAT, 1, Z_RLE, 1001, true}, {REPEATS, 1, Z_DEFAULT_STRATEGY, 8192, false},
    {NOISE, 1, Z_FIXED, 8192, false},       {NOISE, 0, Z_DEFAULT_STRATEGY, 8192, false}};

static uint8_t rows[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void make_rows(content kind)
{
    enum { ROW = 30000, REPEATED = 3000 };
    random_state r = {1};
    for (size_t i = 0; i < SIZE; i++) {
        const uint32_t bits = random_bits(&r);
        rows[i] = bits & (bits >> 8 | 0x1f);
        if (kind == REPEATS && i >= ROW && i % ROW < REPEATED)
            rows[i] = rows[i - ROW];
        if (kind == NOISE_AND_FLAT && i > SIZE / 4)
            rows[i] = 7;
    }
}

static size_t pack(int number)
{
    make_rows(streams[number].content);
    z_stream z = {
        .next_in = rows, .avail_in = SIZE, .next_out = packed, .avail_out = sizeof packed};
    ck_assert(deflateInit2(&z, streams[number].level, Z_DEFLATED, MAX_WBITS, 8,
                           streams[number].strategy) == Z_OK &&
              deflate(&z, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&z);
    return z.total_out;
}

/* The CRCs are right, whatever has been done to the stream. */
static const char *write_chunks(size_t size, size_t chunk_size)
{
    const char *path = scratch_path("stream");
    encoder e = {.file.stream = fopen(path, "wb")};
    ck_assert(e.file.stream && encoder_put(&e, "any sign", SIGNATURE_SIZE));
    for (size_t at = 0; at < size; at += chunk_size)
        chunk_write(&e, "IDAT", packed + at, smaller(size - at, chunk_size));
    ck_assert_int_eq(fclose(e.file.stream), 0);
    return path;
}

static bool unpack(const char *path, size_t size, bool *was_helped, error *err)
{
    input_file file;
    assert_ok(input_file_open(&file, path, err) && input_file_make_seekable(&file, err), *err);
    const chunk_survey survey = {.first_image_chunk = SIGNATURE_SIZE, .image_bytes = (int64_t)size};
    image_stream *s = image_stream_open(&file, &survey, SIZE, SPECULATIONS, err);
    for (int i = 0; s && i < SPECULATIONS; i++)
        image_stream_speculate(s, i);
    random_state r = {2};
    bool read = s != NULL;
    for (size_t at = 0, piece; read && at < SIZE; at += piece) {
        piece = smaller(SIZE - at, random_between(&r, 1, 100000));
        read = image_stream_read(s, unpacked + at, piece, err);
    }
    read = read && image_stream_finish(s, err);
    *was_helped = read && s->inflater == &s->speculations[SPECULATIONS - 1].inflater;
    if (s)
        image_stream_close(s);
    input_file_close(&file);
    return read;
}

START_TEST(speculations_are_followed_only_where_they_are_right)
{
    const size_t size = pack(_i);
    bool was_helped;
    error err;
    assert_ok(unpack(write_chunks(size, streams[_i].chunk_size), size, &was_helped, &err), err);
    ck_assert(memcmp(unpacked, rows, SIZE) == 0);
    ck_assert_int_eq(was_helped, streams[_i].is_helped);
}

static void assert_unpacking_fails(size_t size, const char *cause)
{
    bool was_helped;
    error err;
    ck_assert(!unpack(write_chunks(size, 8192), size, &was_helped, &err));
    assert_contains(err.message, cause);
}

START_TEST(damage_in_any_stretch_is_noticed)
{
    const size_t size = pack(1);
    const size_t places[] = {0, 1, size / 6, size / 2, size * 5 / 6, size - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        packed[places[i]] ^= 0x20;
        assert_unpacking_fails(size, "damaged");
        packed[places[i]] ^= 0x20;
    }
    assert_unpacking_fails(size - 1, "truncated");
    assert_unpacking_fails(size - 1000, "truncated");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, speculations_are_followed_only_where_they_are_right, 0,
                        COUNT_OF(streams));
    tcase_add_test(tests, damage_in_any_stretch_is_noticed);
}
