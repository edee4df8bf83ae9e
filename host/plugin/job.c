#include "plugin/job.h"

#include "base/parallel.h"
#include "device/launch.h"
#include "image/planes.h"

#include <string.h>

/* The filter that a crash message names. The crash may come on any thread. */
static const char *_Atomic last_entered;
static atomic_int filters_running;

static job *job_of(const imf_job *abi)
{
    return (job *)abi;
}

static int32_t host_cancelled(const imf_job *abi)
{
    const job *j = job_of(abi);
    return j->cancel && *j->cancel;
}

/* The job, if it may go on with a call that is for run() only; else NULL. */
static job *running(const imf_job *abi, const char *call)
{
    job *j = job_of(abi);
    if (job_ok(j) && !j->queue)
        error_set(&j->err, IMF_ERR_FILTER, "%s may be called only from run()", call);
    if (job_ok(j) && host_cancelled(abi))
        error_set(&j->err, IMF_ERR_CANCELLED, "cancelled");
    return job_ok(j) ? j : NULL;
}

static imf_status status_of(const imf_job *abi)
{
    return job_of(abi)->err.status;
}

static imf_status host_fail(const imf_job *abi, imf_status status, const char *message)
{
    job *j = job_of(abi);
    /* A filter cannot pass its failure off as the user's interrupt. */
    const bool is_valid = status == IMF_ERR_CANCELLED
                              ? host_cancelled(abi) != 0
                              : status > IMF_OK && status < IMF_ERR_CANCELLED;
    if (job_ok(j))
        error_set(&j->err, is_valid ? status : IMF_ERR_FILTER, "%s", message);
    return j->err.status;
}

static void give_block(void *owner)
{
    pool_give(owner);
}

/* The data of a block that the job now holds; NULL if there is no block. */
static void *hold_block(job *j, block *b, size_t size, span_kind kind)
{
    if (!b || !job_memory_add(&j->held, (memory_span){b->data, size, kind, give_block, b}, &j->err))
        return NULL;
    return b->data;
}

static void *host_memory(const imf_job *abi, uint64_t bytes)
{
    job *j = job_of(abi);
    if (!job_ok(j))
        return NULL;
    block *b = pool_take(j->host_memory, bytes, NULL, &j->err);
    return hold_block(j, b, bytes, SPAN_HOST_MEMORY);
}

static imf_status host_alloc(const imf_job *abi, imf_buffer *buffer)
{
    job *j = running(abi, "imf_alloc");
    if (!j)
        return status_of(abi);
    if (!job_memory_check_shape(buffer, &j->err)) {
        error_add_context(&j->err, "imf_alloc");
        return j->err.status;
    }
    *buffer = planes_layout(buffer->type, buffer->width, buffer->height, buffer->depth);
    const size_t bytes = planes_bytes(buffer);
    buffer->data = hold_block(j, queue_alloc(j->queue, bytes, &j->err), bytes, SPAN_WRITABLE);
    return j->err.status;
}

static imf_status host_alloc_lasting(const imf_job *abi, int32_t slot, imf_buffer *buffer)
{
    job *j = running(abi, "imf_alloc_lasting");
    if (!j)
        return status_of(abi);
    if (slot < 0 || slot >= IMF_LASTING_SLOTS)
        return imf_fail(abi, IMF_ERR_FILTER, "imf_alloc_lasting: the slots are 0 to %d",
                        IMF_LASTING_SLOTS - 1);
    if (job_memory_check_shape(buffer, &j->err))
        j->services->alloc_lasting(j, slot, buffer);
    else
        error_add_context(&j->err, "imf_alloc_lasting");
    return j->err.status;
}

static imf_status host_opening_range(const imf_job *abi, const imf_image *image, int32_t channel,
                                     imf_range *range)
{
    job *j = running(abi, "imf_opening_range");
    if (j)
        j->services->opening_range(j, image, channel, range);
    return status_of(abi);
}

static void host_release(const imf_job *abi, const imf_buffer *buffer)
{
    job *j = job_of(abi);
    memory_span *item = job_memory_find(&j->held, buffer->data, false);
    if (item && item->release)
        job_memory_release(&j->held, item);
}

/* The job, if it may go on and may use the buffer; else NULL. */
static job *running_on(const imf_job *abi, const char *call, const imf_buffer *buffer, bool writes)
{
    job *j = running(abi, call);
    if (!j || job_memory_check(&j->held, buffer, writes, &j->err))
        return j;
    error_add_context(&j->err, "%s", call);
    return NULL;
}

static block *block_containing(const job *j, const void *host_data)
{
    const memory_span *item = job_memory_find(&j->held, host_data, true);
    if (!item)
        item = job_memory_find(&j->setup->held, host_data, true);
    return item ? item->owner : NULL;
}

