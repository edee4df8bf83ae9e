#include "codec/png/chunks.h"

#include "codec/bytes.h"
#include "codec/exif.h"

#include <isa-l/crc.h>
#include <string.h>

enum { MAX_EXIF_SIZE = 1 << 24, MAX_COLOR_CHUNKS_SIZE = 128 };

bool chunk_is(const uint8_t head[CHUNK_HEAD_SIZE], const char *type)
{
    return memcmp(head + 4, type, 4) == 0;
}

uint32_t chunk_crc(uint32_t crc, const void *bytes, size_t size)
{
    return size ? crc32_gzip_refl(crc, bytes, size) : crc;
}

static bool put_number(encoder *e, uint32_t number)
{
    uint8_t bytes[4];
    store_be(bytes, sizeof bytes, number);
    return encoder_put(e, bytes, sizeof bytes);
}

bool chunk_write_parts(encoder *e, const char *type, const blob *parts, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].size;
    if (!put_number(e, size) || !encoder_put(e, type, 4))
        return false;

    uint32_t crc = chunk_crc(0, type, 4);
    for (int i = 0; i < count; i++) {
        crc = chunk_crc(crc, parts[i].data, parts[i].size);
        if (!encoder_put(e, parts[i].data, parts[i].size))
            return false;
    }
    return put_number(e, crc);
}

bool chunk_write(encoder *e, const char *type, const void *data, size_t size)
{
    return chunk_write_parts(e, type, &(blob){data, size}, 1);
}

blob chunk_find(blob chunks, const char *type)
{
    for (size_t at = 0, size; at < chunks.size; at += size) {
        size = CHUNK_HEAD_SIZE + load_be(chunks.data + at, 4) + CHUNK_CRC_SIZE;
        if (chunk_is(chunks.data + at, type))
            return (blob){chunks.data + at, size};
    }
    return (blob){0};
}

/* `size` includes the head and the CRC. */
static bool crc_holds(const uint8_t *chunk, size_t size)
{
    const size_t end = size - CHUNK_CRC_SIZE;
    return chunk_crc(0, chunk + 4, end - 4) == load_be(chunk + end, 4);
}

static bool keep_exif(const input_file *file, int64_t offset, size_t size, arena *memory,
                      blob *exif, error *err)
{
    uint8_t *chunk = arena_alloc(memory, size, 1);
    if (!chunk)
        return fail_memory(err);
    if (!input_file_read(file, offset, chunk, size, err))
        return false;
    *exif = (blob){chunk + CHUNK_HEAD_SIZE, size - CHUNK_HEAD_SIZE - CHUNK_CRC_SIZE};
    if (!crc_holds(chunk, size))
        exif->size = 0;
    if (exif->size > sizeof EXIF_PREFIX && memcmp(exif->data, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0)
        *exif = (blob){exif->data + sizeof EXIF_PREFIX, exif->size - sizeof EXIF_PREFIX};
    return true;
}

static bool describes_color(const uint8_t head[CHUNK_HEAD_SIZE])
{
    return chunk_is(head, "gAMA") || chunk_is(head, "cHRM") || chunk_is(head, "sRGB") ||
           chunk_is(head, "cICP");
}

bool chunks_survey(const input_file *file, arena *memory, chunk_survey *survey, error *err)
{
    uint8_t *colors = arena_alloc(memory, MAX_COLOR_CHUNKS_SIZE, 1);
    if (!colors)
        return fail_memory(err);
    *survey = (chunk_survey){.color_chunks.data = colors};

    uint8_t head[CHUNK_HEAD_SIZE] = {0};
    int64_t offset = SIGNATURE_SIZE;
    while (offset + CHUNK_HEAD_SIZE <= file->size && !chunk_is(head, "IEND")) {
        if (!input_file_read(file, offset, head, sizeof head, err))
            return false;
        const int64_t data_size = load_be(head, 4);
        const int64_t size = CHUNK_HEAD_SIZE + data_size + CHUNK_CRC_SIZE;
        if (size > file->size - offset) {
            if (!survey->first_image_chunk || chunk_is(head, "IDAT"))
                return fail_truncated(err);
            return true; /* only a chunk after the pixels is cut short */
        }

        size_t *kept = &survey->color_chunks.size;
        if (chunk_is(head, "IDAT")) {
            survey->image_bytes += data_size;
            if (!survey->first_image_chunk)
                survey->first_image_chunk = offset;
        } else if (chunk_is(head, "eXIf") && !survey->exif.data && size <= MAX_EXIF_SIZE) {
            if (!keep_exif(file, offset, size, memory, &survey->exif, err))
                return false;
        } else if (describes_color(head) && *kept + size <= MAX_COLOR_CHUNKS_SIZE) {
            if (!input_file_read(file, offset, colors + *kept, size, err))
                return false;
            *kept += crc_holds(colors + *kept, size) ? size : 0;
        }
        offset += size;
    }
    return true;
}
