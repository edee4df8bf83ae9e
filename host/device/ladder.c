#include "device/ladder.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct target {
    int number; /* 90 for sm_90; 0 if the text is no target */
    char suffix;
} target;

const char *module_kind_name(int32_t kind)
{
    static const char *const names[] = {
        [IMF_MODULE_CUBIN] = "cubin", [IMF_MODULE_PTX] = "ptx", [IMF_MODULE_SOURCE] = "source"};
    return (uint32_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

module_label module_label_of(const imf_module *module)
{
    module_label label;
    snprintf(label.text, sizeof label.text, "%s%s%s", module_kind_name(module->kind),
             module->target ? ":" : "", module->target ? module->target : "");
    return label;
}

static target parse_target(const char *text)
{
    const char *digits = text ? strchr(text, '_') : NULL;
    if (!digits)
        return (target){0};
    char *end;
    const long number = strtol(digits + 1, &end, 10);
    const bool known_suffix = !*end || ((*end == 'a' || *end == 'f') && !end[1]);
    return known_suffix && number > 0 && number < 10000 ? (target){(int)number, *end} : (target){0};
}

/* Returns why the module cannot run on the GPU, or NULL if it can. */
static const char *why_unfit(const imf_module *module, const gpu_facts *gpu)
{
    if (module->kind == IMF_MODULE_SOURCE)
        return NULL;
    const target t = parse_target(module->target);
    const int own = gpu->major * 10 + gpu->minor;
    const bool is_cubin = module->kind == IMF_MODULE_CUBIN;
    if (t.number == 0)
        return "its target is not understood";
    if (t.number > own)
        return "it is for a newer GPU";
    if (t.number != own && t.suffix == 'a')
        return "it is for one architecture only";
    if (t.number / 10 != gpu->major && (is_cubin || t.suffix == 'f'))
        return "it is for an older family of GPUs";
    if (t.number != own && is_cubin && gpu->integrated)
        return "an integrated GPU runs only its own cubin";
    return NULL;
}

/* The lowest rank is tried first. Modules go by kind, then by the newest and most specific target.
 */
static int rank(const imf_module *module)
{
    const target t = parse_target(module->target);
    const int specificity = 2 * (t.suffix == 'a') + (t.suffix == 'f');
    return module->kind * 100000 - t.number * 3 - specificity;
}

static int rank_modules(const program *p, const imf_module *ranked[LADDER_MAX_MODULES])
{
    int count = 0;
    for (int i = 0; i < p->module_count && count < LADDER_MAX_MODULES; i++) {
        if (!module_kind_name(p->modules[i]->kind))
            continue;
        int at = count++;
        for (; at > 0 && rank(ranked[at - 1]) > rank(p->modules[i]); at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = p->modules[i];
    }
    return count;
}

void ladder_climb(ladder *out, const program *p, const gpu_facts *gpu, int32_t only,
                  ladder_try_fn *try_module, void *context)
{
    const imf_module *ranked[LADDER_MAX_MODULES];
    const int count = rank_modules(p, ranked);
    out->chosen = NULL;
    out->passed_count = 0;

    for (int i = 0; i < count; i++) {
        error err;
        const char *reason = why_unfit(ranked[i], gpu);
        if (only && ranked[i]->kind != only)
            reason = "another kind of module was asked for";
        if (!reason && try_module(context, ranked[i], &err)) {
            out->chosen = ranked[i];
            return;
        }
        passed_rung *passed = &out->passed[out->passed_count++];
        *passed = (passed_rung){.label = module_label_of(ranked[i])};
        text_append(passed->reason, sizeof passed->reason, "%s", reason ? reason : err.message);
    }
}

bool ladder_fail(const ladder *l, const program *p, const device *d, error *err)
{
    error_set(err, IMF_ERR_DEVICE, "%s has no code that %s (sm_%d%d) can run", p->name, d->name,
              d->gpu.major, d->gpu.minor);
    for (int i = 0; i < l->passed_count; i++)
        text_append(err->message, sizeof err->message, "; %s: %s", l->passed[i].label.text,
                    l->passed[i].reason);
    return false;
}
