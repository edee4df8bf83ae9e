/* The exchanges of a sorting network. */
#ifndef KERNELS_COMMON_SORTING_NETWORK_H
#define KERNELS_COMMON_SORTING_NETWORK_H

/* Batcher's odd-even merge of two sorted lists that lie end to end, the first `split` long. It
 * starts with the least power of two that suffices as a gap, and has a pass for that gap and each
 * half of it. A pass puts values i and i + gap in order where it compares them. */
#define MERGE_GAP_SUFFICES(gap, split, count) ((gap) >= (split) && (gap) >= (count) - (split))
#define MERGE_COMPARES(i, gap, first_gap, split)                                                   \
    ((gap) == (first_gap) ? (i) < (split) : (((i) + (first_gap) - (split)) & (gap)) != 0)

#endif
