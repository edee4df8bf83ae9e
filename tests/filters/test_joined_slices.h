/* Filters that take many slices in a call, against themselves taking one at a time. */
#ifndef FILTERS_TEST_JOINED_SLICES_H
#define FILTERS_TEST_JOINED_SLICES_H

#include "support/chains.h"

void add_joined_slice_tests(TCase *tests);

#endif
