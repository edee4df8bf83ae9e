#include "api/run_results.h"

#include "api/columns.h"
#include "plugin/params.h"

#include <string.h>

typedef struct gathered {
    imgfilter_result result;
    array_sink image;
    column_table table;
} gathered;

static bool keeps_planes(const run_results *o, const axes *a)
{
    const uint32_t flags = o->options->flags;
    const bool ends_in_colors = a->names[a->count - 1] == AXIS_S && a->lengths[a->count - 1] > 1;
    return (flags & IMGFILTER_ANY_STRIDES) ||
           ((flags & IMGFILTER_COLOR_PLANES) && o->device == IMF_DEVICE_CUDA && ends_in_colors);
}

static bool open_image(run_results *o, gathered *g, int32_t sweep_index, const image_info *image,
                       error *err)
{
    const sweep *swept = &o->chain->sweep;
    if (swept->param) {
        g->result.variant =
            arena_printf(&o->memory, "%s=%s", swept->param->name,
                         param_format(swept->param, swept->values[sweep_index]).text);
        if (!g->result.variant)
            return fail_memory(err);
    }
    result_array *array = result_array_new(image, o->input_axes, o->context, o->workspace, err);
    if (!array)
        return false;
    g->image = (array_sink){
        .result = array, .device = o->device, .keeps_planes = keeps_planes(o, &array->axes)};
    g->result.image = &array->array;
    return true;
}

static bool open_output(void *context, const file_output *output, variant v,
                        const image_info *image, run_output *to, error *err)
{
    run_results *o = context;
    gathered *g = o->firsts[output - o->wanted];
    if (output->is_table) {
        to->table = column_table_begin(&g->table, v.sweep_index);
        return true;
    }
    g += v.sweep_index;
    if (!open_image(o, g, v.sweep_index, image, err))
        return false;
    to->frames = array_sink_begin(&g->image);
    return true;
}

/* A kept image's name stands where a saved one's path does. */
static void list_wanted(run_results *o)
{
    const chain *c = o->chain;
    const uint32_t flags = o->options->flags;
    int count = 0;
    for (int i = 0; i < c->step_count && !(flags & IMGFILTER_NO_KEPT); i++)
        if (c->steps[i].kind == STEP_KEEP)
            o->wanted[count++] =
                (file_output){.step = i, .saved = chain_step_argument(&c->steps[i])};
    const bool with_table = c->table_step >= 0 && !(flags & IMGFILTER_NO_TABLE);
    o->wanted_count =
        count + file_outputs_list(c, !(flags & IMGFILTER_NO_IMAGE), with_table, o->wanted + count);
}

static bool check_names(const run_results *o, error *err)
{
    for (const file_output *a = o->wanted; a < o->wanted + o->wanted_count; a++)
        for (const file_output *b = o->wanted; a->saved && b < a; b++)
            if (b->saved && strcmp(a->saved, b->saved) == 0)
                return fail(err, IMF_ERR_USAGE, "save: two results would be called %s", a->saved);
    return true;
}

static int32_t results_of(const run_results *o, const file_output *output)
{
    return output->is_table ? 1 : o->chain->sweep.count;
}

static bool make_results(run_results *o, error *err)
{
    size_t count = 0;
    for (int i = 0; i < o->wanted_count; i++)
        count += (size_t)results_of(o, &o->wanted[i]);
    o->items = arena_alloc(&o->memory, count, sizeof *o->items);
    if (!o->items)
        return fail_memory(err);
    for (int i = 0; i < o->wanted_count; i++) {
        const file_output *output = &o->wanted[i];
        o->firsts[i] = &o->items[o->count];
        for (int32_t n = 0; n < results_of(o, output); n++)
            o->items[o->count++].result.name = output->saved;
        if (output->is_table &&
            !column_table_open(&o->firsts[i]->table, o->chain, output->step, err))
            return false;
    }
    return true;
}

bool run_results_attach(run_results *o, file_run *files, error *err)
{
    const size_t most = (size_t)o->chain->step_count + 2;
    o->wanted = arena_alloc(&o->memory, most, sizeof *o->wanted);
    o->firsts = arena_alloc(&o->memory, most, sizeof(gathered *));
    if (!o->wanted || !o->firsts)
        return fail_memory(err);
    list_wanted(o);
    files->outputs = o->wanted;
    files->output_count = o->wanted_count;
    files->open_output = open_output;
    files->context = o;
    if (!check_names(o, err))
        return false;
    return make_results(o, err);
}

bool run_results_finish(run_results *o, queues *q, error *err)
{
    for (gathered *g = o->items; g < o->items + o->count; g++) {
        if (!g->result.image)
            column_table_finish(&g->table, &g->result);
        else if (!array_sink_finish(&g->image, q, err))
            return false;
    }
    return true;
}

const imgfilter_result *run_results_get(const run_results *o, int32_t index)
{
    return index >= 0 && index < o->count ? &o->items[index].result : NULL;
}

void run_results_free(run_results *o)
{
    for (int32_t i = 0; i < o->count; i++) {
        gathered *g = &o->items[i];
        array_sink_close(&g->image);
        imgfilter_array_unref(g->result.image);
        column_table_free(&g->table);
    }
    arena_free(&o->memory);
    *o = (run_results){0};
}
