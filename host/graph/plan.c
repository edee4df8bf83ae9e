#include "graph/plan.h"

#include "codec/csv_reader.h"
#include "graph/path_template.h"
#include "graph/roi_places.h"
#include "graph/setup.h"
#include "graph/sources.h"
#include "plugin/params.h"

#include <stdlib.h>

/* The selection at a point of the chain: a fixed one, a mask that the chain computes, or none. */
typedef struct current_selection {
    const selection *fixed;
    const node *origin; /* the image that a fixed one was made for; NULL for the input */
    node *mask;
    int step; /* the select step behind the mask */
} current_selection;

typedef struct planner {
    run *run;
    int32_t sweep_index;
    int step;
    node *image;
    current_selection selection;
    wanted_mask *wanted;
} planner;

static void *plan_alloc(run *r, size_t count, size_t size, error *err)
{
    void *memory = arena_alloc(&r->plan_memory, count, size);
    if (!memory)
        (void)fail_memory(err);
    return memory;
}

static node *add_node(run *r, int step, error *err)
{
    node *n = plan_alloc(r, 1, sizeof *n, err);
    if (!n)
        return NULL;
    n->step = step;
    n->run = r;
    n->earlier = r->last_node;
    r->last_node = n;
    return n;
}

static node *source_node(run *r, run_source *s, error *err)
{
    if (s->node)
        return s->node;
    s->node = add_node(r, CHAIN_INPUT, err);
    if (!s->node)
        return NULL;
    s->node->reader = &s->reader;
    s->node->info = s->reader.source->info;
    return s->node;
}

/* The node has room for an edge to its input, to each parameter, and to a selection. */
static node *filter_node(planner *p, const filter *f, node *input, error *err)
{
    edge *edges = plan_alloc(p->run, f->abi.param_count + 2, sizeof *edges, err);
    node *n = edges ? add_node(p->run, p->step, err) : NULL;
    if (!n)
        return NULL;
    edges[0] = (edge){.from = input, .shape = &input->info.shape, .matches_input = true};
    n->filter = f;
    n->edges = edges;
    n->edge_count = 1;
    return n;
}

static node *channel_node(planner *p, node *image, const image_ref *ref, error *err)
{
    const imf_image *shape = &image->info.shape;
    const int32_t count = shape->colors > 1 ? shape->colors : shape->channels;
    if (ref->channel > count) {
        error_set(err, IMF_ERR_USAGE, "@%s:%d: that image has only %d channel%s", ref->name,
                  ref->channel, count, count > 1 ? "s" : "");
        return NULL;
    }
    if (count == 1)
        return image;

    const filter *f = p->run->chain->channel_filter;
    const imf_param *index = param_find(&f->abi, "index", err);
    void *params = index ? plan_alloc(p->run, 1, f->abi.params_size, err) : NULL;
    node *n = params ? filter_node(p, f, image, err) : NULL;
    if (!n)
        return NULL;
    params_set_defaults(&f->abi, params);
    param_set_number(index, params, ref->channel);
    if (!setup_node(n, params, err))
        return NULL;
    return n;
}

static node *node_of_ref(planner *p, const image_ref *ref, bool is_labels, error *err)
{
    run *r = p->run;
    node *image = NULL;
    if (!ref->path) {
        image = ref->step == CHAIN_INPUT ? r->input.node : r->step_nodes[ref->step];
    } else {
        run_source *s = sources_open(r, ref, is_labels, err);
        image = s ? source_node(r, s, err) : NULL;
        if (!s || !s->is_bound)
            return image; /* a colon in a file's name is part of the name */
    }
    return image && ref->channel ? channel_node(p, image, ref, err) : image;
}

static bool count_fits(int32_t count, int32_t wanted)
{
    return count == wanted || count == 1;
}

