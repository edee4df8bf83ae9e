/* The images that a run reads beside its input: files, and those that the caller bound. */
#ifndef GRAPH_SOURCES_H
#define GRAPH_SOURCES_H

#include "graph/node.h"

/* Makes `s` read from `source`, which stays the caller's. */
void source_init(run_source *s, const run *r, image_source *source);

/* The image that the caller bound to this name, or NULL. */
const bound_image *sources_find_bound(const run *r, const char *name);

/* The source behind a reference that is not to a step. It is opened once, however often named. */
run_source *sources_open(run *r, const image_ref *ref, bool is_labels, error *err);

/* A selection from a text that --roi takes, for an image of this shape. */
bool sources_select(run *r, selection *s, const char *text, const imf_image *shape, bool invert,
                    error *err);

/* Refuses a mask, called `name`, that cannot select from an image of this shape. */
bool sources_check_mask(const imf_image *mask, const char *name, const imf_image *shape,
                        error *err);

/* Closes every source's reader, the input's included, and the files that the run opened. */
void sources_close(run *r);

#endif
