#include "check/check_filter.h"

#include "base/clock.h"
#include "base/text.h"
#include "check/cases.h"
#include "check/checker.h"

/* A filter's plan may be far off, so the time that its runs really take also shrinks images. */
enum { SLOW_RUN_MS = 25, VERY_SLOW_RUN_MS = 250, SMALL_IMAGE_PIXELS = 256 };

static bool is_repeatable(checker *c, const run_result runs[2])
{
    verdict *v = c->verdict;
    difference d;
    if (!results_differ(&runs[0], &runs[1], 0, &d))
        return true;
    const imf_type type = runs[0].image->planes.type;
    if (d.has_pixel && d.stored[0] == checker_poisoned_sample(c, type, 0) &&
        d.stored[1] == checker_poisoned_sample(c, type, 1)) {
        verdict_find(v, FAULT_UNWRITTEN, &d.pixel, "a sample of the output was never written");
        return false;
    }
    if (!results_differ(&runs[0], &runs[1], v->filter->abi.tolerance, &d))
        return true;
    const bool is_stack = imf_slice_count(&c->input.info.shape) > 1;
    verdict_find(v, FAULT_UNREPEATABLE, d.has_pixel ? &d.pixel : NULL,
                 "two runs differ: %s. It reads memory that was never written or lies outside a "
                 "buffer, or depends on the order of threads%s%s",
                 d.text, is_stack ? ", or on how many slices it is given at once" : "",
                 v->filter->abi.scan ? ", or its scan() does not start afresh at the first slice"
                                     : "");
    return false;
}

static outcome run_twice(checker *c, const rung *on, run_result *out)
{
    SET_TEXT(c->verdict->now.rung, on->name);
    run_result runs[2] = {0};
    outcome end = checker_run(c, on, 0, &runs[0]);
    if (end == RAN)
        end = checker_run(c, on, 1, &runs[1]);
    SET_TEXT(c->verdict->now.kernel, c->wrapper.writer);
    if (end == RAN && !is_repeatable(c, runs))
        end = FAILED;
    if (end == RAN || end == FAILED)
        verdict_add_rung(c->verdict, on->name);
    run_result_free(&runs[1]);
    *out = runs[0];
    return end;
}

/* Compares each rung's result with that of the first rung that runs. */
static outcome run_on_each_rung(checker *c)
{
    const rung *first = NULL;
    run_result expected = {0};
    outcome end = UNTRIED;
    for (const rung *on = c->rungs; on < c->rungs + c->rung_count; on++) {
        run_result got;
        difference d;
        end = run_twice(c, on, &got);
        if (end == RAN && !first) {
            first = on;
            expected = got;
            continue;
        }
        if (end == RAN && results_differ(&expected, &got, c->verdict->filter->abi.tolerance, &d))
            verdict_find(c->verdict, FAULT_RUNGS_DIFFER, d.has_pixel ? &d.pixel : NULL,
                         "%s and %s differ by more than the filter's tolerance: %s", first->name,
                         on->name, d.text);
        if (end == REFUSED && first)
            verdict_find(c->verdict, FAULT_RUNGS_DIFFER, NULL, "it runs on %s, but on %s: %s",
                         first->name, on->name, c->err.message);
        run_result_free(&got);
        if ((end != RAN && end != UNTRIED) || c->too_slow == c->params)
            break;
    }
    run_result_free(&expected);
    return first && end == UNTRIED ? RAN : end;
}

static outcome run_case(checker *c, arena *memory)
{
    outcome end = checker_open_case(c, memory);
    if (end == RAN)
        end = run_on_each_rung(c);
    checker_close_case(c);
    return end;
}

static void halve(test_image *s)
{
    s->width = (s->width + 1) / 2;
    s->height = (s->height + 1) / 2;
}

