#include "check/examine.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/text.h"
#include "check/cases.h"
#include "check/compare.h"
#include "check/watch.h"
#include "check/zones.h"
#include "runner/table.h"
#include "runner/workpiece.h"

#include <imgfilter/kernel.h>

#include <signal.h>
#include <sys/time.h>

/* The end of a range can ask for any amount of work. A case that plans more than this is tried on
 * smaller images, down to one pixel; and a run that outlasts our patience is cancelled. */
enum { MOST_PIXELS = 1 << 20, USUAL_THREADS = 3 };
static const double MOST_WORK_NS = 3e6, MOST_WORK_NS_FOR_ONE_PIXEL = 100e6, PATIENCE_SECONDS = 5;

/* The two runs of a case differ in these. As floats, one is far above white and one below 0. */
static const uint8_t POISONS[2] = {0x4b, 0xd2};

typedef enum ending { RAN, REFUSED, TOO_COSTLY, UNTRIED, FAILED } ending;

typedef struct examination {
    const check_options *options;
    verdict *verdict;
    rung rungs[MAX_RUNGS];
    int rung_count;
    int threads;
    bool gpu_is_lost;
    const char **too_slow; /* parameters not to wait for again */

    /* Of the case at hand. */
    const char **params;
    chain chain;
    specimen specimen;
    memory_image *input;
    watch watch;
    error err;
} examination;

static atomic_bool out_of_patience;

static void on_alarm(int number)
{
    out_of_patience = true;
    signal(number, SIG_DFL);
}

static struct timeval timeval_of(double seconds)
{
    return (struct timeval){(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
}

/* The first alarm cancels the run, and the second ends a process that took no notice. */
static void set_alarms(double timeout)
{
    const double patience = fmin(PATIENCE_SECONDS, timeout / 2);
    out_of_patience = false;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL,
              &(struct itimerval){timeval_of(timeout - patience), timeval_of(patience)}, NULL);
}

static bool collect(examination *e, pipeline *p, result *out)
{
    size_t size;
    const bool has_table = e->chain.table_step >= 0;
    out->image = memory_image_new(pipeline_output(p));
    FILE *table = out->image && has_table ? open_memstream(&out->table, &size) : NULL;
    if (!out->image || (has_table && !table))
        return fail_memory(&e->err);
    if (table)
        table_put_header(table, &e->chain);

    const pipeline_outputs outputs = {IMF_WANT_IMAGE | IMF_WANT_TABLE, &out->image->sink, table,
                                      ""};
    const bool ok = pipeline_run(p, &outputs, &e->err);
    return (!table || fclose(table) == 0 || fail_memory(&e->err)) && ok;
}

static bool is_one_pixel(const specimen *s)
{
    return s->width == 1 && s->height == 1;
}

static bool check_cost(examination *e, const pipeline *p)
{
    const imf_image *out = &pipeline_output(p)->shape;
    const double pixel_count = (double)out->width * out->height * imf_slice_count(out);
    const double most_work = is_one_pixel(&e->specimen) ? MOST_WORK_NS_FOR_ONE_PIXEL : MOST_WORK_NS;
    return (e->watch.work <= most_work && pixel_count <= MOST_PIXELS) ||
           fail(&e->err, IMF_ERR_MEMORY, "too costly");
}

static bool run_pipeline(examination *e, lane *l, result *out)
{
    const workpiece_options options = {.max_pixels = INT64_MAX, .cancel = &out_of_patience};
    workpiece w;
    pipeline *p = NULL;
    bool ok = workpiece_open(&w, &e->input->source, &e->chain, l, &options, &e->err);
    if (ok && specimen_has_selection(&e->specimen)) {
        ok = specimen_select(&e->specimen, l, &w.selection, &e->err);
        w.request.selection = &w.selection;
    }
    ok = ok && (p = pipeline_plan(&w.request, &e->err)) && check_cost(e, p) && collect(e, p, out);
    pipeline_free(p);
    workpiece_close(&w);
    return ok;
}

/* An error without the names of the image and the filter, which the runner puts first. */
static const char *bare_message(const examination *e)
{
    const char *message = e->err.message;
    const char *const names[] = {e->input->source.name, e->verdict->filter->abi.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i]);
        if (strncmp(message, names[i], length) == 0 && strncmp(message + length, ": ", 2) == 0)
            message += length + 2;
    }
    return message;
}

static void leave_untried(examination *e, const char *why)
{
    const scene *now = &e->verdict->now;
    verdict_add_untried(e->verdict, *now->params ? now->params : now->image, why);
}

