/* Calls cuFFT on the job's buffers. Its transforms and the kernel between them are all queued on
 * the job's stream, which keeps them in order. */
#include <imgfilter/plugin.h>

#include <cuda_runtime_api.h>
#include <cufft.h>

typedef struct settings {
    float period;
} settings;

static const imf_param params[] = {
    {IMF_FLOAT(settings, period), .unit = "px", .min = 1, .max = 10000, .initial = 10,
     .help = "Waves of this length keep 61% of their height, and shorter ones less"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    if (job->in->width < 2 || job->in->height < 2)
        return imf_fail(job, IMF_ERR_USAGE, "the image must be at least 2 x 2");
    plan->needs_gpu = true;
    plan->as_float = true;
    plan->layout = IMF_LAYOUT_DENSE;
    return IMF_OK;
}

/* Queues one transform of every colour. `spectrum` has padded rows, and `image` has none. */
static imf_status transform(const imf_job *job, cufftType type, imf_buffer image,
                            imf_buffer spectrum)
{
    int size[] = {image.height, image.width};
    int padded[] = {image.height, (int)(spectrum.pitch / (int64_t)sizeof(cufftComplex))};
    const int image_step = image.height * image.width;
    const int spectrum_step = (int)(spectrum.stride / (int64_t)sizeof(cufftComplex));

    cufftHandle plan;
    cufftResult result = type == CUFFT_R2C
                             ? cufftPlanMany(&plan, 2, size, size, 1, image_step, padded, 1,
                                             spectrum_step, type, image.depth)
                             : cufftPlanMany(&plan, 2, size, padded, 1, spectrum_step, size, 1,
                                             image_step, type, image.depth);
    if (result != CUFFT_SUCCESS)
        return imf_fail(job, IMF_ERR_DEVICE, "cuFFT cannot plan the transform: error %d", result);

    result = cufftSetStream(plan, job->cuda_stream);
    if (result == CUFFT_SUCCESS)
        result = type == CUFFT_R2C ? cufftExecR2C(plan, image.data, spectrum.data)
                                   : cufftExecC2R(plan, spectrum.data, image.data);
    cudaStreamSynchronize(job->cuda_stream); /* the plan owns memory that the transform uses */
    cufftDestroy(plan);
    if (result != CUFFT_SUCCESS)
        return imf_fail(job, IMF_ERR_DEVICE, "cuFFT cannot transform the image: error %d", result);
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    const imf_buffer src = job->src;
    const imf_buffer spectrum =
        imf_alloc(job, IMF_F32, (src.width / 2 + 1) * 2, src.height, src.depth);
    if (!spectrum.data)
        return IMF_ERR_MEMORY;
    if (cudaSetDevice(job->cuda_device) != cudaSuccess)
        return imf_fail(job, IMF_ERR_DEVICE, "the plugin's CUDA runtime cannot use this GPU");

    imf_status status = transform(job, CUFFT_R2C, src, spectrum);
    if (status == IMF_OK)
        status = imf_launch(job, "damp", imf_over(spectrum), spectrum, src.width, given->period);
    if (status == IMF_OK)
        status = transform(job, CUFFT_C2R, job->dst, spectrum);
    return status;
}

static const imf_filter filter = {
    .name = "low-pass",
    .summary = "Blur by damping short waves, as if the image repeated at its edges",
    .example = "period=20",
    IMF_PARAMS(settings, params),
    .tolerance = 1, /* cuFFT's last bits depend on its version and on the GPU */
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
