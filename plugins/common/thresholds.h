/* Which samples a threshold selects, as in ImageJ's ImageProcessor.setAutoThreshold. A method
 * chooses a level in a histogram of 256 bins, and the bins on one side are turned into values. */
#ifndef PLUGINS_COMMON_THRESHOLDS_H
#define PLUGINS_COMMON_THRESHOLDS_H

#include "find_extremes.h"
#include "histograms.h"
#include "threshold_methods.h"

/* The foreground is from `lower` to `upper`, both included, as samples are held. A float holds each
 * exactly. For an integer image they are whole numbers, within its type unless they cross. */
typedef struct threshold_limits {
    double lower, upper;
    double level; /* the last bin of the lower class; NaN if no method chose one */
} threshold_limits;

typedef struct threshold_rule {
    int32_t method;  /* an index in THRESHOLD_METHODS */
    bool takes_high; /* the foreground lies above the level */
} threshold_rule;

/* The rule for a background that looks dark, or light, under the image's lookup table. */
threshold_rule rule_for_background(const imf_image *image, int32_t method, bool dark);

/* Chooses each plane's limits from the histogram of a gray region, and waits for the device only
 * once. The bins of 16 bits or floats cover `span`, or if that is NULL the whole plane's extremes.
 */
imf_status automatic_limits(const imf_job *job, region gray, threshold_rule rule,
                            const sample_range *span, threshold_limits *limits);

/* Chooses the limits for a whole stack, whose histogram ImageJ bins differently from a slice's. */
threshold_limits stack_limits(const imf_job *job, const sample_histogram *stack,
                              threshold_rule rule);

/* Converts limits from the user's values to samples. NaN is no limit. */
threshold_limits fixed_limits(const imf_image *image, double lower, double upper);

#endif
