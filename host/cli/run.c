#include "cli/commands.h"

#include "runner/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct destinations {
    const char *image, *table, *report; /* each may be NULL */
} destinations;

static bool is_same_file(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* The image may replace the input; nothing else may replace anything. */
static bool check_distinct(const destinations *to, const char *in, error *err)
{
    const char *texts[] = {to->table, to->report};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (strcmp(in, "-") != 0 && is_same_file(texts[i], in))
            return fail(err, IMF_ERR_USAGE, "%s: the %s would replace the input", texts[i],
                        i ? "report" : "table");
        if (is_same_file(texts[i], to->image) || (i && is_same_file(to->report, to->table)))
            return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place", texts[i]);
    }
    return true;
}

static bool choose_destinations(context *c, destinations *to, error *err)
{
    options *o = &c->options;
    const char *out = c->chain.files[1];
    if (o->write.format == FORMAT_NONE)
        o->write.format = format_from_path(out);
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
    if (c->chain.sweep.param && to->image && strcmp(to->image, "-") == 0)
        return fail(err, IMF_ERR_USAGE,
                    "a sweep makes several images, which cannot go to standard output");
    return check_distinct(to, c->chain.files[0], err);
}

static bool filter_file(context *c, const destinations *to, report *r)
{
    output_file table = {0};
    if (to->table && !output_file_open(&table, to->table, NULL, &r->err))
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
    if (!context_open_chain(c, err))
        return false;
    if (c->chain.file_count != 2)
        return context_fail_usage(c,
                                  c->chain.file_count < 2
                                      ? "an input and an output are needed"
                                      : "there are more than two files (steps are joined by ' + ', "
                                        "and 'batch' takes many files)",
                                  err);

    /* One stream needs one connection to the GPU, and each of the others takes time to make. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    destinations to;
    output_file report_file = {0};
    if (!choose_destinations(c, &to, err) || !context_open_engine(c, err) ||
        (to.report && !output_file_open(&report_file, to.report, NULL, err)))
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
