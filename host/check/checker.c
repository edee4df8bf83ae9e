#include "check/checker.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "check/guards.h"
#include "files/csv_table.h"
#include "graph/run.h"

#include <imgfilter/kernel.h>

#include <signal.h>
#include <sys/time.h>
#include <time.h>

/* The end of a range can ask for any amount of work. A case that plans more than this is tried on
 * smaller images, down to one pixel; and a run that outlasts CANCEL_AFTER_SECONDS is cancelled. */
enum { MOST_PIXELS = 1 << 20, USUAL_THREADS = 3 };
static const double MOST_WORK_NS = 3e6, MOST_WORK_NS_FOR_ONE_PIXEL = 100e6,
                    CANCEL_AFTER_SECONDS = 5;

/* Fresh memory is filled with one of these bytes. As floats, one is far above white and one below
 * 0. */
static const uint8_t POISONS[2] = {0x4b, 0xd2};

static atomic_bool is_overdue;

static void on_alarm(int number)
{
    is_overdue = true;
    signal(number, SIG_DFL);
}

static struct timeval timeval_of(double seconds)
{
    return (struct timeval){(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
}

/* The first alarm cancels the run, and the second ends a process that took no notice. */
static void set_alarms(double timeout)
{
    const double cancel_after = fmin(CANCEL_AFTER_SECONDS, timeout / 2);
    is_overdue = false;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL,
              &(struct itimerval){timeval_of(timeout - cancel_after), timeval_of(cancel_after)},
              NULL);
}

static bool collect(checker *c, run *r, run_result *out)
{
    text_buffer table = {0};
    out->image = memory_image_new(run_image(r, 0));
    if (!out->image)
        return fail_memory(&c->err);
    const csv_layout layout = {.chain = &c->chain};
    const bool has_table = c->chain.table_step >= 0;
    if (has_table) {
        if (!text_buffer_open(&table, &c->err))
            return false;
        csv_put_header(table.out, &layout);
    }

    csv_rows rows = csv_rows_begin(table.out, &layout, "", (variant){0});
    const run_output outputs[] = {{.image = &out->image->sink},
                                  {.is_table = true, .table = &rows.sink}};
    const bool ran = run_execute(r, outputs, has_table ? 2 : 1, &c->err);
    const bool closed = text_buffer_close(&table, &c->err);
    out->table = table.text;
    return ran && closed;
}

static bool check_cost(checker *c, const run *r)
{
    const imf_image *out = &run_image(r, 0)->shape;
    const double out_pixels = (double)out->width * out->height * imf_slice_count(out);
    const double most_work =
        test_image_pixels(&c->image) == 1 ? MOST_WORK_NS_FOR_ONE_PIXEL : MOST_WORK_NS;
    if (c->wrapper.work <= most_work && out_pixels <= MOST_PIXELS)
        return true;
    return fail(&c->err, IMF_ERR_MEMORY, "too costly");
}

/* Many cases are refused or too costly, so drawing waits for the plan. `start` is moved on by the
 * time that it takes, which is not the filter's. */
static bool draw_input(checker *c, clock_t *start)
{
    if (c->pixels)
        return true;
    const clock_t before = clock();
    c->pixels = test_image_draw(&c->image);
    *start += clock() - before;
    if (!c->pixels)
        return fail_memory(&c->err);
    return true;
}

static bool run_filter(checker *c, queues *q, int repeat, clock_t *start, run_result *out)
{
    run_options options = {.read.max_pixels = INT64_MAX,
                           .one_slice_at_a_time = true,
                           .most_slices_per_call = repeat ? 0 : 1,
                           .cancel = &is_overdue};
    selection selected = {0};
    if (test_image_has_selection(&c->image)) {
        if (!test_image_select(&c->image, q, &selected, &c->err))
            return false;
        options.selection = &selected;
    }
    run *r = run_open(&c->chain, &c->input, q, &options, &c->err);
    bool ok = false;
    if (r && run_plan(r, 0, &c->err) && check_cost(c, r) && draw_input(c, start))
        ok = collect(c, r, out);
    run_close(r);
    selection_close(&selected);
    return ok;
}

/* A run puts the names of the image and the filter first. */
static void drop_names(checker *c)
{
    char *message = c->err.message;
    const char *const names[] = {c->input.name, c->verdict->filter->abi.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i]);
        if (strncmp(message, names[i], length) == 0 && strncmp(message + length, ": ", 2) == 0)
            memmove(message, message + length + 2, strlen(message + length + 2) + 1);
    }
}

void checker_leave_untried(checker *c, const char *why)
{
    const situation *now = &c->verdict->now;
    verdict_add_untried(c->verdict, *now->params ? now->params : now->image, why);
}

