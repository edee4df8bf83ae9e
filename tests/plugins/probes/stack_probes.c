/* Filters that read a stack in each of the ways that the ABI offers. */
#include <imgfilter/plugin.h>

#include <stdatomic.h>

/* How often `count` has run, for a test to look up and reset. */
__attribute__((visibility("default"))) atomic_int counted_runs;

typedef struct {
    int32_t reach, hungry_at;
    bool whole;
} stack_params;

static const imf_param params[] = {
    {IMF_INT(stack_params, reach), .initial = 2},
    {IMF_INT(stack_params, hungry_at), .initial = -1},
    {IMF_BOOL(stack_params, whole)},
};

static imf_status run_count(const imf_job *job)
{
    counted_runs++;
    return imf_copy(job, job->dst, job->src);
}

static const imf_filter count = {.name = "count", .run = run_count};

static imf_status setup_neighbours(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->whole_stack = true;
    return IMF_OK;
}

static imf_slices neighbours_of(const imf_job *job, const imf_image *image, int32_t slice)
{
    const int32_t reach = ((const stack_params *)job->params)->reach;
    const int32_t first = slice > reach ? slice - reach : 0, last = imf_slice_count(image) - 1;
    return (imf_slices){first, 1, (slice + reach < last ? slice + reach : last) - first + 1};
}

/* The sum of the slices within reach, wrapping round. */
static imf_status run_neighbours(const imf_job *job)
{
    const imf_slices slices = neighbours_of(job, job->in, job->slice);
    imf_fill(job, job->dst, 0);
    for (int32_t i = 0; i < slices.count; i++) {
        imf_buffer slice;
        imf_fetch(job, job->in, slices.first + i, &slice, NULL);
        imf_launch(job, "add_to", imf_over(job->dst), slice, job->dst);
    }
    return IMF_OK;
}

static const imf_filter fetching_sum = {.name = "fetching-sum",
                                        IMF_PARAMS(stack_params, params),
                                        .setup = setup_neighbours,
                                        .run = run_neighbours};

static const imf_filter declared_sum = {.name = "declared-sum",
                                        IMF_PARAMS(stack_params, params),
                                        .setup = setup_neighbours,
                                        .run = run_neighbours,
                                        .needs = neighbours_of};

static imf_status setup_volume_sum(const imf_job *job, imf_plan *plan)
{
    const stack_params *p = job->params;
    plan->volume = p->whole ? IMF_VOLUME_WHOLE : IMF_VOLUME_PARTS;
    plan->reach = p->reach;
    return IMF_OK;
}

static imf_status run_volume_sum(const imf_job *job)
{
    return imf_launch(job, "sum_along_z", imf_over(job->dst), job->src, job->dst,
                      job->dst_z - job->src_z, ((const stack_params *)job->params)->reach);
}

static const imf_filter volume_sum = {.name = "volume-sum",
                                      IMF_PARAMS(stack_params, params),
                                      .setup = setup_volume_sum,
                                      .run = run_volume_sum};

static imf_status setup_add_total(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->scans = 1;
    return IMF_OK;
}

static imf_buffer total_of(const imf_job *job)
{
    return imf_alloc_lasting(job, 0, job->in->type, job->in->width, job->in->height, 1);
}

/* At `hungry-at`, counted through the scan and on through the runs, it takes a mebibyte more. */
static void eat_at(const imf_job *job, int32_t call)
{
    if (call == ((const stack_params *)job->params)->hungry_at)
        imf_alloc_array(job, IMF_U8, 1 << 20);
}

static imf_status scan_total(const imf_job *job)
{
    imf_launch(job, "add_to", imf_over(job->src), job->src, total_of(job));
    eat_at(job, job->slice);
    return IMF_OK;
}

/* Adds the sum of all the slices to each, wrapping round. */
static imf_status run_add_total(const imf_job *job)
{
    eat_at(job, imf_slice_count(job->in) + job->slice);
    imf_copy(job, job->dst, job->src);
    return imf_launch(job, "add_to", imf_over(job->dst), total_of(job), job->dst);
}

static const imf_filter add_total = {.name = "add-total",
                                     IMF_PARAMS(stack_params, params),
                                     .state_size = 1, /* so that its runs come one at a time */
                                     .setup = setup_add_total,
                                     .scan = scan_total,
                                     .run = run_add_total};

/* The first pixels of a slice of 16 bits, which have room for an address. */
static imf_buffer stamp_of(imf_buffer planes)
{
    return imf_crop(planes, (imf_rect){0, 0, sizeof(void *) / sizeof(uint16_t), 1});
}

static imf_status run_stamp_address(const imf_job *job)
{
    imf_copy(job, job->dst, job->src);
    return imf_write(job, stamp_of(job->dst), &job->dst.data);
}

static const imf_filter stamp_address = {.name = "stamp-address", .run = run_stamp_address};

static imf_status run_check_address(const imf_job *job)
{
    void *stamped = NULL;
    imf_read(job, stamp_of(job->src), &stamped);
    if (stamped != job->src.data)
        return imf_fail(job, IMF_ERR_FILTER, "the slice has been copied");
    return imf_copy(job, job->dst, job->src);
}

static const imf_filter check_address = {.name = "check-address", .run = run_check_address};

IMF_PLUGIN("1", &count, &fetching_sum, &declared_sum, &volume_sum, &add_total, &stamp_address,
           &check_address);
