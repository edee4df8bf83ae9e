/* The CPU and one GPU, with the queues that runs borrow. Any thread may use it. */
#ifndef API_WORKSPACE_H
#define API_WORKSPACE_H

#include "graph/queues.h"

typedef struct workspace {
    struct workspace *next;
    devices devices;
    pthread_mutex_t lock;
    struct idle_queues *idle;
} workspace;

workspace *workspace_open(const device_options *options, error *err);
void workspace_close(workspace *w);

/* Streams take time to make, so they go from run to run. */
queues *workspace_borrow(workspace *w, error *err);
void workspace_return(workspace *w, queues *q);

/* Orders the GPU's queue after all that the caller's stream holds. */
bool workspace_follow_stream(queues *q, void *stream, error *err);

/* Marks a GPU's block as one that the caller gets. Any of its streams may still be using it when it
 * comes back, so it is not reused until the whole GPU has been waited for. */
void workspace_lend(block *b);

/* Frees spare memory: all of it, or what exceeds a share that leaves room for the caller's own. */
void workspace_trim(workspace *w, bool keeps_share);

#endif
