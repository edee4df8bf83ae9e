#include "codec/exif.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    imf_image shape = {0};
    exif_read_resolution((blob){data, size}, &shape);

    uint8_t *copy = size ? malloc(size) : NULL;
    if (!copy)
        return 0;
    const size_t kept = exif_update(memcpy(copy, data, size), size, 70000, 6);
    fuzz_require(kept <= size, "the block does not grow");
    fuzz_require(exif_orientation((blob){copy, kept}) <= 1, "the image is not turned twice");
    free(copy);
    return 0;
}