static outcome classify_failure(checker *c, const rung *on)
{
    drop_names(c);
    switch (c->err.status) {
    case IMF_ERR_USAGE:
        return REFUSED;
    case IMF_ERR_MEMORY:
        return TOO_COSTLY;
    case IMF_ERR_CANCELLED:
        checker_leave_untried(c, "it takes too long");
        c->too_slow = c->params;
        return UNTRIED;
    case IMF_ERR_READ:
        checker_leave_untried(c, c->err.message);
        return UNTRIED;
    case IMF_ERR_DEVICE:
        verdict_add_untried(c->verdict, on && on->queues->gpu.device ? on->name : "cpu",
                            c->err.message);
        return UNTRIED;
    default:
        c->gpu_is_lost = on && queues_gpu_is_lost(on->queues);
        verdict_find(c->verdict,
                     c->gpu_is_lost             ? FAULT_CRASH
                     : c->wrapper.launch_failed ? FAULT_LAUNCH
                                                : FAULT_ERROR,
                     NULL, "%s", c->err.message);
        return FAILED;
    }
}

/* The mock GPU costs a process, so a case gets it only if it differs in kind from those before. A
 * real GPU shows the same fault as a crash. */
static bool is_due_on_mock_gpu(checker *c)
{
    const bool has_gpu = c->rungs[c->rung_count - 1].queues->gpu.device != NULL;
    const uint32_t feature = 1u << c->image.feature;
    const bool is_new = c->params != c->mocked_params || !(c->mocked_types & c->image.type) ||
                        !(c->mocked_features & feature);
    c->mocked_params = c->params;
    c->mocked_types |= c->image.type;
    c->mocked_features |= feature;
    return is_new && !has_gpu && c->verdict->filter->plugin->program.module_count > 0;
}

outcome checker_run(checker *c, const rung *on, int repeat, run_result *out)
{
    verdict *v = c->verdict;
    v->now.kernel[0] = '\0';
    c->wrapper = (wrapper){.verdict = v,
                           .without_avx2 = on->without_avx2,
                           .restarts_scan = repeat == 1,
                           .wants_mock_gpu = is_due_on_mock_gpu(c)};
    c->chain.steps[0].filter = wrapper_begin(&c->wrapper);
    guards_begin(v, POISONS[repeat]);
    const int threads = c->options->threads ? c->options->threads : USUAL_THREADS;
    parallel_set_threads(repeat ? threads : 1);

    clock_t start = clock();
    set_alarms(c->options->timeout_seconds);
    const bool ran = run_filter(c, on->queues, repeat, &start, out);
    set_alarms(0);
    if (!on->queues->gpu.device)
        c->slowest_ms = fmax(c->slowest_ms, 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    const outcome end = ran ? RAN : classify_failure(c, on);
    return guards_fault_count() ? FAILED : end;
}

uint32_t checker_poisoned_sample(const checker *c, imf_type type, int repeat)
{
    const uint32_t bits = POISONS[repeat] * 0x01010101u;
    if (type == IMF_F32)
        return bits;
    return c->wrapper.writes_floats
               ? (uint32_t)imf_round_to(imf_float_from_bits(bits), imf_white(type))
               : bits & (uint32_t)imf_white(type);
}

/* The filter may have been named by a path, or be hidden, so it gets a registry of its own. */
static bool parse_params(checker *c, arena *memory)
{
    verdict *v = c->verdict;
    plugin alone = {.filters = (filter *)v->filter, .filter_count = 1};
    const char **words = arena_alloc(memory, v->filter->abi.param_count + 1, sizeof *words);
    if (!words)
        return fail_memory(&c->err);
    int count = 0;
    words[count++] = v->filter->abi.name;
    for (const char **params = c->params; *params; params++) {
        text_append(v->now.params, sizeof v->now.params, "%s%s", count > 1 ? " " : "", *params);
        words[count++] = *params;
    }
    set_alarms(c->options->timeout_seconds);
    const bool parsed = chain_parse(&c->chain, &(registry){.plugins = &alone},
                                    &(chain_words){.words = words, .count = count}, &c->err);
    set_alarms(0);
    return parsed;
}

static bool read_input(image_source *input, int32_t index, const slice *into, error *err)
{
    const checker *c = (checker *)((char *)input - offsetof(checker, input));
    return c->pixels->source.read(&c->pixels->source, index, into, err);
}

outcome checker_open_case(checker *c, arena *memory)
{
    situation *now = &c->verdict->now;
    *now = (situation){0};
    test_image_describe(&c->image, now->image, sizeof now->image);
    c->wrapper = (wrapper){0};
    c->chain = (chain){0};
    c->slowest_ms = 0;
    c->input =
        (image_source){.info = test_image_info(&c->image), .name = "image", .read = read_input};
    c->pixels = NULL;
    if (!parse_params(c, memory))
        return classify_failure(c, NULL);
    return RAN;
}

void checker_close_case(checker *c)
{
    chain_free(&c->chain);
    memory_image_free(c->pixels);
}
