/* Pieces of Deflate join into a stream, whose bytes depend on nothing but the input. */
#include "codec/bytes.h"
#include "codec/deflate.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>

enum { PLACES = 4096, STEP = 1 << 16 };

static band deflated_at(void *scratch, blob input)
{
    band b = {.scratch = scratch};
    ck_assert(deflate_append(&b, (deflate_piece){input, COMPRESSION_FAST, .ends_stream = true}));
    return b;
}

START_TEST(the_address_of_the_scratch_memory_changes_no_byte)
{
    uint8_t text[300];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (uint8_t)(i % 37 * 5 + (i % 50 == 1));
    const blob input = {text, sizeof text};
    const size_t size = (size_t)PLACES * STEP + deflate_scratch_bytes();
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(memory != MAP_FAILED);

    const band first = deflated_at(memory, input);
    for (size_t place = 1; place < PLACES; place++) {
        const band other = deflated_at(memory + place * STEP, input);
        ck_assert_msg(other.size == first.size && !memcmp(other.bytes, first.bytes, first.size),
                      "the bytes differ at place %zu", place);
        free(other.bytes);
        madvise(memory + (place - 1) * STEP, STEP, MADV_DONTNEED);
    }
    free(first.bytes);
    munmap(memory, size);
}

START_TEST(pieces_of_any_length_join)
{
    enum { TOTAL = 4 << 20 };
    static const int greatest_values[] = {255, 2, 0};
    uint8_t *text = malloc(TOTAL), *inflated = malloc(TOTAL);
    band b = {.scratch = malloc(deflate_scratch_bytes())};
    ck_assert(text && inflated && b.scratch && deflate_start(&b));
    random_state r = {7};
    for (size_t i = 0; i < TOTAL; i++)
        text[i] = (uint8_t)random_between(&r, 0, greatest_values[_i]);

    for (size_t done = 0, length = 1; done < TOTAL; done += length, length += length / 8 + 1) {
        const blob input = {text + done, smaller(length, TOTAL - done)};
        const bool is_last = done + input.size == TOTAL;
        ck_assert(deflate_append(&b, (deflate_piece){input, COMPRESSION_FAST, false, is_last}));
    }
    store_be(b.bytes + b.size, ZLIB_TRAILER_SIZE, adler32(1, text, TOTAL));
    uLongf size = TOTAL;
    ck_assert_int_eq(uncompress(inflated, &size, b.bytes, b.size + ZLIB_TRAILER_SIZE), Z_OK);
    ck_assert(size == TOTAL && memcmp(inflated, text, TOTAL) == 0);
    free(b.scratch);
    free(b.bytes);
    free(inflated);
    free(text);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pieces_of_any_length_join, 0, 3);
    tcase_add_test(tests, the_address_of_the_scratch_memory_changes_no_byte);
}
