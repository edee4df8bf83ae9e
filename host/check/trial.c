#include "check/trial.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "check/zones.h"
#include "files/csv_table.h"
#include "graph/run.h"

#include <imgfilter/kernel.h>

#include <signal.h>
#include <sys/time.h>
#include <time.h>

/* The end of a range can ask for any amount of work. A case that plans more than this is tried on
 * smaller images, down to one pixel; and a run that outlasts our patience is cancelled. */
enum { MOST_PIXELS = 1 << 20, USUAL_THREADS = 3 };
static const double MOST_WORK_NS = 3e6, MOST_WORK_NS_FOR_ONE_PIXEL = 100e6, PATIENCE_SECONDS = 5;

/* As floats, one is far above white and one below 0. */
static const uint8_t POISONS[2] = {0x4b, 0xd2};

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

static bool collect(trial *t, run *r, result *out)
{
    text_buffer table = {0};
    out->image = memory_image_new(run_image(r, 0));
    if (!out->image)
        return fail_memory(&t->err);
    const csv_layout layout = {.chain = &t->chain};
    const bool has_table = t->chain.table_step >= 0;
    if (has_table) {
        if (!text_buffer_open(&table, &t->err))
            return false;
        csv_put_header(table.out, &layout);
    }

    csv_rows rows = csv_rows_begin(table.out, &layout, "", (variant){0});
    const run_output outputs[] = {{.image = &out->image->sink},
                                  {.is_table = true, .table = &rows.sink}};
    const bool ran = run_execute(r, outputs, has_table ? 2 : 1, &t->err);
    const bool closed = text_buffer_close(&table, &t->err);
    out->table = table.text;
    return ran && closed;
}

static bool check_cost(trial *t, const run *r)
{
    const imf_image *out = &run_image(r, 0)->shape;
    const double out_pixels = (double)out->width * out->height * imf_slice_count(out);
    const double most_work =
        specimen_pixels(&t->specimen) == 1 ? MOST_WORK_NS_FOR_ONE_PIXEL : MOST_WORK_NS;
    if (t->watch.work <= most_work && out_pixels <= MOST_PIXELS)
        return true;
    return fail(&t->err, IMF_ERR_MEMORY, "too costly");
}

static bool run_filter(trial *t, queues *q, result *out)
{
    run_options options = {
        .read.max_pixels = INT64_MAX, .one_slice_at_a_time = true, .cancel = &out_of_patience};
    selection selected = {0};
    if (specimen_has_selection(&t->specimen)) {
        if (!specimen_select(&t->specimen, q, &selected, &t->err))
            return false;
        options.selection = &selected;
    }
    run *r = run_open(&t->chain, &t->input->source, q, &options, &t->err);
    const bool ok = r && run_plan(r, 0, &t->err) && check_cost(t, r) && collect(t, r, out);
    run_close(r);
    selection_close(&selected);
    return ok;
}

/* A run puts the names of the image and the filter first. */
static void drop_names(trial *t)
{
    char *message = t->err.message;
    const char *const names[] = {t->input->source.name, t->verdict->filter->abi.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i]);
        if (strncmp(message, names[i], length) == 0 && strncmp(message + length, ": ", 2) == 0)
            memmove(message, message + length + 2, strlen(message + length + 2) + 1);
    }
}

void trial_leave_untried(trial *t, const char *why)
{
    const scene *now = &t->verdict->now;
    verdict_add_untried(t->verdict, *now->params ? now->params : now->image, why);
}

static ending judge_failure(trial *t, const rung *on)
{
    drop_names(t);
    switch (t->err.status) {
    case IMF_ERR_USAGE:
        return REFUSED;
    case IMF_ERR_MEMORY:
        return TOO_COSTLY;
    case IMF_ERR_CANCELLED:
        trial_leave_untried(t, "it takes too long");
        t->too_slow = t->params;
        return UNTRIED;
    case IMF_ERR_READ:
        trial_leave_untried(t, t->err.message);
        return UNTRIED;
    case IMF_ERR_DEVICE:
        verdict_add_untried(t->verdict, on && on->queues->gpu.device ? on->name : "cpu",
                            t->err.message);
        return UNTRIED;
    default:
        t->gpu_is_lost = on && queues_gpu_is_lost(on->queues);
        verdict_find(t->verdict,
                     t->gpu_is_lost           ? FAULT_CRASH
                     : t->watch.launch_failed ? FAULT_LAUNCH
                                              : FAULT_ERROR,
                     NULL, "%s", t->err.message);
        return FAILED;
    }
}

