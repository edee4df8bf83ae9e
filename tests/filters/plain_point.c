#include "plain_point.h"

#include <math.h>
#include <string.h>

#define IS(name) (strcmp(op, name) == 0)

static double whole(double v)
{
    return isnan(v) ? 0 : fmin(fmax(trunc(v), INT32_MIN), INT32_MAX);
}

static double wrap(double v)
{
    return (int32_t)(uint32_t)(int64_t)v;
}

static float clamp(double v, int most)
{
    return (float)fmin(fmax(v, 0), most);
}

static double bitwise(const char *op, double a, double b)
{
    const int32_t i = (int32_t)whole(a), j = (int32_t)whole(b);
    return IS("and") ? i & j : IS("or") ? i | j : i ^ j;
}

static display_range range_of(const memory_image *image)
{
    return image->planes.type == IMF_U8 ? (display_range){true, 0, 255}
                                        : extremes_of(image, 0, image->planes.depth);
}

static memory_image *same_kind(const memory_image *image)
{
    return image_like(image, image->planes.type, image->planes.depth);
}

memory_image *plain_gamma(const memory_image *image, double exponent)
{
    const display_range range = range_of(image);
    const double span = range.high - range.low;
    memory_image *out = same_kind(image);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        double v = sample_at(image, x, y, plane);
        if (image->planes.type == IMF_F32)
            v = v <= 0 ? 0 : pow(v, (float)exponent);
        else if (span > 0)
            v = trunc(pow((v - range.low) / span, exponent) * span + range.low);
        set_sample(out, x, y, plane, (float)v);
    }
    return out;
}

static double integer_math(const char *op, double v, double c, double top)
{
    if (IS("add") || IS("subtract"))
        return wrap(v + whole(IS("add") ? c : -c));
    if (IS("multiply") || IS("divide"))
        return IS("divide") && c == 0 ? v : wrap(floor(v * (IS("divide") ? 1 / c : c) + 0.5));
    if (IS("min") || IS("max") || IS("set"))
        return IS("set") || (IS("min") ? v < c : v > c) ? whole(c) : v;
    if (IS("log"))
        return v == 0 ? 0 : whole(log(v) * (top / log(top)));
    if (IS("exp"))
        return whole(exp(v * (log(top) / top)));
    return IS("square") ? whole(v * v) : IS("sqrt") ? whole(sqrt(v)) : bitwise(op, v, c);
}

static float float_math(const char *op, float v, double c)
{
    if (IS("add") || IS("subtract"))
        return v + (float)(IS("add") ? c : -c);
    if (IS("multiply") || IS("divide"))
        return v * (float)(IS("divide") ? 1 / c : c);
    if (IS("min") || IS("max") || IS("set"))
        return IS("set") || (IS("min") ? v < c : v > c) ? (float)c : v;
    if (IS("log") || IS("exp"))
        return (float)(IS("log") ? log((double)v) : exp((double)v));
    if (IS("sqrt"))
        return v <= 0 ? 0 : sqrtf(v);
    if (IS("reciprocal"))
        return v == 0 ? NAN : 1 / v;
    return IS("square") ? v * v : IS("abs") ? fabsf(v) : v;
}

memory_image *plain_math(const memory_image *image, const char *op, double value)
{
    const int zero = zero_of(image);
    const double top = range_of(image).high - zero;
    memory_image *out = same_kind(image);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        const float v = sample_at(image, x, y, plane);
        set_sample(
            out, x, y, plane,
            image->planes.type == IMF_F32
                ? float_math(op, v, value)
                : clamp(wrap(integer_math(op, v - zero, value, top) + zero), white_of(image)));
    }
    return out;
}

/* Rounding this to float gives what float arithmetic would. */
static double calculation(const char *op, double a, double b)
{
    if (IS("add") || IS("subtract"))
        return IS("add") ? a + b : a - b;
    if (IS("multiply") || IS("divide"))
        return IS("multiply") ? a * b : a / b;
    if (IS("min") || IS("max"))
        return (IS("min") ? b < a : b > a) ? b : a;
    return IS("average") ? (a + b) / 2 : IS("difference") ? fabs(a - b) : bitwise(op, a, b);
}

memory_image *plain_calculate(const memory_image *a, const memory_image *b, const char *op,
                              bool to_float)
{
    const bool is_rgb8 = a->planes.type == IMF_U8 && a->planes.depth == 3;
    const bool floats = a->planes.type == IMF_F32 || zero_of(a) || (to_float && !is_rgb8);
    memory_image *out = image_like(a, floats ? IMF_F32 : a->planes.type, a->planes.depth);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        const double second = sample_at(b, x, y, plane) - zero_of(b);
        double v = calculation(op, sample_at(a, x, y, plane) - zero_of(a), second);
        if (!floats)
            v = IS("divide") && second == 0 ? white_of(a) : clamp(wrap(v), white_of(a));
        set_sample(out, x, y, plane, (float)v);
    }
    if (!(to_float && is_rgb8))
        return out;
    memory_image *gray = plain_convert(out, IMF_F32, 1);
    memory_image_free(out);
    return gray;
}

static double converted(double v, imf_type from, imf_type to, display_range range)
{
    const double span = range.high - range.low, above = fmax(v - range.low, 0);
    if (to >= from)
        return v;
    if (to == IMF_U16)
        return clamp(whole(above * (span == 0 ? 1 : 65535 / span) + 0.5), 65535);
    return clamp(whole(above * (from == IMF_U16 ? 256 / (span + 1) : 255 / span) + 0.5), 255);
}

memory_image *plain_convert(const memory_image *image, imf_type type, int colors)
{
    const imf_type from = image->planes.type;
    const display_range range = range_of(image);
    memory_image *out = image_like(image, type, colors);
    FOR_EACH_SAMPLE (out, x, y, plane) {
        double v = sample_at(image, x, y, plane % image->planes.depth);
        if (colors < image->planes.depth) {
            const double third = 1.0 / 3;
            v = v * third + sample_at(image, x, y, 1) * third + sample_at(image, x, y, 2) * third;
            v = from == IMF_F32 || type == IMF_F32 ? (float)v : trunc(v + 0.5);
        }
        v = converted(v, from, type, range) - (type == IMF_F32 ? zero_of(image) : 0);
        set_sample(out, x, y, plane, (float)v);
    }
    return out;
}
