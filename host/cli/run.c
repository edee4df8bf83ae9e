#include "cli/destinations.h"

#include "base/log.h"
#include "base/paths.h"
#include "batch/progress.h"
#include "cli/sequence_folder.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const output_options TEXT = {.is_text = true};

/* The header waits for the rows: alone in a pipe, it would pass for a table of no objects. */
static bool open_tables(destinations *to, output_file *files, error *err)
{
    for (int i = 0; i < to->output_count; i++) {
        file_output *table = &to->outputs[i];
        if (!table->is_table)
            continue;
        if (!output_file_open(&files[i], to->paths[i], &TEXT, err))
            return false;
        table->rows = files[i].stream;
        table->for_terminal = isatty(fileno(table->rows));
        table->lacks_header = true;
    }
    return true;
}

static bool commit_tables(const destinations *to, output_file *files, report *r)
{
    const invocation *inv = to->invocation;
    for (int i = 0; i < to->output_count; i++) {
        const file_output *table = &to->outputs[i];
        if (!table->is_table)
            continue;
        const csv_layout layout = file_run_layout(inv->chain, &inv->options.image.read, table);
        if (table->lacks_header)
            csv_put_header(table->rows, &layout);
        if (!output_file_commit(&files[i], &r->err) || !report_add_output(r, to->paths[i], &r->err))
            return false;
    }
    return true;
}

/* The files of an OME set are known only once the input is open. */
static bool check_input_parts(void *self, const image_source *source, const run *r, error *err)
{
    (void)r;
    destinations *to = self;
    to->input_parts = source->other_files;
    to->input_part_count = source->other_file_count;
    return destinations_check_texts(to, err);
}

/* A table on the terminal would be mixed up with the bar, and its rows show the progress. */
static bool execute_with_bar(const invocation *inv, file_run *file, report *r)
{
    enum { BAR_DELAY_MS = 500 };
    for (int i = 0; i < file->output_count; i++)
        if (file->outputs[i].for_terminal)
            return command_filter_file(inv->parsed, file, r);

    progress bar;
    progress_start(&bar, BAR_DELAY_MS);
    file->options.progress = progress_draw_run;
    file->options.progress_context = &bar;
    const bool ok = command_filter_file(inv->parsed, file, r);
    file->options.progress_context = NULL;
    progress_end(&bar);
    return ok;
}

static bool filter_file(invocation *inv, destinations *to, report *r)
{
    output_file *tables = arena_alloc(&to->memory, (size_t)to->output_count, sizeof *tables);
    if (!tables)
        return fail_memory(&r->err);
    image_source *sequence = NULL;
    if (inv->options.sequence) {
        sequence = sequence_folder_open(to->input, to->image, &inv->options, &to->memory, &r->err);
        if (!sequence)
            return false;
    }
    file_run file = {.source = sequence,
                     .outputs = to->outputs,
                     .output_count = to->output_count,
                     .options = inv->options.image,
                     .write = inv->options.write,
                     .name_image = destinations_name_image,
                     .before_pixels = check_input_parts,
                     .context = to};
    bool ok = open_tables(to, tables, &r->err);
    if (ok)
        ok = execute_with_bar(inv, &file, r);
    if (ok)
        ok = commit_tables(to, tables, r);
    for (int i = 0; i < to->output_count; i++)
        output_file_discard(&tables[i]);
    if (sequence)
        sequence->close(sequence);
    return ok;
}

static bool is_stream(const char *path)
{
    struct stat facts;
    if (path_is_dash(path))
        return true;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

/* The watchdog takes all that the GPU held with it, so the CPU can only start from the beginning. A
 * pipe cannot be read or written twice, and a file that is finished may have replaced the input. */
static bool may_start_over_on_cpu(const invocation *inv, const destinations *to, const report *r)
{
    const device *gpu = inv->devices ? devices_started_gpu(inv->devices) : NULL;
    if (!gpu || !gpu->lost_to_watchdog || inv->options.devices.device == DEVICE_CUDA)
        return false;
    for (int i = 0; i < to->output_count; i++)
        if (to->paths[i] && is_stream(to->paths[i]))
            return false;
    return !is_stream(to->input) && !r->outputs;
}

static bool start_over_on_cpu(invocation *inv, destinations *to, report *r)
{
    log_line(LOG_NOTICE, "%s: the display's watchdog stopped a kernel, so the CPU takes over",
             r->input);
    report_free(r);
    *r = (report){.chain = inv->chain, .input = to->input};
    inv->options.devices.device = DEVICE_CPU;
    if (!invocation_open_devices(inv, &r->err))
        return false;
    return filter_file(inv, to, r);
}

static bool filter_and_report(invocation *inv, destinations *to, error *err)
{
    const char *report_path = inv->options.report;
    output_file report_file = {0};
    if (report_path && !output_file_open(&report_file, report_path, &TEXT, err))
        return false;

    report r = {.chain = inv->chain, .input = to->input};
    bool ok = filter_file(inv, to, &r);
    if (!ok && may_start_over_on_cpu(inv, to, &r))
        ok = start_over_on_cpu(inv, to, &r);
    if (report_path) {
        report_put(&r, report_file.stream);
        if (!output_file_commit(&report_file, err))
            ok = false;
    }
    if (r.err.status != IMF_OK)
        *err = r.err;
    report_free(&r);
    return ok;
}

/* The reader refuses a Zarr store by name, with a way to convert it. */
static bool check_input_is_file(const invocation *inv, error *err)
{
    const char *input = inv->chain->files[0];
    struct stat facts;
    const bool is_folder =
        !path_is_dash(input) && stat(input, &facts) == 0 && S_ISDIR(facts.st_mode);
    if (!is_folder || inv->options.sequence || is_zarr_store(input))
        return true;
    return fail(err, IMF_ERR_READ,
                "%s: it is a folder, not a file; 'batch' filters each image in it, and --sequence "
                "takes them as one stack",
                input);
}

static bool run_to(invocation *inv, destinations *to, error *err)
{
    if (!destinations_choose(to, inv, err) || !destinations_check_texts(to, err))
        return false;
    if (!invocation_open_devices(inv, err))
        return false;
    return filter_and_report(inv, to, err);
}

bool command_run(invocation *inv, error *err)
{
    if (!invocation_open_chain(inv, err) || !invocation_require_files(inv, 1, 2, err) ||
        !check_input_is_file(inv, err))
        return false;

    /* One stream needs one connection to the GPU, and each of the others takes time to make. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    destinations to;
    const bool ok = run_to(inv, &to, err);
    arena_free(&to.memory);
    return ok;
}
