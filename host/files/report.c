#include "files/report.h"

#include "base/log.h"
#include "base/number_text.h"
#include "base/text.h"
#include "plugin/params.h"

#include <math.h>

void report_free(report *r)
{
    arena_free(&r->memory);
}

bool report_add_output(report *r, const char *path, error *err)
{
    report_output *output = arena_alloc(&r->memory, 1, sizeof *output);
    if (!output || !(output->path = arena_strdup(&r->memory, path)))
        return fail_memory(err);
    if (r->last_output)
        r->last_output->next = output;
    else
        r->outputs = output;
    r->last_output = output;
    return true;
}

static void log_device(const report *r, const char *name, const step_outcome *outcome)
{
    for (int i = 0; outcome->ladder && outcome->ladder->chosen && i < outcome->ladder->passed_count;
         i++)
        log_line(LOG_VERBOSE, "%s: %s: passed over %s: %s", r->input, name,
                 outcome->ladder->passed[i].label.text, outcome->ladder->passed[i].reason);
    log_line(LOG_VERBOSE, "%s: %s: device %s, module %s%s%s", r->input, name, outcome->device,
             outcome->module.text, outcome->why_cpu ? ", because " : "",
             outcome->why_cpu ? outcome->why_cpu : "");
}

static void log_result(const report *r, const char *name, const report_result *result,
                       bool is_stack)
{
    char line[1024] = "";
    const sweep *swept = &r->chain->sweep;
    if (result->variant.series)
        text_append(line, sizeof line, " series %d:", result->variant.series);
    if (swept->param)
        text_append(line, sizeof line, " %s=%s:", swept->param->name,
                    param_format(swept->param, swept->values[result->variant.sweep_index]).text);
    if (is_stack)
        text_append(line, sizeof line, " slice %d:", result->slice + 1);
    for (int i = 0; i < result->found->count; i++)
        text_append(line, sizeof line, "%s %s %s", i ? "," : "", result->found->notes[i].key,
                    number_format(result->found->notes[i].value).text);
    log_line(LOG_VERBOSE, "%s: %s:%s", r->input, name, line);
}

static bool add_step(report *r, int index, const step_outcome *outcome, variant v, error *err)
{
    const char *name = r->chain->steps[index].filter->abi.name;
    report_step *step = &r->steps[index];
    if (outcome->device && outcome->device != step->device)
        log_device(r, name, outcome);
    step->device = outcome->device;
    step->module = outcome->module;

    for (int32_t i = 0; outcome->notes && i < outcome->slices; i++) {
        const slice_notes *found = outcome->notes[i];
        if (!found)
            continue;
        report_result *result = arena_alloc(&r->memory, 1, sizeof *result);
        found =
            arena_copy(&r->memory, found, sizeof *found + (size_t)found->count * sizeof(job_note));
        if (!result || !found)
            return fail_memory(err);
        *result = (report_result){.slice = i, .variant = v, .found = found};
        if (step->last_result)
            step->last_result->next = result;
        else
            step->results = result;
        step->last_result = result;
        if (log_shows(LOG_VERBOSE))
            log_result(r, name, result, outcome->slices > 1);
    }
    return true;
}

bool report_add_run(report *r, const run *executed, variant v, error *err)
{
    if (!r->steps)
        r->steps = arena_alloc(&r->memory, (size_t)r->chain->step_count, sizeof(report_step));
    if (!r->steps)
        return fail_memory(err);
    for (int i = 0; i < r->chain->step_count; i++)
        if (!add_step(r, i, run_outcome(executed, i), v, err))
            return false;
    return true;
}

static void put_results(const report *r, const report_result *result, json *j)
{
    const sweep *swept = &r->chain->sweep;
    json_begin_array(j, "results");
    for (; result; result = result->next) {
        json_begin_object(j, NULL);
        json_number(j, "slice", result->slice + 1);
        if (result->variant.series)
            json_number(j, "series", result->variant.series);
        if (swept->param)
            param_put_json(swept->param, swept->values[result->variant.sweep_index], "sweep", j);
        for (int i = 0; i < result->found->count; i++)
            json_number(j, result->found->notes[i].key, result->found->notes[i].value);
        json_end_object(j);
    }
    json_end_array(j);
}

static void put_step(const report *r, int index, json *j)
{
    const report_step *step = r->steps && r->steps[index].device ? &r->steps[index] : NULL;
    json_begin_object(j, NULL);
    json_string(j, "filter", r->chain->steps[index].filter->abi.name);
    chain_step_put_params(r->chain, index, j);
    json_string(j, "device", step ? step->device : NULL);
    json_string(j, "module", step ? step->module.text : NULL);
    put_results(r, step ? step->results : NULL, j);
    json_end_object(j);
}

void report_put_steps(const report *r, json *j)
{
    json_begin_array(j, "steps");
    for (int i = 0; i < r->chain->step_count; i++)
        put_step(r, i, j);
    json_end_array(j);
}

static void put_ms(json *j, const char *key, double ms)
{
    json_number(j, key, round(ms * 1000) / 1000);
}

void report_put(const report *r, FILE *out)
{
    const bool failed = r->err.status != IMF_OK;
    json j = {.out = out};
    json_begin_object(&j, NULL);
    json_string(&j, "input", r->input);
    json_begin_array(&j, "outputs");
    for (const report_output *output = r->outputs; output; output = output->next)
        json_string(&j, NULL, output->path);
    json_end_array(&j);
    json_string(&j, "status", failed ? "failed" : r->skipped ? "skipped" : "ok");
    if (failed)
        json_string(&j, "error", r->err.message);
    json_string(&j, "version", IMGFILTER_VERSION);
    report_put_steps(r, &j);

    json_begin_object(&j, "ms");
    put_ms(&j, "read", r->read_ms);
    put_ms(&j, "filter", r->filter_ms);
    put_ms(&j, "write", r->write_ms);
    json_end_object(&j);
    json_end_object(&j);
}