/* Fits an edge's image to the input: it has as many slices, or is repeated to have. */
static bool match_input(edge *e, imf_image *shape, const imf_image *in, const char *name,
                        error *err)
{
    e->matches_input = true;
    if (shape->width != in->width || shape->height != in->height)
        return fail(err, IMF_ERR_USAGE, "%s is %d x %d, but the image at this step is %d x %d",
                    name, shape->width, shape->height, in->width, in->height);
    if (count_fits(imf_slice_count(shape), imf_slice_count(in)))
        return true;
    const char *advice = "";
    if (shape->channels > 1 && in->channels == 1)
        advice = "; name one channel, as in @input:2, or for every channel make that image the "
                 "step's own with 'use'";
    else if (imf_slice_count(in) == 1)
        advice = "; for a result from each slice, make that image the step's own with 'use'";
    if (!count_fits(shape->channels, in->channels) || !count_fits(shape->depth, in->depth) ||
        !count_fits(shape->frames, in->frames))
        return fail(err, IMF_ERR_USAGE,
                    "%s has %d slices, but the image at this step has %d; its channels, depth and "
                    "frames (%d, %d, %d) must each be the image's (%d, %d, %d) or 1%s",
                    name, imf_slice_count(shape), imf_slice_count(in), shape->channels,
                    shape->depth, shape->frames, in->channels, in->depth, in->frames, advice);
    e->is_broadcast = true;
    shape->channels = in->channels;
    shape->depth = in->depth;
    shape->frames = in->frames;
    return true;
}

static edge *add_edge(node *n, node *from, const char *name, uint32_t flags, error *err)
{
    imf_image *shape = plan_alloc(n->run, 1, sizeof *shape, err);
    if (!shape)
        return NULL;
    *shape = from->info.shape;
    edge *e = &n->edges[n->edge_count++];
    *e = (edge){.from = from, .shape = shape, .is_labels = (flags & IMF_LABELS) != 0};
    if (flags & IMF_ANY_SIZE)
        return e;
    if (from->reader)
        name = from->reader->source->name;
    if (!match_input(e, shape, node_input(n), name, err))
        return NULL;
    return e;
}

/* Finds the node behind each image parameter. They must all come before the filter's own. */
static bool find_images(planner *p, const chain_step *step, node **images, error *err)
{
    const imf_filter *f = &step->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++) {
        if (f->params[i].kind != IMF_PARAM_IMAGE || !step->given[i])
            continue;
        images[i] = node_of_ref(p, &step->images[i], (f->params[i].flags & IMF_LABELS) != 0, err);
        if (!images[i])
            return false;
    }
    return true;
}

static bool bind_images(node *n, const chain_step *step, node *const *images, void *params,
                        error *err)
{
    const imf_filter *f = &n->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++) {
        if (!images[i])
            continue;
        const edge *e = add_edge(n, images[i], step->given[i], f->params[i].flags, err);
        if (!e)
            return fail_within(err, "%s=", f->params[i].name);
        param_set_pointer(&f->params[i], params, e->shape);
    }
    return true;
}

/* Reads the tables whose paths come from the input's, which parsing had to leave. */
static bool bind_tables(run *r, const chain_step *step, void *params, error *err)
{
    const imf_filter *f = &step->filter->abi;
    bool has_read = false;
    for (uint32_t i = 0; i < f->param_count; i++) {
        const char *given = step->given[i];
        if (f->params[i].kind != IMF_PARAM_TABLE || !given || !path_is_template(given))
            continue;
        const char *path = path_template_fill(given, run_input_name(r), &r->plan_memory, err);
        const imf_table *table = path ? csv_read(path, &r->plan_memory, err) : NULL;
        if (!table)
            return false;
        param_set_pointer(&f->params[i], params, table);
        has_read = true;
    }
    if (!has_read)
        return true;
    job j;
    job_init(&j, f, params, &r->queues->devices->cpu->memory);
    job_call_validate(&j);
    return job_finish(&j, err);
}

static bool bind_selection(const planner *p, node *n, error *err)
{
    n->selection = p->selection.fixed;
    const bool lists_rois = p->run->chain->steps[p->step].lists_rois;
    if (lists_rois && !n->selection)
        return fail(err, IMF_ERR_USAGE,
                    "the ROIs no longer fit the image, whose size has changed; put 'select "
                    "roi=none' before this step");
    if (lists_rois && !roi_places_check(&n->selection->rois, p->selection.origin, p->image, err))
        return false;
    if (!p->selection.mask)
        return true;
    const chain_step *select = &p->run->chain->steps[p->selection.step];
    n->inverts_selection = ((const host_step_params *)select->params)->invert;
    n->selection_edge = add_edge(n, p->selection.mask, chain_step_argument(select), 0, err);
    return n->selection_edge != NULL;
}

/* A filter that ends the selection, as crop does, may have planned its output by the bounds. */
static bool want_mask_first(planner *p, error *err)
{
    if (node_slices(p->selection.mask) > 1)
        return fail(err, IMF_ERR_USAGE,
                    "it cannot follow a selection that differs from slice to slice; put 'select "
                    "roi=none' before it, or select by a projection");
    *p->wanted = (wanted_mask){p->selection.mask, p->selection.step};
    return true;
}

