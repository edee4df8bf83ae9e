/* How filters are to be checked. */
#ifndef CHECK_OPTIONS_H
#define CHECK_OPTIONS_H

#include "graph/devices.h"

typedef struct check_options {
    device_options devices;
    int threads;            /* for the second run of each case, the first having one; 0 is a few */
    double timeout_seconds; /* for one run */
    bool verbose;           /* each case gets a line on standard error */
} check_options;

#endif
