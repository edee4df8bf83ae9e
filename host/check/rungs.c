#include "check/rungs.h"

#include "base/cpus.h"
#include "check/guards.h"
#include "check/inexact_calls.h"
#include "device/cuda/nvrtc.h"
#include "device/ladder.h"

#include <stdlib.h>
#include <string.h>

/* Source is compiled for this where there is no GPU; every NVRTC knows it. */
enum { DEFAULT_ARCHITECTURE = 75, MEMORY_LIMIT = 256 << 20 };

static bool open_queues(rung_devices *r, int32_t kind, error *err)
{
    device_options options = {.device = kind ? DEVICE_CUDA : DEVICE_CPU, .gpu = r->options.gpu};
    options.gpu.only_module = kind;
    if (!options.gpu.memory_limit || options.gpu.memory_limit > MEMORY_LIMIT)
        options.gpu.memory_limit = MEMORY_LIMIT;
    if (!devices_open(&r->devices[kind], &options, err))
        return false;
    queues *q = &r->queues[kind];
    *q = queues_open(&r->devices[kind]);
    q->cpu.device->memory.limit = MEMORY_LIMIT;
    guards_install(&q->cpu);
    if (kind && queues_gpu(q, &r->why_no_gpu))
        guards_install(&q->gpu);
    return true;
}

static bool is_asked_for(const rung_devices *r, int32_t kind)
{
    const int32_t only = r->options.gpu.only_module;
    return r->options.device != DEVICE_CPU && (!only || only == kind);
}

bool rung_devices_open(rung_devices *r, const device_options *options, error *err)
{
    *r = (rung_devices){.options = *options};
    for (int32_t kind = 0; kind <= IMF_MODULE_SOURCE; kind++)
        if ((kind == 0 || is_asked_for(r, kind)) && !open_queues(r, kind, err))
            return false;
    if (options->device == DEVICE_CPU)
        error_set(&r->why_no_gpu, IMF_ERR_DEVICE, "the device asked for is the CPU");
    else
        r->driver_version = gpu_look().driver_version;
    if (options->device == DEVICE_CUDA && r->why_no_gpu.status != IMF_OK)
        return fail(err, IMF_ERR_DEVICE, "%s", r->why_no_gpu.message);
    return true;
}

static const imf_module *first_module(const program *p, int32_t kind)
{
    for (int i = 0; i < p->module_count; i++)
        if (p->modules[i]->kind == kind)
            return p->modules[i];
    return NULL;
}

/* The ladder would pass over source that does not compile, but here that is a finding. */
static bool source_compiles(const rung_devices *r, const imf_module *source, verdict *v)
{
    const device *gpu = r->queues[IMF_MODULE_SOURCE].gpu.device;
    const nvrtc_target target =
        gpu ? (nvrtc_target){gpu->gpu.major * 10 + gpu->gpu.minor, r->driver_version}
            : (nvrtc_target){DEFAULT_ARCHITECTURE, 0};
    cubin code;
    error err;
    const bool compiles = nvrtc_compile(source->data, target, &code, &err);
    free(code.data);
    if (!compiles && err.status == IMF_ERR_FILTER)
        verdict_find(v, FAULT_SOURCE, NULL, "%s", err.message);
    else if (!compiles)
        verdict_add_untried(v, "source", err.message);
    return compiles;
}

/* The source does not show which filter launches a kernel, so any filter's tolerance will do. */
static void look_for_inexact_calls(verdict *v)
{
    const plugin *p = v->filter->plugin;
    for (int i = 0; i < p->filter_count; i++)
        if (p->filters[i].abi.tolerance > 0)
            return;
    const imf_module *source = first_module(&p->program, IMF_MODULE_SOURCE);
    inexact_call call;
    if (!source || !program_runs_on_cpu(&p->program) || !find_inexact_call(source->data, &call))
        return;
    verdict_find(v, FAULT_INEXACT, NULL,
                 "%s:%d calls %s, whose last bits differ between devices; use %s%s, or give the "
                 "filter a tolerance",
                 call.file, call.line, call.function, call.has_replacement ? "imf_" : "",
                 call.has_replacement ? call.function : "the functions of kernel.h");
}

/* The reason that the ladder gives for the best module of a kind. */
static const char *why_passed(const ladder *l, int32_t kind)
{
    const char *name = module_kind_name(kind);
    for (int i = 0; l && i < l->passed_count; i++)
        if (strncmp(l->passed[i].label.text, name, strlen(name)) == 0)
            return l->passed[i].reason;
    return "out of memory";
}

static bool find_gpu_rung(rung_devices *r, int32_t kind, verdict *v, rung *out)
{
    const program *p = &v->filter->plugin->program;
    const imf_module *carried = first_module(p, kind);
    if (!carried || !is_asked_for(r, kind) ||
        (kind == IMF_MODULE_SOURCE && !source_compiles(r, carried, v)))
        return false;
    device *gpu = r->queues[kind].gpu.device;
    if (!gpu)
        return false;

    const ladder *l = gpu->ops->load(gpu, p);
    if (!l || !l->chosen) {
        verdict_add_untried(v, module_kind_name(kind), why_passed(l, kind));
        return false;
    }
    *out = (rung){.queues = &r->queues[kind]};
    SET_TEXT(out->name, module_label_of(l->chosen).text);
    return true;
}

int rung_devices_find_rungs(rung_devices *r, verdict *v, rung out[MAX_RUNGS])
{
    const program *p = &v->filter->plugin->program;
    const int32_t only = r->options.gpu.only_module;
    int count = 0;
    out[count++] = (rung){"cpu", &r->queues[0], false};
    if (!v->filter->abi.run)
        return count;
    look_for_inexact_calls(v);
    if (p->kernel_count && program_runs_on_cpu(p) && cpus_have_avx2())
        out[count++] = (rung){"cpu:no-avx2", &r->queues[0], true};

    if (p->module_count == 0)
        verdict_add_untried(v, "GPU", "the plugin has no GPU code");
    else if (r->why_no_gpu.status != IMF_OK)
        verdict_add_untried(v, "GPU", r->why_no_gpu.message);
    else if (only && !first_module(p, only))
        verdict_add_untried(v, module_kind_name(only), "the plugin carries none");
    for (int32_t kind = IMF_MODULE_CUBIN; kind <= IMF_MODULE_SOURCE; kind++)
        count += find_gpu_rung(r, kind, v, &out[count]);
    return count;
}
