#include "cli/commands.h"

#include "base/cpus.h"
#include "base/number_text.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/diagnosis.h"

static number_text cuda_version(int number)
{
    number_text version = {"none"};
    if (number)
        snprintf(version.text, sizeof version.text, "%d.%d", number / 1000, number % 1000 / 10);
    return version;
}

static number_text architecture_of(const gpu_facts *gpu)
{
    number_text name;
    snprintf(name.text, sizeof name.text, "sm_%d%d", gpu->major, gpu->minor);
    return name;
}

static void put_gpu_text(const diagnosis *d, const gpu_diagnosis *gpu)
{
    if (gpu->failure.status != IMF_OK) {
        text_print(stdout, "%s", gpu->failure.message);
        return;
    }
    text_print(stdout, "%s: %s, %s, %s", gpu->name, gpu->facts.model,
               architecture_of(&gpu->facts).text, bytes_format(gpu->facts.memory).text);
    for (int i = 0; i < d->plugin_count; i++) {
        const plugin *p = d->plugins[i].plugin;
        const ladder *l = &gpu->ladders[i];
        text_print(stdout, "  %-20s %s%s", p->program.name, diagnosis_choice(p, l).text,
                   p->program.module_count ? "" : " (it has no GPU code)");
        for (const passed_rung *rung = l->passed; rung < l->passed + l->passed_count; rung++)
            text_print(stdout, "    passed over %s: %s", rung->label.text, rung->reason);
    }
}

static void put_text(const diagnosis *d, const registry *r)
{
    const gpu_survey *survey = &d->survey;
    printf("imgfilter %s, plugin ABI %d, CUDA runtime %s\n", IMGFILTER_VERSION, IMF_ABI_VERSION,
           cuda_version(survey->runtime_version).text);
    for (int i = 0; i < r->folder_count; i++)
        text_print(stdout, "Plugins in %s", r->folders[i]);
    printf("CPU: %d threads, %s kernels\n", parallel_threads(),
           cpus_have_avx2() ? "AVX2" : "portable");
    if (survey->driver_version)
        printf("Driver: for CUDA up to %s\n", cuda_version(survey->driver_version).text);
    if (survey->count == 0)
        printf("No GPU: %s. Filters run on the CPU, with the same results.\n",
               survey->why_none.message);

    puts("Each plugin carries:");
    for (const plugin_diagnosis *p = d->plugins; p < d->plugins + d->plugin_count; p++) {
        char labels[1024] = "";
        for (int i = 0; i < p->carried_count; i++)
            text_append(labels, sizeof labels, " %s", p->carried[i].text);
        text_print(stdout, "  %-20s%s", p->plugin->program.name, labels);
    }
    for (int i = 0; i < survey->count; i++)
        put_gpu_text(d, &d->gpus[i]);
}

static void put_plugin_json(const plugin_diagnosis *p, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "plugin", p->plugin->path);
    json_begin_array(j, "modules");
    for (int i = 0; i < p->carried_count; i++)
        json_string(j, NULL, p->carried[i].text);
    json_end_array(j);
    json_end_object(j);
}

static void put_choice_json(const plugin *p, const ladder *l, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "plugin", p->path);
    json_string(j, "module", diagnosis_choice(p, l).text);
    json_begin_array(j, "passed_over");
    for (const passed_rung *rung = l->passed; rung < l->passed + l->passed_count; rung++) {
        json_begin_object(j, NULL);
        json_string(j, "module", rung->label.text);
        json_string(j, "reason", rung->reason);
        json_end_object(j);
    }
    json_end_array(j);
    json_end_object(j);
}

static void put_gpu_json(const diagnosis *d, const gpu_diagnosis *gpu, json *j)
{
    json_begin_object(j, NULL);
    json_string(j, "device", gpu->name);
    if (gpu->failure.status != IMF_OK) {
        json_string(j, "error", gpu->failure.message);
    } else {
        json_string(j, "model", gpu->facts.model);
        json_string(j, "architecture", architecture_of(&gpu->facts).text);
        json_number(j, "memory_bytes", (double)gpu->facts.memory);
        json_begin_array(j, "plugins");
        for (int i = 0; i < d->plugin_count; i++)
            put_choice_json(d->plugins[i].plugin, &gpu->ladders[i], j);
        json_end_array(j);
    }
    json_end_object(j);
}

static void put_json(const diagnosis *d, const registry *r)
{
    const gpu_survey *survey = &d->survey;
    const number_text runtime = cuda_version(survey->runtime_version);
    const number_text driver = cuda_version(survey->driver_version);
    json j = {.out = stdout};
    json_begin_object(&j, NULL);
    json_string(&j, "version", IMGFILTER_VERSION);
    json_number(&j, "abi", IMF_ABI_VERSION);
    json_begin_array(&j, "plugin_folders");
    for (int i = 0; i < r->folder_count; i++)
        json_string(&j, NULL, r->folders[i]);
    json_end_array(&j);
    json_number(&j, "threads", parallel_threads());
    json_bool(&j, "avx2", cpus_have_avx2());
    json_string(&j, "cuda_runtime", survey->runtime_version ? runtime.text : NULL);
    json_string(&j, "cuda_driver", survey->driver_version ? driver.text : NULL);
    json_string(&j, "why_no_gpu", survey->count ? NULL : survey->why_none.message);

    json_begin_array(&j, "plugins");
    for (int i = 0; i < d->plugin_count; i++)
        put_plugin_json(&d->plugins[i], &j);
    json_end_array(&j);
    json_begin_array(&j, "gpus");
    for (int i = 0; i < survey->count; i++)
        put_gpu_json(d, &d->gpus[i], &j);
    json_end_array(&j);
    json_end_object(&j);
}

bool command_doctor(invocation *inv, error *err)
{
    const options *o = &inv->options;
    diagnosis found = {0};
    bool ok = invocation_open_plugins(inv, err);
    if (ok)
        ok = diagnosis_make(&found, inv->plugins, o->words, o->word_count, o->devices.gpu, err);
    if (ok && o->json)
        put_json(&found, inv->plugins);
    else if (ok)
        put_text(&found, inv->plugins);
    diagnosis_free(&found);
    return ok;
}
