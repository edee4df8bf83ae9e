#include "base/parallel.h"
#include "codec/bytes.h"
#include "codec/huffman.h"
#include "codec/png/filters.h"
#include "codec/png/unfilter.h"
#include "files.h"
#include "random_png.h"
#include "reference_png.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { HEADER_AT = 16, HEADER_SIZE = 13, DEPTH_AT = 24, COLOR_TYPE_AT = 25, END_CHUNK_SIZE = 12 };

static void assert_equals_libpng(const char *path)
{
    memory_image *expected = read_reference_png(path);
    ck_assert_ptr_nonnull(expected);
    assert_reads_as(path, expected);
    memory_image_free(expected);
}

START_TEST(every_kind_reads_as_libpng_reads_it)
{
    random_state r = {_i};
    const char *path = scratch_path("kind.png");
    for (int i = 0; i < 12; i++) {
        const int width = random_between(&r, 1, i ? 40 : 600), height = random_between(&r, 1, 20);
        write_random_png(path, png_kinds[_i], width, height, i % 3 == 2, &r);
        assert_equals_libpng(path);
    }
}

START_TEST(a_large_file_reads_the_same_with_a_helper_thread)
{
    const char *path = scratch_path("large.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_RGBA, 8}, 900, 800, false,
                     &(random_state){_i});
    parallel_set_threads(_i);
    assert_equals_libpng(path);

    blob file = read_bytes(path);
    ((uint8_t *)file.data)[file.size - 100] ^= 1;
    write_bytes(path, file.data, file.size);
    assert_file_refused(path, "damaged");
    free((void *)file.data);
}

static int plain_paeth(int left, int up, int corner)
{
    const int guess = left + up - corner;
    if (abs(guess - left) <= abs(guess - up) && abs(guess - left) <= abs(guess - corner))
        return left;
    return abs(guess - up) <= abs(guess - corner) ? up : corner;
}

START_TEST(paeth_is_right_for_every_three_neighbours)
{
    enum { SIZE = 512 };
    if (_i)
        setenv("IMGFILTER_NO_AVX2", "1", true);
    uint8_t row[SIZE] = {0}, above[SIZE] = {0}, filtered[SIZE];
    int wrong = 0;
    for (int pair = 0; pair < 1 << 16; pair++) {
        for (int i = 0; i < SIZE; i += 2) {
            row[i] = i / 2;
            above[i] = pair >> 8;
            above[i + 1] = pair;
        }
        filter_row(FILTER_PAETH, row, above, filtered, SIZE, 1);
        for (int i = 0; i < SIZE; i += 2)
            wrong += (uint8_t)-filtered[i + 1] != plain_paeth(row[i], above[i + 1], above[i]);
    }
    ck_assert_int_eq(wrong, 0);
}

/* Rows and widths run past two waves, and past two stretches of one. */
START_TEST(unfiltering_undoes_any_mixture_of_filters)
{
    enum { MAX_ROWS = 200, MAX_WIDTH = 300, ROOM = (1 + MAX_ROWS) * (1 + 8 * MAX_WIDTH) };
    static uint8_t rows[ROOM], stored[ROOM];
    if (_i)
        setenv("IMGFILTER_NO_AVX2", "1", true);
    random_state r = {_i};
    for (int i = 0; i < 60; i++) {
        const int pixel_bytes = (int[]){1, 2, 3, 4, 6, 8}[i % 6];
        const int count = random_between(&r, 1, MAX_ROWS);
        const size_t size = pixel_bytes * random_between(&r, 1, i < 12 ? 3 : MAX_WIDTH);
        for (size_t at = 0; at < (1 + count) * size; at++)
            rows[at] = random_bits(&r);
        for (int y = 0; y < count; y++) {
            uint8_t *row = stored + y * (1 + size);
            row[0] = random_between(&r, FILTER_NONE, FILTER_PAETH);
            filter_row(row[0], rows + (y + 1) * size, rows + y * size, row + 1, size, pixel_bytes);
        }
        unfilter_rows(stored, count, rows, size, pixel_bytes);
        int wrong = 0;
        for (int y = 0; y < count; y++)
            wrong += memcmp(stored + y * (1 + size) + 1, rows + (y + 1) * size, size) != 0;
        ck_assert_int_eq(wrong, 0);
    }
}