static bool plan_filter(planner *p, const chain_step *step, error *err)
{
    run *r = p->run;
    void *params = chain_step_params(r->chain, p->step, p->sweep_index, &r->plan_memory);
    node **images = arena_alloc(&r->plan_memory, step->filter->abi.param_count, sizeof(node *));
    if (!params || !images)
        return fail_memory(err);
    if (!find_images(p, step, images, err) || !bind_tables(r, step, params, err))
        return false;
    node *n = filter_node(p, step->filter, p->image, err);
    if (!n || !bind_images(n, step, images, params, err) || !bind_selection(p, n, err))
        return false;

    if (!setup_node(n, params, err))
        return false;
    if (p->selection.mask && n->plan.selection == IMF_SELECTION_ENDS)
        return want_mask_first(p, err);
    p->image = n;
    if (n->plan.selection == IMF_SELECTION_ENDS)
        p->selection = (current_selection){0};
    return true;
}

static current_selection selection_of_input(const run *r)
{
    if (r->options.selection)
        return (current_selection){.fixed = r->options.selection};
    return (current_selection){.fixed = r->options.roi ? &r->roi : NULL};
}

static bool plan_use(planner *p, const chain_step *step, error *err)
{
    p->image = node_of_ref(p, &step->images[0], false, err);
    if (!p->image)
        return false;
    const imf_image *used = &p->image->info.shape, *input = &p->run->input.node->info.shape;
    p->selection = (current_selection){0};
    if (used->width == input->width && used->height == input->height)
        p->selection = selection_of_input(p->run);
    return true;
}

static bool plan_select(planner *p, const chain_step *step, error *err)
{
    run *r = p->run;
    const host_step_params *params = step->params;
    const imf_image *shape = &p->image->info.shape;
    const image_ref *ref = &step->images[0];
    selection *fixed = &r->selections[p->step];
    p->selection = (current_selection){0};
    if (selection_is_none(params->roi))
        return true;

    const bool is_in_chain = ref->name && (!ref->path || sources_find_bound(r, ref->name));
    if (is_in_chain && !fixed->bounds.width) {
        node *mask = node_of_ref(p, ref, true, err);
        p->selection = (current_selection){.mask = mask, .step = p->step};
        return mask && sources_check_mask(&mask->info.shape, params->roi, shape, err);
    }
    p->selection = (current_selection){.fixed = fixed, .origin = p->image};
    if (fixed->bounds.width)
        return true;
    if (!chain_check_kept(r->chain, ref, err))
        return false;
    return sources_select(r, fixed, params->roi, shape, params->invert, err);
}

static bool plan_step(planner *p, error *err)
{
    const chain_step *step = &p->run->chain->steps[p->step];
    switch (step->kind) {
    case STEP_FILTER:
        return plan_filter(p, step, err);
    case STEP_USE:
        return plan_use(p, step, err);
    case STEP_SELECT:
        return plan_select(p, step, err);
    default:
        return true; /* keep and save only name the image that passes */
    }
}

bool plan_build(run *r, int32_t sweep_index, wanted_mask *wanted, error *err)
{
    *wanted = (wanted_mask){0};
    planner p = {.run = r,
                 .sweep_index = sweep_index,
                 .image = source_node(r, &r->input, err),
                 .selection = selection_of_input(r),
                 .wanted = wanted};
    if (!p.image)
        return false;
    for (; p.step < r->chain->step_count && !wanted->node; p.step++) {
        if (!plan_step(&p, err))
            return run_fail_at(r, p.step, err);
        r->step_nodes[p.step] = p.image;
    }
    return true;
}

static void node_free(node *n)
{
    job_memory_release_all(&n->setup.held);
    cache_close(&n->cache);
    for (int slot = 0; slot < IMF_LASTING_SLOTS; slot++)
        view_release(&n->lasting[slot]);
    for (int32_t i = 0; n->outcome.notes && i < n->outcome.slices; i++)
        free(n->outcome.notes[i]);
}

void plan_clear(run *r)
{
    for (node *n = r->last_node; n; n = n->earlier)
        node_free(n);
    r->last_node = NULL;
    for (run_source *s = &r->input; s; s = s->next)
        s->node = NULL;
    arena_free(&r->plan_memory);
}
