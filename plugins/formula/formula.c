/* formula, which does the job of ImageJ's Process > Math > Macro. setup() parses the text into a
 * tree. For each plane, run() measures the statistics that it names and compiles it with them as
 * constants. One kernel interprets the programs. */
#include "../common/arrays.h"
#include "../common/image_types.h"
#include "../common/lookup.h"
#include "../common/refusals.h"
#include "compile.h"
#include "parse.h"
#include "slice_statistics.h"

#include <string.h>

enum { FLOAT_TYPE = -1 };

typedef struct formula_params {
    const char *value;
    const imf_image *b, *c, *d;
    int32_t type;
} formula_params;

static const imf_param params[] = {
    {IMF_TEXT(formula_params, value), .flags = IMF_REQUIRED,
     .help = "The expression for each pixel, in quotes; a is the current image"},
    {IMF_IMAGE(formula_params, b), .help = "A second image of the same size, and of any type"},
    {IMF_IMAGE(formula_params, c), .help = "A third"},
    {IMF_IMAGE(formula_params, d), .help = "A fourth"},
    {IMF_CHOICE(formula_params, type), .flags = IMF_OPTIONAL, .initial = FLOAT_TYPE,
     .choices = TYPE_CHOICES,
     .help = "The result's type, by default gray32 or rgb32; integers are rounded and clamped, "
             "not scaled, and NaN becomes 0"},
};

static const imf_image *named_image(const imf_job *job, int index)
{
    const formula_params *p = job->params;
    const imf_image *const images[NAMED_IMAGES] = {job->in, p->b, p->c, p->d};
    return images[index];
}

static bool uses_image(const tree *formula, int index)
{
    return formula->images >> index & 1;
}

/* Whether the variables that it uses may differ from one plane to the next. */
static bool varies_by_plane(const tree *formula)
{
    return formula->variables & ~(1u << VARIABLE_WIDTH | 1u << VARIABLE_HEIGHT);
}

static imf_status parse(const imf_job *job, tree *formula)
{
    const formula_params *p = job->params;
    uint32_t given = 1;
    for (int index = 1; index < NAMED_IMAGES; index++)
        given |= (named_image(job, index) != NULL) << index;
    return parse_formula(job, p->value, given, formula);
}

static imf_status validate(const imf_job *job)
{
    tree formula;
    return parse(job, &formula);
}

static imf_status plan_output(const imf_job *job, const tree *formula, imf_image *out)
{
    const formula_params *p = job->params;
    out->type = IMF_F32;
    out->colors = 1;
    if (p->type != FLOAT_TYPE)
        set_chosen_type(out, p->type);
    /* The result holds the values themselves. */
    out->values = NULL;
    out->flags &= ~(uint32_t)IMF_IMAGE_SIGNED;
    for (int index = 0; index < NAMED_IMAGES; index++) {
        if (!uses_image(formula, index) || named_image(job, index)->colors <= out->colors)
            continue;
        if (p->type != FLOAT_TYPE)
            return imf_fail(job, IMF_ERR_USAGE,
                            "%c is in colour, so the result cannot be gray; give type=rgb, rgb16 "
                            "or rgb32, or take one colour, as in b=@input:1",
                            'a' + index);
        out->colors = 3;
    }
    return IMF_OK;
}

/* Returns nanoseconds for a sample on one core. */
static double estimate_work(const tree *formula)
{
    double work = 0.3;
    for (const term *t = formula->terms; t < formula->terms + formula->count; t++)
        work += t->kind == TERM_OPERATION && t->index >= FIRST_COSTLY_OPERATION ? 12 : 0.15;
    return work + __builtin_popcount(formula->variables >> FIRST_STATISTIC);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    tree *formula = job->state;
    const imf_status status = parse(job, formula);
    if (status != IMF_OK)
        return status;
    for (int index = 0; index < NAMED_IMAGES; index++)
        if (statistics_of(formula, index))
            check_palette_decided(job, named_image(job, index));
    const imf_status planned = plan_output(job, formula, plan->out);

    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_DOUBLES | IMF_PLAN_JOINS_SLICES;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->work = (double)job->in->width * job->in->height * plan->out->colors;
    plan->work *= estimate_work(formula);
    return planned;
}

static void bind_image(const imf_job *job, int index, bindings *bound)
{
    const imf_image *image = named_image(job, index);
    const imf_buffer samples = fetch_matching(job, image);
    bound->images[index] = samples;
    bound->zeros[index] = image->values ? 0 : zero_sample(image);
    if (image->values) {
        bound->images[index] =
            imf_alloc(job, IMF_F32, samples.width, samples.height, samples.depth);
        look_up_values(job, image, samples, bound->images[index]);
    }
}

/* What the names stand for in one call. */
typedef struct call_bindings {
    bindings bound;
    const plane_statistics *statistics[NAMED_IMAGES]; /* for each plane of the image; or NULL */
} call_bindings;

