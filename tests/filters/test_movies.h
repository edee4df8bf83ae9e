/* The tests of many frames in one call, which are part of the particles suite. */
#ifndef FILTERS_TEST_MOVIES_H
#define FILTERS_TEST_MOVIES_H

#include "support/suite.h"

void add_movie_tests(TCase *tests);

#endif
