/* The JPEG decoding kernels, on the CPU: whatever they do not decline equals libjpeg's reading. */
#include "codec/codec.h"
#include "codec/device_reading.h"
#include "device/cpu/cpu.h"
#include "fuzz.h"

#include <stdlib.h>

enum { MAX_PIXELS = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static queue cpu;
    if (!cpu.device) {
        setenv("IMGFILTER_NO_POOL", "1", true);
        cpu.device = cpu_device_open();
    }
    error err;
    const read_options options = {.max_pixels = MAX_PIXELS};
    image_source *source = codec_open(fuzz_file(data, size), &options, NULL, &err);
    if (!source)
        return 0;
    const codec_device on = {&cpu, &cpu.device->memory};
    fuzz_require(compare_readings(source, &on, &err) != READING_WRONG, err.message);
    source->close(source);
    return 0;
}
