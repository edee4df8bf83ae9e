/* Bounds the memory that a worker's files in flight take together. */
#ifndef BATCH_BUDGET_H
#define BATCH_BUDGET_H

#include "graph/run.h"

#include <pthread.h>

/* A budget may be used from any thread, and lasts as long as the process. */
typedef struct budget {
    pthread_mutex_t lock;
    uint64_t total, taken;
    uint64_t next_ticket, serving; /* first come, first served, or large files would starve */
} budget;

/* Estimates the most memory that a planned run takes, codecs included. */
uint64_t budget_estimate(const run *r, const imf_image *input, const imf_image *output);

void budget_init(budget *b, uint64_t total);

/* Returns the total, which is never raised. The files in flight keep what they have taken. */
uint64_t budget_lower(budget *b, uint64_t total);

/* Helps with other files until the bytes are free, and returns how many it took: a file that needs
 * more than the total takes just that, and so runs alone. */
uint64_t budget_take(budget *b, uint64_t bytes);
void budget_give(budget *b, uint64_t bytes);

#endif
