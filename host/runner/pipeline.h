/* A chain set up for one image. It belongs to its lane's thread. */
#ifndef RUNNER_PIPELINE_H
#define RUNNER_PIPELINE_H

#include "device/ladder.h"
#include "plugin/job.h"
#include "runner/chain.h"
#include "runner/named_images.h"
#include "runner/selection.h"

/* All it points to must outlast the pipeline. */
typedef struct pipeline_request {
    const chain *chain;
    int32_t swept_value;
    lane *lane;
    input *input;
    const selection *selection; /* or NULL */
    const named_images *images;
    int64_t max_pixels;
    const atomic_bool *cancel; /* or NULL */
} pipeline_request;

typedef struct pipeline pipeline;

/* Runs every setup(), and reads no pixels. If a GPU is worth it, that begins starting. */
pipeline *pipeline_plan(const pipeline_request *request, error *err);
void pipeline_free(pipeline *p); /* takes NULL */

const image_info *pipeline_output(const pipeline *p);

typedef struct pipeline_outputs {
    uint32_t wants; /* IMF_WANT_IMAGE, IMF_WANT_TABLE or both */
    /* Where each goes. What is wanted but has nowhere to go is computed, and left on its device. */
    image_sink *sink;       /* the caller finishes it */
    FILE *table;            /* rows only: the caller writes the header */
    const char *table_file; /* for the column File */
} pipeline_outputs;

/* Filters every slice, and waits for the device. May be called once. */
bool pipeline_run(pipeline *p, const pipeline_outputs *outputs, error *err);

/* How long it waited for the sink. */
double pipeline_write_ms(const pipeline *p);

typedef struct slice_notes {
    int count;
    job_note notes[];
} slice_notes;

/* What became of a step. */
typedef struct step_outcome {
    const char *device;   /* where it last ran; NULL if it never did */
    const ladder *ladder; /* if it asked for a GPU and there was one */
    module_label module;
    const char *why_cpu;       /* if it ran there although a GPU was allowed */
    const slice_notes **notes; /* for each slice, NULL where there are none; or NULL */
    int32_t slices;
} step_outcome;

const step_outcome *pipeline_outcome(const pipeline *p, int step_at);

#endif
