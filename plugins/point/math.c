/* ImageJ's ImageMath. Floats, and the cheap operations on integers, are computed for each sample.
 * The other operations fill a table with an entry for each value, and the image is looked up. */
#include "../common/lookup.h"
#include "filters.h"

#include "point/operations.h"

#include <imgfilter/kernel.h>

typedef struct math_params {
    int32_t op;
    double value;
} math_params;

static const imf_param params[] = {
    {IMF_CHOICE(math_params, op), .flags = IMF_REQUIRED, .choices = MATH_CHOICES,
     .help = "What to do to each sample; min raises those below the value, and max lowers those "
             "above it"},
    {IMF_FLOAT(math_params, value), .flags = IMF_OPTIONAL,
     .help = "The second operand, if op has one; for and, or and xor, a whole number in decimal"},
};

static bool takes_value(int op)
{
    return op <= MATH_XOR;
}

static bool is_bitwise(int op)
{
    return op == MATH_AND || op == MATH_OR || op == MATH_XOR;
}

static imf_status validate(const imf_job *job)
{
    const math_params *p = job->params;
    if (takes_value(p->op) && isnan(p->value))
        return imf_fail(job, IMF_ERR_USAGE, "this op needs a value, such as value=2");
    if (!takes_value(p->op) && !isnan(p->value))
        return imf_fail(job, IMF_ERR_USAGE,
                        "log, exp, square, sqrt, abs and reciprocal take no value");
    if (is_bitwise(p->op) && (p->value < 0 || p->value > INT32_MAX || p->value != floor(p->value)))
        return imf_fail(job, IMF_ERR_USAGE,
                        "the value of and, or and xor must be a whole number from 0 to %d",
                        INT32_MAX);
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const math_params *p = job->params;
    const imf_type type = job->in->type;
    const bool needs_floats = p->op == MATH_ABS || p->op == MATH_RECIPROCAL;
    const bool transcendental = p->op == MATH_LOG || p->op == MATH_EXP;
    if (needs_floats && type != IMF_F32)
        return imf_fail(job, IMF_ERR_USAGE,
                        "abs and reciprocal need a float image; add 'convert type=%s' before it",
                        job->in->colors == 1 ? "gray32" : "rgb32");

    const bool divides_by_zero = p->op == MATH_DIVIDE && p->value == 0;
    if (type == IMF_F32 ? is_bitwise(p->op) : divides_by_zero)
        plan->output = IMF_OUTPUT_UNCHANGED;
    if (type == IMF_U16 && transcendental)
        plan->range = IMF_RANGE_READ;
    if (type != IMF_U8 && (p->op == MATH_MIN || p->op == MATH_MAX || needs_floats))
        plan->range = IMF_RANGE_RESET;
    if (p->op == MATH_RECIPROCAL)
        plan->selection = IMF_SELECTION_SHAPE_ONLY; /* as in ImageJ */
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= type == IMF_F32 && transcendental ? 2 : 0.5;
    return IMF_OK;
}

/* ImageJ subtracts by adding and divides by multiplying, which shows in the rounding. */
static math_params simplified(math_params p)
{
    if (p.op == MATH_SUBTRACT)
        return (math_params){MATH_ADD, -p.value};
    if (p.op == MATH_DIVIDE)
        return (math_params){MATH_MULTIPLY, 1 / p.value};
    return p;
}

static imf_status run(const imf_job *job)
{
    if (!job->dst.data) /* the image is unchanged */
        return IMF_OK;
    math_params p = simplified(*(const math_params *)job->params);
    const imf_extent all = imf_over(job->dst);
    if (job->in->type == IMF_F32)
        return imf_launch(job, "math_floats", all, job->src, job->dst, p.op, (float)p.value);

    const int zero = zero_sample(job->in);
    if (takes_value(p.op) && p.op != MATH_MULTIPLY)
        return imf_launch(job, "math_integers", all, job->src, job->dst, p.op, imf_trunc(p.value),
                          zero);

    /* The rest are computed in doubles, once for each value that a sample can have. */
    if (p.op == MATH_LOG || p.op == MATH_EXP)
        p.value = job->in->type == IMF_U8 ? 255 : job->range_high - zero;
    const imf_buffer table = alloc_table(job, job->in->type);
    imf_launch(job, "math_table", imf_over(table), table, p.op, p.value, zero);
    return imf_launch(job, "lookup", all, job->src, job->dst, table);
}

const imf_filter math_filter = {
    .name = "math",
    .summary = "Do arithmetic on each sample",
    .category = "Arithmetic",
    .keywords = "arithmetic, offset, gain, square root, logarithm",
    .imagej = "Process > Math",
    .description =
        "Integer results are clamped to the type. In an integer image, log and exp are scaled so "
        "that 255, or the top of a 16-bit image's display range, stays in place, and dividing by 0 "
        "changes nothing. abs and reciprocal need floats, and the bitwise ops leave floats alone.",
    .example = "op=multiply value=1.5",
    IMF_PARAMS(math_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