static imf_status bind_call(const imf_job *job, const tree *formula, call_bindings *all)
{
    bindings *bound = &all->bound;
    bound->variables[VARIABLE_WIDTH] = job->in->width;
    bound->variables[VARIABLE_HEIGHT] = job->in->height;
    for (int index = 0; index < IMAGES; index++) {
        if (!uses_image(formula, index))
            bound->images[index] = job->src; /* a launch needs some buffer */
        else if (index == SELECTION_IMAGE)
            bound->images[index] = selection_as_mask(job);
        else
            bind_image(job, index, bound);
    }
    for (int index = 0; index < NAMED_IMAGES; index++) {
        const region gray = {bound->images[index], job->selection, job->selection_mask};
        const uint32_t wanted = statistics_of(formula, index);
        if (wanted)
            all->statistics[index] = find_statistics(job, gray, bound->zeros[index], wanted);
    }
    return job_status(job);
}

/* Sets the variables for plane z of dst. A gray image's statistics serve every colour, and a single
 * image's every slice. */
static void bind_plane(const imf_job *job, int32_t z, call_bindings *all)
{
    const imf_image *in = job->in;
    const int32_t place = z / job->out->colors, color = z % job->out->colors;
    const imf_position at = imf_position_of(in, job->slice + place * job->slices.step);
    double *variables = all->bound.variables;
    variables[VARIABLE_Z] = in->depth > 1 ? at.z : at.frame;
    variables[VARIABLE_T] = at.frame;
    for (int index = 0; index < NAMED_IMAGES; index++) {
        if (!all->statistics[index])
            continue;
        const int32_t colors = named_image(job, index)->colors;
        const int32_t plane = (place * colors + color % colors) % all->bound.images[index].depth;
        memcpy(&variables[statistic_variable(index, 0)], all->statistics[index][plane].of,
               sizeof(plane_statistics));
    }
}

/* Writes one of `colors` in each slice, or if that is 1, every plane. */
static imf_status evaluate(const imf_job *job, call_bindings *all, int color, int colors)
{
    const tree *formula = job->state;
    const imf_buffer dst = every_nth_plane(job->dst, color, colors);
    const int32_t count = varies_by_plane(formula) ? dst.depth : 1;
    formula_programs compiled;
    const imf_status status = open_programs(job, formula, count, &compiled);
    if (status != IMF_OK)
        return status;
    for (int32_t i = 0; i < count; i++) {
        bind_plane(job, color + i * colors, all);
        add_program(&compiled, &all->bound);
    }

    imf_buffer images[IMAGES];
    for (int index = 0; index < IMAGES; index++) {
        const imf_buffer planes = all->bound.images[index];
        const bool is_color = index != SELECTION_IMAGE && uses_image(formula, index) &&
                              named_image(job, index)->colors > 1;
        images[index] = as_bytes(is_color ? every_nth_plane(planes, color, colors) : planes);
    }
    const int length = compiled.length / count;
    imf_extent extent = imf_over(dst);
    extent.shared_bytes = extent.scratch_bytes = (int64_t)compiled.slots * SLOT_BYTES;
    return imf_launch(job, "evaluate", extent,
                      upload_records(job, compiled.instructions, compiled.length), length,
                      count > 1 ? length : 0, images[0], images[1], images[2], images[3],
                      images[SELECTION_IMAGE], as_bytes(dst), dst.type);
}

static imf_status run(const imf_job *job)
{
    call_bindings all = {0};
    imf_status status = bind_call(job, job->state, &all);
    /* Over several slices, the planes of a gray or a single image would not match those of dst. */
    const int colors = job->slices.count > 1 ? job->out->colors : 1;
    for (int color = 0; color < colors && status == IMF_OK; color++)
        status = evaluate(job, &all, color, colors);
    return status;
}

static const imf_filter formula_filter = {
    .name = "formula",
    .summary = "Compute each pixel from an expression of up to four images",
    .category = "Arithmetic",
    .keywords = "expression, equation, pixel loop, ratio, flat field, shading, normalize",
    .imagej = "Process > Math > Macro",
    .description =
        "a is the current image, and b, c and d are those that you name. x, y, z and t count from "
        "0, w and h are the image's size, and there are pi, nan and inf. The operators are "
        "+ - * / % and ^ for a power, < <= > >= == and !=, && || and !, and `test ? yes : no`.\n\n"
        "The functions are abs, sqrt, exp, log, log2, log10, pow, sin, cos, tan, asin, acos, atan, "
        "atan2, floor, ceil, round, isnan, min, max and clamp. mean(a), median(a), min(a), max(a) "
        "and std(a) measure an image's slice within the selection.\n\n"
        "Every pixel is computed, whatever the selection; `selected` is 1 inside it. Colour is "
        "computed and measured one colour at a time.",
    .example = "value=(a-median(a))/std(a)",
    .state_size = sizeof(tree),
    IMF_PARAMS(formula_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &formula_filter);
