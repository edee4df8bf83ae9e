/* erode, dilate, open, close and outline, as in ImageJ's Binary class. The mask is packed into
 * bits, and each pass counts the neighbours of 32 pixels at once. */
#include "filters.h"

#include <imgfilter/kernel.h>

typedef struct morphology_params {
    int32_t iterations, count;
} morphology_params;

static const imf_param params[] = {
    {IMF_INT(morphology_params, iterations), .min = 1, .max = 100, .initial = 1,
     .help = "Times each erosion or dilation is repeated"},
    {IMF_INT(morphology_params, count), .min = 1, .max = 8, .initial = 1,
     .help = "How many of its 8 neighbours must differ from a pixel for it to change"},
};

typedef enum { NOTHING, ERODE, DILATE } operation;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const morphology_params *p = job->params;
    plan->output = IMF_OUTPUT_MASK;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= 0.5 + 0.05 * p->iterations;
    return IMF_OK;
}

static imf_status apply(const imf_job *job, operation first, operation second)
{
    const morphology_params *p = job->params;
    const imf_buffer bits[2] = {pack_foreground(job, job->src, whole_image(job)),
                                alloc_bits(job, job->src)};
    const int passes = second == NOTHING ? p->iterations : 2 * p->iterations;
    for (int pass = 0; pass < passes; pass++) {
        const operation now = pass < p->iterations ? first : second;
        imf_launch(job, "dilate_bits", over_words_in(job->src), bits[pass % 2],
                   bits[(pass + 1) % 2], p->count, now == ERODE ? ~0u : 0u, job->selection,
                   job->in->height);
    }
    return imf_launch(job, "unpack_bits", over_words_in(job->src), bits[passes % 2], job->dst);
}

static imf_status run_erode(const imf_job *job)
{
    return apply(job, ERODE, NOTHING);
}

static imf_status run_dilate(const imf_job *job)
{
    return apply(job, DILATE, NOTHING);
}

static imf_status run_open(const imf_job *job)
{
    return apply(job, ERODE, DILATE);
}

static imf_status run_close(const imf_job *job)
{
    return apply(job, DILATE, ERODE);
}

#define MORPHOLOGY                                                                                 \
    .example = "iterations=2", .accepts = IMF_MASK, IMF_PARAMS(morphology_params, params),         \
    .setup = setup

const imf_filter erode_filter = {
    .name = "erode",
    .summary = "Remove pixels from the edges of a mask's objects",
    .category = "Masks",
    .keywords = "erosion, morphology, shrink",
    .imagej = "Process > Binary > Erode",
    .description = "Beyond the image lies background, so objects also shrink from its border.",
    MORPHOLOGY,
    .run = run_erode,
};

const imf_filter dilate_filter = {
    .name = "dilate",
    .summary = "Add pixels to the edges of a mask's objects",
    .category = "Masks",
    .keywords = "dilation, morphology, grow",
    .imagej = "Process > Binary > Dilate",
    MORPHOLOGY,
    .run = run_dilate,
};

const imf_filter open_filter = {
    .name = "open",
    .summary = "Erode a mask and then dilate it, which removes specks and thin bridges",
    .category = "Masks",
    .keywords = "opening, morphology",
    .imagej = "Process > Binary > Open",
    MORPHOLOGY,
    .run = run_open,
};

const imf_filter close_filter = {
    .name = "close",
    .summary = "Dilate a mask and then erode it, which fills small gaps",
    .category = "Masks",
    .keywords = "closing, morphology",
    .imagej = "Process > Binary > Close-",
    .description = "Beyond the image lies background, so objects come away from its border.",
    MORPHOLOGY,
    .run = run_close,
};

enum { EDGE_OUTER, EDGE_INNER };

typedef struct outline_params {
    int32_t edge;
} outline_params;

static const imf_param outline_param_table[] = {
    {IMF_CHOICE(outline_params, edge), .choices = "outer|inner",
     .help = "Draw the background that touches an object, or the object's own outermost pixels"},
};

static imf_status setup_outline(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_MASK;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

/* The outline is what one dilation or erosion changes. */
static imf_status run_outline(const imf_job *job)
{
    const outline_params *p = job->params;
    const imf_rect interior = {1, 1, imf_max(job->in->width - 2, 0),
                               imf_max(job->in->height - 2, 0)};
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    const imf_buffer changed = alloc_bits(job, job->src);
    imf_launch(job, "dilate_bits", over_words_in(job->src), bits, changed, 1,
               p->edge == EDGE_INNER ? ~0u : 0u, interior, job->in->height);
    imf_launch(job, "keep_changed_bits", over_words_in(job->src), bits, changed, interior,
               job->in->height);
    return imf_launch(job, "unpack_bits", over_words_in(job->src), changed, job->dst);
}

const imf_filter outline_filter = {
    .name = "outline",
    .summary = "Replace a mask's objects by lines along their edges",
    .category = "Masks",
    .keywords = "boundary, contour, border, perimeter",
    .imagej = "Process > Binary > Outline",
    .description = "The image's outermost pixels stay as they are.",
    .accepts = IMF_MASK,
    IMF_PARAMS(outline_params, outline_param_table),
    .setup = setup_outline,
    .run = run_outline,
};
