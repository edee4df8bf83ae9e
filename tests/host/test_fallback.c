/* Transfers, fallback and faults, on a fake GPU. */
#include "host/fake_gpu.h"
#include "support/chains.h"

static devices both;
static queues own;
static memory_image *picture;

static fake_gpu *start(device_choice choice, size_t memory_limit)
{
    error err;
    const device_options options = {.device = choice, .gpu.memory_limit = memory_limit};
    assert_ok(devices_open(&both, &options, &err), err);
    own = queues_open(&both);
    picture = new_image(IMF_U16, 64, 64, 1);
    fill_with_noise(picture, &(random_state){7});
    return fake_gpu_install(&both);
}

static void stop(void)
{
    memory_image_free(picture);
    queues_close(&own);
    devices_close(&both);
}

static void assert_fails(const char *text, imf_status status, const char *cause)
{
    const chain_result result = try_chain_in(&own, text, picture, NULL);
    ck_assert_int_eq(result.err.status, status);
    assert_contains(result.err.message, cause);
}

START_TEST(a_chain_uploads_once_and_downloads_once)
{
    const fake_gpu *gpu = start(DEVICE_CUDA, 0);
    assert_same_as_on_cpu(&own, "invert + ramp + copy + invert + ramp", picture);
    ck_assert_int_eq(gpu->image_uploads, 1);
    ck_assert_int_eq(gpu->image_downloads, 1);
}

START_TEST(the_download_takes_the_block_that_the_upload_left)
{
    start(DEVICE_CUDA, 0);
    assert_same_as_on_cpu(&own, "invert", picture);
    ck_assert_uint_eq(both.cpu->memory.peak_bytes, (size_t)picture->planes.stride);
}

START_TEST(the_input_comes_back_for_a_later_step_that_falls_to_the_cpu)
{
    start(DEVICE_PREFER_CUDA, 20 << 10);
    assert_same_as_on_cpu(&own, "invert + calculate op=subtract with=@input", picture);
    ck_assert_int_eq(both.notice_count, 1);
}

START_TEST(the_range_is_measured_only_for_a_step_that_reads_it)
{
    const fake_gpu *gpu = start(DEVICE_CUDA, 0);
    assert_same_as_on_cpu(&own, "ramp + invert + ramp", picture);
    ck_assert_int_eq(gpu->extremes_launches, 0);
    assert_same_as_on_cpu(&own, "ramp + invert + ramp + tell-range + tell-range", picture);
    ck_assert_int_eq(gpu->extremes_launches, 1);
}

START_TEST(auto_finishes_on_the_cpu_what_does_not_fit_and_writes_each_row_once)
{
    const fake_gpu *gpu = start(DEVICE_PREFER_CUDA, 64 << 10);
    assert_same_as_on_cpu(&own, "ramp + tell-range + invert", picture);
    ck_assert_int_eq(gpu->image_downloads, 2);
    ck_assert_int_eq(both.notice_count, 1);
}

START_TEST(auto_runs_on_the_cpu_a_plugin_with_no_module_for_the_gpu)
{
    fake_gpu *gpu = start(DEVICE_PREFER_CUDA, 0);
    gpu->has_no_module = true;
    assert_same_as_on_cpu(&own, "invert", picture);
    assert_same_as_on_cpu(&own, "invert", picture);
    ck_assert_int_eq(gpu->image_uploads, 0);
    ck_assert_int_eq(both.notice_count, 1);
}

START_TEST(cuda_never_falls_back)
{
    fake_gpu *gpu = start(DEVICE_CUDA, 64 << 10);
    assert_fails("tell-range", IMF_ERR_MEMORY, "the limit that was set is 64 KiB");
    gpu->has_no_module = true;
    assert_fails("invert", IMF_ERR_DEVICE, "invert.so has no code that cuda:0");
}

START_TEST(a_fault_is_not_hidden_and_names_the_kernels_since_the_last_wait)
{
    start(DEVICE_PREFER_CUDA, 0)->faulting_kernel = "add_place";
    assert_fails("ramp + invert", IMF_ERR_FILTER,
                 "image: a fault; launched since the last wait: kernel add_place of ramp, kernel "
                 "invert of invert");
}

START_TEST(auto_keeps_small_jobs_from_the_gpu)
{
    const fake_gpu *gpu = start(DEVICE_AUTO, 0);
    assert_same_as_on_cpu(&own, "invert", picture);
    ck_assert_int_eq(gpu->image_uploads, 0);
    ck_assert(devices_favour_gpu(&both, DEVICE_AUTO, &(gpu_estimate){.work = 1e12, .bytes = 1e6}));
}

/* At this radius a tile outgrows the fake's shared memory, so the planes share out a workspace. */
START_TEST(a_median_takes_more_frames_at_once_than_it_has_workspaces)
{
    start(DEVICE_CUDA, 0);
    image_info info = image_info_make(IMF_U8, 3, 2, 1);
    info.shape.frames = 513;
    memory_image *movie = memory_image_new(&info);
    fill_with_noise(movie, &(random_state){1});
    assert_same_as_on_cpu(&own, "median radius=13", movie);
    memory_image_free(movie);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, a_chain_uploads_once_and_downloads_once);
    tcase_add_test(tests, the_download_takes_the_block_that_the_upload_left);
    tcase_add_test(tests, the_input_comes_back_for_a_later_step_that_falls_to_the_cpu);
    tcase_add_test(tests, the_range_is_measured_only_for_a_step_that_reads_it);
    tcase_add_test(tests, auto_finishes_on_the_cpu_what_does_not_fit_and_writes_each_row_once);
    tcase_add_test(tests, auto_runs_on_the_cpu_a_plugin_with_no_module_for_the_gpu);
    tcase_add_test(tests, cuda_never_falls_back);
    tcase_add_test(tests, a_fault_is_not_hidden_and_names_the_kernels_since_the_last_wait);
    tcase_add_test(tests, auto_keeps_small_jobs_from_the_gpu);
    tcase_add_test(tests, a_median_takes_more_frames_at_once_than_it_has_workspaces);
}
