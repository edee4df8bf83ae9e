/* Lets a codec use a device as a filter does. With `&job.abi` it may call imf_alloc, imf_memory,
 * imf_write, imf_read, imf_copy, imf_fill, imf_launch, imf_fail and the helpers built on them. The
 * first failure sticks, and memory lasts until the job ends. */
#ifndef CODEC_JOB_H
#define CODEC_JOB_H

#include "device/device.h"
#include "image/stream.h"

/* The kernels of one entry in kernels/codec/meson.build. A device loads them at the first launch.
 */
enum { CODEC_MAX_KERNELS = 16 };
typedef struct codec_program {
    program program;
    const imf_kernel *kernels[CODEC_MAX_KERNELS];
} codec_program;

/* Defines NAME_program. */
#define CODEC_PROGRAM(NAME)                                                                        \
    extern const imf_module *const NAME##_modules[];                                               \
    static codec_program NAME##_program = {.program = {.name = #NAME, .modules = NAME##_modules}}

enum { CODEC_MAX_BLOCKS = 32 };
typedef struct codec_job {
    imf_job abi;
    codec_device on;
    const program *program;
    const slice *pixels;
    block *blocks[CODEC_MAX_BLOCKS];
    int block_count;
    error err;
} codec_job;

/* Kernels may use `pixels`, which lie on the device, and what the job allocates. */
void codec_job_begin(codec_job *job, codec_program *kernels, const codec_device *on,
                     const slice *pixels);

static inline bool codec_job_ok(const codec_job *job)
{
    return job->err.status == IMF_OK;
}

/* Gives the job's memory back. A job that lacked memory, or a module that the device can run, has
 * declined; any other failure is copied to `err`. */
codec_outcome codec_job_end(codec_job *job, error *err);

#endif
