#include "check/examine.h"

#include "base/clock.h"
#include "base/text.h"
#include "check/cases.h"
#include "check/trial.h"

/* A filter's plan may be far off, so what its runs really take counts too. */
enum { SLOW_RUN_MS = 25, VERY_SLOW_RUN_MS = 250, SMALL_IMAGE_PIXELS = 256 };

static bool is_repeatable(trial *t, const result runs[2])
{
    verdict *v = t->verdict;
    difference d;
    if (!results_differ(&runs[0], &runs[1], 0, &d))
        return true;
    const imf_type type = runs[0].image->planes.type;
    if (d.has_pixel && d.stored[0] == trial_poisoned_sample(t, type, 0) &&
        d.stored[1] == trial_poisoned_sample(t, type, 1)) {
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

static ending run_twice(trial *t, const rung *on, result *out)
{
    SET_TEXT(t->verdict->now.rung, on->name);
    result runs[2] = {0};
    ending end = trial_run(t, on, 0, &runs[0]);
    if (end == RAN)
        end = trial_run(t, on, 1, &runs[1]);
    SET_TEXT(t->verdict->now.kernel, t->watch.writer);
    if (end == RAN && !is_repeatable(t, runs))
        end = FAILED;
    if (end == RAN || end == FAILED)
        verdict_add_rung(t->verdict, on->name);
    result_free(&runs[1]);
    *out = runs[0];
    return end;
}

/* Each rung is held to the first that runs. */
static ending run_on_each_rung(trial *t)
{
    const rung *first = NULL;
    result expected = {0};
    ending end = UNTRIED;
    for (const rung *on = t->rungs; on < t->rungs + t->rung_count; on++) {
        result got;
        difference d;
        end = run_twice(t, on, &got);
        if (end == RAN && !first) {
            first = on;
            expected = got;
            continue;
        }
        if (end == RAN && results_differ(&expected, &got, t->verdict->filter->abi.tolerance, &d))
            verdict_find(t->verdict, FAULT_RUNGS_DIFFER, d.has_pixel ? &d.pixel : NULL,
                         "%s and %s differ by more than the filter's tolerance: %s", first->name,
                         on->name, d.text);
        if (end == REFUSED && first)
            verdict_find(t->verdict, FAULT_RUNGS_DIFFER, NULL, "it runs on %s, but on %s: %s",
                         first->name, on->name, t->err.message);
        result_free(&got);
        if ((end != RAN && end != UNTRIED) || t->too_slow == t->params)
            break;
    }
    result_free(&expected);
    return first && end == UNTRIED ? RAN : end;
}

static ending run_specimen(trial *t, arena *memory)
{
    ending end = trial_open(t, memory);
    if (end == RAN)
        end = run_on_each_rung(t);
    trial_close(t);
    return end;
}

static void halve(specimen *s)
{
    s->width = (s->width + 1) / 2;
    s->height = (s->height + 1) / 2;
}

static void spare_later_cases(trial *t)
{
    const int pixel_count = specimen_pixels(&t->specimen);
    if (pixel_count <= SMALL_IMAGE_PIXELS && t->slowest_ms > VERY_SLOW_RUN_MS) {
        trial_leave_untried(t, "it is slow even on a small image, so further images were left out");
        t->too_slow = t->params;
    } else if (pixel_count > SMALL_IMAGE_PIXELS && t->slowest_ms > SLOW_RUN_MS) {
        t->most_pixels =
            pixel_count / 3 > SMALL_IMAGE_PIXELS ? pixel_count / 3 : SMALL_IMAGE_PIXELS;
    }
}

static ending run_within_means(trial *t, const char **params, specimen image, arena *memory)
{
    if (params == t->too_slow)
        return UNTRIED;
    t->params = params;
    t->specimen = image;
    while (t->most_pixels && specimen_pixels(&t->specimen) > t->most_pixels)
        halve(&t->specimen);
    ending end;
    while ((end = run_specimen(t, memory)) == TOO_COSTLY && specimen_pixels(&t->specimen) > 1)
        halve(&t->specimen);
    if (end == TOO_COSTLY) {
        char why[256] = "";
        text_append(why, sizeof why, "it takes too much time or memory, even on %s",
                    t->verdict->now.image);
        trial_leave_untried(t, why);
    }
    if (end == RAN || end == FAILED) {
        spare_later_cases(t);
        t->verdict->cases++;
        t->verdict->shrunk += specimen_pixels(&t->specimen) < specimen_pixels(&image);
    }
    return end;
}

/* A filter may take only stacks, or a choice may not go with the rest of the example. */
static bool is_refused(trial *t, const check_case *c, arena *memory)
{
    specimen stack = c->image;
    stack.trait = SPECIMEN_STACK;
    return run_within_means(t, c->params, c->image, memory) == REFUSED &&
           (c->image.trait != SPECIMEN_PLAIN ||
            run_within_means(t, c->params, stack, memory) == REFUSED) &&
           (!c->fewer_params || run_within_means(t, c->fewer_params, c->image, memory) == REFUSED);
}

static void run_cases(trial *t, const check_case *cases, arena *memory)
{
    verdict *v = t->verdict;
    error first_refusal = {0};
    for (const check_case *c = cases; c && !t->gpu_is_lost; c = c->next) {
        const double start = clock_ms();
        const bool refused = is_refused(t, c, memory);
        if (refused && v->refused++ == 0)
            first_refusal = t->err;
        if (t->options->verbose)
            text_print(stderr, "%s%s%s on %s: %s, %.0f ms", v->filter->abi.name,
                       *v->now.params ? " " : "", v->now.params, v->now.image,
                       refused ? t->err.message : "done", clock_ms() - start);
    }
    if (v->cases == 0 && v->refused > 0)
        verdict_add_untried(v, "every case", first_refusal.message);
}

bool examine(rig *r, const check_options *options, verdict *v, error *err)
{
    trial t = {.options = options, .verdict = v};
    t.rung_count = rig_find_rungs(r, v, t.rungs);
    arena memory = {0};
    const check_case *cases = cases_for(v, &memory);
    run_cases(&t, cases, &memory);
    arena_free(&memory);
    return cases || fail_memory(err);
}