static void limit_later_cases(checker *c)
{
    const int pixel_count = test_image_pixels(&c->image);
    if (pixel_count <= SMALL_IMAGE_PIXELS && c->slowest_ms > VERY_SLOW_RUN_MS) {
        checker_leave_untried(c,
                              "it is slow even on a small image, so further images were left out");
        c->too_slow = c->params;
    } else if (pixel_count > SMALL_IMAGE_PIXELS && c->slowest_ms > SLOW_RUN_MS) {
        c->most_pixels =
            pixel_count / 3 > SMALL_IMAGE_PIXELS ? pixel_count / 3 : SMALL_IMAGE_PIXELS;
    }
}

static outcome run_shrinking(checker *c, const char **params, test_image image, arena *memory)
{
    if (params == c->too_slow)
        return UNTRIED;
    c->params = params;
    c->image = image;
    while (c->most_pixels && test_image_pixels(&c->image) > c->most_pixels)
        halve(&c->image);
    outcome end;
    while ((end = run_case(c, memory)) == TOO_COSTLY && test_image_pixels(&c->image) > 1)
        halve(&c->image);
    if (end == TOO_COSTLY) {
        char why[256] = "";
        text_append(why, sizeof why, "it takes too much time or memory, even on %s",
                    c->verdict->now.image);
        checker_leave_untried(c, why);
    }
    if (end == RAN || end == FAILED) {
        limit_later_cases(c);
        c->reads_other_slices |= c->wrapper.reads_other_slices;
        c->verdict->cases++;
        c->verdict->shrunk += test_image_pixels(&c->image) < test_image_pixels(&image);
    }
    return end;
}

/* A filter may take only stacks or hyperstacks, or a choice may not go with the rest of the
 * example. So a case counts as refused only once those have been tried too. */
static bool is_refused(checker *c, const check_case *given, arena *memory)
{
    test_image image = given->image, other = image;
    if (image.feature == FEATURE_NONE && c->reads_other_slices)
        image.feature = FEATURE_STACK;
    if (run_shrinking(c, given->params, image, memory) != REFUSED)
        return false;

    static const image_feature others[] = {FEATURE_NONE, FEATURE_STACK, FEATURE_HYPERSTACK};
    for (size_t i = 0; given->image.feature == FEATURE_NONE && i < COUNT_OF(others); i++) {
        other.feature = others[i];
        const bool is_new = other.feature != image.feature && test_image_exists(&other);
        if (is_new && run_shrinking(c, given->params, other, memory) != REFUSED)
            return false;
    }
    return !given->fewer_params || run_shrinking(c, given->fewer_params, image, memory) == REFUSED;
}

static void run_cases(checker *c, const check_case *cases, arena *memory)
{
    verdict *v = c->verdict;
    error first_refusal = {0};
    for (const check_case *each = cases; each && !c->gpu_is_lost; each = each->next) {
        const double start = clock_ms();
        const bool refused = is_refused(c, each, memory);
        if (refused && v->refused++ == 0)
            first_refusal = c->err;
        if (c->options->verbose)
            text_print(stderr, "%s%s%s on %s: %s, %.0f ms", v->filter->abi.name,
                       *v->now.params ? " " : "", v->now.params, v->now.image,
                       refused ? c->err.message : "done", clock_ms() - start);
    }
    if (v->cases == 0 && v->refused > 0)
        verdict_add_untried(v, "every case", first_refusal.message);
}

bool check_filter(rung_devices *r, const check_options *options, verdict *v, error *err)
{
    if (v->filter->plugin->is_built_in) {
        verdict_add_untried(v, "every case", "it is a step of the host's, and filters nothing");
        return true;
    }
    checker c = {.options = options, .verdict = v};
    c.rung_count = rung_devices_find_rungs(r, v, c.rungs);
    arena memory = {0};
    const check_case *cases = cases_for(v, &memory);
    run_cases(&c, cases, &memory);
    arena_free(&memory);
    if (!cases)
        return fail_memory(err);
    return true;
}
