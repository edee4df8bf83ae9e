/* How `auto` corrects its choice of device during a run, on a fake GPU. */
#include "base/parallel.h"
#include "host/fake_gpu.h"
#include "support/chains.h"

static devices both;
static queues own;

static fake_gpu *start(void)
{
    error err;
    assert_ok(devices_open(&both, &(device_options){.device = DEVICE_AUTO}, &err), err);
    own = queues_open(&both);
    return fake_gpu_install(&both);
}

static void stop(void)
{
    queues_close(&own);
    devices_close(&both);
}

static void assert_same_on_noise(const char *text, imf_type type, int side, int frames)
{
    image_info info = image_info_make(type, side, side, 1);
    info.shape.frames = frames;
    memory_image *picture = memory_image_new(&info);
    fill_with_noise(picture, &(random_state){7});
    assert_same_as_on_cpu(&own, text, picture);
    memory_image_free(picture);
}

/* Each is 80 million dependent multiplications: in one launch, in many, and in many slices. */
static const struct {
    const char *chain;
    int frames;
} slow[] = {{"churn rounds=80000", 1},
            {"churn rounds=800 launches=100", 1},
            {"invert + churn rounds=800 + invert", 100}};

START_TEST(a_slow_filter_with_no_estimate_moves_to_the_gpu)
{
    parallel_set_threads(2);
    const fake_gpu *gpu = start();
    assert_same_on_noise(slow[_i].chain, IMF_U8, 32, slow[_i].frames);
    ck_assert_int_gt(gpu->image_uploads, 0);
    ck_assert_int_eq(both.notice_count, 0);
}

START_TEST(a_filter_that_cannot_move_finishes_on_the_cpu)
{
    fake_gpu *gpu = start();
    device *installed = both.gpu;
    if (_i == 0)
        both.gpu = NULL;
    gpu->has_no_module = true;
    assert_same_on_noise(slow[0].chain, IMF_U8, 32, 1);
    ck_assert_int_eq(gpu->image_uploads, 0);
    both.gpu = installed;
}

static const gpu_facts geforce = {.multiprocessors = 28, .clock_ghz = 1.8, .double_slowdown = 64};
static const gpu_facts tiny = {.multiprocessors = 2, .clock_ghz = 1.4, .double_slowdown = 32};

/* A kernel of `side` x `side` weights of 1. Its sums fit a float in an 8-bit image only. */
static const char *convolution(int side)
{
    static char text[4096];
    char *at = stpcpy(text, "convolve kernel=1");
    for (int i = 1; i < side * side; i++)
        at = stpcpy(at, i % side ? ",1" : ";1");
    return text;
}

static const struct {
    const gpu_facts *card; /* NULL for one as large as an H100 */
    imf_type type;
    bool uses_gpu;
} cards[] = {{NULL, IMF_F32, true},
             {&geforce, IMF_U8, true},
             {&geforce, IMF_F32, false},
             {&tiny, IMF_U8, false}};

START_TEST(the_size_of_a_card_and_its_doubles_count)
{
    parallel_set_threads(32);
    const fake_gpu *gpu = start();
    if (cards[_i].card)
        both.gpu->gpu = *cards[_i].card;
    assert_same_on_noise(convolution(31), cards[_i].type, 400, 1);
    ck_assert_int_eq(gpu->image_uploads > 0, cards[_i].uses_gpu);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_loop_test(tests, a_slow_filter_with_no_estimate_moves_to_the_gpu, 0, COUNT_OF(slow));
    tcase_add_loop_test(tests, a_filter_that_cannot_move_finishes_on_the_cpu, 0, 2);
    tcase_add_loop_test(tests, the_size_of_a_card_and_its_doubles_count, 0, COUNT_OF(cards));
}
