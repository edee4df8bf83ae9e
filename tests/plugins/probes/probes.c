/* Filters that exercise what the host does around a filter. */
#include <imgfilter/plugin.h>

typedef struct {
    int32_t layout, alpha, selection;
    bool as_float;
    const char *label;
} probe_params;

static const imf_param params[] = {
    {IMF_CHOICE(probe_params, layout), .choices = "pitched|dense|interleaved"},
    {IMF_CHOICE(probe_params, alpha), .choices = "passes|read|written"},
    {IMF_CHOICE(probe_params, selection), .choices = "confines|shape-only|ignored|ends"},
    {IMF_BOOL(probe_params, as_float)},
    {IMF_TEXT(probe_params, label), .initial_text = "none"},
};

static imf_status setup_ramp(const imf_job *job, imf_plan *plan)
{
    const probe_params *p = job->params;
    plan->layout = p->layout;
    plan->alpha = p->alpha;
    plan->selection = p->selection;
    plan->as_float = p->as_float;
    return IMF_OK;
}

/* Adds to each sample the last digit of its place in memory, which shows the layout. */
static imf_status run_ramp(const imf_job *job)
{
    if (job->dst_alpha.data)
        imf_launch(job, "add_place", imf_over(job->dst_alpha), job->src_alpha, job->dst_alpha);
    return imf_launch(job, "add_place", imf_over(job->dst), job->src, job->dst);
}

static const imf_filter ramp = {
    .name = "ramp", IMF_PARAMS(probe_params, params), .setup = setup_ramp, .run = run_ramp};

static const imf_column columns[] = {{"Low", ""}, {"High", ""}, {"Label", ""}};

static imf_status setup_tell_range(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->range = IMF_RANGE_READ;
    return IMF_OK;
}

/* The last allocation lets a test run it out of memory after it has written its row. */
static imf_status run_tell_range(const imf_job *job)
{
    const probe_params *p = job->params;
    const imf_cell row[] = {
        {.number = job->range_low}, {.number = job->range_high}, {.text = p->label}};
    imf_add_rows(job, row, 1);
    imf_alloc_array(job, IMF_U8, 1 << 20);
    return imf_note(job, "high", job->range_high);
}

static const imf_filter tell_range = {.name = "tell-range",
                                      IMF_PARAMS(probe_params, params),
                                      IMF_COLUMNS(columns),
                                      .setup = setup_tell_range,
                                      .run = run_tell_range};

static imf_status setup_last_slice(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->whole_stack = true;
    plan->out->channels = plan->out->depth = plan->out->frames = 1;
    return IMF_OK;
}

static imf_status run_last_slice(const imf_job *job)
{
    imf_buffer last;
    imf_fetch(job, job->in, imf_slice_count(job->in) - 1, &last, NULL);
    return imf_copy(job, job->dst, last);
}

static const imf_filter last_slice = {
    .name = "last-slice", .setup = setup_last_slice, .run = run_last_slice};

typedef struct {
    const imf_image *table;
} look_up_params;

static const imf_param table_param[] = {
    {IMF_IMAGE(look_up_params, table), .flags = IMF_REQUIRED | IMF_ANY_SIZE}};

/* Looks each sample up in the first row of another image, and adds -3 * -2. */
static imf_status run_look_up(const imf_job *job)
{
    const look_up_params *p = job->params;
    imf_buffer table;
    imf_fetch(job, p->table, 0, &table, NULL);
    return imf_launch(job, "look_up", imf_over(job->dst), job->src, table, job->dst,
                      imf_upload(job, IMF_I16, &(int16_t){-3}, 1),
                      imf_upload(job, IMF_I64, &(int64_t){-2}, 1));
}

static const imf_filter look_up = {
    .name = "look-up", IMF_PARAMS(look_up_params, table_param), .run = run_look_up};

typedef struct {
    int32_t rounds, launches;
} churn_params;

static const imf_param churn_param[] = {
    {IMF_INT(churn_params, rounds), .min = 0, .max = 1e6},
    {IMF_INT(churn_params, launches), .min = 1, .max = 1e6, .initial = 1}};

/* It takes long, and gives no estimate of that. */
static imf_status run_churn(const imf_job *job)
{
    const churn_params *p = job->params;
    for (int i = 0; i < p->launches; i++)
        imf_launch(job, "churn", imf_over(job->dst), job->src, job->dst, p->rounds);
    return IMF_OK;
}

static const imf_filter churn = {
    .name = "churn", IMF_PARAMS(churn_params, churn_param), .run = run_churn};

IMF_PLUGIN("1", &churn, &ramp, &tell_range, &last_slice, &look_up);
