/* ImageJ's GaussianBlur3D. Each plane is blurred as by `gaussian` and stored in the image's type,
 * and then each line along z is blurred and stored again. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/transposing.h"
#include "../common/volumes.h"
#include "blur.h"
#include "blur_columns.h"
#include "filters.h"

/* Where the blur goes through floats, it takes about this many samples at a time. */
static const double CPU_FLOAT_SAMPLES = 1 << 20, GPU_FLOAT_SAMPLES = 64 << 20;

typedef struct gaussian_3d_params {
    double sigma, sigma_x, sigma_y, sigma_z;
} gaussian_3d_params;

static const imf_param params[] = {
    {IMF_FLOAT(gaussian_3d_params, sigma), .unit = "voxels", .min = 0, .max = MAX_SIGMA,
     .initial = 2, .help = "Standard deviation of the blur; 0 changes nothing"},
    {IMF_FLOAT(gaussian_3d_params, sigma_x), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_SIGMA, .help = "Standard deviation along x; by default sigma"},
    {IMF_FLOAT(gaussian_3d_params, sigma_y), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_SIGMA, .help = "Standard deviation along y; by default sigma"},
    {IMF_FLOAT(gaussian_3d_params, sigma_z), .flags = IMF_OPTIONAL, .unit = "voxels", .min = 0,
     .max = MAX_SIGMA, .help = "Standard deviation along z; by default sigma"},
};

static along_axes sigmas_of(const imf_job *job)
{
    const gaussian_3d_params *p = job->params;
    return fill_axes((along_axes){p->sigma_x, p->sigma_y, p->sigma_z}, p->sigma);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const along_axes sigmas = sigmas_of(job);
    plan->volume = IMF_VOLUME_PARTS;
    if (sigmas.z > 0)
        plan->reach = blur_reach(blur_shape(sigmas.z, job->in->type), slices_in_volume(job->in));
    plan->bytes_per_sample = imf_type_size(job->in->type);
    plan->work = blur_work(job, sigmas.x) + blur_work(job, sigmas.y) + blur_work(job, sigmas.z);
    return IMF_OK;
}

static imf_buffer some_planes(imf_buffer planes, int first, int most)
{
    return planes_from(planes, first, imf_min(most, planes.depth - first));
}

static int planes_at_a_time(const imf_job *job, imf_buffer planes)
{
    const double samples = job->device == IMF_DEVICE_CPU ? CPU_FLOAT_SAMPLES : GPU_FLOAT_SAMPLES;
    return (int)fmin(samples / planes.width / planes.height + 1, planes.depth);
}

static imf_buffer load_floats(const imf_job *job, imf_buffer planes)
{
    const imf_buffer floats = imf_alloc(job, IMF_F32, planes.width, planes.height, planes.depth);
    imf_launch(job, "gaussian_load", imf_over(planes), planes, floats);
    return floats;
}

/* store_floats and transposed release `floats`. */
static void store_floats(const imf_job *job, imf_buffer floats, imf_buffer planes, int truncates)
{
    imf_launch(job, "gaussian_store", imf_over(planes), floats, planes, truncates);
    imf_release(job, floats);
}

static imf_buffer transposed(const imf_job *job, imf_buffer floats)
{
    const imf_buffer turned = imf_alloc(job, IMF_F32, floats.height, floats.width, floats.depth);
    transpose(job, floats, turned);
    imf_release(job, floats);
    return turned;
}

static imf_buffer blur_whole_columns(const imf_job *job, imf_buffer floats, double sigma)
{
    return blur_float_columns(job, floats, (gaussian_lines){.length = floats.height}, floats.height,
                              blur_shape(sigma, job->in->type));
}

static imf_status blur_axes_apart(const imf_job *job, imf_buffer dst, along_axes sigmas)
{
    const int step = planes_at_a_time(job, dst);
    for (int first = 0; first < dst.depth && job_status(job) == IMF_OK; first += step) {
        imf_buffer floats = load_floats(job, some_planes(job->src, first, step));
        if (sigmas.x > 0)
            floats = transposed(job, blur_whole_columns(job, transposed(job, floats), sigmas.x));
        if (sigmas.y > 0)
            floats = blur_whole_columns(job, floats, sigmas.y);
        store_floats(job, floats, some_planes(dst, first, step), false);
    }
    return job_status(job);
}

static imf_status blur_each_plane(const imf_job *job, imf_buffer dst, along_axes sigmas)
{
    if (sigmas.x != sigmas.y)
        return blur_axes_apart(job, dst, sigmas);
    if (sigmas.x == 0)
        return imf_copy(job, dst, job->src);
    const blur_planes planes = {job->src, dst, whole_image(job)};
    return blur(job, &planes, blur_shape(sigmas.x, dst.type), GAUSSIAN_ONLY_BLUR);
}

static imf_status blur_along_z(const imf_job *job, imf_buffer planes, double sigma)
{
    const imf_buffer src = swap_y_and_z(planes), dst = swap_y_and_z(job->dst);
    const gaussian_lines lines = {job->volume_depth, job->src_z, job->dst_z};
    const gaussian_shape shape = blur_shape(sigma, src.type);
    const int truncates = is_rgb8(job->in); /* as ImageJ does */
    if (sigma <= GAUSSIAN_MAX_DIRECT_SIGMA)
        return blur_columns(job, src, dst, lines, direct_taps(shape), truncates);

    const int step = planes_at_a_time(job, src);
    for (int first = 0; first < src.depth && job_status(job) == IMF_OK; first += step) {
        imf_buffer floats = load_floats(job, some_planes(src, first, step));
        floats = blur_float_columns(job, floats, lines, dst.height, shape);
        store_floats(job, floats, some_planes(dst, first, step), truncates);
    }
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const along_axes sigmas = sigmas_of(job);
    if (sigmas.z == 0)
        return blur_each_plane(job, job->dst, sigmas);
    imf_buffer planes = job->src;
    if (sigmas.x > 0 || sigmas.y > 0) {
        planes = imf_alloc(job, planes.type, planes.width, planes.height, planes.depth);
        blur_each_plane(job, planes, sigmas);
    }
    return blur_along_z(job, planes, sigmas.z);
}

const imf_filter gaussian_3d_filter = {
    .name = "gaussian-3d",
    .summary = "Blur a stack with a Gaussian in three dimensions",
    .category = "Volumes",
    .keywords = "blur, gauss, smooth, denoise, volume",
    .imagej = "Process > Filters > Gaussian Blur 3D",
    .description = "Each channel and time point is blurred alone. Sigmas are in voxels whatever "
                   "the calibration, so give a smaller sigma-z where slices lie far apart.",
    .example = "sigma=2 sigma-z=1",
    IMF_PARAMS(gaussian_3d_params, params),
    .setup = setup,
    .run = run,
};
