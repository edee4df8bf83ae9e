/* Turns words into a chain. */
#ifndef GRAPH_PARSE_H
#define GRAPH_PARSE_H

#include "graph/chain.h"
#include "graph/words.h"
#include "plugin/registry.h"

/* Parses words from which the options have been taken, reads the tables that they name, and lets
 * each filter validate its parameters. The words must outlast the chain. Free the chain even after
 * a failure. */
bool chain_parse(chain *c, registry *r, const chain_words *words, error *err);

#endif
