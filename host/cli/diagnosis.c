#include "cli/diagnosis.h"

static bool add_plugin(diagnosis *d, const plugin *p, error *err)
{
    for (int i = 0; i < d->plugin_count; i++)
        if (d->plugins[i].plugin == p)
            return true;

    const program *code = &p->program;
    module_label *carried =
        arena_alloc(&d->memory, (size_t)code->module_count + 1, sizeof *carried);
    if (!carried)
        return fail_memory(err);
    int count = 0;
    for (int i = 0; i < code->module_count; i++)
        if (module_kind_name(code->modules[i]->kind))
            carried[count++] = module_label_of(code->modules[i]);
    if (program_runs_on_cpu(code))
        carried[count++] = (module_label){"cpu"};
    d->plugins[d->plugin_count++] = (plugin_diagnosis){p, carried, count};
    return true;
}

static bool add_plugins(diagnosis *d, registry *r, const char *const *words, int word_count,
                        error *err)
{
    const plugin *unnamed = word_count ? NULL : r->plugins;
    size_t most = (size_t)word_count;
    for (const plugin *p = unnamed; p; p = p->next)
        most++;
    d->plugins = arena_alloc(&d->memory, most, sizeof *d->plugins);
    if (!d->plugins)
        return fail_memory(err);

    for (const plugin *p = unnamed; p; p = p->next)
        if (!p->is_built_in && !add_plugin(d, p, err))
            return false;
    for (int i = 0; i < word_count; i++) {
        int count;
        const filter *named = registry_find_all(r, words[i], &count, err);
        if (!named || !add_plugin(d, named->plugin, err))
            return false;
    }
    return true;
}

/* False if memory runs out. */
static bool climb_ladders(diagnosis *d, device *gpu, gpu_diagnosis *out)
{
    out->ladders = arena_alloc(&d->memory, (size_t)d->plugin_count, sizeof(ladder));
    for (int i = 0; out->ladders && i < d->plugin_count; i++) {
        const ladder *climbed = gpu->ops->load(gpu, &d->plugins[i].plugin->program);
        if (!climbed)
            return false;
        out->ladders[i] = *climbed;
    }
    return out->ladders != NULL;
}

static bool examine_gpu(diagnosis *d, const gpu_options *which, error *err)
{
    gpu_diagnosis *out = &d->gpus[which->index];
    snprintf(out->name, sizeof out->name, "cuda:%d", which->index);
    device *gpu = gpu_open(which, &out->failure);
    if (!gpu)
        return true;
    out->facts = gpu->gpu;
    const bool has_climbed = climb_ladders(d, gpu, out);
    gpu->ops->close(gpu);
    if (!has_climbed)
        return fail_memory(err);
    return true;
}

bool diagnosis_make(diagnosis *d, registry *r, const char *const *words, int word_count,
                    gpu_options options, error *err)
{
    if (!add_plugins(d, r, words, word_count, err))
        return false;
    d->survey = gpu_look();
    d->gpus = arena_alloc(&d->memory, (size_t)d->survey.count, sizeof *d->gpus);
    if (!d->gpus)
        return fail_memory(err);
    for (options.index = 0; options.index < d->survey.count; options.index++)
        if (!examine_gpu(d, &options, err))
            return false;
    return true;
}

void diagnosis_free(diagnosis *d)
{
    arena_free(&d->memory);
}

module_label diagnosis_choice(const plugin *p, const ladder *l)
{
    if (l->chosen)
        return module_label_of(l->chosen);
    return program_runs_on_cpu(&p->program) ? (module_label){"cpu"} : (module_label){"none"};
}
