/* The host's side of one call of a filter: the function table, and what the call holds. */
#ifndef PLUGIN_JOB_H
#define PLUGIN_JOB_H

#include "device/device.h"
#include "image/stream.h"
#include "plugin/job_memory.h"

enum { JOB_MAX_NOTES = 16 };

typedef struct job_note {
    char key[40];
    double value;
} job_note;

typedef struct job job;

/* What only the graph can do. Each reports a failure in job->err. */
typedef struct job_services {
    bool (*fetch)(job *j, const imf_image *image, int32_t index, imf_buffer *colors,
                  imf_buffer *alpha);
    bool (*fetch_needed)(job *j, int32_t from, imf_buffer *colors);
    bool (*add_rows)(job *j, const imf_cell *cells, int64_t rows);
    bool (*alloc_lasting)(job *j, int32_t slot, imf_buffer *buffer);
    bool (*begin_plane)(job *j, int32_t z);
    bool (*opening_range)(job *j, const imf_image *image, int32_t channel, imf_range *range);
} job_services;

struct job {
    imf_job abi;
    const imf_filter *filter;
    const program *program; /* where launches find their kernels */
    pool *host_memory;
    const atomic_bool *cancel; /* or NULL */
    /* These three are NULL in validate() and setup(). */
    const job *setup; /* whose memory the filter may still use */
    queue *queue;
    const job_services *services;

    job_memory held;
    error err; /* the first failure, or IMF_OK */
    slice_facts facts;
    job_note notes[JOB_MAX_NOTES];
    int note_count;
    /* From imf_set_columns, in the job's memory; NULL if it was not called. */
    const imf_column *columns;
    int32_t column_count;
};

/* Gives `j` the host's table and the filter; the caller fills in the rest. */
void job_init(job *j, const imf_filter *f, const void *params, pool *memory);

/* Gives back all that the job holds, and passes on its failure, if any. */
bool job_finish(job *j, error *err);

static inline bool job_ok(const job *j)
{
    return j->err.status == IMF_OK;
}

/* Lets the filter use a buffer that somebody else owns. `release`, if not NULL, is called with
 * `owner` when the job has done with it, or at once on failure. */
bool job_lend(job *j, const imf_buffer *buffer, bool writable, void (*release)(void *),
              void *owner);

/* As imf_alloc_array, for an array that one kernel writes and imf_read then reads, with no other
 * read between. If it can, it gives host memory, which spares the GPU a copy. */
imf_buffer job_alloc_for_reading(job *j, imf_type type, int64_t count);

/* Call the filter's functions, where it has them. */
void job_call_validate(job *j);
void job_call_setup(job *j, imf_plan *plan);
void job_call_scan(job *j);
void job_call_run(job *j);

/* The filter last entered, if any is running; to name in a crash. Safe in a signal handler. */
const char *job_running_filter(void);

#endif
