#include "batch/batch.h"
#include "cli/commands.h"
#include "cli/signals.h"

#include <stdlib.h>
#include <string.h>

static bool check_usage(const invocation *inv, error *err)
{
    const options *o = &inv->options;
    if (inv->chain->file_count == 0 && !o->list_file)
        return invocation_fail_usage(inv, "name files or folders, or give --files-from", err);
    const bool ends_in_save = chain_ends_in_save(inv->chain);
    if (!o->output_folder && !o->table && !ends_in_save)
        return invocation_fail_usage(inv, "give -o for the images, --table for the table, or both",
                                     err);
    if (ends_in_save && o->write.format != FORMAT_NONE)
        return fail(err, IMF_ERR_USAGE,
                    "a chain that ends in save writes only what it saves, so --format has nothing "
                    "to apply to");
    if (o->nul_separated && !o->list_file)
        return fail(err, IMF_ERR_USAGE, "-0 goes with --files-from");
    if (o->output_folder && strcmp(o->output_folder, "-") == 0)
        return fail(err, IMF_ERR_USAGE, "-o takes a folder, which cannot be standard output");
    if ((o->table || o->write.format == FORMAT_CSV) && !chain_require_table(inv->chain, err))
        return fail_within(err, "%s", o->table ? o->table : "--format csv");
    return true;
}

static bool read_worker_count(int *workers, error *err)
{
    const char *text = getenv("IMGFILTER_WORKERS");
    if (!text || !*text)
        return true;
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > BATCH_MAX_WORKERS)
        return fail(err, IMF_ERR_USAGE, "IMGFILTER_WORKERS=%s: it must be a number from 1 to %d",
                    text, BATCH_MAX_WORKERS);
    *workers = (int)count;
    return true;
}

bool command_batch(invocation *inv, error *err)
{
    const options *o = &inv->options;
    batch_options batch = {.list_file = o->list_file,
                           .nul_separated = o->nul_separated,
                           .recursive = o->recursive,
                           .include = o->include,
                           .shard_index = o->shard_index,
                           .shard_count = o->shard_count,
                           .output_folder = o->output_folder,
                           .table = o->table,
                           .report = o->report,
                           .write = o->write,
                           .image = o->image,
                           .resume = o->resume,
                           .overwrite = o->overwrite,
                           .fail_fast = o->fail_fast,
                           .dry_run = o->dry_run,
                           .timeout_seconds = o->timeout_seconds,
                           .devices = o->devices,
                           .every_gpu = !o->names_one_gpu,
                           .interrupts = signals_interrupts(),
                           .divert_crash_message = signals_divert_crash_message};
    size_t failures;
    if (!invocation_open_chain(inv, err) || !check_usage(inv, err))
        return false;
    batch.library = inv->library;
    batch.parsed = inv->parsed;
    batch.chain = inv->chain;
    if (!read_worker_count(&batch.workers, err) || !batch_run(&batch, &failures, err))
        return false;
    inv->exit_status = failures > 0;
    return true;
}
