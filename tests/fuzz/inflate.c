/* The kernels that inflate, on the CPU: whatever they do not decline equals the host's reading. */
#include "codec/device_inflating.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    error err;
    const codec_device on = fuzz_codec_device();
    fuzz_require(compare_raw_inflating((blob){data, size}, &on, &err) != READING_WRONG,
                 err.message);
    return 0;
}
