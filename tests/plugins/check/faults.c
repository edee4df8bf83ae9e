/* Filters that are wrong on every device, each in one way; and some that only look it. */
#include <imgfilter/plugin.h>

#include <stdlib.h>
#include <unistd.h>

typedef struct settings {
    int32_t size;
} settings;

static const imf_param params[] = {{IMF_INT(settings, size), .min = 1, .max = 30000, .initial = 2}};
static const imf_column columns[] = {{"Calls", ""}};

static int32_t size_of(const imf_job *job)
{
    return ((const settings *)job->params)->size;
}

static imf_status copy(const imf_job *job)
{
    return imf_launch(job, "copy", imf_over(job->dst), job->src, job->dst);
}

static imf_status write_at(const imf_job *job, int x, int y)
{
    copy(job);
    return imf_launch(job, "write_at", imf_over_size(1, 1, 1), job->dst, x, y);
}

static imf_status skip_pixel(const imf_job *job)
{
    return imf_launch(job, "copy_all_but_one", imf_over(job->dst), job->src, job->dst);
}

static imf_status ask_for_floats(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->as_float = true;
    return IMF_OK;
}

static imf_status overrun(const imf_job *job)
{
    return write_at(job, 0, job->dst.height);
}

static imf_status underrun(const imf_job *job)
{
    return write_at(job, -1, 0);
}

static imf_status overrun_host_memory(const imf_job *job)
{
    char *bytes = imf_memory(job, 100);
    if (bytes)
        bytes[100] = 0;
    return copy(job);
}

static imf_status change_input(const imf_job *job)
{
    copy(job);
    return imf_launch(job, "spoil_input", imf_over_size(1, 1, 1), job->src);
}

static imf_status read_outside(const imf_job *job)
{
    return imf_launch(job, "add_row_below", imf_over(job->dst), job->src, job->dst);
}

static imf_status count_calls(const imf_job *job)
{
    static int calls;
    imf_add_rows(job, &(imf_cell){.number = ++calls}, 1);
    return copy(job);
}

static imf_status peek(const imf_job *job)
{
    imf_note(job, "first", *(const uint8_t *)job->src.data);
    return copy(job);
}

static imf_status peek_on_cpu(const imf_job *job)
{
    return job->device == IMF_DEVICE_CPU ? peek(job) : copy(job);
}

static imf_status pass_extra_argument(const imf_job *job)
{
    return imf_launch(job, "copy", imf_over(job->dst), job->src, job->dst, 1.5f);
}

static imf_status crash(const imf_job *job)
{
    return imf_launch(job, "write_far_away", imf_over_size(1, 1, 1), job->dst);
}

static imf_status quit(const imf_job *job)
{
    puts(job->in->width > 1 ? "leaving" : "leaving early");
    exit(0);
}

static imf_status hang(const imf_job *job)
{
    while (job->in->width > 0)
        pause();
    return IMF_OK;
}

static imf_status fail_at_end_of_range(const imf_job *job)
{
    return size_of(job) == params[0].max ? imf_fail(job, IMF_ERR_FILTER, "too large") : copy(job);
}

static imf_status fail_on_one_pixel(const imf_job *job)
{
    const bool is_tiny = job->src.width == 1 && job->src.height == 1;
    return is_tiny && job->src.type == IMF_F32 ? IMF_OK : copy(job);
}

static imf_status take_much_memory(const imf_job *job)
{
    imf_alloc(job, IMF_F64, size_of(job), size_of(job), 1);
    return copy(job);
}

/* This leaves few and tiny cases, for a test that checks hundreds of times. */
static imf_status take_one_size(const imf_job *job, imf_plan *plan)
{
    (void)plan;
    return job->in->width == 3 ? IMF_OK : imf_fail(job, IMF_ERR_USAGE, "it is not 3 wide");
}

static imf_status copy_and_tabulate(const imf_job *job)
{
    imf_add_rows(job, &(imf_cell){.number = 1}, 1);
    return copy(job);
}

static imf_status plan_no_reach(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->volume = IMF_VOLUME_PARTS;
    return IMF_OK;
}

static imf_status take_next_slice(const imf_job *job)
{
    for (int32_t z = 0; z < job->dst.depth; z++) {
        const int32_t next = job->dst_z - job->src_z + z + 1;
        imf_copy(job, imf_plane(job->dst, z),
                 imf_plane(job->src, next < job->src.depth ? next : next - 1));
    }
    return IMF_OK;
}

static imf_status plan_scan(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->scans = 1;
    return IMF_OK;
}

static imf_status count_in_state(const imf_job *job)
{
    ++*(int *)job->state;
    return job->dst.data ? copy(job) : IMF_OK;
}

static imf_status fill_with_count(const imf_job *job)
{
    return imf_fill(job, job->dst, (uint8_t)(*(int *)job->state));
}

static imf_status change_input_in_scan(const imf_job *job)
{
    return imf_launch(job, "spoil_input", imf_over_size(1, 1, 1), job->src);
}

static imf_status plan_reentrant(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->flags = IMF_PLAN_REENTRANT;
    return IMF_OK;
}

#define FILTER(id, ...)                                                                            \
    &(const imf_filter)                                                                            \
    {                                                                                              \
        .name = id, __VA_ARGS__                                                                    \
    }

IMF_PLUGIN("1", FILTER("skips-pixel", .run = skip_pixel),
           FILTER("skips-float-pixel", .setup = ask_for_floats, .run = skip_pixel),
           FILTER("overruns", .accepts = IMF_GRAY8, .run = overrun),
           FILTER("underruns", .accepts = IMF_GRAY8, .run = underrun),
           FILTER("overruns-host-memory", .run = overrun_host_memory),
           FILTER("changes-input", .accepts = IMF_GRAY8, .run = change_input),
           FILTER("reads-outside", .run = read_outside),
           FILTER("counts-calls", IMF_COLUMNS(columns), .run = count_calls),
           FILTER("peeks", .run = peek),
           FILTER("peeks-on-cpu", .accepts = IMF_GRAY8, .run = peek_on_cpu),
           FILTER("lacks-reach", .accepts = IMF_GRAY8, .setup = plan_no_reach,
                  .run = take_next_slice),
           FILTER("scan-goes-on", .accepts = IMF_GRAY8, .state_size = sizeof(int),
                  .setup = plan_scan, .scan = count_in_state, .run = fill_with_count),
           FILTER("scan-changes-input", .accepts = IMF_GRAY8, .setup = plan_scan,
                  .scan = change_input_in_scan, .run = copy),
           FILTER("not-reentrant", .accepts = IMF_GRAY8, .state_size = sizeof(int),
                  .setup = plan_reentrant, .run = count_in_state),
           FILTER("wrong-launch", .run = pass_extra_argument),
           FILTER("crashes", .accepts = IMF_GRAY8, .run = crash), FILTER("quits", .run = quit),
           FILTER("hangs", .run = hang),
           FILTER("fails-at-end", IMF_PARAMS(settings, params), .run = fail_at_end_of_range),
           FILTER("fails-when-tiny", .run = fail_on_one_pixel),
           FILTER("wrong-example", .example = "sise=3", IMF_PARAMS(settings, params), .run = copy),
           FILTER("greedy", IMF_PARAMS(settings, params), .run = take_much_memory),
           FILTER("picky", .accepts = IMF_GRAY8, IMF_PARAMS(settings, params), IMF_COLUMNS(columns),
                  .setup = take_one_size, .run = copy_and_tabulate));
