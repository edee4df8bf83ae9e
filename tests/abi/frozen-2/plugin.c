/* A plugin of ABI 2, with its own copy of the headers. Its filters use what ABI 1 lacks. Nothing in
 * this folder may change. */
#include <imgfilter/window.h>

static const imf_column declared_columns[] = {{"Unused", ""}};
static const imf_column chosen_columns[] = {{"Depth", ""}, {"Interval", ""}, {"Luts", ""},
                                            {"High", ""},  {"Kind", ""},     {"Vertex", ""}};

static imf_status validate_describe(const imf_job *job)
{
    return imf_set_columns(job, chosen_columns, 6);
}

static imf_status setup_describe(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->range = IMF_RANGE_OPENING;
    return IMF_OK;
}

static imf_status run_describe(const imf_job *job)
{
    const imf_roi *roi = job->rois[job->roi_count - 1];
    const imf_cell row[] = {{.number = job->in->pixel_depth},
                            {.number = job->in->frame_interval},
                            {.number = job->in->lut_count},
                            {.number = imf_opening_range(job, job->in, 0).high},
                            {.number = roi->kind},
                            {.number = roi->vertices[roi->loop_ends[0] - 1].y}};
    return imf_add_rows(job, row, 1);
}

static const imf_filter describe = {.name = "describe",
                                    IMF_COLUMNS(declared_columns),
                                    .validate = validate_describe,
                                    .setup = setup_describe,
                                    .run = run_describe,
                                    .category = "Frozen",
                                    .keywords = "old",
                                    .imagej = "Image > Show Info"};

static imf_status setup_total(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->scans = 1;
    plan->bytes_per_sample = 1;
    return IMF_OK;
}

static imf_buffer total_of(const imf_job *job)
{
    return imf_alloc_lasting(job, 0, IMF_U8, job->in->width, job->in->height, 1);
}

static imf_status scan_total(const imf_job *job)
{
    return imf_launch(job, "add_to", imf_over(job->src), job->src, total_of(job));
}

static imf_status run_total(const imf_job *job)
{
    return imf_copy(job, job->dst, total_of(job));
}

static const imf_filter total = {
    .name = "total", .state_size = 1, .setup = setup_total, .run = run_total, .scan = scan_total};

static imf_status setup_reverse(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->flags = IMF_PLAN_REARRANGES;
    return IMF_OK;
}

static imf_slices needs_reverse(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)job;
    return (imf_slices){imf_slice_count(image) - 1 - slice, 1, 1};
}

static const imf_filter reverse = {
    .name = "reverse", .setup = setup_reverse, .needs = needs_reverse};

static imf_status setup_next(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->volume = IMF_VOLUME_PARTS;
    plan->reach = 1;
    return IMF_OK;
}

static imf_status run_next(const imf_job *job)
{
    return imf_launch(job, "take_next", imf_over(job->dst), job->src, job->dst,
                      job->dst_z - job->src_z);
}

static const imf_filter next = {.name = "next", .setup = setup_next, .run = run_next};

static const imf_column corner_columns[] = {{"Corner", ""}};

static imf_status setup_right(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status run_right(const imf_job *job)
{
    imf_launch_window(job, "take_right", imf_over(job->dst), job->src, imf_disc(1), job->dst);
    for (int32_t z = 0; z < job->dst.depth; z++) {
        uint8_t corner = 0;
        imf_read(job, imf_crop(imf_plane(job->dst, z), (imf_rect){0, 0, 1, 1}), &corner);
        imf_begin_plane(job, z);
        imf_add_rows(job, &(imf_cell){.number = corner}, 1);
    }
    return IMF_OK;
}

static const imf_filter right = {
    .name = "right", IMF_COLUMNS(corner_columns), .setup = setup_right, .run = run_right};

IMF_PLUGIN("2", &describe, &total, &reverse, &next, &right);
