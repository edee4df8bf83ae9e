/* The part of an image that --roi names. */
#ifndef RUNNER_SELECTION_H
#define RUNNER_SELECTION_H

#include "runner/frame.h"

typedef struct selection {
    imf_rect bounds;
    pixels *mask; /* NULL for a rectangle */
} selection;

/* Whether it is meant as X,Y,W,H rather than as a path. */
bool selection_is_rectangle(const char *roi);

/* Refuses what looks like X,Y,W,H but is not, without opening any file. */
bool selection_check_text(const char *roi, error *err);

/* `roi` is X,Y,W,H or the path of a mask, and must suit the image. */
bool selection_open(selection *s, const char *roi, const image_source *image, lane *l, error *err);
void selection_close(selection *s);

#endif
