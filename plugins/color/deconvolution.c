/* Ruifrok and Johnston's colour deconvolution, with the results of Fiji's Colour Deconvolution.
 * A pixel's optical densities are a sum of three stains', so the inverse of the stains' matrix
 * gives the amount of each. That is linear in the densities, and so each colour contributes a
 * factor to the light that a stain lets through. */
#include "../common/number_lists.h"
#include "filters.h"
#include "three_channels.h"

#include "color/stains.h"

enum { NOT_GIVEN = -1 };

/* With a greater weight in the inverse, the product of three factors could overflow. One level of
 * noise is then already tens of levels in the result. */
static const double MAX_WEIGHT = 40;

/* Fiji gives a stain this density in a colour where it has none. */
static const double INSTEAD_OF_ZERO = 0.001;

typedef struct deconvolution_params {
    int32_t stains;
    const char *vectors;
} deconvolution_params;

static const imf_param params[] = {
    {IMF_CHOICE(deconvolution_params, stains), .flags = IMF_OPTIONAL, .initial = NOT_GIVEN,
     .choices = "h-e|h-e-2|h-dab|h-e-dab|h-aec|h-pas|giemsa|methyl-green-dab|alcian-blue-h|"
                "azan-mallory|masson-trichrome",
     .help = "A known set of stains, in the order of the channels; h-e if left out"},
    {IMF_TEXT(deconvolution_params, vectors), .flags = IMF_OPTIONAL,
     .help = "Instead, the optical densities of one to three stains, as R,G,B/R,G,B"},
};

typedef struct stain_set {
    double densities[3][3]; /* red, green and blue of each stain; all zero if it is missing */
} stain_set;

/* In the order of the choices. */
static const stain_set known_stains[] = {
    {{{0.644211, 0.716556, 0.266844}, {0.092789, 0.954111, 0.283111}}},
    {{{0.49015734, 0.76897085, 0.41040173}, {0.04615336, 0.8420684, 0.5373925}}},
    {{{0.65, 0.704, 0.286}, {0.268, 0.57, 0.776}}},
    {{{0.65, 0.704, 0.286}, {0.072, 0.99, 0.105}, {0.268, 0.57, 0.776}}},
    {{{0.65, 0.704, 0.286}, {0.2743, 0.6796, 0.6803}}},
    {{{0.644211, 0.716556, 0.266844}, {0.175411, 0.972178, 0.154589}}},
    {{{0.834750233, 0.513556283, 0.196330403}, {0.092789, 0.954111, 0.283111}}},
    {{{0.98, 0.144316, 0.133146}, {0.268, 0.57, 0.776}}},
    {{{0.874622, 0.457711, 0.158256}, {0.552556, 0.7544, 0.353744}}},
    {{{0.853033, 0.508733, 0.112656},
      {0.09289875, 0.8662008, 0.49098468},
      {0.10732849, 0.36765403, 0.9237484}}},
    {{{0.7995107, 0.5913521, 0.10528667}, {0.09997159, 0.73738605, 0.6680326}}},
};

/* Scales a vector to length 1. Returns false if it is zero. */
static bool normalize(double v[3])
{
    const double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int color = 0; color < 3 && length > 0; color++)
        v[color] /= length;
    return length > 0;
}

/* Makes three unit vectors. As in Fiji, a missing second stain is the first with its colours
 * rotated, and a missing third is what the other two leave of each colour. */
static void complete_stains(double s[3][3])
{
    normalize(s[0]);
    if (!normalize(s[1]))
        for (int color = 0; color < 3; color++)
            s[1][color] = s[0][(color + 2) % 3];
    if (!normalize(s[2])) {
        for (int color = 0; color < 3; color++)
            s[2][color] = sqrt(fmax(0, 1 - s[0][color] * s[0][color] - s[1][color] * s[1][color]));
        normalize(s[2]);
    }
    for (int i = 0; i < 9; i++)
        if (s[i / 3][i % 3] == 0)
            s[i / 3][i % 3] = INSTEAD_OF_ZERO;
}

static double cofactor(double s[3][3], int stain, int color)
{
    const double *a = s[(stain + 1) % 3], *b = s[(stain + 2) % 3];
    const int next = (color + 1) % 3, last = (color + 2) % 3;
    return a[next] * b[last] - a[last] * b[next];
}

/* Finds how much each colour's density weighs in the amount of each stain. */
static imf_status find_weights(const imf_job *job, double weights[3][3])
{
    const deconvolution_params *p = job->params;
    stain_set set = known_stains[p->stains == NOT_GIVEN ? 0 : p->stains];
    double(*s)[3] = set.densities;
    if (p->vectors) {
        double given[9] = {0};
        if (!parse_number_lists(p->vectors, 3, 3, given))
            return imf_fail(job, IMF_ERR_USAGE,
                            "vectors: give R,G,B for one to three stains, as in "
                            "0.65,0.70,0.29/0.27,0.57,0.78");
        memcpy(set.densities, given, sizeof given);
    }
    complete_stains(s);

    double determinant = 0;
    for (int color = 0; color < 3; color++)
        determinant += s[0][color] * cofactor(s, 0, color);
    for (int i = 0; i < 9; i++) {
        weights[i / 3][i % 3] = cofactor(s, i / 3, i % 3) / determinant;
        if (!(fabs(weights[i / 3][i % 3]) <= MAX_WEIGHT))
            return imf_fail(job, IMF_ERR_USAGE, "vectors: the stains are too alike to tell apart");
    }
    return IMF_OK;
}

static imf_status validate(const imf_job *job)
{
    const deconvolution_params *p = job->params;
    if (p->vectors && p->stains != NOT_GIVEN)
        return imf_fail(job, IMF_ERR_USAGE, "give stains or vectors, not both");
    double unused[3][3];
    return find_weights(job, unused);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan_three_channels(plan);
    return find_weights(job, ((stain_weights *)job->state)->of);
}

static imf_status run(const imf_job *job)
{
    const stain_weights *weights = job->state;
    const imf_buffer factors = imf_alloc_array(job, IMF_F64, STAIN_FACTORS);
    imf_launch(job, "stain_factors", imf_over(factors), factors, *weights);
    return imf_launch(job, "to_stains", over_pixels(job->src), job->src, job->dst, factors,
                      stain_estimate_of(weights));
}

const imf_filter color_deconvolution_filter = {
    .name = "color-deconvolution",
    .summary = "Separate the stains of a brightfield image into three channels",
    .category = "Colour and type",
    .keywords = "histology, unmix, haematoxylin, hematoxylin, eosin, dab, ihc",
    .imagej = "Image > Color > Colour Deconvolution",
    .description = "Each channel shows the light that one stain lets through, so 255 is none of it "
                   "and darker is more. With two stains, the third channel is what they leave "
                   "unexplained. The background must be white. The method is Ruifrok and "
                   "Johnston's, as in Fiji.",
    .example = "stains=h-dab",
    .accepts = IMF_RGB8,
    .state_size = sizeof(stain_weights),
    IMF_PARAMS(deconvolution_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