START_TEST(only_the_end_chunk_can_be_spared)
{
    const char *path = scratch_path("cut.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_RGBA, 8}, 9, 7, _i, &(random_state){5});
    ck_assert_uint_eq(assert_cuts_are_noticed(path), END_CHUNK_SIZE);
}

START_TEST(a_changed_byte_is_noticed)
{
    const char *path = scratch_path("changed.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_RGBA, 8}, 9, 7, _i, &(random_state){6});
    const blob file = read_bytes(path);
    uint8_t *bytes = (uint8_t *)file.data;
    for (size_t i = 0; i < file.size - END_CHUNK_SIZE; i++) {
        bytes[i] ^= 4;
        write_bytes(path, bytes, file.size);
        assert_file_refused(path, "");
        bytes[i] ^= 4;
    }
    free(bytes);
}

static void claim_size(const char *path, uint32_t width, uint32_t height)
{
    const blob file = read_bytes(path);
    uint8_t *header = (uint8_t *)file.data + HEADER_AT;
    store_be(header, 4, width);
    store_be(header + 4, 4, height);
    store_be(header + HEADER_SIZE, 4, crc32(0, header - 4, 4 + HEADER_SIZE));
    write_bytes(path, file.data, file.size);
    free((void *)file.data);
}

START_TEST(a_header_that_claims_too_much_is_refused)
{
    const char *path = scratch_path("claim.png");
    write_random_png(path, (png_kind){PNG_COLOR_TYPE_RGBA, 8}, 9, 7, false, &(random_state){7});
    claim_size(path, 9, 8);
    assert_file_refused(path, "rows are missing");
    claim_size(path, 30000, 30000);
    assert_file_refused(path, "too small for 30000x30000 pixels");
    claim_size(path, 100000, 100000);
    assert_file_refused(path, "the option max_pixels raises it");
}

static void assert_written_as(const memory_image *image, const slice_facts *facts, png_kind kind)
{
    const char *path = scratch_path("palette.png");
    write_image(image, path, (write_options){0}, facts);
    const blob file = read_bytes(path);
    ck_assert_int_eq(file.data[COLOR_TYPE_AT], kind.color_type);
    ck_assert_int_eq(file.data[DEPTH_AT], kind.bits);
    free((void *)file.data);
    assert_reads_as(path, image);
    assert_equals_libpng(path);
}

static const struct {
    int colors, bits;
} palettes[] = {{1, 1}, {2, 1}, {3, 2}, {5, 4}, {16, 4}, {17, 8}, {256, 8}};

START_TEST(a_palette_is_used_only_if_promised_and_true)
{
    enum { WIDTH = 531, HEIGHT = 9 };
    random_state r = {_i};
    slice_facts facts = {.palette_size = palettes[_i].colors};
    for (int i = 0; i < 3 * facts.palette_size; i++)
        facts.palette[i / 3][i % 3] = random_between(&r, 1, 255);
    if (facts.palette_size > 2)
        memcpy(facts.palette[2], facts.palette[0], 3);
    memory_image *image = new_image(IMF_U8, WIDTH, HEIGHT, 3);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const uint8_t *color = facts.palette[random_between(&r, 0, facts.palette_size - 1)];
        for (int plane = 0; plane < 3; plane++)
            set_sample(image, i % WIDTH, i / WIDTH, plane, color[plane]);
    }
    assert_written_as(image, &facts, (png_kind){PNG_COLOR_TYPE_PALETTE, palettes[_i].bits});
    assert_written_as(image, NULL, (png_kind){PNG_COLOR_TYPE_RGB, 8});
    for (int plane = 0; plane < 3; plane++)
        set_sample(image, WIDTH - 1, HEIGHT - 1, plane, 0);
    assert_written_as(image, &facts, (png_kind){PNG_COLOR_TYPE_RGB, 8});
    memory_image_free(image);
}

START_TEST(libpng_reads_our_bands)
{
    const image_info info = image_info_make(IMF_U16, 500, 400, 3);
    const char *path = scratch_path("bands.png");
    memory_image *image = random_image(&info, &(random_state){_i});
    write_image(image, path, (write_options){.compression = _i}, NULL);
    memory_image *read = read_reference_png(path);
    ck_assert_ptr_nonnull(read);
    assert_same_image(read, image, path);
    memory_image_free(read);
    memory_image_free(image);
}

/* From one value throughout to even noise; steep slopes would need codes that are too long. */
START_TEST(zlib_inflates_our_huffman_blocks)
{
    enum { MOST = 300000 };
    random_state r = {_i};
    static uint8_t input[MOST], packed[2 * MOST], unpacked[MOST];
    const size_t size = _i % 4 ? random_between(&r, 1, MOST) : _i / 4 + 1;
    for (size_t i = 0; i < size; i++)
        input[i] = (int)(-log(1 - random_unit(&r)) * _i * _i * _i / 16);
    static huffman_pairs scratch;
    const blob head = {input, size / 2}, tail = {input + size / 2, size - size / 2};
    huffman_table table;
    huffman_fit(head, &table);
    const size_t first = huffman_encode(&table, head, false, &scratch, packed);
    const size_t second = huffman_encode(&table, tail, true, &scratch, packed + first);
    ck_assert_uint_le(first + 8, huffman_bound(size / 2));

    z_stream stream = {
        .next_in = packed, .avail_in = first + second, .next_out = unpacked, .avail_out = MOST};
    ck_assert(inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
              inflate(&stream, Z_FINISH) == Z_STREAM_END);
    ck_assert(stream.avail_in == 0 && stream.total_out == size && !memcmp(unpacked, input, size));
    inflateEnd(&stream);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, zlib_inflates_our_huffman_blocks, 0, 20);
    tcase_add_loop_test(tests, every_kind_reads_as_libpng_reads_it, 0, COUNT_OF(png_kinds));
    tcase_add_loop_test(tests, a_large_file_reads_the_same_with_a_helper_thread, 1, 3);
    tcase_add_loop_test(tests, paeth_is_right_for_every_three_neighbours, 0, 2);
    tcase_add_loop_test(tests, unfiltering_undoes_any_mixture_of_filters, 0, 2);
    tcase_add_loop_test(tests, only_the_end_chunk_can_be_spared, 0, 2);
    tcase_add_loop_test(tests, a_changed_byte_is_noticed, 0, 2);
    tcase_add_test(tests, a_header_that_claims_too_much_is_refused);
    tcase_add_loop_test(tests, a_palette_is_used_only_if_promised_and_true, 0, COUNT_OF(palettes));
    tcase_add_loop_test(tests, libpng_reads_our_bands, COMPRESSION_FAST, COMPRESSION_NONE + 1);
}
