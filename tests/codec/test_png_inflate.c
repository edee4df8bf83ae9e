/* The kernels that inflate, against the host's reader. Given files, it tries those as the fuzzer's
 * inputs. */
#include "codec_device.h"
#include "device_inflating.h"
#include "files.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { SIZE = 150000, ROOM = 2 * SIZE };

static uint8_t plain[SIZE], packed[ROOM];

static bool kernels_inflate(blob stream, int32_t size)
{
    error err;
    const codec_device on = test_codec_device();
    const device_reading reading = compare_inflating(stream, size, &on, &err);
    ck_assert_msg(reading != READING_WRONG, "%s", err.message);
    return reading == READING_EQUAL;
}

/* Noise, small differences, runs, and repeats from up to the whole window back. */
static void make_plain(random_state *r)
{
    for (int at = 0; at < SIZE;) {
        const int kind = random_between(r, 0, 3), end = at + random_between(r, 1, 600);
        const int distance = kind == 2 ? random_between(r, 1, 4) : random_between(r, 1, 1 << 15);
        for (; at < end && at < SIZE; at++) {
            const uint32_t bits = random_bits(r);
            const uint8_t fresh = kind == 0 ? (int)(bits >> 8) : __builtin_ctz(bits | 512);
            plain[at] = kind >= 2 && distance <= at ? plain[at - distance] : fresh;
        }
    }
}

typedef struct packing {
    int level, memory_level, strategy;
    int flush_bytes; /* which leaves empty stored blocks */
} packing;

static blob pack(packing how, int size, blob dictionary)
{
    z_stream z = {.next_in = plain, .next_out = packed, .avail_out = ROOM};
    ck_assert_int_eq(
        deflateInit2(&z, how.level, Z_DEFLATED, MAX_WBITS, how.memory_level, how.strategy), Z_OK);
    if (dictionary.size)
        deflateSetDictionary(&z, dictionary.data, dictionary.size);
    while (how.flush_bytes && (int)z.total_in + how.flush_bytes < size) {
        z.avail_in = how.flush_bytes;
        ck_assert_int_eq(deflate(&z, Z_SYNC_FLUSH), Z_OK);
    }
    z.avail_in = size - z.total_in;
    ck_assert_int_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (blob){packed, z.total_out};
}

/* The memory level sets a block's length, so pieces are shorter or longer than the window. */
static const packing packings[] = {
    {6, 8, Z_DEFAULT_STRATEGY, 0},
    {9, 1, Z_DEFAULT_STRATEGY, 0},
    {1, 4, Z_DEFAULT_STRATEGY, 777},
    {0, 8, Z_DEFAULT_STRATEGY, 0},
    {6, 3, Z_FIXED, 0},
    {6, 9, Z_HUFFMAN_ONLY, 0},
    {6, 2, Z_RLE, 5000},
    {6, 8, Z_FILTERED, 50000},
};

START_TEST(every_kind_of_block_is_inflated)
{
    make_plain(&(random_state){_i});
    const int sizes[] = {1, 100, SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        ck_assert(kernels_inflate(pack(packings[_i], sizes[i], (blob){0}), sizes[i]));
}

START_TEST(a_run_is_followed_through_every_piece)
{
    memset(plain, 7, SIZE);
    plain[SIZE / 2] = 9;
    for (int at = 0; at < SIZE; at += 3)
        plain[at] = at % 30000 ? plain[at] : 1;
    ck_assert(kernels_inflate(pack((packing){6, 1, Z_RLE, 20000}, SIZE, (blob){0}), SIZE));
}

/* Stored as it is, a compressed file is full of headers that start no block. */
START_TEST(false_headers_are_passed_over)
{
    make_plain(&(random_state){1});
    const blob inner = pack(packings[1], SIZE / 2, (blob){0});
    memcpy(plain, inner.data, inner.size);
    ck_assert(kernels_inflate(pack(packings[_i * 3], SIZE, (blob){0}), SIZE));
}

START_TEST(a_wrong_size_or_checksum_is_left_to_the_host)
{
    make_plain(&(random_state){2});
    const blob stream = pack(packings[1], SIZE, (blob){0});
    ck_assert(!kernels_inflate(stream, SIZE - 1) && !kernels_inflate(stream, SIZE + 1));
    ck_assert(!kernels_inflate((blob){stream.data, stream.size - 1}, SIZE));
    packed[stream.size - 1] ^= 1;
    ck_assert(!kernels_inflate(stream, SIZE));
}

/* The stream is made with a dictionary of zeros, and then hides that. */
START_TEST(a_match_before_the_start_is_left_to_the_host)
{
    enum { DICTIONARY_ID_SIZE = 4, SHORT = 100 };
    memset(plain, 0, SIZE);
    const blob stream = pack(packings[0], SHORT, (blob){plain, SHORT});
    memcpy(packed + DICTIONARY_ID_SIZE, (uint8_t[]){0x78, 0x01}, 2);
    ck_assert(!kernels_inflate(
        (blob){packed + DICTIONARY_ID_SIZE, stream.size - DICTIONARY_ID_SIZE}, SHORT));
}

START_TEST(no_flipped_bit_gives_other_bytes_than_on_the_host)
{
    enum { SHORT = 3000, FLIPS = 200 };
    random_state r = {_i};
    make_plain(&r);
    const blob stream = pack(packings[1 + 3 * _i], SHORT, (blob){0});
    int declined = 0;
    for (int i = 0; i < FLIPS; i++) {
        const int bit = random_between(&r, 0, 8 * (int)stream.size - 1);
        packed[bit / 8] ^= 1 << bit % 8;
        declined += !kernels_inflate(stream, SHORT);
        packed[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert_int_gt(declined, FLIPS * 9 / 10);
}

START_TEST(given_files_agree)
{
    const codec_device on = test_codec_device();
    for (char **path = suite_arguments(); *path; path++) {
        error err;
        const blob raw = read_bytes(*path);
        ck_assert_msg(compare_raw_inflating(raw, &on, &err) != READING_WRONG, "%s: %s", *path,
                      err.message);
        free((void *)raw.data);
    }
}

void add_tests(TCase *tests)
{
    if (suite_arguments()[0]) {
        tcase_add_test(tests, given_files_agree);
        return;
    }
    tcase_add_loop_test(tests, every_kind_of_block_is_inflated, 0, COUNT_OF(packings));
    tcase_add_test(tests, a_run_is_followed_through_every_piece);
    tcase_add_loop_test(tests, false_headers_are_passed_over, 0, 2);
    tcase_add_test(tests, a_wrong_size_or_checksum_is_left_to_the_host);
    tcase_add_test(tests, a_match_before_the_start_is_left_to_the_host);
    tcase_add_loop_test(tests, no_flipped_bit_gives_other_bytes_than_on_the_host, 0, 2);
}
