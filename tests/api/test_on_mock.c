/* What the library does to its caller's CUDA state, seen through the mock of the CUDA Runtime. */
#include "array/part.h"
#include "host/mock_cuda.h"
#include "support/suite.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static imgfilter_context *library;
static imgfilter_chain *idle;
static error err;
static int callers_stream;

/* The only kernel that the idle chain launches is array_write_rows. */
static void open_library(void)
{
    unsetenv("IMGFILTER_NO_POOL");
    mock = (mock_cuda){.card_count = 3,
                       .parameter_sizes = {sizeof(imf_tile), sizeof(array_part), sizeof(imf_src)}};
    for (int i = 0; i < mock.card_count; i++)
        mock.cards[i] =
            (mock_card){.multiprocessors = 10, .double_slowdown = 2, .shared_bytes = 48 << 10};
    library = imgfilter_context_new(NULL, &err);
    idle = imgfilter_chain_parse(library, "use image=@input", &err);
    assert_ok(idle, err);
}

static void close_library(void)
{
    imgfilter_chain_free(idle);
    imgfilter_context_free(library);
    ck_assert(mock.live_allocations == 0 && mock.live_events == 0);
}

/* The mock's kernels read nothing, so every row may as well lie past this one. */
static imgfilter_run *new_run(int32_t device_kind, int64_t rows)
{
    static _Alignas(IMF_ROW_ALIGNMENT) uint8_t row[1024];
    const imgfilter_array in = {.struct_size = sizeof in,
                                .data = row,
                                .device = device_kind,
                                .gpu = 1,
                                .type = IMGFILTER_UINT8,
                                .dimensions = 2,
                                .shape = (int64_t[]){rows, sizeof row}};
    const imgfilter_options options = {.struct_size = sizeof options, .stream = &callers_stream};
    imgfilter_run *r = imgfilter_run_new(idle, &options, &err);
    assert_ok(imgfilter_run_set_array(r, NULL, &in, &err), err);
    return r;
}

static const imgfilter_array *pass_through(int32_t device_kind, int64_t rows)
{
    imgfilter_run *r = new_run(device_kind, rows);
    const bool ok = imgfilter_run_execute(r, &err);
    const imgfilter_array *out = ok ? imgfilter_array_ref(imgfilter_run_image(r, NULL)) : NULL;
    imgfilter_run_free(r);
    return out;
}

START_TEST(the_caller_keeps_its_current_device)
{
    const mock_card *callers = _i ? &mock.cards[2] : NULL;
    mock.context = callers;
    imgfilter_set_threads(1); /* the mock has one context for all threads */
    const imgfilter_array *out = pass_through(IMF_DEVICE_CUDA, 1);
    assert_ok(out, err);
    ck_assert(out->gpu == 1 && mock.cards[1].is_started && !mock.cards[0].is_started);
    ck_assert_ptr_eq(mock.context, callers);
    imgfilter_array_unref(out);
    imgfilter_context_trim(library);
    ck_assert_ptr_eq(mock.context, callers);
}

static double check_order(const imf_tile *tile, dim3 grid)
{
    (void)tile, (void)grid;
    const mock_event_call *record = &mock.event_calls[0], *wait = &mock.event_calls[1];
    ck_assert_int_eq(mock.event_call_count, 2);
    ck_assert(!record->is_wait && record->stream == &callers_stream);
    ck_assert(wait->is_wait && wait->event == record->event && wait->stream != &callers_stream);
    mock.host_waits = 0;
    return 0;
}

START_TEST(kernels_follow_the_callers_stream_and_have_ended_on_return)
{
    mock.run_grid = check_order;
    const imgfilter_array *out = pass_through(IMF_DEVICE_CUDA, 1);
    assert_ok(out, err);
    ck_assert(mock.grids == 1 && mock.host_waits > 0 && mock.device_waits == 0);
    imgfilter_array_unref(out);
}

START_TEST(a_started_run_is_waited_for_however_it_ends)
{
    imgfilter_run *r = new_run(IMF_DEVICE_CUDA, 1);
    mock.run_grid = check_order;
    assert_ok(imgfilter_run_start(r, &err), err);
    ck_assert(imgfilter_run_image(r, NULL) && mock.grids == 1 && mock.host_waits == 0);
    if (_i) {
        assert_ok(imgfilter_run_wait(r, &err), err);
        ck_assert(imgfilter_run_image(r, NULL) && mock.host_waits == 1);
    }
    imgfilter_run_free(r);
    ck_assert_int_eq(mock.host_waits, 1);
}

START_TEST(a_failed_wait_names_the_kernel_and_leaves_no_result)
{
    imgfilter_run *r = new_run(IMF_DEVICE_CUDA, 1);
    assert_ok(imgfilter_run_start(r, &err), err);
    mock.has_timed_out = true;
    ck_assert(!imgfilter_run_wait(r, &err) && !imgfilter_run_image(r, NULL));
    ck_assert(err.status == IMF_ERR_DEVICE && strstr(err.message, "kernel array_write_rows"));
    imgfilter_run_free(r);
}

START_TEST(a_result_is_reused_only_after_every_stream_has_been_waited_for)
{
    const imgfilter_array *first = pass_through(IMF_DEVICE_CUDA, 1);
    const imgfilter_array *second = pass_through(IMF_DEVICE_CUDA, 1);
    const void *memory = first->data;
    imgfilter_array_unref(first);
    ck_assert_int_eq(mock.device_waits, 0);
    const imgfilter_array *third = pass_through(IMF_DEVICE_CUDA, 1);
    ck_assert(third->data == memory && mock.device_waits == 1);
    imgfilter_array_unref(second);
    imgfilter_array_unref(third);
}

START_TEST(the_pool_leaves_most_of_the_gpu_to_the_caller)
{
    enum { ROWS_OF_A_TENTH = (8 << 20) / 10 };
    imgfilter_array_unref(pass_through(IMF_DEVICE_CUDA, ROWS_OF_A_TENTH));
    ck_assert(err.status == IMF_OK && mock.live_allocations == 0);
    imgfilter_array_unref(pass_through(IMF_DEVICE_CUDA, 1));
    ck_assert_int_eq(mock.live_allocations, 1);
    imgfilter_context_trim(library);
    ck_assert_int_eq(mock.live_allocations, 0);
}

START_TEST(a_child_is_told_that_cuda_cannot_follow)
{
    const imgfilter_array *parents = pass_through(IMF_DEVICE_CUDA, 1);
    if (fork() == 0) {
        imgfilter_array_unref(parents);
        const bool is_told = !pass_through(IMF_DEVICE_CUDA, 1) && err.status == IMF_ERR_DEVICE &&
                             strstr(err.message, "CUDA cannot follow a fork");
        _exit(is_told && pass_through(IMF_DEVICE_CPU, 1) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    ck_assert(wait(&status) > 0 && status == 0);
    imgfilter_array_unref(parents);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_library, close_library);
    tcase_add_loop_test(tests, the_caller_keeps_its_current_device, 0, 2);
    tcase_add_test(tests, kernels_follow_the_callers_stream_and_have_ended_on_return);
    tcase_add_loop_test(tests, a_started_run_is_waited_for_however_it_ends, 0, 2);
    tcase_add_test(tests, a_failed_wait_names_the_kernel_and_leaves_no_result);
    tcase_add_test(tests, a_result_is_reused_only_after_every_stream_has_been_waited_for);
    tcase_add_test(tests, the_pool_leaves_most_of_the_gpu_to_the_caller);
    tcase_add_test(tests, a_child_is_told_that_cuda_cannot_follow);
}
