#include "cli/commands.h"

#include "base/cpus.h"
#include "base/number_text.h"
#include "base/parallel.h"
#include "base/text.h"

/* Each part is written as JSON if there is a `j`, and otherwise as text. */

typedef struct version_text {
    char text[24];
} version_text;

static version_text cuda_version(int number)
{
    version_text version = {"none"};
    if (number)
        snprintf(version.text, sizeof version.text, "%d.%d", number / 1000, number % 1000 / 10);
    return version;
}

static void put_machine(const registry *r, const gpu_survey *survey, json *j)
{
    const version_text runtime = cuda_version(survey->runtime_version),
                       driver = cuda_version(survey->driver_version);
    if (!j) {
        printf("imgfilter %s, plugin ABI %d, CUDA runtime %s\n", IMGFILTER_VERSION, IMF_ABI_VERSION,
               runtime.text);
        for (int i = 0; i < r->folder_count; i++)
            text_print(stdout, "Plugins in %s", r->folders[i]);
        printf("CPU: %d threads, %s kernels\n", parallel_threads(),
               cpus_have_avx2() ? "AVX2" : "portable");
        if (survey->driver_version)
            printf("Driver: for CUDA up to %s\n", driver.text);
        if (survey->count == 0)
            printf("No GPU: %s. Filters run on the CPU, with the same results.\n",
                   survey->why_none.message);
        return;
    }
    json_string(j, "version", IMGFILTER_VERSION);
    json_number(j, "abi", IMF_ABI_VERSION);
    json_begin_array(j, "plugin_folders");
    for (int i = 0; i < r->folder_count; i++)
        json_string(j, NULL, r->folders[i]);
    json_end_array(j);
    json_number(j, "threads", parallel_threads());
    json_bool(j, "avx2", cpus_have_avx2());
    json_string(j, "cuda_runtime", survey->runtime_version ? runtime.text : NULL);
    json_string(j, "cuda_driver", survey->driver_version ? driver.text : NULL);
    json_string(j, "why_no_gpu", survey->count ? NULL : survey->why_none.message);
}

static void put_choice(const plugin *p, const ladder *l, json *j)
{
    const module_label fallback =
        program_runs_on_cpu(&p->program) ? (module_label){"cpu"} : (module_label){"none"};
    const module_label chosen = l->chosen ? module_label_of(l->chosen) : fallback;
    if (!j) {
        text_print(stdout, "  %-20s %s%s", p->program.name, chosen.text,
                   p->program.module_count ? "" : " (it has no GPU code)");
        for (int i = 0; i < l->passed_count; i++)
            text_print(stdout, "    passed over %s: %s", l->passed[i].label.text,
                       l->passed[i].reason);
        return;
    }
    json_begin_object(j, NULL);
    json_string(j, "plugin", p->path);
    json_string(j, "module", chosen.text);
    json_begin_array(j, "passed_over");
    for (int i = 0; i < l->passed_count; i++) {
        json_begin_object(j, NULL);
        json_string(j, "module", l->passed[i].label.text);
        json_string(j, "reason", l->passed[i].reason);
        json_end_object(j);
    }
    json_end_array(j);
    json_end_object(j);
}

static bool put_gpu(device *d, const plugin *plugins, json *j, error *err)
{
    char architecture[32];
    snprintf(architecture, sizeof architecture, "sm_%d%d", d->gpu.major, d->gpu.minor);
    if (j) {
        json_begin_object(j, NULL);
        json_string(j, "device", d->name);
        json_string(j, "model", d->gpu.model);
        json_string(j, "architecture", architecture);
        json_number(j, "memory", (double)d->gpu.memory);
        json_begin_array(j, "plugins");
    } else {
        text_print(stdout, "%s: %s, %s, %s", d->name, d->gpu.model, architecture,
                   bytes_format(d->gpu.memory).text);
    }
    for (const plugin *p = plugins; p; p = p->next) {
        const ladder *l = d->ops->load(d, &p->program);
        if (!l)
            return fail_memory(err);
        put_choice(p, l, j);
    }
    if (j) {
        json_end_array(j);
        json_end_object(j);
    }
    return true;
}

static bool examine_gpu(const gpu_options *which, const plugin *plugins, json *j, error *err)
{
    error why;
    device *d = gpu_open(which, &why);
    if (d) {
        const bool ok = put_gpu(d, plugins, j, err);
        d->ops->close(d);
        return ok;
    }
    if (j) {
        json_begin_object(j, NULL);
        json_string(j, "error", why.message);
        json_end_object(j);
    } else {
        puts(why.message);
    }
    return true;
}

static void put_carried_modules(const plugin *p, json *j)
{
    char line[1024] = "";
    if (j) {
        json_begin_object(j, NULL);
        json_string(j, "plugin", p->path);
        json_begin_array(j, "modules");
    }
    for (int i = 0; i <= p->program.module_count; i++) {
        const imf_module *module = i < p->program.module_count ? p->program.modules[i] : NULL;
        if (module ? !module_kind_name(module->kind) : !program_runs_on_cpu(&p->program))
            continue;
        const module_label label = module ? module_label_of(module) : (module_label){"cpu"};
        text_append(line, sizeof line, " %s", label.text);
        if (j)
            json_string(j, NULL, label.text);
    }
    if (j) {
        json_end_array(j);
        json_end_object(j);
    } else {
        text_print(stdout, "  %-20s%s", p->program.name, line);
    }
}

bool command_doctor(context *c, error *err)
{
    const options *o = &c->options;
    if (!context_open_plugins(c, err))
        return false;
    for (int i = 0; i < o->word_count; i++)
        if (!registry_load(&c->plugins, o->words[i], err))
            return false;
    const plugin *plugins = o->word_count ? c->plugins.named_plugins : c->plugins.plugins;
    const gpu_survey survey = gpu_look();

    json *j = o->json ? &(json){.out = stdout} : NULL;
    if (j)
        json_begin_object(j, NULL);
    put_machine(&c->plugins, &survey, j);

    if (j)
        json_begin_array(j, "plugins");
    else
        puts("Each plugin carries:");
    for (const plugin *p = plugins; p; p = p->next)
        put_carried_modules(p, j);
    if (j) {
        json_end_array(j);
        json_begin_array(j, "gpus");
    }
    for (gpu_options which = o->engine.gpu; which.index < survey.count; which.index++)
        if (!examine_gpu(&which, plugins, j, err))
            return false;
    if (j) {
        json_end_array(j);
        json_end_object(j);
    }
    return true;
}
