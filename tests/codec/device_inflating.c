#include "device_inflating.h"

#include "codec/bytes.h"
#include "codec/deflate.h"
#include "codec/job.h"
#include "codec/png/image_stream.h"
#include "codec/png/inflate_device.h"

#include <string.h>
#include <zlib.h>

CODEC_PROGRAM(png_read);

static void put_chunks(FILE *out, blob stream)
{
    enum { CHUNK_SIZE = 5000 };
    for (size_t at = 0; at < stream.size; at += CHUNK_SIZE) {
        const size_t size = smaller(stream.size - at, CHUNK_SIZE);
        uint8_t head[CHUNK_HEAD_SIZE] = "....IDAT", crc[CHUNK_CRC_SIZE];
        store_be(head, 4, size);
        store_be(crc, 4, chunk_crc(chunk_crc(0, "IDAT", 4), stream.data + at, size));
        fwrite(head, sizeof head, 1, out);
        fwrite(stream.data + at, size, 1, out);
        fwrite(crc, sizeof crc, 1, out);
    }
    fflush(out);
}

static bool inflate_on_host(const input_file *file, const chunk_survey *survey, uint8_t *into,
                            int32_t size, error *err)
{
    image_stream *s = image_stream_open(file, survey, size, 0, err);
    if (!s)
        return false;
    const bool ok = image_stream_read(s, into, size, err) && image_stream_finish(s, err);
    image_stream_close(s);
    return ok;
}

static device_reading compare_in_job(const imf_job *job, const input_file *file,
                                     const chunk_survey *survey, int32_t size, error *err)
{
    uint8_t *actual = imf_memory(job, size), *expected = imf_memory(job, size);
    const imf_buffer rows = imf_alloc_array(job, IMF_U8, size);
    if (!rows.data || !inflate_on_device(job, file, survey, rows))
        return READING_DECLINED;
    imf_read(job, rows, actual);
    if (!inflate_on_host(file, survey, expected, size, err))
        return READING_WRONG;
    error_set(err, IMF_ERR_FILTER, "the bytes differ");
    return memcmp(actual, expected, size) == 0 ? READING_EQUAL : READING_WRONG;
}

device_reading compare_inflating(blob stream, int32_t size, const codec_device *on, error *err)
{
    FILE *chunks = tmpfile();
    if (!chunks) {
        error_set(err, IMF_ERR_WRITE, "there is no temporary file");
        return READING_WRONG;
    }
    put_chunks(chunks, stream);
    const input_file file = {.descriptor = fileno(chunks), .size = ftello(chunks)};
    const chunk_survey survey = {.image_bytes = (int64_t)stream.size};

    codec_job job;
    codec_job_begin(&job, &png_read_program, on, &(slice){0});
    const device_reading reading = compare_in_job(&job.abi, &file, &survey, size, err);
    fclose(chunks);
    return codec_job_end(&job, err) == CODEC_DONE ? reading : READING_WRONG;
}

device_reading compare_raw_inflating(blob raw, const codec_device *on, error *err)
{
    static uint8_t plain[1 << 18], stream[1 << 16];
    z_stream z = {.next_in = (uint8_t *)raw.data,
                  .avail_in = smaller(raw.size, sizeof stream / 2),
                  .next_out = plain,
                  .avail_out = sizeof plain};
    if (inflateInit2(&z, -MAX_WBITS) != Z_OK)
        return READING_DECLINED;
    inflate(&z, Z_FINISH);
    inflateEnd(&z);

    const size_t end = sizeof ZLIB_HEADER + z.total_in;
    memcpy(stream, ZLIB_HEADER, sizeof ZLIB_HEADER);
    memcpy(stream + sizeof ZLIB_HEADER, raw.data, z.total_in);
    store_be(stream + end, ZLIB_TRAILER_SIZE, adler32(1, plain, z.total_out));
    return compare_inflating((blob){stream, end + ZLIB_TRAILER_SIZE},
                             (int32_t)larger((int64_t)z.total_out, 1), on, err);
}
