#include "codec/job.h"

#include "device/launch.h"
#include "image/planes.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the ends of a section */
extern const imf_kernel *const __start_imf_kernels[], *const __stop_imf_kernels[];
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void leave_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* Otherwise a child could inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(take_lock, leave_lock, leave_lock);
}

/* The linker gathers all of the host's kernels in one section; a program's share its name. */
static void find_kernels(codec_program *p)
{
    take_lock();
    if (!p->program.kernels) {
        const size_t length = strlen(p->program.name);
        int count = 0;
        for (const imf_kernel *const *k = __start_imf_kernels; k != __stop_imf_kernels; k++)
            if (count < CODEC_MAX_KERNELS && strncmp((*k)->name, p->program.name, length) == 0)
                p->kernels[count++] = *k;
        p->program = program_of(&(imf_plugin){.kernels = p->kernels,
                                              .kernels_end = p->kernels + count,
                                              .modules = p->program.modules},
                                p->program.name);
    }
    leave_lock();
}

static codec_job *job_of(const imf_job *abi)
{
    return (codec_job *)abi;
}

static imf_status record_failure(const imf_job *abi, imf_status status, const char *message)
{
    codec_job *job = job_of(abi);
    if (codec_job_ok(job))
        error_set(&job->err, status, "%s", message);
    return job->err.status;
}

static void *take_block(codec_job *job, pool *from, size_t bytes, void *stream)
{
    if (job->block_count == CODEC_MAX_BLOCKS)
        record_failure(&job->abi, IMF_ERR_FILTER, "the codec holds too many buffers");
    block *b = codec_job_ok(job) ? pool_take(from, bytes, stream, &job->err) : NULL;
    if (!b)
        return NULL;
    job->blocks[job->block_count++] = b;
    return b->data;
}

static block *block_holding(const codec_job *job, const void *data)
{
    for (int i = 0; i < job->block_count; i++)
        if ((uintptr_t)data - (uintptr_t)job->blocks[i]->data < job->blocks[i]->size)
            return job->blocks[i];
    return NULL;
}

static void *alloc_on_host(const imf_job *abi, uint64_t bytes)
{
    codec_job *job = job_of(abi);
    return take_block(job, job->on.host_memory, bytes, NULL);
}

static imf_status alloc_on_device(const imf_job *abi, imf_buffer *buffer)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    *buffer = planes_layout(buffer->type, buffer->width, buffer->height, buffer->depth);
    buffer->data = take_block(job, &q->device->memory, planes_bytes(buffer), q->stream);
    return job->err.status;
}

static bool lies_within(const imf_buffer *b, const void *start, size_t size)
{
    const uintptr_t offset = (uintptr_t)b->data - (uintptr_t)start;
    const int64_t span =
        b->stride * (b->depth - 1) + b->pitch * (b->height - 1) + planes_row_bytes(b);
    return start && offset < size && (uint64_t)span <= size - offset;
}

static bool check_buffer(const void *context, const imf_buffer *buffer, bool writes, error *err)
{
    (void)writes;
    const codec_job *job = context;
    const imf_buffer *colors = &job->pixels->colors, *alpha = &job->pixels->alpha;
    const block *b = block_holding(job, buffer->data);
    if (b && b->pool == &job->on.queue->device->memory && lies_within(buffer, b->data, b->size))
        return true;
    if (lies_within(buffer, colors->data, planes_bytes(colors)))
        return true;
    if (alpha->data && lies_within(buffer, alpha->data, planes_bytes(alpha)))
        return true;
    return fail(err, IMF_ERR_FILTER, "the buffer lies outside the codec's device memory");
}

static bool may_use(codec_job *job, const imf_buffer *buffer)
{
    return codec_job_ok(job) && check_buffer(job, buffer, true, &job->err);
}

static imf_status upload(const imf_job *abi, const imf_buffer *to, const void *from)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    const imf_buffer dense = planes_dense_at(to, from);
    if (may_use(job, to))
        q->device->ops->copy(q, to, &dense, COPY_TO_DEVICE, block_holding(job, from), &job->err);
    return job->err.status;
}

static imf_status download(const imf_job *abi, const imf_buffer *from, void *to)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    const imf_buffer dense = planes_dense_at(from, to);
    if (may_use(job, from))
        q->device->ops->copy(q, &dense, from, COPY_TO_HOST, block_holding(job, to), &job->err);
    return job->err.status;
}

static imf_status copy(const imf_job *abi, const imf_buffer *to, const imf_buffer *from)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    if (may_use(job, to) && may_use(job, from))
        q->device->ops->copy(q, to, from, COPY_WITHIN, NULL, &job->err);
    return job->err.status;
}

static imf_status fill(const imf_job *abi, const imf_buffer *buffer, uint8_t byte)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    if (may_use(job, buffer))
        q->device->ops->fill(q, buffer, byte, &job->err);
    return job->err.status;
}

static imf_status launch_kernel(const imf_job *abi, const char *kernel, const imf_extent *extent,
                                const imf_arg *args, int32_t count)
{
    codec_job *job = job_of(abi);
    queue *q = job->on.queue;
    launch l = {.filter = job->program->name, .program = job->program};
    if (!codec_job_ok(job))
        return job->err.status;
    if (launch_check(&l, kernel, extent, args, count, check_buffer, job, &job->err))
        q->device->ops->launch(q, &l, &job->err);
    return job->err.status;
}

void codec_job_begin(codec_job *job, codec_program *kernels, const codec_device *on,
                     const slice *pixels)
{
    static const imf_host host = {.struct_size = sizeof host,
                                  .fail = record_failure,
                                  .memory = alloc_on_host,
                                  .alloc = alloc_on_device,
                                  .write = upload,
                                  .read = download,
                                  .copy = copy,
                                  .fill = fill,
                                  .launch = launch_kernel};
    find_kernels(kernels);
    *job = (codec_job){
        .abi = {.struct_size = sizeof job->abi, .host = &host, .device = on->queue->device->kind},
        .on = *on,
        .program = &kernels->program,
        .pixels = pixels};
}

codec_outcome codec_job_end(codec_job *job, error *err)
{
    while (job->block_count)
        pool_give(job->blocks[--job->block_count]);
    if (codec_job_ok(job))
        return CODEC_DONE;
    const bool host_may_succeed =
        job->err.status == IMF_ERR_MEMORY || job->err.status == IMF_ERR_DEVICE;
    if (host_may_succeed && !job->on.queue->device->lost)
        return CODEC_DECLINED;
    *err = job->err;
    return CODEC_FAILED;
}
