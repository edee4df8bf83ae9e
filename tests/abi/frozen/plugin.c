/* A plugin of ABI 1, with its own copy of the headers. It takes every kind of parameter, and calls
 * every function of the host. Nothing in this folder may change. */
#include <imgfilter/plugin.h>

typedef struct settings {
    double gain;
    int32_t offset, op;
    bool refuse;
    const char *label;
    const imf_image *with;
    const imf_table *extra;
} settings;

static const imf_param params[] = {
    {IMF_FLOAT(settings, gain), .min = 0, .max = 4, .initial = 1},
    {IMF_INT(settings, offset), .min = -9, .max = 9, .initial = 3},
    {IMF_CHOICE(settings, op), .choices = "add|subtract"},
    {IMF_BOOL(settings, refuse)},
    {IMF_TEXT(settings, label), .initial_text = "none"},
    {IMF_IMAGE(settings, with), .flags = IMF_REQUIRED},
    {IMF_TABLE(settings, extra)},
};

static const imf_column columns[] = {{"Label", ""}, {"Total", ""}, {"Extra", ""}, {"Square", ""}};

static imf_status validate(const imf_job *job)
{
    const settings *given = job->params;
    return given->refuse ? imf_fail(job, IMF_ERR_USAGE, "refused %s", given->label) : IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    *(int32_t *)job->state = job->in->width;
    plan->range = IMF_RANGE_READ;
    return IMF_OK;
}

static void square(void *squares, int64_t index, int32_t thread)
{
    (void)thread;
    ((int64_t *)squares)[index] = index * index;
}

static void make_table(const imf_job *job)
{
    const settings *given = job->params;
    const int32_t width = *(const int32_t *)job->state;
    const imf_buffer on_device = imf_alloc_array(job, IMF_U32, 1);
    int64_t *squares = imf_memory(job, (uint64_t)width * sizeof *squares);
    uint32_t total;
    imf_fill(job, on_device, 0);
    imf_launch(job, "add_up", imf_over(job->dst), job->dst, on_device);
    imf_parallel(job, width, square, squares);
    if (imf_read(job, on_device, &total) != IMF_OK)
        return;
    const imf_cell row[] = {{.text = given->label},
                            {.number = total},
                            {.number = given->extra ? given->extra->cells[1].number : 0},
                            {.number = (double)squares[width - 1]}};
    imf_add_rows(job, row, 1);
}

static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    const float terms[] = {(float)given->gain, (float)given->offset};
    const imf_buffer mixed = imf_alloc(job, IMF_U8, job->out->width, job->out->height, 1);
    imf_buffer other;
    imf_fetch(job, given->with, job->slice, &other, NULL);
    imf_launch(job, "blend", imf_over(mixed), job->src, other, mixed,
               imf_upload(job, IMF_F32, terms, 2), given->op ? -1 : 1);
    imf_copy(job, job->dst, mixed);
    imf_release(job, mixed);

    if (job->wants & IMF_WANT_TABLE)
        make_table(job);
    imf_note(job, "gain", given->gain);
    imf_set_range(job, job->range_low + 1, job->range_high - 1);
    imf_set_palette(job, (const uint8_t[]){0, 0, 0}, 1);
    return imf_cancelled(job) ? IMF_ERR_CANCELLED : IMF_OK;
}

static const imf_filter filter = {
    .name = "frozen",
    .example = "with=@input",
    .accepts = IMF_GRAY8,
    .state_size = sizeof(int32_t),
    IMF_PARAMS(settings, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1", &filter);