static imf_status host_write(const imf_job *abi, const imf_buffer *to, const void *from)
{
    job *j = running_on(abi, "imf_write", to, true);
    if (j) {
        const imf_buffer dense = planes_dense_at(to, from);
        j->queue->device->ops->copy(j->queue, to, &dense, COPY_TO_DEVICE, block_containing(j, from),
                                    &j->err);
    }
    return status_of(abi);
}

static imf_status host_read(const imf_job *abi, const imf_buffer *from, void *to)
{
    job *j = running_on(abi, "imf_read", from, false);
    if (j) {
        const imf_buffer dense = planes_dense_at(from, to);
        j->queue->device->ops->copy(j->queue, &dense, from, COPY_TO_HOST, block_containing(j, to),
                                    &j->err);
    }
    return status_of(abi);
}

static imf_status host_copy(const imf_job *abi, const imf_buffer *to, const imf_buffer *from)
{
    job *j = running_on(abi, "imf_copy", to, true);
    if (!j || !running_on(abi, "imf_copy", from, false))
        return status_of(abi);
    if (to->type != from->type || to->width != from->width || to->height != from->height ||
        to->depth != from->depth)
        return imf_fail(abi, IMF_ERR_FILTER,
                        "imf_copy: the buffers differ: %d x %d x %d of %s into %d x %d x %d of %s",
                        from->width, from->height, from->depth, element_type_name(from->type),
                        to->width, to->height, to->depth, element_type_name(to->type));
    j->queue->device->ops->copy(j->queue, to, from, COPY_WITHIN, NULL, &j->err);
    return j->err.status;
}

static imf_status host_fill(const imf_job *abi, const imf_buffer *buffer, uint8_t byte)
{
    job *j = running_on(abi, "imf_fill", buffer, true);
    if (j)
        j->queue->device->ops->fill(j->queue, buffer, byte, &j->err);
    return status_of(abi);
}

static bool check_buffer(const void *held, const imf_buffer *buffer, bool writes, error *err)
{
    return job_memory_check(held, buffer, writes, err);
}

static imf_status host_launch(const imf_job *abi, const char *kernel, const imf_extent *extent,
                              const imf_arg *args, int32_t count)
{
    job *j = running(abi, "imf_launch");
    if (!j)
        return status_of(abi);
    launch l = {.filter = j->filter->name, .program = j->program};
    if (launch_check(&l, kernel, extent, args, count, check_buffer, &j->held, &j->err))
        j->queue->device->ops->launch(j->queue, &l, &j->err);
    return j->err.status;
}

static imf_status host_parallel(const imf_job *abi, int64_t count, imf_task_fn *task, void *context)
{
    if (running(abi, "imf_parallel"))
        parallel_for(count, task, context);
    return status_of(abi);
}

static imf_status host_fetch(const imf_job *abi, const imf_image *image, int32_t index,
                             imf_buffer *colors, imf_buffer *alpha)
{
    *colors = (imf_buffer){0};
    if (alpha)
        *alpha = (imf_buffer){0};
    job *j = running(abi, "imf_fetch");
    if (j)
        j->services->fetch(j, image, index, colors, alpha);
    last_entered = job_of(abi)->filter->name; /* again, after the steps that made the slice */
    return status_of(abi);
}

static imf_status host_fetch_needed(const imf_job *abi, int32_t from, imf_buffer *colors)
{
    job *j = running(abi, "imf_fetch_needed");
    if (j)
        j->services->fetch_needed(j, from, colors);
    last_entered = job_of(abi)->filter->name;
    return status_of(abi);
}

static imf_status host_add_rows(const imf_job *abi, const imf_cell *cells, int64_t rows)
{
    job *j = running(abi, "imf_add_rows");
    if (j && j->filter->column_count == 0)
        return host_fail(abi, IMF_ERR_FILTER, "imf_add_rows: the filter declares no columns");
    if (j)
        j->services->add_rows(j, cells, rows);
    return status_of(abi);
}

static imf_status host_begin_plane(const imf_job *abi, int32_t z)
{
    job *j = running(abi, "imf_begin_plane");
    if (j)
        j->services->begin_plane(j, z);
    return status_of(abi);
}

static imf_status host_set_columns(const imf_job *abi, const imf_column *columns, int32_t count)
{
    job *j = job_of(abi);
    if (abi->in)
        return host_fail(abi, IMF_ERR_FILTER, "imf_set_columns may be called only from validate()");
    if (count < 1 || j->filter->column_count == 0)
        return host_fail(abi, IMF_ERR_FILTER,
                         "imf_set_columns: the filter must declare columns, and keep at least one");
    for (int32_t i = 0; i < count; i++)
        if (!columns[i].name)
            return imf_fail(abi, IMF_ERR_FILTER, "imf_set_columns: column %d has no name", i + 1);
    imf_column *copy = host_memory(abi, (size_t)count * sizeof *copy);
    if (copy) {
        j->columns = memcpy(copy, columns, (size_t)count * sizeof *copy);
        j->column_count = count;
    }
    return j->err.status;
}

