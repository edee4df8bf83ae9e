/* Caches, scans, volumes and branches, seen through the filters of tests/plugins/probes. */
#include "base/parallel.h"
#include "graph/run.h"
#include "host/fake_gpu.h"
#include "support/chains.h"

#include <dlfcn.h>

/* The first fits many slices in a group. With the second, a group is 4 and a volume's part 8. */
static const int SIDES[] = {9, 1024};

static memory_image *stack_of(int side, int colors, int channels, int depth, int frames)
{
    image_info info = image_info_make(IMF_U16, side, side, colors);
    info.shape.channels = channels;
    info.shape.depth = depth;
    info.shape.frames = frames;
    memory_image *image = memory_image_new(&info);
    fill_with_noise(image, &(random_state){(uint64_t)side});
    return image;
}

/* How often `count` has run since this was last asked. */
static int counted_runs(void)
{
    void *probes =
        dlopen(build_path("tests/plugins/probes/stack_probes.so"), RTLD_NOW | RTLD_NOLOAD);
    ck_assert_ptr_nonnull(probes);
    const int runs = atomic_exchange((atomic_int *)dlsym(probes, "counted_runs"), 0);
    dlclose(probes);
    return runs;
}

static chain_result run_with(queues *q, const char *text, memory_image *in, run_options options)
{
    const chain_result result = try_chain_with(q, text, in, &options);
    ck_assert_msg(result.image, "%s: %s", text, result.err.message);
    return result;
}

static void assert_same_results(chain_result a, chain_result b)
{
    assert_same_image(a.image, b.image, "the two chains");
    ck_assert_pstr_eq(a.table, b.table);
    chain_result_free(&a);
    chain_result_free(&b);
}

/* The sum, wrapping round, of one sample of the planes first, first + step and so on. */
static float sum_of(const memory_image *in, int first, int step, int count)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum += (unsigned)sample_at(in, 3, 5, first + i * step);
    return (float)(sum % 65536);
}

START_TEST(a_slice_is_computed_once_under_three_filters_that_each_read_five)
{
    static const char *const filters[] = {"fetching-sum", "declared-sum", "volume-sum"};
    const char *f = filters[_i % 3];
    char text[128];
    snprintf(text, sizeof text, "count + %s + %s + %s", f, f, f);
    memory_image *in = stack_of(SIDES[_i / 3], 1, 1, 40, 1);
    const chain_result result = run_with(NULL, text, in, (run_options){.cache_bytes = 1});
    ck_assert_int_eq(counted_runs(), 40);
    assert_same_results(
        result,
        run_chain("volume-sum whole=1 + volume-sum whole=1 + volume-sum whole=1", in, NULL));
    memory_image_free(in);
}

