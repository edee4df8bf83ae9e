#include "codec/exif.h"
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const blob exif = {data, size};
    imf_image shape = {0};
    exif_read_resolution(exif, &shape);

    uint8_t *copy = size ? malloc(exif_rewrite_capacity(exif)) : NULL;
    if (!copy)
        return 0;
    const size_t kept = exif_rewrite(exif, 70000, 6, copy);
    fuzz_require(kept <= exif_rewrite_capacity(exif), "the block fits its room");
    fuzz_require(exif_orientation((blob){copy, kept}) <= 1, "the image is not turned twice");
    free(copy);
    return 0;
}
