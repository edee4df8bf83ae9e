#include "graph/run.h"

#include "graph/execute.h"
#include "graph/plan.h"
#include "graph/resources.h"
#include "graph/sources.h"

#include <stdlib.h>

static bool open_parts(run *r, error *err)
{
    const size_t steps = (size_t)r->chain->step_count;
    r->step_nodes = arena_alloc(&r->memory, steps, sizeof(node *));
    r->selections = arena_alloc(&r->memory, steps, sizeof(selection));
    if (!r->step_nodes || !r->selections)
        return fail_memory(err);
    const imf_image *shape = &r->input.reader.source->info.shape;
    if (r->options.roi && !sources_select(r, &r->roi, r->options.roi, shape, false, err))
        return fail_within(err, "%s", run_input_name(r));
    return true;
}

run *run_open(const chain *c, image_source *source, queues *q, const run_options *options,
              error *err)
{
    run *r = malloc(sizeof *r);
    if (!r) {
        error_set(err, IMF_ERR_MEMORY, "%s: out of memory", source->name);
        return NULL;
    }
    *r = (run){.chain = c,
               .options = *options,
               .queues = q,
               .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    source_init(&r->input, r, source);
    if (open_parts(r, err))
        return r;
    run_close(r);
    return NULL;
}

static void end_plan(run *r)
{
    plan_clear(r);
    for (int i = 0; r->selections && i < r->chain->step_count; i++)
        selection_close(&r->selections[i]);
}

void run_close(run *r)
{
    if (!r)
        return;
    end_plan(r);
    selection_close(&r->roi);
    sources_close(r);
    pthread_mutex_destroy(&r->lock);
    arena_free(&r->memory);
    free(r);
}

/* Computes a mask with the part of the graph that stands, and makes it a fixed selection. */
static bool fix_selection(run *r, const wanted_mask *wanted, error *err)
{
    const host_step_params *params = r->chain->steps[wanted->select_step].params;
    frame mask = {0};
    bool ok = execute_node(wanted->node, &mask, err);
    if (ok && !selection_from_mask(&r->selections[wanted->select_step], &mask,
                                   &wanted->node->info.shape, params->invert, r->queues, err))
        ok = run_fail_at(r, wanted->select_step, err);
    frame_release(&mask);
    return ok;
}

bool run_plan(run *r, int32_t sweep_index, error *err)
{
    end_plan(r);
    for (;;) {
        wanted_mask wanted;
        if (!plan_build(r, sweep_index, &wanted, err) || !resources_assign(r, !wanted.node, err))
            return false;
        if (!wanted.node)
            return true;
        if (!fix_selection(r, &wanted, err))
            return false;
        plan_clear(r);
    }
}

const image_info *run_image(const run *r, int step)
{
    return &r->step_nodes[step]->info;
}

double run_peak_bytes(const run *r)
{
    return resources_peak_bytes(r);
}

bool run_execute(run *r, const run_output *outputs, int count, error *err)
{
    return execute_outputs(r, outputs, count, err);
}

const step_outcome *run_outcome(const run *r, int step)
{
    static const step_outcome nothing_ran = {0};
    return r->chain->steps[step].kind == STEP_FILTER ? &r->step_nodes[step]->outcome : &nothing_ran;
}

double run_read_ms(const run *r)
{
    return r->input.reader.wait_ms;
}

double run_write_ms(const run *r)
{
    return r->write_ms;
}
