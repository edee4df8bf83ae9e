/* The CUDA back end on cards that are not at hand, through a mock of the CUDA Runtime. */
#include "base/log.h"
#include "device/cpu/cpu.h"
#include "device/gpu.h"
#include "device/launch.h"
#include "host/mock_cuda.h"
#include "image/planes.h"
#include "support/suite.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TILE_SIDE = 16 };

static const imf_kernel_param one_int[] = {{"int n", IMF_ARG_INTEGER, sizeof(int)}};
#define TUNED(kernel_name)                                                                         \
    &(const imf_kernel)                                                                            \
    {                                                                                              \
        .style = IMF_STYLE_TUNED, .name = (kernel_name), .params = one_int, .param_count = 1,      \
        .block = {32, 1}, .tile = {                                                                \
            TILE_SIDE,                                                                             \
            TILE_SIDE                                                                              \
        }                                                                                          \
    }
static const imf_kernel *const kernels[] = {TUNED("small"), TUNED("large"), TUNED("large_too"),
                                            TUNED("absent")};

static char ptx[300000];
static imf_module module = {.kind = IMF_MODULE_PTX, .target = "compute_50", .data = ptx};
static const imf_module *const modules[] = {&module, NULL};
static program code;

static device *gpu;
static queue q;
static error err;

/* The large kernels have `instructions` each, and braces that do not end them. */
static void write_ptx(const char *variables, int instructions)
{
    char *at =
        stpcpy(stpcpy(ptx, ".version 8.0\n.global .align 1 .b8 imf_arity_small[1];\n"), variables);
    for (int i = 0; i < 2; i++) {
        at += sprintf(at, ".visible .entry %s(\n)\n{\n\t// }\n\t{\n}\n", i ? "large" : "large_too");
        for (int n = 0; n < instructions; n++)
            at = stpcpy(at, "\tnop;\n");
        at = stpcpy(at, "}\n");
    }
    at = stpcpy(at, ".func helper()\n{\n}\n.visible .entry small(\n)\n{\n\tret;\n}\n");
    module.size = (uint64_t)(at - ptx);
}

static void set_up_cards(int count, int abi)
{
    mock = (mock_cuda){.card_count = count, .parameter_sizes = {sizeof(imf_tile), sizeof(int)}};
    for (int i = 0; i < count; i++)
        mock.cards[i] = (mock_card){.multiprocessors = 10,
                                    .double_slowdown = 32,
                                    .free_memory = (size_t)(i + 1) << 30,
                                    .shared_bytes = 48 << 10};
    write_ptx("", 1);
    code = program_of(&(imf_plugin){.abi = abi,
                                    .kernels = kernels,
                                    .kernels_end = kernels + COUNT_OF(kernels),
                                    .modules = modules},
                      "mock.so");
    ck_assert_int_eq(gpu_look().count, count);
}

static void open_gpu(gpu_options options)
{
    gpu = gpu_open(&options, &err);
    assert_ok(gpu, err);
    assert_ok(queue_open(&q, gpu, &err), err);
}

static void close_gpu(void)
{
    queue_close(&q);
    gpu->ops->close(gpu);
    ck_assert(mock.live_events == 0 && mock.live_allocations == 0 && mock.unloads == mock.loads);
}

static bool run(const char *kernel, imf_extent extent)
{
    launch l = {.filter = "mock", .program = &code};
    const imf_arg argument = {&(int){0}, IMF_ARG_INTEGER, sizeof(int)};
    assert_ok(launch_check(&l, kernel, &extent, &argument, 1, NULL, NULL, &err), err);
    return gpu->ops->launch(&q, &l, &err);
}

static bool run_once(const char *kernel)
{
    return run(kernel, imf_over_size(1, 1, 1));
}

