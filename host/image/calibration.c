#include "image/calibration.h"

#include <math.h>

/* The functions of ImageJ's Calibration class, by the numbers that it stores. */
enum {
    STRAIGHT_LINE = 0, /* then the polynomials of degree 2 to 4 */
    EXPONENTIAL = 4,
    POWER = 5,
    LOGARITHM = 6,
    RODBARD = 7,
    GAMMA_VARIATE = 8,
    SHIFTED_LOGARITHM = 9,
    INVERSE_RODBARD = 10,
    EXPONENTIAL_WITH_OFFSET = 11,
    GAUSSIAN = 12,
    EXPONENTIAL_RECOVERY = 13,
    OPTICAL_DENSITY = 21,
};

static double polynomial(const double *coefficients, int degree, double x)
{
    double y = coefficients[degree];
    for (int i = degree - 1; i >= 0; i--)
        y = coefficients[i] + x * y;
    return y;
}

static double fitted_curve(const value_calibration *formula, double x)
{
    const double *p = formula->coefficients;
    const double a = p[0], b = p[1], c = p[2], d = p[3];
    switch (formula->function) {
    case EXPONENTIAL:
        return a * exp(b * x);
    case POWER:
        return a * pow(x, b);
    case LOGARITHM:
        return x == 0 ? -1000 * a : a * log(b * x);
    case RODBARD:
        return d + (a - d) / (1 + pow(x / c, b));
    case GAMMA_VARIATE:
        return x <= a ? 0 : b * pow(x - a, c) * exp(-(x - a) / d);
    case SHIFTED_LOGARITHM:
        return x <= c ? NAN : a + b * log(x - c);
    case INVERSE_RODBARD:
        return x >= d || x < a ? 0 : c * pow((x - a) / (d - x), 1 / b);
    case EXPONENTIAL_WITH_OFFSET:
        return a * exp(-b * x) + c;
    case GAUSSIAN:
        return a + (b - a) * exp(-(x - c) * (x - c) / (2 * d * d));
    case EXPONENTIAL_RECOVERY:
        return a * (1 - exp(-b * x)) + c;
    default:
        return polynomial(p, formula->function - STRAIGHT_LINE + 1, x);
    }
}

/* Black would be infinitely dense, so it counts as half a level of light. */
static double optical_density(const imf_image *shape, int sample)
{
    const double log10_of_e = 0.434294481; /* to ImageJ's digits */
    const int light = shape->flags & IMF_IMAGE_INVERTING_LUT ? UINT8_MAX - sample : sample;
    return log10_of_e * log(UINT8_MAX / fmax(light, 0.5));
}

static bool applies(const value_calibration *formula, const imf_image *shape)
{
    if (shape->colors != 1 || shape->type == IMF_F32)
        return false;
    if (formula->function == OPTICAL_DENSITY)
        return shape->type == IMF_U8;
    const bool only_undoes_offset = image_is_signed(shape) && formula->function == STRAIGHT_LINE &&
                                    formula->coefficients[0] == INT16_MIN &&
                                    formula->coefficients[1] == 1;
    return formula->function <= EXPONENTIAL_RECOVERY && formula->coefficient_count >= 2 &&
           !only_undoes_offset;
}

bool calibration_make_table(image_info *info, arena *memory, error *err)
{
    imf_image *shape = &info->shape;
    if (!info->value_formula || !applies(info->value_formula, shape))
        return true;
    value_calibration formula = *info->value_formula;
    for (int i = formula.coefficient_count; i < MAX_COEFFICIENTS; i++)
        formula.coefficients[i] = 0;

    const int count = (int)image_value_count(shape);
    float *values = arena_alloc(memory, count, sizeof *values);
    if (!values)
        return fail_memory(err);
    const bool clips = formula.clips_at_zero && shape->type == IMF_U8; /* as in ImageJ */
    for (int i = 0; i < count; i++) {
        const double value = formula.function == OPTICAL_DENSITY ? optical_density(shape, i)
                                                                 : fitted_curve(&formula, i);
        values[i] = clips && value < 0 ? 0 : (float)value;
    }
    shape->values = values;
    return true;
}
