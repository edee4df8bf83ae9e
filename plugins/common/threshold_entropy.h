/* The threshold methods that give each level a score from information theory. */
#ifndef PLUGINS_COMMON_THRESHOLD_ENTROPY_H
#define PLUGINS_COMMON_THRESHOLD_ENTROPY_H

#include "distribution.h"

int huang_level(distribution *d);
int huang2_level(distribution *d);
int maxentropy_level(distribution *d);
int renyientropy_level(distribution *d);
int shanbhag_level(distribution *d);
int yen_level(distribution *d);

#endif
