/* Reads a convolution kernel as people type or paste it. */
#ifndef PLUGINS_LINEAR_KERNEL_TEXT_H
#define PLUGINS_LINEAR_KERNEL_TEXT_H

#include <imgfilter/plugin.h>

typedef struct weight_grid {
    float *weights; /* row by row, from imf_memory */
    int width, height;
} weight_grid;

/* Fails the job with the reason unless `text` is a rectangle of numbers with odd sides. */
imf_status read_kernel(const imf_job *job, const char *text, weight_grid *grid);

#endif
