#include "overlay.h"

#include "../common/contrast_limits.h"
#include "../common/text.h"

/* The share of pixels that may become black or white, in percent, as in Enhance Contrast. */
static const double SATURATED = 0.35;

enum { LONGEST_NUMBER = 17 };

/* The host sees to it that a redirect image fits. The chain's input may not. */
imf_status check_backdrop(const imf_job *job, const imf_image *backdrop)
{
    const imf_image *mask = job->in;
    if (backdrop->width != mask->width || backdrop->height != mask->height)
        return imf_fail(job, IMF_ERR_USAGE,
                        "show=overlay cannot draw a mask of %d x %d on the input, which is "
                        "%d x %d; name an image of the mask's size with redirect=",
                        mask->width, mask->height, backdrop->width, backdrop->height);
    const int32_t slices = imf_slice_count(backdrop);
    if (slices != 1 && slices != imf_slice_count(mask))
        return imf_fail(job, IMF_ERR_USAGE,
                        "show=overlay cannot tell on which of the input's %d slices to draw, as "
                        "the mask has %d; name the image to draw on with redirect=",
                        slices, imf_slice_count(mask));
    return IMF_OK;
}

/* Colour is shown as it is in 8 bits, because stretching would change a stain's hue. */
static contrast_limits limits_to_show(const imf_job *job, imf_buffer planes)
{
    const contrast_limits unchanged = {true, 0, imf_white(planes.type)};
    if (planes.type == IMF_U8 && planes.depth > 1)
        return unchanged;
    contrast_limits limits = find_contrast_limits(job, whole_region(planes), SATURATED);
    if (!limits.found) /* nearly all the pixels are the same */
        limits = find_contrast_limits(job, whole_region(planes), 0);
    return limits.found ? limits : unchanged;
}

imf_status draw_backdrop(const imf_job *job, const imf_image *backdrop)
{
    imf_buffer planes;
    const imf_status status = imf_fetch(job, backdrop, job->slice, &planes, NULL);
    if (status != IMF_OK)
        return status;
    const contrast_limits limits = limits_to_show(job, planes);
    return imf_launch(job, "draw_backdrop", imf_over(job->dst), planes, (float)limits.low,
                      (float)limits.high, job->dst);
}

/* A number is moved as far as it takes to lie within the image. */
static int place_number(const imf_job *job, glyph *glyphs, double number, number_place middle)
{
    char text[LONGEST_NUMBER + 1];
    snprintf(text, sizeof text, "%.10g", number);
    const int width = text_width(text, 1), height = GLYPH_BASELINE;
    const int x = imf_max(imf_min(middle.x - width / 2, job->dst.width - width), 0);
    const int y = imf_max(imf_min(middle.y - height / 2, job->dst.height - height), 0);
    return place_text(glyphs, text, x, y, 1);
}

imf_status draw_numbers(const imf_job *job, const number_place *places, const double *numbers,
                        int32_t count)
{
    enum { NUMBERS_AT_ONCE = 1 << 14 };
    /* White on a black rim can be read on any background. */
    static const glyph_pen rim = {{0, 0, 0}, 1, 1}, face = {{255, 255, 255}, 1, 0};
    glyph *glyphs =
        imf_memory(job, sizeof *glyphs * LONGEST_NUMBER * imf_min(count + 1, NUMBERS_AT_ONCE));
    if (!glyphs)
        return IMF_ERR_MEMORY;
    imf_status status = IMF_OK;
    for (int32_t first = 0; first < count && status == IMF_OK; first += NUMBERS_AT_ONCE) {
        int32_t placed = 0;
        for (int32_t i = first; i < imf_min(first + NUMBERS_AT_ONCE, count); i++)
            placed += place_number(job, glyphs + placed, numbers ? numbers[i] : i + 1, places[i]);
        draw_text(job, job->dst, glyphs, placed, rim);
        status = draw_text(job, job->dst, glyphs, placed, face);
    }
    return status;
}
