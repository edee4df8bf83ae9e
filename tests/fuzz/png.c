/* Holds the fast PNG reader equal to libpng. Checksums would stop nearly every changed file, so
 * the input is a recipe followed by the pixel data, and the file is built around it. */
#include "codec/bytes.h"
#include "codec/codec.h"
#include "codec/reference_png.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct recipe {
    uint8_t width, height, bits, color_type;
    uint8_t chunk_size;  /* less one */
    uint8_t is_deflated; /* already; if not, the data is filtered rows */
} recipe;

static void put_chunk(FILE *out, const char *type, const uint8_t *data, size_t size)
{
    uint8_t length[4], crc[4];
    store_be(length, 4, size);
    store_be(crc, 4, crc32(crc32(0, (const uint8_t *)type, 4), data, size));
    fwrite(length, 4, 1, out);
    fwrite(type, 4, 1, out);
    fwrite(data, size, 1, out);
    fwrite(crc, 4, 1, out);
}

static const char *build_file(const recipe *r, blob stream)
{
    static const uint8_t colors[] = "the first five!";
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    fuzz_require(out, "memory lasts");
    fputs("\x89PNG\r\n\x1a\n", out);
    put_chunk(out, "IHDR", (uint8_t[13]){[3] = r->width, [7] = r->height, r->bits, r->color_type},
              13);
    put_chunk(out, "PLTE", colors, sizeof colors - 1);
    for (size_t at = 0; at < stream.size; at += r->chunk_size + 1)
        put_chunk(out, "IDAT", stream.data + at, smaller(r->chunk_size + 1, stream.size - at));
    put_chunk(out, "IEND", colors, 0);
    fclose(out);
    const char *path = fuzz_file(bytes, size);
    free(bytes);
    return path;
}

static void compare(const char *path, bool is_deflated_soundly)
{
    error err;
    image_source *source = codec_open(
        path, &(read_options){.max_pixels = INT32_MAX, .palette = PALETTE_COLORS}, NULL, &err);
    memory_image *ours = source ? memory_image_read(source, &err) : NULL;
    memory_image *theirs = read_reference_png(path);
    /* libpng lets some damage pass, and ISA-L takes some odd streams that zlib does not. */
    fuzz_require(!is_deflated_soundly || !ours == !theirs, "both read it or neither does");
    if (ours && theirs)
        fuzz_require(ours->planes.depth == theirs->planes.depth &&
                         memcmp(ours->planes.data, theirs->planes.data,
                                ours->planes.stride * ours->planes.depth) == 0,
                     "the pixels are the same");
    memory_image_free(ours);
    memory_image_free(theirs);
    if (source)
        source->close(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t deflated[1 << 16];
    if (size < sizeof(recipe))
        return 0;
    const recipe *r = (const recipe *)data;
    const blob rest = {data + sizeof *r, size - sizeof *r};
    uLongf deflated_size = sizeof deflated;
    if (r->is_deflated)
        compare(build_file(r, rest), false);
    else if (compress2(deflated, &deflated_size, rest.data, rest.size, Z_BEST_SPEED) == Z_OK)
        compare(build_file(r, (blob){deflated, deflated_size}), true);
    return 0;
}
