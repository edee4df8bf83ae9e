/* A lock-free union-find, for the items of one launch. A node's parent is an earlier node of its
 * set, or itself. So the root of a set is its first node. */
#ifndef KERNELS_COMMON_UNION_FIND_H
#define KERNELS_COMMON_UNION_FIND_H

#include "atomics.h"

/* The nodes' parents: an array of words, or one field of an array of structs. */
typedef struct forest {
    uint32_t *parents;
    uint32_t step; /* words from one node's parent to the next one's */
} forest;

IMF_FN forest forest_of(uint32_t *first_parent, uint32_t node_bytes)
{
    forest sets;
    sets.parents = first_parent;
    sets.step = node_bytes / sizeof(uint32_t);
    return sets;
}

IMF_FN uint32_t *parent_of(forest sets, uint32_t node)
{
    return sets.parents + (uint64_t)node * sets.step;
}

/* Any parent that a node has ever had is in its set, and unite() finds out when a root is one no
 * longer. So a GPU may read from its first-level cache, which spares it a queue at a large set's
 * root. */
IMF_FN uint32_t some_parent_of(forest sets, uint32_t node)
{
#if IMF_GPU
    return __ldca(parent_of(sets, node));
#else
    return load_shared_word(parent_of(sets, node));
#endif
}

/* Halves the path as it goes, which keeps a long chain from costing its length squared. */
IMF_FN uint32_t find_root(forest sets, uint32_t node)
{
    for (;;) {
        const uint32_t parent = some_parent_of(sets, node);
        const uint32_t grandparent = some_parent_of(sets, parent);
        if (grandparent == parent)
            return parent;
        imf_atomic_min(parent_of(sets, node), grandparent);
        node = grandparent;
    }
}

/* Makes a node's root its parent, and returns it. No sets may be united in the same launch. */
IMF_FN uint32_t point_at_root(forest sets, uint32_t node)
{
    const uint32_t root = find_root(sets, node);
    imf_atomic_min(parent_of(sets, node), root);
    return root;
}

IMF_FN void unite(forest sets, uint32_t a, uint32_t b)
{
    do {
        const uint32_t root_a = find_root(sets, a), root_b = find_root(sets, b);
        if (root_a == root_b)
            return;
        a = root_a > root_b ? root_a : root_b;
        b = root_a > root_b ? root_b : root_a;
        /* If another item got there first, the parent it gave is still to be united with b. */
        const uint32_t found = imf_atomic_min(parent_of(sets, a), b);
        a = found == a ? b : found;
    } while (a != b);
}

#endif
