/* ImageJ's ImageConverter and TypeConverter. Colour becomes gray first, if it must, and then each
 * sample is scaled by the display range, kept as it is, or looked up in the calibration. */
#include "../common/arrays.h"
#include "../common/copying.h"
#include "../common/image_types.h"
#include "../common/lookup.h"
#include "filters.h"

#include "common/samples.h"

enum { SAME_TYPE = -1 };
enum { ALPHA_KEEP, ALPHA_DROP };

typedef struct convert_params {
    int32_t type, alpha;
} convert_params;

static const imf_param params[] = {
    {IMF_CHOICE(convert_params, type), .flags = IMF_OPTIONAL, .initial = SAME_TYPE,
     .choices = TYPE_CHOICES,
     .help = "The new type; 32 bits are floats, and rgb8 is another name for rgb"},
    {IMF_CHOICE(convert_params, alpha), .choices = "keep|drop",
     .help = "What becomes of an alpha channel"},
};

static imf_status validate(const imf_job *job)
{
    const convert_params *p = job->params;
    if (p->type == SAME_TYPE && p->alpha == ALPHA_KEEP)
        return imf_fail(job, IMF_ERR_USAGE, "give a type, such as type=gray8, or alpha=drop");
    return IMF_OK;
}

static bool narrows(const imf_image *in, const imf_image *out)
{
    return imf_type_size(out->type) < imf_type_size(in->type);
}

/* RGB has no display range, so that of a gray8 image goes into the pixels. */
static bool applies_range(const imf_image *in, const imf_image *out)
{
    return in->type == IMF_U8 && out->type == IMF_U8 && in->colors < out->colors;
}

/* Floats hold the values that signed or calibrated samples stand for. */
static bool takes_values(const imf_image *in, const imf_image *out)
{
    return (zero_sample(in) || in->values) && out->type == IMF_F32;
}

static double value_of(const imf_image *in, double sample)
{
    if (!in->values)
        return sample - zero_sample(in);
    return in->values[(int)fmin(fmax(sample, 0), greatest_sample(in->type))];
}

/* An intensity calibration may give higher samples lower values. If it has no value at an end of
 * the range, the range is reset. */
static void set_range_of_values(const imf_job *job)
{
    const double a = value_of(job->in, job->range_low), b = value_of(job->in, job->range_high);
    if (isfinite(a) && isfinite(b))
        imf_set_range(job, fmin(a, b), fmax(a, b));
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const convert_params *p = job->params;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    if (p->type != SAME_TYPE)
        set_chosen_type(out, p->type);
    if (p->alpha == ALPHA_DROP)
        out->flags &= ~IMF_IMAGE_ALPHA;

    if (out->type == in->type && out->colors == in->colors)
        plan->output = IMF_OUTPUT_UNCHANGED;
    if (narrows(in, out) || applies_range(in, out) || takes_values(in, out))
        plan->range |= IMF_RANGE_READ;
    const bool keeps_range =
        p->type == SAME_TYPE || out->type == IMF_F32 ||
        (in->type == IMF_U16 && out->type == IMF_U16 && in->colors <= out->colors);
    if (!keeps_range || (in->values && out->type == IMF_F32))
        plan->range |= IMF_RANGE_RESET;
    plan->selection = IMF_SELECTION_IGNORED;
    if (in->colors == out->colors)
        plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    else if (out->colors == 1 || !has_inverting_lut(in) || in->channels == 1)
        plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->work *= 0.5;
    return IMF_OK;
}

static imf_status apply_byte_range(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    uint8_t table[IMF_LUT_SIZE];
    for (int v = 0; v < IMF_LUT_SIZE; v++)
        table[v] = lut_index_of_byte(v, job->range_low, job->range_high);
    return look_up_bytes(job, src, dst, table);
}

