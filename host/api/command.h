/* What the imgfilter command needs beyond the public header: finer control of devices, and outputs
 * that go to files which it names. It still executes a chain only by imgfilter_run_execute. Nothing
 * here is exported, and so any of it may change. */
#ifndef API_COMMAND_H
#define API_COMMAND_H

#include "files/file_run.h"
#include "graph/words.h"
#include "plugin/registry.h"

/* A context whose `plugins` are not all loaded; see registry_open. */
imgfilter_context *command_context_new(const imgfilter_context_options *options, registry **plugins,
                                       error *err);

/* Closes the context's devices, and opens these for all its runs. No run may be executing. */
devices *command_set_devices(imgfilter_context *context, const device_options *options, error *err);

/* The words must outlast the chain, and files may be among them. */
imgfilter_chain *command_parse(imgfilter_context *context, const chain_words *words, error *err);
chain *command_steps(imgfilter_chain *parsed);

/* Executes a run of r->input that has no results: it takes its outputs, hooks and options from
 * `files`, and records all that happens, failure included, in `r`. */
bool command_filter_file(const imgfilter_chain *parsed, const file_run *files, report *r);

#endif
