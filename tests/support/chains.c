#include "support/chains.h"

#include "base/installation.h"
#include "files/csv_table.h"
#include "graph/parse.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_WORDS = 1024 };

/* Opened by the first chain, since the process that forks the tests must not start anything. */
static registry plugins;
static devices cpu_and_gpu[2];
static queues cpu_and_gpu_queues[2];

registry *built_plugins(void)
{
    error err;
    const char *folder = build_path("tests/plugins/probes");
    if (!plugins.folders) {
        const path_text prefix = installation_prefix();
        const plugin_search search = {.path = folder, .prefix = prefix.text};
        assert_ok(registry_open(&plugins, &search, &err), err);
    }
    return &plugins;
}

static queues *queues_for(bool gpu)
{
    error err;
    queues *q = &cpu_and_gpu_queues[gpu];
    if (!q->devices) {
        const device_options options = {.device = gpu ? DEVICE_CUDA : DEVICE_CPU};
        assert_ok(devices_open(&cpu_and_gpu[gpu], &options, &err), err);
        *q = queues_open(&cpu_and_gpu[gpu]);
    }
    return q;
}

static bool run_planned(run *r, const chain *c, chain_result *result)
{
    size_t size;
    result->image = memory_image_new(run_image(r, c->step_count - 1));
    ck_assert_ptr_nonnull(result->image);
    const csv_layout layout = {.chain = c, .step = c->table_step};
    FILE *table = c->table_step >= 0 ? open_memstream(&result->table, &size) : NULL;
    if (table)
        csv_put_header(table, &layout);

    image_sink *sink = &result->image->sink;
    csv_rows rows = csv_rows_begin(table, &layout, "image", (variant){0});
    const run_output outputs[] = {{.step = c->step_count - 1, .image = sink},
                                  {.step = c->table_step, .is_table = true, .table = &rows.sink}};
    const bool ok =
        run_execute(r, outputs, table ? 2 : 1, &result->err) && sink->finish(sink, &result->err);
    if (table)
        fclose(table);
    return ok;
}

chain_result try_chain_with(queues *q, const char *text, memory_image *image,
                            const run_options *options)
{
    const char *words[MAX_WORDS];
    int count = 0;
    char *copy = strdup(text), *rest = copy;
    while (count < MAX_WORDS && (words[count] = strtok_r(rest, " ", &rest)))
        count++;

    chain_result result = {0};
    chain c;
    run *r = NULL;
    if (chain_parse(&c, built_plugins(),
                    &(chain_words){.words = words, .count = count, .roi = options->roi},
                    &result.err))
        r = run_open(&c, &image->source, q ? q : queues_for(testing_gpu()), options, &result.err);
    const bool ok = r && run_plan(r, 0, &result.err) && run_planned(r, &c, &result);
    run_close(r);
    chain_free(&c);
    free(copy);
    if (!ok)
        chain_result_free(&result);
    return result;
}

chain_result try_chain_in(queues *q, const char *text, memory_image *image, const char *roi)
{
    return try_chain_with(q, text, image, &(run_options){.roi = roi});
}

chain_result try_chain(const char *text, memory_image *image, const char *roi)
{
    return try_chain_in(queues_for(testing_gpu()), text, image, roi);
}

static chain_result run_on_cpu(const char *text, memory_image *image, const char *roi)
{
    const chain_result on_cpu = try_chain_in(queues_for(false), text, image, roi);
    ck_assert_msg(on_cpu.image, "%.500s: %s", text, on_cpu.err.message);
    return on_cpu;
}

/* Frees `actual`. */
static void assert_same_result(chain_result actual, const chain_result *on_cpu, const char *text)
{
    char what[600];
    snprintf(what, sizeof what, "%.500s, on the GPU against the CPU", text);
    ck_assert_msg(actual.image, "%s: %s", what, actual.err.message);
    assert_same_image(actual.image, on_cpu->image, what);
    ck_assert_msg(!on_cpu->table || strcmp(on_cpu->table, actual.table) == 0,
                  "%s: the table is\n%.700s\nnot\n%.700s", what, actual.table, on_cpu->table);
    chain_result_free(&actual);
}

chain_result run_chain(const char *text, memory_image *image, const char *roi)
{
    const chain_result on_cpu = run_on_cpu(text, image, roi);
    if (testing_gpu())
        assert_same_result(try_chain_in(queues_for(true), text, image, roi), &on_cpu, text);
    return on_cpu;
}

void assert_same_as_on_cpu(queues *q, const char *text, memory_image *image)
{
    const chain_result actual = try_chain_in(q, text, image, NULL);
    chain_result on_cpu = run_on_cpu(text, image, NULL);
    assert_same_result(actual, &on_cpu, text);
    chain_result_free(&on_cpu);
}

void chain_result_free(chain_result *result)
{
    memory_image_free(result->image);
    free(result->table);
    result->image = NULL;
    result->table = NULL;
}

void assert_chain_gives(const char *text, memory_image *image, const char *roi,
                        memory_image *expected, int steps)
{
    const imf_image *shape = &image->source.info.shape;
    char what[256];
    snprintf(what, sizeof what, "%.150s on %s%s, %d x %d", text,
             image_is_signed(shape) ? "signed " : "", image_type_name(image_type_bit(shape)),
             shape->width, shape->height);
    chain_result result = run_chain(text, image, roi);
    assert_close_image(result.image, expected, steps, what);
    ck_assert_int_eq(image_is_signed(&result.image->source.info.shape),
                     image_is_signed(&expected->source.info.shape));
    chain_result_free(&result);
    memory_image_free(expected);
}

void assert_chain_turns(const char *text, memory_image *image, const char *roi,
                        memory_image *expected)
{
    assert_chain_gives(text, image, roi, expected, 0);
    memory_image_free(image);
}

void assert_refused(const char *text, memory_image *image, const char *reason)
{
    memory_image *black = new_image(IMF_U8, 20, 10, 1);
    chain_result result = try_chain(text, image ? image : black, NULL);
    ck_assert_msg(result.err.status == IMF_ERR_USAGE, "%.500s was not refused", text);
    assert_contains(result.err.message, reason);
    chain_result_free(&result);
    memory_image_free(black);
}

int table_rows(const char *table)
{
    int lines = 0;
    for (; (table = strchr(table, '\n')); table++)
        lines++;
    return lines - 1;
}

/* The start of the next cell in the line, or NULL. */
static const char *next_cell(const char *cell)
{
    for (bool quoted = false; *cell && (quoted || *cell != '\n'); cell++) {
        quoted ^= *cell == '"';
        if (*cell == ',' && !quoted)
            return cell + 1;
    }
    return NULL;
}

double table_number(const char *table, int row, const char *column)
{
    const char *cell = table;
    for (int i = 0; cell && i <= row; i++)
        cell = strchr(cell, '\n') ? strchr(cell, '\n') + 1 : NULL;

    for (const char *name = table; name && cell && *cell;
         name = next_cell(name), cell = next_cell(cell))
        if (strcspn(name, ",\r\n") == strlen(column) && strncmp(name, column, strlen(column)) == 0)
            return strchr(",\r\n", *cell) ? NAN : strtod(cell, NULL);
    ck_abort_msg("the table has no row %d with a column %s", row, column);
    return NAN;
}