/* Converts src to the type of dst, which has as many planes, or more if src has one. */
static imf_status convert_samples(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const double low = job->range_low, high = job->range_high;
    const imf_extent all = imf_over(dst);
    if (applies_range(job->in, job->out))
        return apply_byte_range(job, src, dst);
    if (src.type == dst.type)
        return copy_whole_rows(job, dst, repeated_plane(src, dst.depth));
    if (dst.type == IMF_U8)
        return imf_launch(job, "to_bytes", all, src, dst, scaling_to_bytes(src.type, low, high));
    if (dst.type == IMF_F32 && job->in->values)
        return look_up_values(job, job->in, src, dst);
    if (dst.type == IMF_F32)
        return imf_launch(job, "to_floats", all, src, dst, (float)zero_sample(job->in));
    const scaling line = {low, high == low ? 1 : 65535 / (high - low), 0.5, 65535};
    return imf_launch(job, "to_16_bits", all, src, dst, line);
}

/* The CPU copies a plane sooner than it converts one again. A GPU prefers few launches. */
static imf_status convert_to_colors(const imf_job *job, imf_buffer gray, imf_buffer colors)
{
    const bool is_cpu = job->device == IMF_DEVICE_CPU;
    if (!is_cpu && gray.depth == 1)
        return convert_samples(job, gray, colors);
    const imf_buffer red = every_nth_plane(colors, 0, 3);
    imf_status status = convert_samples(job, gray, red);
    for (int color = 1; color < 3; color++) {
        const imf_buffer planes = every_nth_plane(colors, color, 3);
        status = is_cpu ? imf_copy(job, planes, red) : convert_samples(job, gray, planes);
    }
    return status;
}

/* RGB has no lookup table, and without its inverting one the picture would be a negative. */
static imf_status convert_as_shown(const imf_job *job)
{
    const imf_lut *lut = imf_channel_lut(job->in, job->slice % job->in->channels);
    const uint8_t *const components[] = {lut->red, lut->green, lut->blue};
    imf_status status = convert_to_colors(job, job->src, job->dst);
    for (int color = 0; color < 3 && status == IMF_OK; color++) {
        const imf_buffer planes = every_nth_plane(job->dst, color, 3);
        status = look_up_bytes(job, planes, planes, components[color]);
    }
    return status;
}

static imf_status run(const imf_job *job)
{
    const imf_buffer src = job->src, dst = job->dst;
    if (!dst.data) /* the colours are unchanged */
        return IMF_OK;
    if (takes_values(job->in, job->out))
        set_range_of_values(job);

    if (has_inverting_lut(job->in) && is_rgb8(job->out))
        return convert_as_shown(job);
    if (src.depth < dst.depth)
        return convert_to_colors(job, src, dst);
    if (src.depth == dst.depth)
        return convert_samples(job, src, dst);
    if (dst.type == IMF_F32)
        return imf_launch(job, "unrounded_brightness", imf_over(dst), src, dst,
                          (float)zero_sample(job->in));
    if (dst.type == src.type)
        return imf_launch(job, "brightness", imf_over(dst), src, dst);
    const imf_buffer gray = imf_alloc(job, src.type, src.width, src.height, dst.depth);
    imf_launch(job, "brightness", imf_over(gray), src, gray);
    return convert_samples(job, gray, dst);
}

const imf_filter convert_filter = {
    .name = "convert",
    .summary = "Change the image's type, or drop its alpha channel",
    .category = "Colour and type",
    .keywords = "type, gray, grey, grayscale, greyscale, bit depth",
    .imagej = "Image > Type; Image > Type > 8-bit (type=gray8); Image > Type > 16-bit "
              "(type=gray16); Image > Type > 32-bit (type=gray32)",
    .description =
        "Going to fewer bits spreads the display range over the new type; going to more keeps the "
        "values as they are, except that floats take the values of an intensity calibration. Only "
        "an inverting lookup table shows in RGB. Gray is the mean of red, green and blue. The "
        "three colours of a 16-bit or float image share one display range, so their balance is "
        "kept.",
    .example = "type=gray8",
    IMF_PARAMS(convert_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
