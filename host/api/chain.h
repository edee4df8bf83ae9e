/* The inside of a chain. */
#ifndef API_CHAIN_H
#define API_CHAIN_H

#include "api/context.h"
#include "graph/chain.h"

struct imgfilter_chain {
    atomic_int references; /* the caller's, and those of runs */
    imgfilter_context *context;
    chain steps;
    arena words;
};

imgfilter_chain *chain_ref(const imgfilter_chain *parsed);

#endif
