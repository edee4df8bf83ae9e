#include "graph/execute.h"

#include "base/numbers.h"
#include "graph/output.h"
#include "graph/pull.h"
#include "graph/reads.h"
#include "graph/table.h"

static bool attach(run *r, const run_output *wanted, int count, error *err)
{
    int sinks = 0;
    for (int i = 0; i < count; i++)
        sinks += wanted[i].image != NULL;
    for (const run_output *w = wanted; w < wanted + count; w++) {
        node *n = r->step_nodes[w->step];
        reads_add_output(n, w->is_table);
        if (w->is_table) {
            if (!table_add_sink(n, w->table, count, err))
                return false;
            continue;
        }
        output *o = output_add(n, w->image, err);
        if (!o)
            return false;
        o->is_only = sinks == 1;
        o->frames = w->frames;
        r->stores_ranges |= w->image && w->image->stores_range;
    }
    return true;
}

static bool is_new_composite(const node *n)
{
    const imf_image *shape = &n->info.shape;
    return shape->lut_count > 1 && shape->luts != n->run->input.node->info.shape.luts;
}

/* A file stores a range for all its channels or for none. A composite that the chain made needs
 * them, since ImageJ would show every channel in the first's range. */
static bool settle_ranges(output *o, queues *q, error *err)
{
    const imf_image *shape = &o->node->info.shape;
    bool has_any = is_new_composite(o->node);
    for (int32_t c = 0; c < shape->channels; c++) {
        if (!pull_range(range_find_stored, o->node, c, &o->ranges[c], q, err))
            return false;
        has_any = has_any || o->ranges[c].known;
    }
    for (int32_t c = 0; has_any && c < shape->channels; c++)
        if (!o->ranges[c].known && !pull_range(range_find, o->node, c, &o->ranges[c], q, err))
            return false;
    return true;
}

/* Earlier nodes come first: a later one may draw all their slices through in its first call. */
static bool start_outputs(node *n, queues *q, error *err)
{
    if (n->earlier && !start_outputs(n->earlier, q, err))
        return false;
    for (output *o = n->outputs; o; o = o->next) {
        /* Measured afterwards, a composite's slices would be made again for each channel. */
        const bool needs_ranges =
            o->sink ? o->sink->stores_range : o->frames && is_new_composite(n);
        if (needs_ranges && !settle_ranges(o, q, err))
            return false;
        o->is_ready = true;
        if (!output_advance(o, q, err))
            return false;
    }
    return true;
}

static bool advance_image(output *o, int32_t end, queues *q, error *err)
{
    while (o->next_slice < end) {
        const int32_t count = (int32_t)smaller(end - o->next_slice, o->node->run->group_size);
        if (!pull_series(o->node, (imf_slices){o->next_slice, 1, count}, q, err))
            return false;
    }
    return true;
}

static bool advance_table(node *n, int32_t end, queues *q, error *err)
{
    while (n->table->next_slice < end) {
        imf_slices missing = {n->table->next_slice, 1, 1};
        while (missing.first + missing.count < end && missing.count < n->run->group_size &&
               !(n->states[missing.first + missing.count] & SLICE_COMPUTED))
            missing.count++;
        if (!pull_series(n, missing, q, err))
            return false;
    }
    return true;
}

static int64_t round_count(const run *r)
{
    int64_t rounds = 1;
    for (const node *n = r->last_node; n; n = n->earlier)
        if (n->outputs || n->table)
            rounds = larger(rounds, divide_up(node_slices(n), r->group_size));
    return rounds;
}

/* In each round, every output goes on by the same share of its slices, so that a slice which
 * several of them read does not wait long. */
static bool advance_all(run *r, error *err)
{
    const int64_t rounds = round_count(r);
    for (int64_t round = 1; round <= rounds; round++) {
        for (node *n = r->last_node; n; n = n->earlier) {
            const int32_t end = (int32_t)divide_up(node_slices(n) * round, rounds);
            for (output *o = n->outputs; o; o = o->next)
                if (!advance_image(o, end, r->queues, err))
                    return false;
            if (n->table && !advance_table(n, end, r->queues, err))
                return false;
        }
    }
    return true;
}

/* Memory has no header, so its ranges wait until the slices that decide them have been made. It
 * gets those that filters set anyway: none is asked to measure one for an array's sake. */
static bool end_frame_sinks(run *r, error *err)
{
    for (node *n = r->last_node; n; n = n->earlier) {
        for (output *o = n->outputs; o; o = o->next) {
            if (!o->frames)
                continue;
            if (!settle_ranges(o, r->queues, err) ||
                !o->frames->set_ranges(o->frames, o->ranges, err))
                return false;
        }
    }
    return true;
}

/* `ok` says whether `err` is still free for a writer's failure. */
static bool close_outputs(run *r, bool ok, error *err)
{
    error later;
    for (node *n = r->last_node; n; n = n->earlier) {
        for (output *o = n->outputs; o; o = o->next)
            if (!output_wait(o, ok ? err : &later))
                ok = false;
        table_close(n->table);
    }
    return ok;
}

static bool compute_outputs(run *r, const run_output *outputs, int count, error *err)
{
    r->stores_ranges = false;
    if (!attach(r, outputs, count, err) || !reads_count(r, err))
        return false;
    if (!start_outputs(r->last_node, r->queues, err) || !advance_all(r, err))
        return false;
    return end_frame_sinks(r, err);
}

bool execute_outputs(run *r, const run_output *outputs, int count, error *err)
{
    const bool computed = compute_outputs(r, outputs, count, err);
    if (close_outputs(r, computed, err) && (r->options.caller_waits || queues_wait(r->queues, err)))
        return true;
    return queues_blame_fault(r->queues, run_input_name(r), err);
}

bool execute_node(node *n, frame *out, error *err)
{
    reads_add_output(n, false);
    if (reads_count(n->run, err) && pull_slices(n, &(int32_t){0}, 1, out, n->run->queues, err))
        return true;
    return queues_blame_fault(n->run->queues, run_input_name(n->run), err);
}
