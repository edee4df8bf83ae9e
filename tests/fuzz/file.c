/* Any image file, read and then written with its metadata in each format that holds it. */
#include "codec/codec.h"
#include "fuzz.h"
#include "image/memory_image.h"

enum { MAX_PIXELS = 1 << 14, MAX_SLICES = 16 };

static void write_as(const memory_image *image, file_format format)
{
    const image_info *info = &image->source.info;
    error err;
    image_sink *sink = codec_create("/dev/null", info, &(write_options){.format = format}, &err);
    if (!sink)
        return;
    for (int32_t i = 0; i < imf_slice_count(&info->shape); i++) {
        const slice from = memory_image_slice(image, i);
        fuzz_require(sink->write(sink, &from, &(slice_facts){.range = info->range}, &err),
                     err.message);
    }
    fuzz_require(sink->finish(sink, &err), err.message);
    sink->close(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    error err;
    image_source *source =
        codec_open(fuzz_file(data, size), &(read_options){.max_pixels = MAX_PIXELS}, NULL, &err);
    if (!source)
        return 0;
    memory_image *image =
        imf_slice_count(&source->info.shape) <= MAX_SLICES ? memory_image_read(source, &err) : NULL;
    for (file_format format = FORMAT_PNG; image && format <= FORMAT_TIFF; format++)
        write_as(image, format);
    memory_image_free(image);
    source->close(source);
    return 0;
}
