#include "image/lut.h"

#include <pthread.h>
#include <string.h>

static int brightness(const imf_lut *lut, int entry)
{
    return lut->red[entry] + lut->green[entry] + lut->blue[entry];
}

/* A table inverts if it never gets lighter. ImageJ's ImageProcessor.isInvertedLut leaves the last
 * entry out. */
static bool inverts(const imf_lut *lut)
{
    for (int i = 1; i < IMF_LUT_SIZE - 1; i++)
        if (brightness(lut, i) > brightness(lut, i - 1))
            return false;
    return true;
}

bool lut_is_gray(const imf_lut *lut)
{
    return memcmp(lut->red, lut->green, IMF_LUT_SIZE) == 0 &&
           memcmp(lut->red, lut->blue, IMF_LUT_SIZE) == 0;
}

void image_set_luts(imf_image *shape, const imf_lut *luts, int32_t count)
{
    shape->luts = count > 0 ? luts : NULL;
    shape->lut_count = shape->luts ? count : 0;

    bool all_invert = shape->lut_count > 0;
    for (int32_t i = 0; i < shape->lut_count && all_invert; i++)
        all_invert = inverts(&luts[i]);
    shape->flags &= ~(uint32_t)IMF_IMAGE_INVERTING_LUT;
    if (all_invert)
        shape->flags |= IMF_IMAGE_INVERTING_LUT;
}

static imf_lut inverted_gray;

static void fill_inverted_gray(void)
{
    for (int i = 0; i < IMF_LUT_SIZE; i++)
        inverted_gray.red[i] = inverted_gray.green[i] = inverted_gray.blue[i] = UINT8_MAX - i;
}

const imf_lut *lut_inverted_gray(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_inverted_gray);
    return &inverted_gray;
}
