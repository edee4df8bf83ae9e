/* A .roi file or a RoiSet.zip; and the same bytes as labels, whose outlines must give them back. */
#include "codec/roi/outlines.h"
#include "fuzz.h"

enum { WIDTH = 8, HEIGHT = 8 };

static bool require_same_pixels(void *labels, float label, const imf_point *vertices,
                                const int32_t *loop_ends, int32_t loop_count, error *err)
{
    stored_roi r = {.abi.name = ""};
    roi_list list = {.items = &r, .count = 1};
    fuzz_require(roi_set_loops(&r, IMF_ROI_COMPOSITE, vertices, loop_ends, loop_count, err) &&
                     roi_list_fill(&list, WIDTH, HEIGHT, err),
                 "an outline can be filled");
    const imf_rect bounds = r.abi.bounds;
    for (int i = 0; i < bounds.width * bounds.height; i++) {
        const int at = (bounds.y + i / bounds.width) * WIDTH + bounds.x + i % bounds.width;
        fuzz_require(r.abi.mask[i] == (((const uint8_t *)labels)[at] == label),
                     "an outline holds its label's pixels");
    }
    arena_free(&list.memory);
    return true;
}

static void trace(const uint8_t *data)
{
    uint8_t labels[WIDTH * HEIGHT];
    for (size_t i = 0; i < sizeof labels; i++)
        labels[i] = data[i] % 3;
    const imf_buffer plane = {labels, WIDTH, sizeof labels, WIDTH, HEIGHT, 1, IMF_U8};
    error err;
    outlines_trace(&plane, 0, require_same_pixels, labels, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stored_roi single;
    roi_list list = {.items = &single, .count = 1};
    error err;
    bool is_read = roi_parse(&single, (blob){data, size}, "a.roi", &list.memory, &err);
    if (!is_read) {
        list.count = 0;
        is_read = roi_list_parse_set(&list, (blob){data, size}, &err);
    }
    if (is_read)
        roi_list_fill(&list, 90, 70, &err);
    arena_free(&list.memory);
    if (size >= (size_t)WIDTH * HEIGHT)
        trace(data + size - (size_t)WIDTH * HEIGHT);
    return 0;
}
