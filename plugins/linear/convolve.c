/* ImageJ's Convolver: a direct sum of products. This file scales the user's weights, and chooses
 * floats for the sums where they cannot round, else doubles. */
#include "linear/convolve.h"
#include "filters.h"
#include "kernel_text.h"

/* The pixels of one pass fit the shared memory that every GPU has. */
enum { PASS_FLOATS = 48 * 1024 / sizeof(float) };

typedef struct convolve_params {
    const char *kernel;
    bool normalize;
} convolve_params;

typedef struct convolve_state {
    const float *weights;
    convolution kernel;
} convolve_state;

static imf_status validate(const imf_job *job)
{
    const convolve_params *params = job->params;
    weight_grid grid;
    return read_kernel(job, params->kernel, &grid);
}

/* Whether every sum is a whole number of some unit, and below 2^24 of them. */
static bool sums_fit_float(const float *weights, int count, imf_type type)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest += fabsf(weights[i]) * (double)imf_white(type);
    int exponent;
    frexp(largest, &exponent);
    const double unit = ldexp(1, exponent - 24);
    for (int i = 0; i < count; i++) {
        if (fmod(weights[i], unit) != 0)
            return false;
    }
    return type != IMF_F32 && largest < IMF_FLOAT_MAX;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const convolve_params *params = job->params;
    weight_grid grid;
    const imf_status status = read_kernel(job, params->kernel, &grid);
    if (status != IMF_OK)
        return status;

    const int count = grid.width * grid.height;
    double total = 0;
    for (int i = 0; i < count; i++)
        total += grid.weights[i];
    const int rows_that_fit = PASS_FLOATS / (CONVOLVE_TILE_WIDTH + grid.width - 1);
    const convolution kernel = {
        .scale = params->normalize && total != 0 ? 1 / total : 1,
        .width = grid.width,
        .height = grid.height,
        .fits_float = sums_fit_float(grid.weights, count, job->in->type),
        .pass_rows = imf_min(grid.height, rows_that_fit - CONVOLVE_TILE_HEIGHT + 1),
    };
    *(convolve_state *)job->state = (convolve_state){grid.weights, kernel};

    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE;
    plan->range = job->has_selection ? 0 : IMF_RANGE_RESET;
    if (!kernel.fits_float)
        plan->flags |= IMF_PLAN_DOUBLES;
    plan->work = (0.6 + count * (kernel.fits_float ? 0.04 : 0.17)) * job->selection.width *
                 job->selection.height * job->in->colors;
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const convolve_state *state = job->state;
    const convolution kernel = state->kernel;
    const imf_buffer weights =
        imf_upload(job, IMF_F32, state->weights, kernel.width * kernel.height);
    imf_extent extent = imf_over_rect(job->selection, job->dst.depth);
    extent.shared_bytes = (int64_t)sizeof(float) * (CONVOLVE_TILE_WIDTH + kernel.width - 1) *
                          (CONVOLVE_TILE_HEIGHT + kernel.pass_rows - 1);
    extent.scratch_bytes =
        (int64_t)sizeof(float) * (CONVOLVE_STRIP + kernel.width - 1) * kernel.height;
    return imf_launch(job, "convolve", extent, job->src, job->dst, weights, kernel);
}

static const imf_param params[] = {
    {IMF_TEXT(convolve_params, kernel), .flags = IMF_REQUIRED,
     .help = "The weights: commas or spaces between numbers, and / or ; between rows"},
    {IMF_BOOL(convolve_params, normalize), .initial = true,
     .help = "Divide by the sum of the weights, unless it is 0"},
};

const imf_filter convolve_filter = {
    .name = "convolve",
    .summary = "Replace each pixel by a weighted sum of its neighbourhood",
    .category = "Sharpening and edges",
    .keywords = "kernel, convolution, custom filter",
    .imagej = "Process > Filters > Convolve",
    .description =
        "The kernel is laid on the image as written, not flipped. Its width and height are odd, "
        "and 255 at most. A plain list of 9, 25, 49... numbers is a square; end it with / to keep "
        "it one row. A shell needs quotes around a kernel with ; or spaces. Negative results "
        "become 0 in an integer image; convert type=gray32 first to keep them.",
    .example = "kernel=1,2,1/2,4,2/1,2,1",
    .state_size = sizeof(convolve_state),
    IMF_PARAMS(convolve_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
