#include "device/ladder.h"
#include "support/suite.h"

#define PACKAGE "sm_50 sm_60 sm_70 sm_80 sm_90 sm_100 sm_120 compute_50 source"

typedef struct ladder_case {
    int architecture;
    const char *modules;
    const char *chosen; /* NULL for none */
    const char *broken; /* the modules that fail to load */
    int32_t only;
    bool integrated;
} ladder_case;

static const ladder_case cases[] = {
    {50, PACKAGE, .chosen = "cubin:sm_50"},
    {52, PACKAGE, .chosen = "cubin:sm_50"},
    {61, PACKAGE, .chosen = "cubin:sm_60"},
    {70, PACKAGE, .chosen = "cubin:sm_70"},
    {75, PACKAGE, .chosen = "cubin:sm_70"},
    {86, PACKAGE, .chosen = "cubin:sm_80"},
    {89, PACKAGE, .chosen = "cubin:sm_80"},
    {90, PACKAGE, .chosen = "cubin:sm_90"},
    {103, PACKAGE, .chosen = "cubin:sm_100"},
    {110, PACKAGE, .chosen = "ptx:compute_50"},
    {120, PACKAGE, .chosen = "cubin:sm_120"},
    {130, PACKAGE, .chosen = "ptx:compute_50"},
    {87, PACKAGE, .chosen = "ptx:compute_50", .integrated = true},
    {87, "sm_80 sm_87", .chosen = "cubin:sm_87", .integrated = true},
    {86, "sm_80 sm_89 sm_86", .chosen = "cubin:sm_86"},
    {80, "sm_86 compute_75", .chosen = "ptx:compute_75"},
    {90, "sm_90 sm_90a", .chosen = "cubin:sm_90a"},
    {103, "sm_100a sm_100f", .chosen = "cubin:sm_100f"},
    {120, "sm_100f compute_100f compute_90a compute_80", .chosen = "ptx:compute_80"},
    {90, "compute_50 compute_100 compute_80", .chosen = "ptx:compute_80"},
    {61, "sm_75 compute_75 source", .chosen = "source"},
    {61, "sm_75 compute_75", .chosen = NULL},
    {90, "sm_ninety sm_90z", .chosen = NULL},
    {90, PACKAGE, .chosen = "ptx:compute_50", .broken = "cubin:sm_90"},
    {90, PACKAGE, .chosen = "source", .broken = "cubin:sm_90 ptx:compute_50"},
    {90, PACKAGE, .chosen = NULL, .broken = "cubin:sm_90 ptx:compute_50 source"},
    {90, PACKAGE, .chosen = "ptx:compute_50", .only = IMF_MODULE_PTX},
    {90, PACKAGE, .chosen = "source", .only = IMF_MODULE_SOURCE},
    {110, PACKAGE, .chosen = NULL, .only = IMF_MODULE_CUBIN},
};

static char targets[256];
static imf_module modules[LADDER_MAX_MODULES];
static const imf_module *module_table[LADDER_MAX_MODULES];
static int loads;

static program program_with(const char *list)
{
    program p = {.name = "test.so", .modules = module_table};
    snprintf(targets, sizeof targets, "%s", list);
    for (char *rest = targets; rest; p.module_count++) {
        const char *target = strsep(&rest, " ");
        imf_module *m = &modules[p.module_count];
        *m = (imf_module){.kind = target[0] == 'c' ? IMF_MODULE_PTX : IMF_MODULE_CUBIN,
                          .target = target};
        if (strcmp(target, "source") == 0)
            *m = (imf_module){.kind = IMF_MODULE_SOURCE};
        module_table[p.module_count] = m;
    }
    return p;
}

static bool load_unless_broken(void *broken, const imf_module *module, error *err)
{
    loads++;
    return !(broken && strstr(broken, module_label_of(module).text)) ||
           fail(err, IMF_ERR_DEVICE, "the driver refused it");
}

START_TEST(takes_the_best_module_that_loads)
{
    const ladder_case *c = &cases[_i];
    const program p = program_with(c->modules);
    const gpu_facts gpu = {
        .major = c->architecture / 10, .minor = c->architecture % 10, .integrated = c->integrated};
    static ladder l;
    loads = 0;
    ladder_climb(&l, &p, &gpu, c->only, load_unless_broken, (void *)c->broken);

    const module_label label = l.chosen ? module_label_of(l.chosen) : (module_label){""};
    ck_assert_str_eq(label.text, c->chosen ? c->chosen : "");
    if (!c->broken) /* trying a module that cannot fit takes the driver tens of milliseconds */
        ck_assert_int_eq(loads, c->chosen != NULL);
    for (int i = 0; i < l.passed_count; i++)
        ck_assert_str_ne(l.passed[i].reason, "");
}

START_TEST(gives_every_reason_when_nothing_loads)
{
    const program p = program_with("sm_80 sm_120 compute_75");
    const device h100 = {.name = "cuda:0", .gpu = {.major = 9}};
    static ladder l;
    error err;
    ladder_climb(&l, &p, &h100.gpu, 0, load_unless_broken, "ptx:compute_75");
    ladder_fail(&l, &p, &h100, &err);
    ck_assert_str_eq(err.message, "test.so has no code that cuda:0 (sm_90) can run; "
                                  "cubin:sm_120: it is for a newer GPU; "
                                  "cubin:sm_80: it is for an older family of GPUs; "
                                  "ptx:compute_75: the driver refused it");
}

START_TEST(passes_over_a_kind_from_the_future)
{
    const program p = program_with("sm_90 compute_75");
    modules[0].kind = 99;
    static ladder l;
    ladder_climb(&l, &p, &(gpu_facts){.major = 9}, 0, load_unless_broken, NULL);
    ck_assert_ptr_eq(l.chosen, &modules[1]);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, takes_the_best_module_that_loads, 0, COUNT_OF(cases));
    tcase_add_test(tests, gives_every_reason_when_nothing_loads);
    tcase_add_test(tests, passes_over_a_kind_from_the_future);
}
