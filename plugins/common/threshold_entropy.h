/* The threshold methods that give each level a score from information theory. */
#ifndef PLUGINS_COMMON_THRESHOLD_ENTROPY_H
#define PLUGINS_COMMON_THRESHOLD_ENTROPY_H

#include "distribution.h"

int huang_level(const distribution *d);
int maxentropy_level(const distribution *d);
int renyientropy_level(const distribution *d);
int shanbhag_level(const distribution *d);
int yen_level(const distribution *d);

#endif