/* A dry run costs a process, so a case gets one only if it differs in kind from those before. A GPU
 * shows the same fault as a crash. */
static bool take_dry_run(trial *t)
{
    const bool has_gpu = t->rungs[t->rung_count - 1].queues->gpu.device != NULL;
    const uint32_t trait = 1u << t->specimen.trait;
    const bool is_new = t->params != t->dry_params || !(t->dry_types & t->specimen.type) ||
                        !(t->dry_traits & trait);
    t->dry_params = t->params;
    t->dry_types |= t->specimen.type;
    t->dry_traits |= trait;
    return is_new && !has_gpu && t->verdict->filter->plugin->program.module_count > 0;
}

ending trial_run(trial *t, const rung *on, int repeat, result *out)
{
    verdict *v = t->verdict;
    v->now.kernel[0] = '\0';
    t->watch =
        (watch){.verdict = v, .without_avx2 = on->without_avx2, .wants_dry_run = take_dry_run(t)};
    t->chain.steps[0].filter = watch_begin(&t->watch);
    zones_begin(v, POISONS[repeat]);
    const int threads = t->options->threads ? t->options->threads : USUAL_THREADS;
    parallel_set_threads(repeat ? threads : 1);

    const clock_t start = clock();
    set_alarms(t->options->timeout_seconds);
    const bool ran = run_filter(t, on->queues, out);
    set_alarms(0);
    if (!on->queues->gpu.device)
        t->slowest_ms = fmax(t->slowest_ms, 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    const ending end = ran ? RAN : judge_failure(t, on);
    return zones_fault_count() ? FAILED : end;
}

uint32_t trial_poisoned_sample(const trial *t, imf_type type, int repeat)
{
    const uint32_t bits = POISONS[repeat] * 0x01010101u;
    if (type == IMF_F32)
        return bits;
    return t->watch.writes_floats
               ? (uint32_t)imf_round_to(imf_float_from_bits(bits), imf_white(type))
               : bits & (uint32_t)imf_white(type);
}

/* The filter may have been named by a path, or be hidden, so it gets a registry of its own. */
static bool parse_params(trial *t, arena *memory)
{
    verdict *v = t->verdict;
    plugin alone = {.filters = (filter *)v->filter, .filter_count = 1};
    const char **words = arena_alloc(memory, v->filter->abi.param_count + 1, sizeof *words);
    if (!words)
        return fail_memory(&t->err);
    int count = 0;
    words[count++] = v->filter->abi.name;
    for (const char **params = t->params; *params; params++) {
        text_append(v->now.params, sizeof v->now.params, "%s%s", count > 1 ? " " : "", *params);
        words[count++] = *params;
    }
    set_alarms(t->options->timeout_seconds);
    const bool parsed = chain_parse(&t->chain, &(registry){.plugins = &alone},
                                    &(chain_words){.words = words, .count = count}, &t->err);
    set_alarms(0);
    return parsed;
}

ending trial_open(trial *t, arena *memory)
{
    scene *now = &t->verdict->now;
    *now = (scene){0};
    specimen_describe(&t->specimen, now->image, sizeof now->image);
    t->watch = (watch){0};
    t->chain = (chain){0};
    t->slowest_ms = 0;
    t->input = specimen_draw(&t->specimen);
    return !t->input ? TOO_COSTLY : parse_params(t, memory) ? RAN : judge_failure(t, NULL);
}

void trial_close(trial *t)
{
    chain_free(&t->chain);
    memory_image_free(t->input);
}