START_TEST(a_card_gives_its_size_and_its_free_memory)
{
    set_up_cards(2, IMF_ABI_VERSION);
    open_gpu((gpu_options){.index = 1});
    ck_assert(gpu->gpu.multiprocessors == 10 && gpu->gpu.double_slowdown == 32);
    ck_assert(gpu->gpu.clock_ghz == 1.7 && gpu->gpu.free_memory == 2U << 30);
    ck_assert(!mock.cards[0].is_started);
    close_gpu();
}

START_TEST(a_busy_card_is_passed_over_unless_it_was_named)
{
    set_up_cards(3, IMF_ABI_VERSION);
    mock.cards[0].is_busy = mock.cards[1].is_busy = true;
    ck_assert_ptr_null(gpu_open(&(gpu_options){0}, &err));
    assert_contains(err.message, "cannot start cuda:0: another process has the GPU to itself");

    open_gpu((gpu_options){.passes_over_busy = true});
    ck_assert_str_eq(gpu->name, "cuda:2");
    assert_ok(run_once("small"), err);
    close_gpu();

    mock.cards[2].is_busy = true;
    ck_assert_ptr_null(gpu_open(&(gpu_options){.passes_over_busy = true}, &err));
    assert_contains(err.message, "cannot start any of the 3 GPUs: another process");
}

START_TEST(shared_memory_is_the_larger_of_the_two_figures)
{
    const int opt_in = _i ? 96 << 10 : 0, most = _i ? opt_in : 48 << 10;
    set_up_cards(1, IMF_ABI_VERSION);
    mock.cards[0].opt_in_shared_bytes = opt_in;
    open_gpu((gpu_options){0});
    imf_extent extent = imf_over_size(1, 1, 1);
    extent.shared_bytes = most;
    assert_ok(run("small", extent), err);
    extent.shared_bytes++;
    ck_assert(!run("small", extent) && err.status == IMF_ERR_DEVICE);
    close_gpu();
}

/* Launches. These start at (ORIGIN, ORIGIN), and count how often each block runs. */

enum { ORIGIN = 5 };
static struct {
    int columns, rows, planes;
    double block_ms, late_block_ms; /* in the first and the second half of the blocks */
} shape;
static uint8_t *visits;
static double longest_grid_ms;

static int block_count(void)
{
    return shape.columns * shape.rows * shape.planes;
}

static double visit_blocks(const imf_tile *tile, dim3 grid)
{
    const int column = (tile->x0 - ORIGIN) / TILE_SIDE, row = (tile->y0 - ORIGIN) / TILE_SIDE;
    ck_assert(column + (int)grid.x <= shape.columns && row + (int)grid.y <= shape.rows);
    ck_assert(tile->z + (int)grid.z <= shape.planes);
    double ms = 0;
    for (int z = tile->z; z < tile->z + (int)grid.z; z++)
        for (int y = row; y < row + (int)grid.y; y++)
            for (int x = column; x < column + (int)grid.x; x++) {
                const int index = (z * shape.rows + y) * shape.columns + x;
                visits[index]++;
                ms += index < block_count() / 2 ? shape.block_ms : shape.late_block_ms;
            }
    if (ms > longest_grid_ms)
        longest_grid_ms = ms;
    return ms;
}

static bool run_shape(void)
{
    mock.run_grid = visit_blocks;
    visits = calloc(block_count(), 1);
    const imf_rect area = {ORIGIN, ORIGIN, shape.columns * TILE_SIDE - 3, shape.rows * TILE_SIDE};
    const bool ok = run("small", imf_over_rect(area, shape.planes)) && gpu->ops->wait(&q, &err);
    int wrong = 0;
    for (int i = 0; ok && i < block_count(); i++)
        wrong += visits[i] != 1;
    ck_assert_int_eq(wrong, 0);
    free(visits);
    return ok;
}

static const int shapes[][3] = {{256, 256, 1}, {100000, 1, 1}, {1, 70000, 2},
                                {1, 2, 70000}, {700, 3, 31},   {37, 53, 41}};

