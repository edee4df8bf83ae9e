/* The tests of the extra columns and of `regions`, which are part of the particles suite. */
#ifndef FILTERS_TEST_MEASUREMENTS_H
#define FILTERS_TEST_MEASUREMENTS_H

#include "support/chains.h"

void add_measurement_tests(TCase *tests);

/* Runs a chain with `other` as the last step's image parameter `name`. */
chain_result run_with_image(const char *chain, memory_image *image, const char *name,
                            const memory_image *other);

/* Ends the test unless the cell is within a relative 1e-12 of `expected`. */
void assert_cell(const char *table, int row, const char *column, double expected);

#endif