static ending judge_failure(examination *e, const rung *on)
{
    switch (e->err.status) {
    case IMF_ERR_USAGE:
        return REFUSED;
    case IMF_ERR_MEMORY:
        return TOO_COSTLY;
    case IMF_ERR_CANCELLED:
        leave_untried(e, "it takes too long");
        e->too_slow = e->params;
        return UNTRIED;
    case IMF_ERR_READ:
        leave_untried(e, bare_message(e));
        return UNTRIED;
    case IMF_ERR_DEVICE:
        verdict_add_untried(e->verdict, on && !e->watch.lacks_cpu_body ? on->name : "cpu",
                            bare_message(e));
        return UNTRIED;
    default:
        e->gpu_is_lost = on && lane_gpu_is_lost(on->lane);
        verdict_find(e->verdict,
                     e->gpu_is_lost           ? FAULT_CRASH
                     : e->watch.launch_failed ? FAULT_LAUNCH
                                              : FAULT_ERROR,
                     NULL, "%s", bare_message(e));
        return FAILED;
    }
}

static ending run_once(examination *e, const rung *on, int repeat, result *out)
{
    verdict *v = e->verdict;
    v->now.kernel[0] = '\0';
    e->watch = (watch){.verdict = v, .without_avx2 = on->without_avx2};
    e->chain.steps[0].filter = watch_begin(&e->watch);
    zones_begin(v, POISONS[repeat]);
    parallel_set_threads(repeat ? e->threads : 1);

    set_alarms(e->options->timeout_seconds);
    const bool ran = run_pipeline(e, on->lane, out);
    set_alarms(0);
    const ending end = ran ? RAN : judge_failure(e, on);
    return zones_fault_count() ? FAILED : end;
}

/* What an output sample holds if only the poison was ever put there. */
static uint32_t poisoned_sample(const examination *e, imf_type type, int repeat)
{
    const uint32_t bits = POISONS[repeat] * 0x01010101u;
    if (type == IMF_F32)
        return bits;
    return e->watch.writes_floats
               ? (uint32_t)imf_round_to(imf_float_from_bits(bits), imf_white(type))
               : bits & (uint32_t)imf_white(type);
}

static bool is_repeatable(examination *e, const result runs[2])
{
    verdict *v = e->verdict;
    difference d;
    if (!results_differ(&runs[0], &runs[1], 0, &d))
        return true;
    const imf_type type = runs[0].image->planes.type;
    if (d.has_pixel && d.stored[0] == poisoned_sample(e, type, 0) &&
        d.stored[1] == poisoned_sample(e, type, 1)) {
        verdict_find(v, FAULT_UNWRITTEN, &d.pixel, "a sample of the output was never written");
        return false;
    }
    if (!results_differ(&runs[0], &runs[1], v->filter->abi.tolerance, &d))
        return true;
    verdict_find(v, FAULT_UNREPEATABLE, d.has_pixel ? &d.pixel : NULL,
                 "two runs differ: %s. It reads memory that was never written or lies outside a "
                 "buffer, or depends on the order of threads",
                 d.text);
    return false;
}

static ending run_twice(examination *e, const rung *on, result *out)
{
    SET_TEXT(e->verdict->now.rung, on->name);
    result runs[2] = {0};
    ending end = run_once(e, on, 0, &runs[0]);
    if (end == RAN)
        end = run_once(e, on, 1, &runs[1]);
    SET_TEXT(e->verdict->now.kernel, e->watch.writer);
    if (end == RAN && !is_repeatable(e, runs))
        end = FAILED;
    if (end == RAN || end == FAILED)
        verdict_add_rung(e->verdict, on->name);
    result_free(&runs[1]);
    *out = runs[0];
    return end;
}

/* Each rung is held to the first that runs. */
static ending run_on_each_rung(examination *e)
{
    const rung *first = NULL;
    result expected = {0};
    ending end = UNTRIED;
    for (const rung *on = e->rungs; on < e->rungs + e->rung_count; on++) {
        result got;
        difference d;
        end = run_twice(e, on, &got);
        if (end == RAN && !first) {
            first = on;
            expected = got;
            continue;
        }
        if (end == RAN && results_differ(&expected, &got, e->verdict->filter->abi.tolerance, &d))
            verdict_find(e->verdict, FAULT_RUNGS_DIFFER, d.has_pixel ? &d.pixel : NULL,
                         "%s and %s differ by more than the filter's tolerance: %s", first->name,
                         on->name, d.text);
        if (end == REFUSED && first)
            verdict_find(e->verdict, FAULT_RUNGS_DIFFER, NULL, "it runs on %s, but on %s: %s",
                         first->name, on->name, bare_message(e));
        result_free(&got);
        if ((end != RAN && end != UNTRIED) || e->too_slow == e->params)
            break;
    }
    result_free(&expected);
    return first && end == UNTRIED ? RAN : end;
}