static void take_shape(int index, double block_ms, double late_block_ms)
{
    shape.columns = shapes[index][0];
    shape.rows = shapes[index][1];
    shape.planes = shapes[index][2];
    shape.block_ms = block_ms;
    shape.late_block_ms = late_block_ms;
}

START_TEST(without_a_watchdog_only_cudas_limits_split_a_launch)
{
    static const int grids[COUNT_OF(shapes)] = {1, 1, 4, 2, 1, 1};
    set_up_cards(1, IMF_ABI_VERSION);
    open_gpu((gpu_options){0});
    take_shape(_i, 1, 1);
    assert_ok(run_shape(), err);
    ck_assert_int_eq(mock.grids, grids[_i]);
    ck_assert_int_eq(mock.host_waits, 1);
    close_gpu();
}

START_TEST(a_long_launch_stays_well_within_the_watchdog)
{
    set_up_cards(1, IMF_ABI_VERSION);
    mock.cards[0].has_watchdog = true;
    open_gpu((gpu_options){0});
    take_shape(_i, 0.1, 0.8);
    assert_ok(run_shape(), err);
    ck_assert(mock.clock_ms > 10 * MOCK_WATCHDOG_MS && longest_grid_ms < MOCK_WATCHDOG_MS / 2.0);
    close_gpu();
}

START_TEST(a_quick_launch_is_barely_split)
{
    set_up_cards(1, IMF_ABI_VERSION);
    mock.cards[0].has_watchdog = true;
    open_gpu((gpu_options){0});
    take_shape(0, 1e-5, 1e-5);
    assert_ok(run_shape(), err);
    ck_assert_int_eq(mock.grids, 3);
    close_gpu();
}

/* A tuned kernel of ABI 1 is never split, so this one does time out. */
START_TEST(a_timeout_loses_the_gpu_and_is_not_the_filters_fault)
{
    set_up_cards(1, 1);
    mock.cards[0].has_watchdog = true;
    open_gpu((gpu_options){0});
    take_shape(0, 1, 1);
    ck_assert(!run_shape());
    ck_assert_int_eq(err.status, IMF_ERR_DEVICE);
    assert_contains(err.message, "watchdog");
    ck_assert(gpu->lost && gpu->lost_to_watchdog);
    close_gpu();
}

/* Modules */

START_TEST(the_driver_compiles_only_the_kernels_that_run)
{
    set_up_cards(1, IMF_ABI_VERSION);
    write_ptx("", 20000);
    open_gpu((gpu_options){0});
    assert_ok(run_once("small"), err);
    ck_assert_int_eq(mock.loads, 1);
    ck_assert_str_eq(mock.loaded_code[0],
                     ".version 8.0\n.global .align 1 .b8 imf_arity_small[1];\n"
                     ".func helper()\n{\n}\n.visible .entry small(\n)\n{\n\tret;\n}\n");

    assert_ok(run_once("large") && run_once("large"), err);
    ck_assert_int_eq(mock.loads, 2);
    const char *second = mock.loaded_code[1];
    ck_assert(strstr(second, "nop;\n}\n.func helper") && !strstr(second, "large_too"));

    ck_assert(!run_once("absent"));
    assert_contains(err.message, "no kernel 'absent'; it has large_too, large, small");
    close_gpu();
}

static const char *const inseparable[] = {".global .align 4 .u32 counter;\n",
                                          ".visible .global .align 4 .u32 counter = 1;\n",
                                          "\t.section .debug_str\n"};

START_TEST(kernels_that_may_share_a_variable_stay_in_one_module)
{
    set_up_cards(1, IMF_ABI_VERSION);
    write_ptx(inseparable[_i], 20000);
    open_gpu((gpu_options){0});
    assert_ok(run_once("small") && run_once("large"), err);
    ck_assert(mock.loads == 1 && mock.loaded_code[0] == ptx);
    close_gpu();
}

static sem_t notice_given;
static char notice[256];
static int compilations_begun, compilations_ended;

