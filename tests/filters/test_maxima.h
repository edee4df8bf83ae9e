/* The tests of find-maxima, which are part of the binary suite. */
#ifndef FILTERS_TEST_MAXIMA_H
#define FILTERS_TEST_MAXIMA_H

#include "support/suite.h"

void add_maxima_tests(TCase *tests);

#endif
