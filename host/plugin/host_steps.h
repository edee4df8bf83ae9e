/* The steps that shape a chain and filter nothing: keep, use, select and save. They are described
 * as filters, so that lists, help and the parsing of parameters treat them like any other. */
#ifndef PLUGIN_HOST_STEPS_H
#define PLUGIN_HOST_STEPS_H

#include "plugin/plugin_file.h"

typedef enum step_kind { STEP_KEEP, STEP_USE, STEP_SELECT, STEP_SAVE, STEP_FILTER } step_kind;

/* The parameters of any of the four. Each one's first is its name, image, selection or path. */
typedef struct host_step_params {
    const char *as, *roi, *to;
    const imf_image *image;
    bool invert;
} host_step_params;

/* A plugin that holds the four, for plugin_unload to free. NULL when memory runs out. */
plugin *host_steps_open(void);

step_kind step_kind_of(const filter *f);

#endif
