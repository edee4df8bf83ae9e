#include "check/mock_gpu.h"

#include "base/error.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FORBIDDEN_BYTES = 64 << 20,
    SHARED_BYTES = 48 << 10,
    TIME_LIMIT_MICROSECONDS = 250000,
    EXIT_TOUCHED = 97,
};

/* Memory that cannot be touched. In the child, every buffer points to its middle. */
static char *forbidden;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    _exit((uintptr_t)info->si_addr - (uintptr_t)forbidden < FORBIDDEN_BYTES ? EXIT_TOUCHED : 0);
}

static void forbid(imf_buffer *buffer)
{
    if (buffer->data)
        buffer->data = forbidden + FORBIDDEN_BYTES / 2;
}

static void *give_memory(const imf_job *job, uint64_t bytes)
{
    (void)job;
    void *memory;
    return posix_memalign(&memory, IMF_ROW_ALIGNMENT, bytes) == 0 ? memory : NULL;
}

static imf_status mock_alloc(const imf_job *job, imf_buffer *buffer)
{
    (void)job;
    buffer->data = forbidden + FORBIDDEN_BYTES / 2;
    buffer->pitch = (int64_t)buffer->width * imf_type_size(buffer->type);
    buffer->stride = buffer->pitch * buffer->height;
    return IMF_OK;
}

static imf_status mock_alloc_lasting(const imf_job *job, int32_t slot, imf_buffer *buffer)
{
    (void)slot;
    return mock_alloc(job, buffer);
}

static imf_status mock_fetch(const imf_job *job, const imf_image *image, int32_t slice,
                             imf_buffer *colors, imf_buffer *alpha)
{
    (void)slice;
    *colors = (imf_buffer){NULL, 0, 0, image->width, image->height, image->colors, image->type};
    mock_alloc(job, colors);
    if (alpha)
        *alpha = image->flags & IMF_IMAGE_ALPHA ? imf_plane(*colors, 0) : (imf_buffer){0};
    return IMF_OK;
}

static void mock_release(const imf_job *job, const imf_buffer *buffer)
{
    (void)job, (void)buffer;
}

static imf_status mock_write(const imf_job *job, const imf_buffer *to, const void *from)
{
    (void)job, (void)to, (void)from;
    return IMF_OK;
}

static imf_status read_zeros(const imf_job *job, const imf_buffer *from, void *to)
{
    (void)job;
    memset(to, 0, (size_t)from->width * from->height * from->depth * imf_type_size(from->type));
    return IMF_OK;
}

static imf_status mock_copy(const imf_job *job, const imf_buffer *to, const imf_buffer *from)
{
    return mock_write(job, to, from);
}

static imf_status mock_fill(const imf_job *job, const imf_buffer *buffer, uint8_t byte)
{
    return mock_write(job, buffer, &byte);
}

static imf_status mock_launch(const imf_job *job, const char *kernel, const imf_extent *extent,
                              const imf_arg *args, int32_t count)
{
    (void)job, (void)kernel, (void)extent, (void)args, (void)count;
    return IMF_OK;
}

/* A child has none of its parent's other threads. */
static imf_status run_in_turn(const imf_job *job, int64_t count, imf_task_fn *task, void *context)
{
    (void)job;
    for (int64_t i = 0; i < count; i++)
        task(context, i, 0);
    return IMF_OK;
}

static void make_mock(imf_job *job, imf_host *host)
{
    *host = *job->host;
    host->memory = give_memory;
    host->alloc = mock_alloc;
    host->alloc_lasting = mock_alloc_lasting;
    host->fetch = mock_fetch;
    host->release = mock_release;
    host->write = mock_write;
    host->read = read_zeros;
    host->copy = mock_copy;
    host->fill = mock_fill;
    host->launch = mock_launch;
    host->parallel = run_in_turn;

    job->host = host;
    job->device = IMF_DEVICE_CUDA;
    job->max_shared_bytes = SHARED_BYTES;
    imf_buffer *const buffers[] = {&job->src, &job->dst, &job->src_alpha, &job->dst_alpha,
                                   &job->selection_mask};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        forbid(buffers[i]);
}

static void run_child(imf_run_fn *call, imf_job *job)
{
    forbidden = mmap(NULL, FORBIDDEN_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (forbidden == MAP_FAILED)
        return;
    close(STDOUT_FILENO); /* the real run prints whatever the filter has to say */
    close(STDERR_FILENO);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = TIME_LIMIT_MICROSECONDS}, NULL);

    imf_host host;
    make_mock(job, &host);
    call(job);
}

bool mock_gpu_finds_access(imf_run_fn *call, const imf_job *job)
{
    const pid_t child = fork();
    if (child == 0) {
        run_child(call, (imf_job *)job);
        _exit(0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == EXIT_TOUCHED;
}
