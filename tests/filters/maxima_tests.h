#ifndef FILTERS_MAXIMA_TESTS_H
#define FILTERS_MAXIMA_TESTS_H

#include "support/suite.h"

void add_maxima_tests(TCase *tests);

#endif
