/* The tests of auto-threshold, nan-background and clahe, which are part of the intensity suite. */
#ifndef FILTERS_TEST_LEVELS_H
#define FILTERS_TEST_LEVELS_H

#include "support/suite.h"

void add_level_tests(TCase *tests);

#endif
