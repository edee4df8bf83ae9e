/* The images that a filter is checked on. The same recipe always gives the same pixels. */
#ifndef CHECK_SPECIMEN_H
#define CHECK_SPECIMEN_H

#include "graph/selection.h"
#include "image/memory_image.h"

typedef enum specimen_trait {
    SPECIMEN_PLAIN,
    SPECIMEN_FLAT,
    SPECIMEN_SIGNED,     /* for gray16 */
    SPECIMEN_NOT_FINITE, /* for floats */
    SPECIMEN_ALPHA,
    SPECIMEN_STACK,
    SPECIMEN_RECTANGLE,
    SPECIMEN_SHAPE,
    SPECIMEN_TRAITS,
} specimen_trait;

typedef struct specimen {
    uint32_t type; /* one of IMF_GRAY8 to IMF_MASK */
    int32_t width, height;
    specimen_trait trait;
} specimen;

static inline int specimen_pixels(const specimen *s)
{
    return s->width * s->height;
}

/* Whether the trait can go with the type. */
bool specimen_exists(const specimen *s);

/* "131 x 109 rgb8 with alpha" */
void specimen_describe(const specimen *s, char *text, size_t size);

/* NULL when memory runs out. */
memory_image *specimen_draw(const specimen *s);

static inline bool specimen_has_selection(const specimen *s)
{
    return s->trait == SPECIMEN_RECTANGLE || s->trait == SPECIMEN_SHAPE;
}

bool specimen_select(const specimen *s, queues *l, selection *out, error *err);

#endif
