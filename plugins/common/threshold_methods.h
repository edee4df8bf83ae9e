/* ImageJ's and Fiji's automatic thresholds. */
#ifndef PLUGINS_COMMON_THRESHOLD_METHODS_H
#define PLUGINS_COMMON_THRESHOLD_METHODS_H

#include "distribution.h"

#include <imgfilter/plugin.h>

#define THRESHOLD_METHODS                                                                          \
    "default|huang|intermodes|isodata|ij_isodata|li|maxentropy|mean|minerror|minimum|moments|"     \
    "otsu|percentile|renyientropy|shanbhag|triangle|yen"

enum { THRESHOLD_DEFAULT = 0 };

/* Sets the levels of histograms of 256 bins, by the method with this index; 0 where it finds none.
 * Like ImageJ's, some methods can give a level outside the histogram. */
imf_status find_imagej_levels(const imf_job *job, int index, level_request *each, int32_t count);

#define FIJI_THRESHOLD_METHODS                                                                     \
    "default|huang|huang2|intermodes|isodata|li|maxentropy|mean|minerror|minimum|moments|otsu|"    \
    "percentile|renyientropy|shanbhag|triangle|yen"

/* Sets the levels by one of Fiji's methods. A histogram has no bins or at least 2, of which neither
 * the first nor the last is empty. */
imf_status find_fiji_levels(const imf_job *job, int index, level_request *each, int32_t count);

#endif
