/* A nameless file of equal slices, each at the place of its index. */
#ifndef GRAPH_SPILL_H
#define GRAPH_SPILL_H

#include "image/stream.h"

/* A descriptor for the caller to close; -1 on failure. */
int spill_open(const char *folder);

bool spill_write(int file, int32_t index, const slice *from);
bool spill_read(int file, int32_t index, const slice *into, error *err);

#endif
