/* A TIFF's description, as ImageJ's and as OME's. */
#include "codec/tiff/description.h"
#include "codec/tiff/ome.h"
#include "fuzz.h"

#include <stdlib.h>

enum { SLICES = 12 };

static image_info plain_stack(void)
{
    image_info info = image_info_make(IMF_U16, 1, 1, 1);
    info.shape.depth = SLICES;
    return info;
}

static void check_written(const image_info *info, arena *memory)
{
    const char *text = description_format(info, info->range, memory);
    image_info again = plain_stack();
    fuzz_require(text && description_parse(text, &again, memory), "memory lasts");
    fuzz_require(imf_slice_count(&info->shape) == SLICES && description_image_count(text) == SLICES,
                 "no description changes the number of slices");
    fuzz_require(again.shape.channels == info->shape.channels &&
                     again.shape.frames == info->shape.frames &&
                     again.shape.pixel_depth == info->shape.pixel_depth &&
                     again.range.high == info->range.high,
                 "what we write reads back");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    arena memory = {0};
    image_info imagej = plain_stack(), ome = plain_stack();
    fuzz_require(description_parse(text, &imagej, &memory) && ome_parse(text, &ome, &memory),
                 "memory lasts");
    check_written(&imagej, &memory);
    check_written(&ome, &memory);
    arena_free(&memory);
    free(text);
    return 0;
}
