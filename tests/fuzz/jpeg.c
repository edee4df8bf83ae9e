/* The JPEG decoding kernels, on the CPU: whatever they do not decline equals libjpeg's reading. */
#include "codec/codec.h"
#include "codec/device_reading.h"
#include "fuzz.h"

enum { MAX_PIXELS = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    error err;
    const read_options options = {.max_pixels = MAX_PIXELS};
    image_source *source = codec_open(fuzz_file(data, size), &options, NULL, &err);
    if (!source)
        return 0;
    const codec_device on = fuzz_codec_device();
    fuzz_require(compare_readings(source, &on, &err) != READING_WRONG, err.message);
    source->close(source);
    return 0;
}