static imf_status host_note(const imf_job *abi, const char *key, double value)
{
    job *j = running(abi, "imf_note");
    if (!j)
        return status_of(abi);
    if (j->note_count == JOB_MAX_NOTES || strlen(key) >= sizeof j->notes[0].key)
        return imf_fail(abi, IMF_ERR_FILTER,
                        "imf_note: a slice has at most %d notes, with keys of at most %zu bytes",
                        JOB_MAX_NOTES, sizeof j->notes[0].key - 1);
    job_note *note = &j->notes[j->note_count++];
    memcpy(note->key, key, strlen(key) + 1);
    note->value = value;
    return IMF_OK;
}

static imf_status host_set_range(const imf_job *abi, double low, double high)
{
    job *j = running(abi, "imf_set_range");
    if (j)
        j->facts.range = (display_range){true, low, high};
    return status_of(abi);
}

static imf_status host_set_palette(const imf_job *abi, const uint8_t *rgb, int32_t count)
{
    job *j = running(abi, "imf_set_palette");
    if (!j)
        return status_of(abi);
    if (count < 1 || count > (int32_t)COUNT_OF(j->facts.palette))
        return host_fail(abi, IMF_ERR_FILTER, "imf_set_palette: a palette has 1 to 256 colours");
    memcpy(j->facts.palette, rgb, (size_t)count * sizeof j->facts.palette[0]);
    j->facts.palette_size = count;
    return IMF_OK;
}

void job_init(job *j, const imf_filter *f, const void *params, pool *memory)
{
    static const imf_host host = {
        .struct_size = sizeof(imf_host),
        .fail = host_fail,
        .memory = host_memory,
        .alloc = host_alloc,
        .release = host_release,
        .write = host_write,
        .read = host_read,
        .copy = host_copy,
        .fill = host_fill,
        .launch = host_launch,
        .parallel = host_parallel,
        .cancelled = host_cancelled,
        .fetch = host_fetch,
        .add_rows = host_add_rows,
        .note = host_note,
        .set_range = host_set_range,
        .set_palette = host_set_palette,
        .alloc_lasting = host_alloc_lasting,
        .set_columns = host_set_columns,
        .begin_plane = host_begin_plane,
        .opening_range = host_opening_range,
        .fetch_needed = host_fetch_needed,
    };
    *j = (job){.abi = {.struct_size = sizeof(imf_job), .host = &host, .params = params},
               .filter = f,
               .host_memory = memory};
}

bool job_finish(job *j, error *err)
{
    job_memory_release_all(&j->held);
    if (!job_ok(j))
        *err = j->err;
    return job_ok(j);
}

bool job_lend(job *j, const imf_buffer *buffer, bool writable, void (*release)(void *), void *owner)
{
    const memory_span item = {buffer->data, planes_bytes(buffer),
                              writable ? SPAN_WRITABLE : SPAN_READ_ONLY, release, owner};
    return job_memory_add(&j->held, item, &j->err);
}

imf_buffer job_alloc_for_reading(job *j, imf_type type, int64_t count)
{
    if (!j->queue->mapped_read_buffer || count * imf_type_size(type) > READ_BUFFER_BYTES)
        return imf_alloc_array(&j->abi, type, count);
    imf_buffer array = planes_dense_layout(type, (int32_t)count, 1, 1);
    array.data = j->queue->mapped_read_buffer;
    if (!job_ok(j) || !job_lend(j, &array, true, NULL, NULL))
        array.data = NULL;
    return array;
}

const char *job_running_filter(void)
{
    return filters_running ? last_entered : NULL;
}

static void enter(const job *j)
{
    last_entered = j->filter->name;
    filters_running++;
}

static void leave(job *j, imf_status status)
{
    filters_running--;
    if (status != IMF_OK)
        host_fail(&j->abi, status,
                  host_cancelled(&j->abi) ? "cancelled" : "it failed without saying why");
}

void job_call_validate(job *j)
{
    enter(j);
    leave(j, j->filter->validate ? j->filter->validate(&j->abi) : IMF_OK);
}

void job_call_setup(job *j, imf_plan *plan)
{
    enter(j);
    leave(j, j->filter->setup ? j->filter->setup(&j->abi, plan) : IMF_OK);
}

void job_call_scan(job *j)
{
    enter(j);
    leave(j, job_ok(j) ? j->filter->scan(&j->abi) : IMF_OK);
}

void job_call_run(job *j)
{
    enter(j);
    leave(j, j->filter->run && job_ok(j) ? j->filter->run(&j->abi) : IMF_OK);
}