START_TEST(a_volume_is_one_colour_of_one_channel_and_frame)
{
    enum { COLORS = 3, CHANNELS = 2, DEPTH = 4, FRAMES = 2, STEP = COLORS * CHANNELS };
    memory_image *in = stack_of(9, COLORS, CHANNELS, DEPTH, FRAMES);
    chain_result out =
        run_chain(_i ? "volume-sum reach=1 whole=1" : "volume-sum reach=1", in, NULL);
    for (int plane = 0; plane < STEP * DEPTH * FRAMES; plane++) {
        const int z = plane / STEP % DEPTH, before = z > 0, after = z + 1 < DEPTH;
        ck_assert_float_eq(sample_at(out.image, 3, 5, plane),
                           sum_of(in, plane - before * STEP, STEP, before + 1 + after));
    }
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(branches_and_a_table_share_each_slice)
{
    memory_image *in = stack_of(SIDES[_i], 1, 2, 1, 5);
    chain_result out =
        run_with(NULL,
                 "count + keep as=a + tell-range + invert + keep as=b + use image=@a "
                 "+ calculate op=add with=@b + channel index=2",
                 in, (run_options){0});
    ck_assert_int_eq(counted_runs(), 10);
    ck_assert_int_eq(table_rows(out.table), 10);
    for (int row = 0; row < 10; row++) {
        ck_assert_double_eq(table_number(out.table, row, "Channel"), row % 2 + 1);
        ck_assert_double_eq(table_number(out.table, row, "Frame"), row / 2 + 1); /* NOLINT */
    }
    ck_assert_float_eq(sample_at(out.image, 3, 5, 4), 65535);
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(slices_that_nobody_reads_are_not_computed)
{
    memory_image *in = stack_of(9, 1, 3, 4, 1);
    chain_result out = run_with(NULL, "count + channel index=3", in, (run_options){0});
    ck_assert_int_eq(counted_runs(), 4);
    ck_assert_float_eq(sample_at(out.image, 3, 5, 1), sample_at(in, 3, 5, 5));
    chain_result_free(&out);
    memory_image_free(in);
}

/* Without a folder for them, the slices that do not fit are made again. */
START_TEST(a_scan_keeps_or_spills_its_input)
{
    const run_options options[] = {
        {0}, {.cache_bytes = 1, .spill_folder = "/var/tmp"}, {.cache_bytes = 1}};
    memory_image *in = stack_of(1024, 1, 1, 20, 1);
    devices cpu;
    error err;
    assert_ok(devices_open(&cpu, &(device_options){.device = DEVICE_CPU}, &err), err);
    queues q = queues_open(&cpu);
    chain_result out = run_with(&q, "count + add-total + count + add-total", in, options[_i]);
    const int runs = counted_runs();
    ck_assert(_i == 2 ? runs > 40 : runs == 40);

    /* The first step makes a slice s + t, and so a total of 21 t. */
    const unsigned total = (unsigned)sum_of(in, 0, 1, 20);
    for (int plane = 0; plane < 20; plane++)
        ck_assert_float_eq(sample_at(out.image, 3, 5, plane),
                           (float)(((unsigned)sample_at(in, 3, 5, plane) + 22 * total) % 65536));
    chain_result_free(&out);
    memory_image_free(in);
    queues_close(&q);
    devices_close(&cpu);
}

START_TEST(a_stack_streams)
{
    enum { SLICES = 48, SLICE_BYTES = 2 << 20 };
    parallel_set_threads(2); /* more cores take more slices at once */
    memory_image *in = stack_of(1024, 1, 1, SLICES, 1);
    devices cpu;
    error err;
    assert_ok(devices_open(&cpu, &(device_options){.device = DEVICE_CPU}, &err), err);
    queues q = queues_open(&cpu);
    chain_result out =
        run_with(&q, "keep as=a + invert + declared-sum reach=1 + calculate op=add with=@a", in,
                 (run_options){0});
    ck_assert_uint_lt(cpu.cpu->memory.peak_bytes, (size_t)SLICES * SLICE_BYTES * 3 / 4);
    chain_result_free(&out);
    memory_image_free(in);
    queues_close(&q);
    devices_close(&cpu);
}

START_TEST(lasting_memory_follows_a_filter_to_the_cpu)
{
    const char *text = _i ? "add-total hungry-at=8" : "add-total hungry-at=3";
    memory_image *in = stack_of(9, 1, 1, 6, 1);
    devices both;
    error err;
    const device_options options = {.device = DEVICE_PREFER_CUDA, .gpu.memory_limit = 1 << 19};
    assert_ok(devices_open(&both, &options, &err), err);
    fake_gpu_install(&both);
    queues q = queues_open(&both);
    assert_same_results(run_with(&q, text, in, (run_options){0}), run_chain("add-total", in, NULL));
    ck_assert_int_eq(both.notice_count, 1);
    memory_image_free(in);
    queues_close(&q);
    devices_close(&both);
}

START_TEST(a_movie_gives_the_same_however_its_frames_are_grouped)
{
    static const char *const chains[] = {
        "gaussian sigma=2 + median radius=2 + max radius=3",
        "gaussian sigma=1 + threshold + particles redirect=@input",
        ("mean radius=1 + keep as=m + threshold + keep as=t + use image=@m + select roi=@t + "
         "measure"),
        "subtract-background radius=5 + convert type=gray8 + z-project method=max",
        "invert + gamma + scale-bar width=5 text=true + apply-lut",
        "keep as=a + threshold + keep as=t + use image=@a + fill with=@t + clear with=@input",
        "convert type=rgb + color-stack space=lab + convert type=gray8",
    };
    parallel_set_threads(4);
    memory_image *in = stack_of(24, 1, 1, 1, 150);
    const chain_result together = run_chain(chains[_i], in, NULL);
    const run_options alone = {.most_slices_per_call = 1, .one_slice_at_a_time = true};
    assert_same_results(together, run_with(NULL, chains[_i], in, alone));
    memory_image_free(in);
}

static const char *const movie_chains[] = {
    "gamma + math op=log + invert",
    "invert + convert type=gray8 + convert type=rgb + channel index=2",
    "z-project method=mean group=2 + convert type=gray8",
    "gamma + bin x=1 y=1 z=2",
    "formula value=z*a/median(a)+mean(b) b=@input",
    "select roi=oval:2,1,6,5 + fill + enhance-contrast normalize=true + measure",
    "enhance-contrast + apply-lut + calculate op=add with=@input",
    "convert type=gray32 + nan-background stack-histogram=true",
};

START_TEST(a_longer_movie_of_two_channels_gives_a_gpu_no_more_operations)
{
    devices both;
    error err;
    assert_ok(devices_open(&both, &(device_options){.device = DEVICE_CUDA}, &err), err);
    fake_gpu *gpu = fake_gpu_install(&both);
    both.gpu->gpu.max_shared_bytes = 1 << 20; /* the CPU's histogram takes all its bins at once */
    queues q = queues_open(&both);
    int operations[2];
    for (int i = 0; i < 2; i++) {
        memory_image *in = stack_of(9, 1, 2, 1, 40 << i);
        gpu->operations = 0;
        assert_same_as_on_cpu(&q, movie_chains[_i], in);
        operations[i] = gpu->operations;
        memory_image_free(in);
    }
    ck_assert_msg(operations[0] == operations[1], "%s: %d, and then %d", movie_chains[_i],
                  operations[0], operations[1]);
    queues_close(&q);
    devices_close(&both);
}

START_TEST(each_channel_has_the_range_of_all_its_slices)
{
    memory_image *in = stack_of(1, 1, 2, 3, 1);
    for (int plane = 0; plane < 6; plane++)
        set_sample(in, 0, 0, plane, (float)(100 * (plane % 2) + plane));
    chain_result opened = run_chain("ramp + tell-range", in, NULL),
                 reset = run_chain("invert + channel index=2 + tell-range", in, NULL);
    for (int row = 0; row < 6; row++) {
        ck_assert_double_eq(table_number(opened.table, row, "Low"), row % 2 ? 101 : 0);
        ck_assert_double_eq(table_number(opened.table, row, "High"), row % 2 ? 105 : 4);
        ck_assert_double_eq(table_number(reset.table, row / 2, "Low"), 65535 - 105);
        ck_assert_double_eq(table_number(reset.table, row / 2, "High"), 65535 - 101);
    }
    chain_result_free(&opened);
    chain_result_free(&reset);
    memory_image_free(in);
}

START_TEST(a_range_that_is_reset_costs_no_second_computation)
{
    memory_image *in = stack_of(SIDES[_i], 1, 1, 12, 1);
    chain_result out =
        run_with(NULL, "count + invert + count + convert type=gray8", in, (run_options){0});
    ck_assert_int_eq(counted_runs(), 24);
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(a_filter_that_splits_reads_each_slice_once)
{
    enum { CHANNELS = 2, FRAMES = 3 };
    memory_image *in = stack_of(SIDES[_i], 3, CHANNELS, 1, FRAMES);
    chain_result all = run_with(NULL, "count + color-stack", in, (run_options){0});
    ck_assert_int_eq(counted_runs(), CHANNELS * FRAMES);
    for (int plane = 0; plane < 3 * CHANNELS * FRAMES; plane++)
        ck_assert_float_eq(sample_at(all.image, 3, 5, plane), sample_at(in, 3, 5, plane));

    chain_result one = run_chain("color-stack + channel index=5", in, NULL);
    for (int t = 0; t < FRAMES; t++)
        ck_assert_float_eq(sample_at(one.image, 3, 5, t), sample_at(in, 3, 5, 6 * t + 4));
    chain_result_free(&all);
    chain_result_free(&one);
    memory_image_free(in);
}

START_TEST(each_channel_of_a_split_has_its_own_range)
{
    memory_image *in = stack_of(1, 3, 1, 1, 2);
    for (int plane = 0; plane < 6; plane++)
        set_sample(in, 0, 0, plane, (float)plane);
    chain_result out = run_chain("color-stack + tell-range", in, NULL);
    for (int row = 0; row < 6; row++) {
        ck_assert_double_eq(table_number(out.table, row, "Low"), row % 3);
        ck_assert_double_eq(table_number(out.table, row, "High"), row % 3 + 3);
    }
    chain_result_free(&out);
    memory_image_free(in);
}

START_TEST(a_second_image_is_repeated_along_what_it_lacks)
{
    enum { CHANNELS = 2, DEPTH = 3, FRAMES = 2 };
    memory_image *in = stack_of(9, 1, CHANNELS, DEPTH, FRAMES);
    chain_result out = run_chain("channel index=2 + z-project method=max + keep as=top + use "
                                 "image=@input + calculate op=max "
                                 "with=@top",
                                 in, NULL);
    for (int plane = 0; plane < CHANNELS * DEPTH * FRAMES; plane++) {
        float expected = sample_at(in, 3, 5, plane);
        for (int z = 0; z < DEPTH; z++) {
            const float v =
                sample_at(in, 3, 5, 1 + CHANNELS * (z + plane / (CHANNELS * DEPTH) * DEPTH));
            expected = v > expected ? v : expected;
        }
        ck_assert_float_eq(sample_at(out.image, 3, 5, plane), expected);
    }
    chain_result_free(&out);
    memory_image_free(in);
}

static const char *const REARRANGEMENTS[] = {
    "substack slices=6,1-5-2,1",
    "hyperstack channels=2 slices=3 order=zct",
    "keep as=a + concatenate with=@a",
    "keep as=a + merge-channels c3=@a",
    "lut name=fire + display-range min=1 max=9 + set-scale pixel-width=2 unit=um",
};

START_TEST(rearranging_copies_no_pixels)
{
    memory_image *in = stack_of(64, 1, 1, 6, 1);
    char text[200];
    snprintf(text, sizeof text, "stamp-address + %s + check-address", REARRANGEMENTS[_i]);
    chain_result out = run_with(NULL, text, in, (run_options){0});
    chain_result copied = try_chain("stamp-address + count + check-address", in, NULL);
    assert_contains(copied.err.message, "has been copied");
    ck_assert_int_gt(counted_runs(), 0);
    chain_result_free(&out);
    memory_image_free(in);
}

/* The first slice is always made, since it is where a filter may set the display range. */
START_TEST(a_substack_computes_only_what_it_keeps)
{
    memory_image *in = stack_of(9, 1, 2, 5, 3);
    chain_result out =
        run_with(NULL, "count + substack slices=4,1,4 frames=2", in, (run_options){0});
    ck_assert_int_eq(counted_runs(), 4 + 1);
    chain_result_free(&out);
    memory_image_free(in);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rearranging_copies_no_pixels, 0, COUNT_OF(REARRANGEMENTS));
    tcase_add_test(tests, a_substack_computes_only_what_it_keeps);
    tcase_add_loop_test(tests, a_slice_is_computed_once_under_three_filters_that_each_read_five, 0,
                        6);
    tcase_add_loop_test(tests, a_volume_is_one_colour_of_one_channel_and_frame, 0, 2);
    tcase_add_loop_test(tests, branches_and_a_table_share_each_slice, 0, 2);
    tcase_add_test(tests, slices_that_nobody_reads_are_not_computed);
    tcase_add_loop_test(tests, a_scan_keeps_or_spills_its_input, 0, 3);
    tcase_add_test(tests, a_stack_streams);
    tcase_add_loop_test(tests, lasting_memory_follows_a_filter_to_the_cpu, 0, 2);
    tcase_add_loop_test(tests, a_movie_gives_the_same_however_its_frames_are_grouped, 0, 7);
    tcase_add_loop_test(tests, a_longer_movie_of_two_channels_gives_a_gpu_no_more_operations, 0,
                        COUNT_OF(movie_chains));
    tcase_add_test(tests, each_channel_has_the_range_of_all_its_slices);
    tcase_add_loop_test(tests, a_range_that_is_reset_costs_no_second_computation, 0, 2);
    tcase_add_loop_test(tests, a_filter_that_splits_reads_each_slice_once, 0, 2);
    tcase_add_test(tests, each_channel_of_a_split_has_its_own_range);
    tcase_add_test(tests, a_second_image_is_repeated_along_what_it_lacks);
}
