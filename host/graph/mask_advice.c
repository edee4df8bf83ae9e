#include "graph/mask_advice.h"

static const char for_labels[] =
    "it looks like labels, which 'regions' measures without joining those that touch";

const char *mask_advice_for_type(const imf_image *shape)
{
    if (shape->colors > 1 && shape->type == IMF_U8)
        return "add 'convert type=gray8 + threshold' before it";
    if (shape->colors > 1)
        return "add 'channel index=1 + threshold' before it";
    if (shape->flags & IMF_IMAGE_WIDE_INTEGERS)
        return for_labels;
    if (shape->depth > 1)
        return "if it holds labels, measure them with 'regions-3d' or 'regions'; only if it is a "
               "picture, add 'threshold' before it";
    return "if it holds labels, measure them with 'regions'; only if it is a picture, add "
           "'threshold' before it";
}

/* Labels are flat patches of several values. In a picture, most neighbours
 * differ. A single value is a mask in all but its number, and a threshold does it no harm. */
const char *mask_advice_for_pixels(const uint8_t *pixels, int64_t width, int64_t height)
{
    enum { FLAT_PAIRS_PER_STEP = 2 };
    int64_t flat_pairs = 0, steps = 0;
    uint8_t first_value = 0;
    bool has_several_values = false;
    for (int64_t i = 0; i < width * height; i++) {
        const uint8_t value = pixels[i], left = i % width ? pixels[i - 1] : 0;
        if (value == 0)
            continue;
        if (first_value == 0)
            first_value = value;
        has_several_values = has_several_values || value != first_value;
        flat_pairs += left == value;
        steps += left != value && left != 0;
    }
    if (has_several_values && flat_pairs >= FLAT_PAIRS_PER_STEP * steps)
        return for_labels;
    return has_several_values ? "add 'threshold' before it" : "add 'threshold lower=1' before it";
}
