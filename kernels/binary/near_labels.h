/* Finds each pixel's nearest labelled pixel within a short reach, by trying every offset: first
 * along the columns and then along the rows. That vectorises, which nearest.h's search does not.
 *
 * A key holds the squared distance, and below it dx and then dy, so that the least key is of the
 * nearest source, and of equally near ones the leftmost and then the topmost. It is a whole number
 * that a float holds exactly. */
#ifndef KERNELS_BINARY_NEAR_LABELS_H
#define KERNELS_BINARY_NEAR_LABELS_H

#include <imgfilter/kernel.h>

enum {
    SHORT_REACH = 31,
    KEY_OFFSETS = 2 * (SHORT_REACH + 1),
    KEY_PER_SQUARE = KEY_OFFSETS * KEY_OFFSETS,
    NO_KEY = 1 << 23,
};

#endif
