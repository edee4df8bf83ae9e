/* Chooses which of a plugin's modules a GPU runs: a cubin, else PTX, else source. */
#ifndef DEVICE_LADDER_H
#define DEVICE_LADDER_H

#include "device/device.h"

/* "cubin:sm_90", "ptx:compute_75" or "source" */
typedef struct module_label {
    char text[40];
} module_label;

module_label module_label_of(const imf_module *module);

/* "cubin", "ptx" or "source"; NULL for a kind this host does not know. */
const char *module_kind_name(int32_t kind);

typedef struct passed_rung {
    module_label label;
    char reason[1024];
} passed_rung;

enum { LADDER_MAX_MODULES = 32 };

struct ladder {
    const imf_module *chosen; /* NULL if none loads */
    /* The modules that ranked above the chosen one, and why each was passed over. */
    passed_rung passed[LADDER_MAX_MODULES];
    int passed_count;
};

/* Loads a module, or says why it cannot. */
typedef bool ladder_try_fn(void *context, const imf_module *module, error *err);

/* Tries the modules that fit `gpu`, best first, until one loads. `only`, if not 0, is the one
 * IMF_MODULE_ kind to consider. */
void ladder_climb(ladder *out, const program *p, const gpu_facts *gpu, int32_t only,
                  ladder_try_fn *try_module, void *context);

/* Records, for a ladder with nothing chosen, an IMF_ERR_DEVICE that gives every module's reason.
 * Returns false. */
bool ladder_fail(const ladder *l, const program *p, const device *d, error *err);

#endif
