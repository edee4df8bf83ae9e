/* Where `run` writes: OUT, --table, --report and the chain's save steps. */
#ifndef CLI_DESTINATIONS_H
#define CLI_DESTINATIONS_H

#include "cli/commands.h"

typedef struct destinations {
    const invocation *invocation;
    const char *input;
    const char *image, *table; /* the command's own; each may be NULL */
    file_output outputs[MAX_FILE_OUTPUTS];
    int output_count;
    /* Of each table; and of each image, for the variant at hand. */
    const char *paths[MAX_FILE_OUTPUTS];
    /* The other files that the input is read from, as in a sequence. */
    const char *const *input_parts;
    int32_t input_part_count;
    arena memory;
} destinations;

/* Lists the outputs and names the tables. Free `memory` even after a failure. */
bool destinations_choose(destinations *to, invocation *inv, error *err);

/* Refuses the tables and the report if they would replace a file that is read, or each other. */
bool destinations_check_texts(destinations *to, error *err);

/* The name_image of a file_run, with the destinations as its context. */
bool destinations_name_image(void *self, image_target *target, error *err);

#endif