static void take_notice(void *context, log_level level, const char *line)
{
    (void)context, (void)level;
    snprintf(notice, sizeof notice, "%s", line);
    sem_post(&notice_given);
}

static void count_compilations(void *watcher, bool is_compiling)
{
    (void)watcher;
    ++*(is_compiling ? &compilations_begun : &compilations_ended);
}

static void compile_until_the_notice(void)
{
    ck_assert_int_eq(compilations_begun, compilations_ended + 1);
    sem_wait(&notice_given);
    mock.on_load = NULL;
}

START_TEST(a_long_compilation_is_announced_and_watched)
{
    sem_init(&notice_given, 0, 0);
    log_set_for_thread(&(logger){.level = LOG_NOTICE, .write = take_notice});
    set_up_cards(1, IMF_ABI_VERSION);
    write_ptx("", 20000);
    open_gpu((gpu_options){.watch_compiling = count_compilations});
    mock.on_load = compile_until_the_notice;
    assert_ok(run_once("large"), err);
    assert_contains(notice, "compiling the kernels of mock.so for this GPU");
    assert_contains(notice, "sm_86");
    ck_assert(compilations_begun == 2 && compilations_ended == 2);
    close_gpu();
    log_set_for_thread(NULL);
}

/* Inside another program */

START_TEST(the_caller_gets_its_context_back)
{
    set_up_cards(3, IMF_ABI_VERSION);
    const mock_card *callers = _i ? &mock.cards[2] : NULL;
    mock.context = callers;
    open_gpu((gpu_options){.index = 1});
    assert_ok(run_once("small"), err);
    ck_assert_ptr_eq(mock.context, &mock.cards[1]);
    gpu_restore_thread();
    ck_assert(mock.context == callers && !mock.cards[0].is_started);

    mock.context = &mock.cards[0];
    gpu_restore_thread();
    close_gpu();
    gpu_restore_thread();
    ck_assert_ptr_eq(mock.context, &mock.cards[0]);
}

START_TEST(a_queue_is_ordered_with_the_callers_stream_by_events)
{
    set_up_cards(1, IMF_ABI_VERSION);
    open_gpu((gpu_options){0});
    int callers;
    assert_ok(gpu->ops->order(&q, &callers, QUEUE_AFTER_STREAM, &err), err);
    assert_ok(gpu->ops->order(&q, &callers, STREAM_AFTER_QUEUE, &err), err);
    const void *streams[] = {&callers, q.stream, q.stream, &callers};
    ck_assert(mock.event_call_count == 4 && mock.host_waits == 0);
    for (int i = 0; i < 4; i++) {
        const mock_event_call *call = &mock.event_calls[i];
        ck_assert(call->is_wait == i % 2 && call->stream == streams[i]);
        ck_assert_ptr_eq(call->event, mock.event_calls[0].event);
    }
    close_gpu();
}

START_TEST(trimming_frees_what_is_not_in_use)
{
    unsetenv("IMGFILTER_NO_POOL");
    set_up_cards(1, IMF_ABI_VERSION);
    open_gpu((gpu_options){0});
    block *blocks[3];
    for (int i = 0; i < 3; i++)
        blocks[i] = queue_alloc(&q, 1 << 20, &err);
    pool_give(blocks[0]);
    pool_give(blocks[1]);
    pool_trim(&gpu->memory, 1 << 20);
    ck_assert_int_eq(mock.live_allocations, 2);
    pool_trim(&gpu->memory, 0);
    ck_assert_int_eq(mock.live_allocations, 1);
    pool_give(blocks[2]);
    close_gpu();
}

static void count_release(void *count)
{
    ++*(int *)count;
}