/* The filter may have been named by a path, or be hidden, so it gets a registry of its own. */
static bool parse_params(examination *e, arena *memory)
{
    verdict *v = e->verdict;
    plugin alone = {.filters = (filter *)v->filter, .filter_count = 1};
    const char **words = arena_alloc(memory, v->filter->abi.param_count + 1, sizeof *words);
    if (!words)
        return fail_memory(&e->err);
    int count = 0;
    words[count++] = v->filter->abi.name;
    for (const char **params = e->params; *params; params++) {
        text_append(v->now.params, sizeof v->now.params, "%s%s", count > 1 ? " " : "", *params);
        words[count++] = *params;
    }
    set_alarms(e->options->timeout_seconds);
    const bool parsed =
        chain_parse(&e->chain, &(registry){.plugins = &alone}, words, count, count, &e->err);
    set_alarms(0);
    return parsed;
}

static ending run_specimen(examination *e, arena *memory)
{
    scene *now = &e->verdict->now;
    *now = (scene){0};
    specimen_describe(&e->specimen, now->image, sizeof now->image);
    e->watch = (watch){0};
    e->chain = (chain){0};
    e->input = specimen_draw(&e->specimen);
    if (!e->input)
        return TOO_COSTLY;
    const ending end = parse_params(e, memory) ? run_on_each_rung(e) : judge_failure(e, NULL);
    chain_free(&e->chain);
    memory_image_free(e->input);
    return end;
}

static ending run_within_means(examination *e, const char **params, specimen image, arena *memory)
{
    if (params == e->too_slow)
        return UNTRIED;
    e->params = params;
    e->specimen = image;
    ending end;
    while ((end = run_specimen(e, memory)) == TOO_COSTLY && !is_one_pixel(&e->specimen)) {
        e->specimen.width = (e->specimen.width + 1) / 2;
        e->specimen.height = (e->specimen.height + 1) / 2;
    }
    if (end == TOO_COSTLY)
        leave_untried(e, "it takes too much time or memory, even for one pixel");
    if (end == RAN || end == FAILED) {
        e->verdict->cases++;
        e->verdict->shrunk += e->specimen.width < image.width || e->specimen.height < image.height;
    }
    return end;
}

/* A filter may take only stacks, or a choice may not go with the rest of the example. */
static bool is_refused(examination *e, const check_case *c, arena *memory)
{
    specimen stack = c->image;
    stack.trait = SPECIMEN_STACK;
    return run_within_means(e, c->params, c->image, memory) == REFUSED &&
           (c->image.trait != SPECIMEN_PLAIN ||
            run_within_means(e, c->params, stack, memory) == REFUSED) &&
           (!c->fewer_params || run_within_means(e, c->fewer_params, c->image, memory) == REFUSED);
}

static void run_cases(examination *e, const check_case *cases, arena *memory)
{
    verdict *v = e->verdict;
    error first_refusal = {0};
    for (const check_case *c = cases; c && !e->gpu_is_lost; c = c->next) {
        const double start = clock_ms();
        const bool refused = is_refused(e, c, memory);
        if (refused && v->refused++ == 0)
            first_refusal = e->err;
        if (e->options->verbose)
            text_print(stderr, "%s%s%s on %s: %s, %.0f ms", v->filter->abi.name,
                       *v->now.params ? " " : "", v->now.params, v->now.image,
                       refused ? e->err.message : "done", clock_ms() - start);
    }
    if (v->cases == 0 && v->refused > 0)
        verdict_add_untried(v, "every case", first_refusal.message);
}

bool examine(rig *r, const check_options *options, verdict *v, error *err)
{
    examination e = {.options = options, .verdict = v};
    e.threads = options->threads ? options->threads : USUAL_THREADS;
    e.rung_count = rig_find_rungs(r, v, e.rungs);
    arena memory = {0};
    check_case *cases = cases_for(v, &memory);
    run_cases(&e, cases, &memory);
    arena_free(&memory);
    return cases || fail_memory(err);
}
