#include "check/watch.h"

#include "check/dry_run.h"
#include "check/zones.h"
#include "plugin/job.h"

static watch *watching;
static const imf_host *real_host;

static const imf_filter *real_filter(void)
{
    return &watching->verdict->filter->abi;
}

static void inspect_arguments(const imf_job *abi, const char *kernel, const imf_arg *args,
                              int32_t count)
{
    bool has_output = false;
    for (int32_t i = 0; i < count; i++) {
        if (args[i].kind != IMF_ARG_PLANES)
            continue;
        zones_inspect(args[i].value);
        has_output |= zones_share_block(args[i].value, &abi->dst);
    }
    if (has_output || !watching->writer_has_output)
        SET_TEXT(watching->writer, kernel);
    watching->writer_has_output |= has_output;
}

/* Launches from a program of just that kernel, less its AVX2 body. */
static void launch_without_avx2(job *j, const imf_kernel *kernel, const imf_extent *extent,
                                const imf_arg *args, int32_t count)
{
    const program *whole = j->program;
    imf_kernel portable = *kernel;
    portable.cpu_avx2 = NULL;
    const program alone = {whole->name, (const imf_kernel *[]){&portable}, .kernel_count = 1};
    j->program = &alone;
    real_host->launch(&j->abi, kernel->name, extent, args, count);
    j->program = whole;
}

static imf_status watched_launch(const imf_job *abi, const char *name, const imf_extent *extent,
                                 const imf_arg *args, int32_t count)
{
    job *j = (job *)abi;
    if (!job_ok(j))
        return j->err.status;
    scene *now = &watching->verdict->now;
    SET_TEXT(now->kernel, name);
    const int index = program_find_kernel(j->program, name, &j->err);
    const imf_kernel *kernel = index >= 0 ? j->program->kernels[index] : NULL;
    if (kernel && watching->without_avx2)
        launch_without_avx2(j, kernel, extent, args, count);
    else if (kernel)
        real_host->launch(abi, name, extent, args, count);

    if (job_ok(j) && j->queue->device->ops->wait(j->queue, &j->err)) {
        inspect_arguments(abi, name, args, count);
        now->kernel[0] = '\0';
    } else {
        watching->launch_failed = true;
    }
    return j->err.status;
}

static imf_status watched_fetch(const imf_job *abi, const imf_image *image, int32_t index,
                                imf_buffer *colors, imf_buffer *alpha)
{
    const imf_status status = real_host->fetch(abi, image, index, colors, alpha);
    zones_seal(colors);
    if (alpha)
        zones_seal(alpha);
    return status;
}

static imf_status watched_setup(const imf_job *abi, imf_plan *plan)
{
    const imf_status status = real_filter()->setup ? real_filter()->setup(abi, plan) : IMF_OK;
    watching->work = plan->work * plan->out->channels * plan->out->depth * plan->out->frames;
    return status;
}

static imf_status watched_run(const imf_job *abi)
{
    if (watching->wants_dry_run && dry_run_touches_buffers(real_filter()->run, abi))
        verdict_find(
            watching->verdict, FAULT_DEVICE_MEMORY, NULL,
            "the filter reads or writes a buffer's data itself, which crashes on a GPU; use "
            "a kernel, imf_read or imf_write, or test job->device first");
    watching->wants_dry_run = false;

    imf_host host = *abi->host;
    host.launch = watched_launch;
    host.fetch = watched_fetch;
    real_host = abi->host;
    watching->writes_floats = abi->dst.type != abi->out->type;
    const imf_buffer *const inputs[] = {&abi->src, &abi->src_alpha, &abi->selection_mask};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        zones_seal(inputs[i]);

    ((imf_job *)abi)->host = &host;
    const imf_status status = real_filter()->run(abi);
    ((imf_job *)abi)->host = real_host;

    /* On the CPU, run() can reach the pixels without a kernel. */
    if (abi->device == IMF_DEVICE_CPU) {
        zones_inspect(&abi->dst);
        zones_inspect(&abi->dst_alpha);
    }
    return status;
}

const filter *watch_begin(watch *w)
{
    watching = w;
    w->stand_in = *w->verdict->filter;
    w->stand_in.abi.setup = watched_setup;
    w->stand_in.abi.run = real_filter()->run ? watched_run : NULL;
    return &w->stand_in;
}