START_TEST(foreign_memory_is_released_once_and_never_pooled_or_pinned)
{
    static uint8_t on_host[1 << 20], on_gpu[sizeof on_host];
    set_up_cards(1, IMF_ABI_VERSION);
    open_gpu((gpu_options){.memory_limit = 1000});
    device *cpu = cpu_device_open();
    cpu->memory.generous = true;
    int releases = 0;
    block *source = pool_wrap(&cpu->memory, on_host, sizeof on_host, NULL, NULL, &err);
    block *target = pool_wrap(&gpu->memory, on_gpu, sizeof on_gpu, count_release, &releases, &err);
    assert_ok(source && target, err);

    const imf_buffer layout = planes_layout(IMF_U8, 1024, 1024, 1);
    const imf_buffer from = planes_dense_at(&layout, on_host),
                     to = planes_dense_at(&layout, on_gpu);
    assert_ok(gpu->ops->copy(&q, &to, &from, COPY_TO_DEVICE, source, &err), err);
    ck_assert(mock.pinned_blocks == 0 && mock.host_waits == 1);
    pool_give(source);
    pool_give(target);
    ck_assert(releases == 1 && gpu->memory.spare_bytes == 0 && gpu->memory.used_bytes == 0);
    cpu->ops->close(cpu);
    close_gpu();
}

START_TEST(a_limit_of_addresses_is_not_taken_for_a_full_card)
{
    mock = (mock_cuda){.card_count = 1, .start_error = cudaErrorMemoryAllocation};
    const gpu_survey survey = gpu_look();
    ck_assert(survey.count == 0 && survey.unusable);
    ck_assert_ptr_nonnull(strstr(survey.why_none.message, "ulimit -v"));
}

static bool blames_fork(const error *e)
{
    return e->status == IMF_ERR_DEVICE && strstr(e->message, "CUDA cannot follow a fork");
}

static bool child_is_told_of_the_fork(void)
{
    const gpu_survey survey = gpu_look();
    if (survey.count != 0 || !survey.unusable || !blames_fork(&survey.why_none))
        return false;
    if (queue_alloc(&q, 1, &err) || !blames_fork(&err))
        return false;
    queue_close(&q);
    gpu->ops->close(gpu);
    return mock.host_waits == 0 && mock.unloads == 0;
}

START_TEST(a_forked_child_is_told_that_cuda_cannot_follow)
{
    set_up_cards(1, IMF_ABI_VERSION);
    open_gpu((gpu_options){0});
    assert_ok(run_once("small"), err);
    const pid_t child = fork();
    if (child == 0)
        _exit(child_is_told_of_the_fork() ? EXIT_SUCCESS : EXIT_FAILURE);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    assert_ok(run_once("small"), err);
    close_gpu();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_card_gives_its_size_and_its_free_memory);
    tcase_add_test(tests, a_busy_card_is_passed_over_unless_it_was_named);
    tcase_add_loop_test(tests, shared_memory_is_the_larger_of_the_two_figures, 0, 2);
    tcase_add_loop_test(tests, without_a_watchdog_only_cudas_limits_split_a_launch, 0,
                        COUNT_OF(shapes));
    tcase_add_loop_test(tests, a_long_launch_stays_well_within_the_watchdog, 0, COUNT_OF(shapes));
    tcase_add_test(tests, a_quick_launch_is_barely_split);
    tcase_add_test(tests, a_timeout_loses_the_gpu_and_is_not_the_filters_fault);
    tcase_add_test(tests, the_driver_compiles_only_the_kernels_that_run);
    tcase_add_loop_test(tests, kernels_that_may_share_a_variable_stay_in_one_module, 0,
                        COUNT_OF(inseparable));
    tcase_add_test(tests, a_long_compilation_is_announced_and_watched);
    tcase_add_loop_test(tests, the_caller_gets_its_context_back, 0, 2);
    tcase_add_test(tests, a_queue_is_ordered_with_the_callers_stream_by_events);
    tcase_add_test(tests, trimming_frees_what_is_not_in_use);
    tcase_add_test(tests, foreign_memory_is_released_once_and_never_pooled_or_pinned);
    tcase_add_test(tests, a_limit_of_addresses_is_not_taken_for_a_full_card);
    tcase_add_test(tests, a_forked_child_is_told_that_cuda_cannot_follow);
}
