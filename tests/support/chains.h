/* Runs chains of the built plugins, and of tests/plugins/probes, in the test's own process. */
#ifndef SUPPORT_CHAINS_H
#define SUPPORT_CHAINS_H

#include "support/images.h"

struct queues;
struct registry;
struct run_options;

struct registry *built_plugins(void);

typedef struct chain_result {
    memory_image *image;
    char *table; /* CSV with its header; NULL if the chain makes none */
    error err;   /* from try_chain */
} chain_result;

/* `text` is a chain as on the command line, split at spaces; `roi` is --roi's value, or NULL.
 *
 * Runs on the CPU, and ends the test on failure. In a suite started with --gpu it also runs on
 * the GPU, and ends the test unless the image and table are the same to the bit. */
chain_result run_chain(const char *text, memory_image *image, const char *roi);

/* Returns a failure in `err` instead. Under --gpu, runs on the GPU only. */
chain_result try_chain(const char *text, memory_image *image, const char *roi);

/* Likewise, on devices of the test's own. */
chain_result try_chain_in(struct queues *q, const char *text, memory_image *image, const char *roi);

/* Likewise, with any options. NULL queues are those of try_chain. */
chain_result try_chain_with(struct queues *q, const char *text, memory_image *image,
                            const struct run_options *options);

void chain_result_free(chain_result *result);

/* Ends the test unless the chain gives the CPU's image and table on devices of the test's own. */
void assert_same_as_on_cpu(struct queues *q, const char *text, memory_image *image);

/* Ends the test unless the chain gives `expected` within `steps`, as assert_close_image counts
 * them. Frees `expected`. */
void assert_chain_gives(const char *text, memory_image *image, const char *roi,
                        memory_image *expected, int steps);

/* The same, exactly; frees both images. */
void assert_chain_turns(const char *text, memory_image *image, const char *roi,
                        memory_image *expected);

/* Ends the test unless the chain is refused as wrong usage, with `reason` in the message. A NULL
 * image is a black gray8 one of 20 x 10. */
void assert_refused(const char *text, memory_image *image, const char *reason);

/* Rows count from 0, after the header. An empty cell is NaN. */
int table_rows(const char *table);
double table_number(const char *table, int row, const char *column);

#endif
