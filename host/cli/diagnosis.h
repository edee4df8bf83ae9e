/* What `doctor` finds out about the GPUs, and about the plugins on each. */
#ifndef CLI_DIAGNOSIS_H
#define CLI_DIAGNOSIS_H

#include "device/gpu.h"
#include "device/ladder.h"
#include "plugin/registry.h"

typedef struct plugin_diagnosis {
    const plugin *plugin;
    module_label *carried; /* "cpu" among them */
    int carried_count;
} plugin_diagnosis;

typedef struct gpu_diagnosis {
    char name[24];
    error failure; /* if it did not start, and then the rest is empty */
    gpu_facts facts;
    ladder *ladders; /* for each plugin */
} gpu_diagnosis;

typedef struct diagnosis {
    gpu_survey survey;
    gpu_diagnosis *gpus; /* survey.count of them */
    plugin_diagnosis *plugins;
    int plugin_count;
    arena memory;
} diagnosis;

/* Looks at the plugins of the filters or paths in `words`, or with none at all on the search path.
 * Start from a zeroed diagnosis, and free it even after a failure. */
bool diagnosis_make(diagnosis *d, registry *r, const char *const *words, int word_count,
                    gpu_options options, error *err);
void diagnosis_free(diagnosis *d);

/* What a plugin would run as, given its ladder on a GPU: a module, "cpu" or "none". */
module_label diagnosis_choice(const plugin *p, const ladder *l);

#endif
