#include "cli/commands.h"

#include "base/paths.h"
#include "runner/table.h"

#include <stdlib.h>
#include <string.h>

static const output_options TEXT = {.is_text = true};

typedef struct destinations {
    const char *image, *table, *report; /* each may be NULL */
} destinations;

/* The input, the selection's mask, or a file that a parameter names. */
static bool is_read(const context *c, const char *path)
{
    named_file file;
    for (int n = 0; (file = chain_named_file(&c->chain, n)).path; n++)
        if (paths_coincide(path, file.path))
            return true;
    return paths_coincide(path, c->chain.files[0]) || paths_coincide(path, c->options.image.roi);
}

/* The image may replace what is read; the table and the report may replace nothing of the run's. */
static bool check_distinct(const context *c, const destinations *to, error *err)
{
    if (to->table && !path_is_dash(to->table) && is_read(c, to->table))
        return fail(err, IMF_ERR_USAGE, "%s: the table would replace an input", to->table);
    if (to->report && !path_is_dash(to->report) && is_read(c, to->report))
        return fail(err, IMF_ERR_USAGE, "%s: the report would replace an input", to->report);
    const bool table_clashes =
        paths_coincide(to->table, to->image) || paths_coincide(to->table, to->report);
    if (table_clashes || paths_coincide(to->report, to->image))
        return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place",
                    table_clashes ? to->table : to->report);
    return true;
}

static bool choose_destinations(context *c, destinations *to, error *err)
{
    options *o = &c->options;
    const char *out = c->chain.files[1];
    if (o->write.format == FORMAT_NONE)
        o->write.format = format_from_path(out);
    if (o->write.format == FORMAT_NONE && path_is_dash(out))
        return fail(err, IMF_ERR_USAGE, "standard output needs --format png, jpeg, tiff or csv");
    if (o->write.format == FORMAT_NONE)
        return fail(err, IMF_ERR_USAGE,
                    "%s: cannot tell the format to write; end the name in .png, .jpg, .tif or "
                    ".csv, or give --format",
                    out);

    const bool is_table = o->write.format == FORMAT_CSV;
    *to = (destinations){is_table ? NULL : out, is_table ? out : o->table, o->report};
    if (is_table && o->table)
        return fail(err, IMF_ERR_USAGE,
                    "%s already gets the table; leave out --table, or name an image as OUT", out);
    if (to->table && !chain_require_table(&c->chain, err))
        return fail_within(err, "%s", to->table);
    if (c->chain.sweep.param && to->image && path_is_dash(to->image))
        return fail(err, IMF_ERR_USAGE,
                    "a sweep makes several images, which cannot go to standard output");
    return check_distinct(c, to, err);
}

static bool filter_file(context *c, const destinations *to, report *r)
{
    output_file table = {0};
    if (to->table && !output_file_open(&table, to->table, &TEXT, &r->err))
        return false;
    if (to->table)
        table_put_header(table.stream, &c->chain);

    const file_run run = {.output = to->image,
                          .write = c->options.write,
                          .table = table.stream,
                          .image = c->options.image};
    const bool ok = file_run_execute(&run, &c->lane, r) &&
                    (!to->table || (output_file_commit(&table, &r->err) &&
                                    report_add_output(r, to->table, &r->err)));
    output_file_discard(&table);
    return ok;
}

bool command_run(context *c, error *err)
{
    if (!context_open_chain(c, err) || !context_require_files(c, 2, err))
        return false;

    /* One stream needs one connection to the GPU, and each of the others takes time to make. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    destinations to;
    output_file report_file = {0};
    if (!choose_destinations(c, &to, err) || !context_open_engine(c, err) ||
        (to.report && !output_file_open(&report_file, to.report, &TEXT, err)))
        return false;

    report r = {.chain = &c->chain, .input = c->chain.files[0]};
    bool ok = filter_file(c, &to, &r);
    if (to.report) {
        report_put(&r, report_file.stream);
        ok = output_file_commit(&report_file, err) && ok;
    }
    if (r.err.status != IMF_OK)
        *err = r.err;
    report_free(&r);
    return ok;
}
