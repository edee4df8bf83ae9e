#include "check/wrapper.h"

#include "check/guards.h"
#include "check/mock_gpu.h"
#include "plugin/job.h"

#include <stdlib.h>
#include <string.h>

static wrapper *current;
static const imf_host *real_host;

static const imf_filter *real_filter(void)
{
    return &current->verdict->filter->abi;
}

static void inspect_arguments(const imf_job *abi, const char *kernel, const imf_arg *args,
                              int32_t count)
{
    bool has_output = false;
    for (int32_t i = 0; i < count; i++) {
        if (args[i].kind != IMF_ARG_PLANES)
            continue;
        guards_inspect(args[i].value);
        has_output |= guards_share_block(args[i].value, &abi->dst);
    }
    if (has_output || !current->writer_has_output)
        SET_TEXT(current->writer, kernel);
    current->writer_has_output |= has_output;
}

/* Launches from a program of just that kernel, without its AVX2 body. */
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

static imf_status wrapped_launch(const imf_job *abi, const char *name, const imf_extent *extent,
                                 const imf_arg *args, int32_t count)
{
    job *j = (job *)abi;
    if (!job_ok(j))
        return j->err.status;
    situation *now = &current->verdict->now;
    SET_TEXT(now->kernel, name);
    const int index = program_find_kernel(j->program, name, &j->err);
    const imf_kernel *kernel = index >= 0 ? j->program->kernels[index] : NULL;
    if (kernel && current->without_avx2)
        launch_without_avx2(j, kernel, extent, args, count);
    else if (kernel)
        real_host->launch(abi, name, extent, args, count);

    if (job_ok(j) && j->queue->device->ops->wait(j->queue, &j->err)) {
        inspect_arguments(abi, name, args, count);
        now->kernel[0] = '\0';
    } else {
        current->launch_failed = true;
    }
    return j->err.status;
}

static imf_status wrapped_fetch(const imf_job *abi, const imf_image *image, int32_t index,
                                imf_buffer *colors, imf_buffer *alpha)
{
    const imf_status status = real_host->fetch(abi, image, index, colors, alpha);
    guards_set_read_only(colors);
    if (alpha)
        guards_set_read_only(alpha);
    return status;
}

static imf_status wrapped_setup(const imf_job *abi, imf_plan *plan)
{
    const imf_status status = real_filter()->setup ? real_filter()->setup(abi, plan) : IMF_OK;
    current->work = plan->work * imf_slice_count(plan->out);
    current->is_reentrant = plan->flags & IMF_PLAN_REENTRANT;
    current->reads_other_slices = plan->volume || plan->scans || plan->whole_stack;
    return status;
}

static void try_on_mock_gpu(imf_run_fn *function, const imf_job *abi)
{
    if (current->wants_mock_gpu && mock_gpu_finds_access(function, abi))
        verdict_find(current->verdict, FAULT_DEVICE_MEMORY, NULL,
                     "the filter reads or writes a buffer's data itself, which crashes on a GPU; "
                     "use a kernel, imf_read or imf_write, or test job->device first");
}

/* Calls the filter's scan() or run(). */
static imf_status call_wrapped(imf_run_fn *function, const imf_job *abi)
{
    imf_host host = *abi->host;
    host.launch = wrapped_launch;
    host.fetch = wrapped_fetch;
    real_host = abi->host;
    const imf_buffer *const inputs[] = {&abi->src, &abi->src_alpha, &abi->selection_mask};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        guards_set_read_only(inputs[i]);

    ((imf_job *)abi)->host = &host;
    const imf_status status = function(abi);
    ((imf_job *)abi)->host = real_host;

    /* On the CPU, run() can reach the pixels without a kernel. */
    if (abi->device == IMF_DEVICE_CPU) {
        guards_inspect(&abi->dst);
        guards_inspect(&abi->dst_alpha);
    }
    return status;
}

static imf_status wrapped_scan(const imf_job *abi)
{
    const bool is_first = !current->has_scanned;
    current->has_scanned = true;
    if (is_first)
        try_on_mock_gpu(real_filter()->scan, abi);
    const imf_status status = call_wrapped(real_filter()->scan, abi);
    if (status != IMF_OK || !is_first || !current->restarts_scan)
        return status;
    return call_wrapped(real_filter()->scan, abi);
}

static imf_status wrapped_run(const imf_job *abi)
{
    if (!current->has_run)
        try_on_mock_gpu(real_filter()->run, abi);
    current->has_run = true;
    current->writes_floats = abi->dst.type != abi->out->type;

    const size_t state_size = real_filter()->state_size;
    void *state_before = current->is_reentrant && state_size ? malloc(state_size) : NULL;
    if (state_before)
        memcpy(state_before, abi->state, state_size);
    const imf_status status = call_wrapped(real_filter()->run, abi);
    if (state_before && memcmp(state_before, abi->state, state_size) != 0)
        verdict_find(current->verdict, FAULT_CHANGED_STATE, NULL,
                     "run() changed the filter's state, although the plan says IMF_PLAN_REENTRANT");
    free(state_before);
    return status;
}

const filter *wrapper_begin(wrapper *w)
{
    current = w;
    w->wrapped = *w->verdict->filter;
    w->wrapped.abi.setup = wrapped_setup;
    w->wrapped.abi.run = real_filter()->run ? wrapped_run : NULL;
    w->wrapped.abi.scan = real_filter()->scan ? wrapped_scan : NULL;
    return &w->wrapped;
}
