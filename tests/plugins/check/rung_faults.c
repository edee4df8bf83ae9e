/* Filters that are wrong on some rungs only. */
#include <imgfilter/plugin.h>

IMF_PLAIN_KERNEL(clear, (uint8_t *, out), (int, count));

static imf_status nudge(const imf_job *job, int on_avx2, int on_gpu)
{
    return imf_launch(job, "nudge", imf_over(job->dst), job->dst, on_avx2, on_gpu);
}

static imf_status differ_on_avx2(const imf_job *job)
{
    return nudge(job, 2, 0);
}

static imf_status differ_on_gpu(const imf_job *job)
{
    return nudge(job, 0, 2);
}

static imf_status differ_on_both(const imf_job *job)
{
    return nudge(job, 2, 1);
}

static imf_status stray(const imf_job *job, int64_t offset)
{
    nudge(job, 0, 0);
    return imf_launch(job, "stray_on_gpu", imf_over_size(1, 1, 1), job->dst, offset);
}

static imf_status overrun_on_gpu(const imf_job *job)
{
    return stray(job, job->dst.stride + 3);
}

static imf_status fault_on_gpu(const imf_job *job)
{
    return stray(job, (int64_t)1 << 46);
}

static imf_status launch_misdeclared(const imf_job *job)
{
    return imf_launch(job, "clear", imf_over_size(1, 1, 1), job->dst, 1);
}

#define FILTER(id, ...)                                                                            \
    &(const imf_filter)                                                                            \
    {                                                                                              \
        .name = id, .accepts = IMF_GRAY8, __VA_ARGS__                                              \
    }

IMF_PLUGIN("1", FILTER("differs-on-avx2", .tolerance = 1, .run = differ_on_avx2),
           FILTER("differs-on-gpu", .run = differ_on_gpu),
           FILTER("overruns-on-gpu", .run = overrun_on_gpu),
           FILTER("faults-on-gpu", .run = fault_on_gpu),
           FILTER("misdeclared", .run = launch_misdeclared),
           FILTER("tolerated", .tolerance = 2, .run = differ_on_both));
