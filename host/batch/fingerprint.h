/* The hashes by which a resumed batch knows that nothing has changed. What goes into them is part
 * of the format of resume records: docs/batches.md spells it out. */
#ifndef BATCH_FINGERPRINT_H
#define BATCH_FINGERPRINT_H

#include "batch/plan.h"

/* CRC-64/XZ, continued from `hash`; start from 0. */
uint64_t fingerprint_add(uint64_t hash, const void *data, size_t size);

/* Of all that decides the results, apart from the inputs themselves. */
bool fingerprint_recipe(const batch_plan *plan, uint64_t *recipe, error *err);

/* A file's stamp covers its size and time, taken before it is read, and then its outputs' names,
 * sizes and times. Messages name the file that is missing. */
bool fingerprint_input(const char *path, uint64_t *stamp, error *err);
bool fingerprint_add_outputs(const batch_plan *plan, const batch_file *file, uint64_t *stamp,
                             error *err);

#endif
