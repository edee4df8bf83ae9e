/* The image, table and notes of a concluded fit. */
#ifndef PLUGINS_KMEANS_RESULTS_H
#define PLUGINS_KMEANS_RESULTS_H

#include "fit.h"

enum {
    COLUMN_PIXELS,
    COLUMN_FRACTION,
    COLUMN_RED,
    COLUMN_GREEN,
    COLUMN_BLUE,
    COLUMN_GRAY,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_ERROR,
    COLUMN_CLUSTER,
    COLUMN_CENTER,
    COLUMN_MODEL,
    COLUMN_HEX,
    COLUMN_COUNT,
};

/* These write job->dst. */
imf_status paint_means(const fit *f);
imf_status paint_labels(const fit *f);
imf_status paint_boundaries(const fit *f);

imf_status add_table(const fit *f);
imf_status add_notes(const fit *f);

#endif
