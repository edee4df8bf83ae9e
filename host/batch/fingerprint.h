/* The hashes by which a resumed batch knows that nothing has changed. What goes into them is part
 * of the format of resume records, which docs/batches.md spells out. */
#ifndef BATCH_FINGERPRINT_H
#define BATCH_FINGERPRINT_H

#include "base/text_buffer.h"
#include "batch/plan.h"
#include "batch/records.h"

/* Hashes the steps, their parameters, and the options that change a result. */
bool fingerprint_settings(const batch_options *o, uint64_t *hash, error *err);

/* Hashes all that decides the results apart from the inputs: the settings, imgfilter's version,
 * the plugins' code, and the files that are read for every input. */
bool fingerprint_recipe(const batch_plan *plan, uint64_t *recipe, error *err);

/* Makes the fields of an input's record, and the stamp that covers the files they name. It must
 * stay where it is while open. */
typedef struct record_builder {
    const batch_plan *plan;
    text_buffer fields;
    uint64_t stamp;
} record_builder;

/* Starts with the input and its companions. Call it before any of them is opened, so that a file
 * which changes meanwhile is redone. Free the builder in any case. */
bool record_builder_open(record_builder *b, const batch_plan *plan, size_t index, error *err);
bool record_builder_add_read(record_builder *b, const char *path, error *err);
bool record_builder_add_written(record_builder *b, const char *path, error *err);
bool record_builder_finish(record_builder *b, uint64_t recipe, record *r, error *err);
void record_builder_free(record_builder *b);

/* Whether all the files that a record names are as they were when it was made. */
bool fingerprint_still_matches(const batch_plan *plan, size_t index, const record *r);

#endif
