/* A reduction: it leaves the image alone, and makes a table. */
#include <imgfilter/plugin.h>

typedef struct settings {
    float level;
} settings;

static const imf_param params[] = {
    {IMF_FLOAT(settings, level), .flags = IMF_REQUIRED, .help = "Count the samples above this"},
};

static const imf_column columns[] = {
    {"Colour", "gray, red, green or blue"},
    {"Count", "Samples above the level, within the selection"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_UNCHANGED;
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    const int32_t colors = job->in->colors;
    const float level = given->level + (job->in->flags & IMF_IMAGE_SIGNED ? 32768.0f : 0);
    const bool has_mask = job->selection_mask.data != NULL;
    const imf_buffer mask = has_mask ? job->selection_mask : imf_alloc_array(job, IMF_U8, 1);
    const imf_buffer on_device = imf_alloc_array(job, IMF_U64, colors);
    imf_fill(job, on_device, 0);

    imf_rect top_row = job->selection;
    top_row.height = 1;
    imf_launch(job, "count_above", imf_over_rect(top_row, colors), job->src, mask, has_mask,
               job->selection.height, level, on_device);

    /* The first failure sticks, so this is the only call whose status need be tested. */
    uint64_t counts[3];
    const imf_status status = imf_read(job, on_device, counts);
    for (int32_t i = 0; status == IMF_OK && i < colors; i++) {
        static const char *const names[] = {"red", "green", "blue"};
        const imf_cell row[] = {{.text = colors == 1 ? "gray" : names[i]},
                                {.number = (double)counts[i]}};
        imf_add_rows(job, row, 1);
    }
    return status;
}

static const imf_filter filter = {
    .name = "census",
    .summary = "Count the samples above a level",
    .example = "level=0.5",
    IMF_PARAMS(settings, params),
    IMF_COLUMNS(columns),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
