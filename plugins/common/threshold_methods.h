/* ImageJ's and Fiji's automatic thresholds. */
#ifndef PLUGINS_COMMON_THRESHOLD_METHODS_H
#define PLUGINS_COMMON_THRESHOLD_METHODS_H

#include "distribution.h"

#include <stdint.h>

#define THRESHOLD_METHODS                                                                          \
    "default|huang|intermodes|isodata|ij_isodata|li|maxentropy|mean|minerror|minimum|moments|"     \
    "otsu|percentile|renyientropy|shanbhag|triangle|yen"

enum { THRESHOLD_DEFAULT = 0 };

/* Returns the last bin of the darker class, by the method with this index; 0 if it finds none. Like
 * ImageJ's, some methods can give a level outside the histogram. */
int threshold_level(int method, const uint64_t counts[256]);

#define FIJI_THRESHOLD_METHODS                                                                     \
    "default|huang|huang2|intermodes|isodata|li|maxentropy|mean|minerror|minimum|moments|otsu|"    \
    "percentile|renyientropy|shanbhag|triangle|yen"

/* Returns the last bin of the darker class by one of Fiji's methods, or -1 if it finds none. There
 * are 2 to 65,536 bins, and neither the first nor the last is empty. `workspace` has
 * DISTRIBUTION_ARRAYS doubles for each bin. */
int fiji_threshold_level(int method, const uint64_t *counts, int bins, double *workspace);

#endif
