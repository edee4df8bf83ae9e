/* The images that a filter is checked on. The same recipe always gives the same pixels. */
#ifndef CHECK_TEST_IMAGE_H
#define CHECK_TEST_IMAGE_H

#include "graph/selection.h"
#include "image/memory_image.h"

typedef enum image_feature {
    FEATURE_NONE,
    FEATURE_FLAT,
    FEATURE_SIGNED,     /* for gray16 */
    FEATURE_NOT_FINITE, /* for floats */
    FEATURE_ALPHA,
    FEATURE_STACK,
    FEATURE_MOVIE,      /* for gray types */
    FEATURE_HYPERSTACK, /* likewise */
    FEATURE_RECTANGLE,
    FEATURE_SHAPE,
    FEATURE_COUNT,
} image_feature;

typedef struct test_image {
    uint32_t type; /* one of IMF_GRAY8 to IMF_MASK */
    int32_t width, height;
    image_feature feature;
} test_image;

static inline int test_image_pixels(const test_image *s)
{
    return s->width * s->height;
}

/* Whether the feature can go with the type. */
bool test_image_exists(const test_image *s);

/* "131 x 109 rgb8 with alpha" */
void test_image_describe(const test_image *s, char *text, size_t size);

image_info test_image_info(const test_image *s);

/* NULL when memory runs out. */
memory_image *test_image_draw(const test_image *s);

static inline bool test_image_has_selection(const test_image *s)
{
    return s->feature == FEATURE_RECTANGLE || s->feature == FEATURE_SHAPE;
}

bool test_image_select(const test_image *s, queues *q, selection *out, error *err);

#endif
