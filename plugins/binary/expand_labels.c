/* expand-labels, which gives what scikit-image's expand_labels does; ImageJ has no such command.
 * binary/near_labels.h and binary/nearest.h say how each pixel finds its nearest label. */
#include "filters.h"

#include "../common/find_extremes.h"
#include "../common/integers.h"
#include "../common/refusals.h"
#include "binary/near_labels.h"
#include "binary/nearest.h"
#include "common/rounding.h"

#include <imgfilter/window.h>

typedef struct expand_params {
    double distance;
    bool ring;
} expand_params;

static const imf_param params[] = {
    {IMF_FLOAT(expand_params, distance), .min = 0, .max = GREATEST_REACH, .initial = 1,
     .unit = "px", .help = "How far each object grows"},
    {IMF_BOOL(expand_params, ring),
     .help = "Keep only the added band, and clear the object itself"},
};

/* Returns the least whole number whose square root is more than `distance`. */
static uint32_t first_square_beyond(double distance)
{
    uint32_t square = (uint32_t)fmax(distance * distance - 1, 0);
    while (sqrt(square) <= distance)
        square++;
    return square;
}

typedef enum { ALONG_COLUMNS, ALONG_ROWS } search_axis;

static imf_buffer alloc_like_src(const imf_job *job, imf_type type)
{
    return imf_alloc(job, type, job->src.width, job->src.height, job->src.depth);
}

/* Returns each pixel's best position along the axis, and puts its cost in `new_costs`. */
static imf_buffer find_sources(const imf_job *job, search_axis axis, nearest_pass pass,
                               imf_buffer costs, imf_buffer new_costs)
{
    const imf_buffer sources = alloc_like_src(job, IMF_U32);
    const int length = axis == ALONG_ROWS ? costs.width : costs.height;
    pass.first = 0;
    for (pass.spacing = 1; pass.spacing < imf_min(pass.reach, length);)
        pass.spacing *= 2;
    for (int next_first = pass.spacing / 2;; next_first /= 2) {
        const int count = divide_up(length - pass.first, pass.spacing);
        if (axis == ALONG_ROWS)
            imf_launch(job, "find_nearest_columns", imf_over_size(count, costs.height, costs.depth),
                       costs, pass, sources, new_costs);
        else
            imf_launch(job, "find_nearest_rows", imf_over_size(costs.width, count, costs.depth),
                       costs, pass, sources, new_costs);
        if (next_first == 0)
            return sources;
        pass.first = next_first;
        pass.spacing = 2 * next_first;
    }
}

static imf_status expand_far(const imf_job *job, nearest_pass pass, uint32_t least, float zero)
{
    const imf_buffer costs = alloc_like_src(job, IMF_U32);
    const imf_buffer column_costs = alloc_like_src(job, IMF_U32);
    imf_launch(job, "start_costs", imf_over(costs), job->src, zero, pass.too_far, costs);
    const imf_buffer rows = find_sources(job, ALONG_COLUMNS, pass, costs, column_costs);
    const imf_buffer columns = find_sources(job, ALONG_ROWS, pass, column_costs, costs);
    return imf_launch(job, "copy_nearest_labels", imf_over(job->dst), job->src, rows, columns,
                      costs, least, pass.too_far, zero, job->dst);
}

static imf_status expand_near(const imf_job *job, nearest_pass pass, uint32_t least, float zero)
{
    const imf_buffer column_keys = alloc_like_src(job, IMF_F32);
    const imf_buffer keys = alloc_like_src(job, IMF_F32);
    imf_launch_window(job, "find_near_rows", imf_over(keys), job->src, imf_rectangle(0, pass.reach),
                      zero, column_keys);
    imf_launch_window(job, "find_near_columns", imf_over(keys), column_keys,
                      imf_rectangle(pass.reach, 0), keys);
    return imf_launch(job, "copy_near_labels", imf_over(keys), job->src, keys, least, pass.too_far,
                      zero, job->dst);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const expand_params *p = job->params;
    /* Only a picture stays signed, and without that every label would be 32768 too high. */
    plan->output = job->in->flags & IMF_IMAGE_SIGNED ? IMF_OUTPUT_PICTURE : IMF_OUTPUT_VALUES;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= fmin(5 + p->distance / 2, 10 + 3 * log2(p->distance + 1));
    plan->bytes_per_sample = 4 * sizeof(uint32_t);
    return check_palette_decided(job, job->in);
}

static imf_status run(const imf_job *job)
{
    if (job->in->flags & IMF_IMAGE_WIDE_INTEGERS) {
        const imf_status status =
            check_labels_are_exact(job, job->in, find_extremes(job, job->src).high);
        if (status != IMF_OK)
            return status;
    }

    const expand_params *p = job->params;
    const nearest_pass pass = {.reach = (int32_t)p->distance,
                               .too_far = first_square_beyond(p->distance)};
    const float zero = (float)zero_sample(job->in);
    const uint32_t least = p->ring ? 1 : 0;
    return (pass.reach <= SHORT_REACH ? expand_near : expand_far)(job, pass, least, zero);
}

const imf_filter expand_labels_filter = {
    .name = "expand-labels",
    .summary = "Grow each labelled object into the background, without overlapping another",
    .category = "Labels",
    .keywords = "grow, dilate labels, ring, band, cytoplasm, nearest label",
    .description = "A pixel of value 0 takes the label of the nearest other pixel within the "
                   "distance. Of equally near ones the leftmost wins, and then the topmost, as in "
                   "scikit-image. With ring=true each object's band has the object's own number: "
                   "the cytoplasm around a nucleus.",
    .example = "distance=4",
    .accepts = IMF_GRAY,
    IMF_PARAMS(expand_params, params),
    .setup = setup,
    .run = run,
};
