/* Contexts, chains and runs. */
#include "api/arrays.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

START_TEST(filters_are_listed_with_their_parameters)
{
    int gaussians = 0, saves = 0;
    const imf_filter *f;
    for (int32_t i = 0; (f = imgfilter_context_filter(library, i)); i++) {
        saves += strcmp(f->name, "save") == 0;
        if (strcmp(f->name, "gaussian") != 0)
            continue;
        gaussians++;
        ck_assert_str_eq(imgfilter_filter_param(f, 0)->name, "sigma");
        ck_assert_int_eq(imgfilter_filter_param(f, 0)->kind, IMF_PARAM_FLOAT);
        ck_assert(!imgfilter_filter_param(f, (int32_t)f->param_count) &&
                  !imgfilter_filter_column(f, 0));
    }
    ck_assert(gaussians == 1 && saves == 1);
    ck_assert_ptr_null(imgfilter_context_filter(library, -1));
}

START_TEST(a_wrong_chain_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"gausian", "there is no filter 'gausian'; did you mean 'gaussian'?"},
        {"gaussian in.png", "gaussian: 'in.png' is not a parameter"},
        {"invert\ngaussian sigma=-1", "the chain: line 2: gaussian: sigma=-1"},
        {"", "name a filter"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!imgfilter_chain_parse(library, cases[i][0], &err));
        ck_assert_int_eq(err.status, IMF_ERR_USAGE);
        ck_assert_msg(strstr(err.message, cases[i][1]) == err.message, "%s", err.message);
        ck_assert(!imgfilter_chain_parse(library, cases[i][0], NULL));
    }
    ck_assert(!imgfilter_chain_from_words(library, (const char *[]){"gaussian", "2", NULL}, &err));
    assert_contains(err.message, "name=value");
}

START_TEST(options_may_come_from_an_older_or_a_newer_header)
{
    imgfilter_chain *c = imgfilter_chain_parse(library, "invert", &err);
    struct {
        imgfilter_options known;
        int64_t later;
    } newer = {.known.struct_size = sizeof newer};
    const imgfilter_options older = {.struct_size = offsetof(imgfilter_options, quality),
                                     .quality = -1};
    const imgfilter_options *accepted[] = {&newer.known, &older};
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        imgfilter_run *r = imgfilter_run_new(c, accepted[i], &err);
        assert_ok(r, err);
        imgfilter_run_free(r);
    }
    newer.later = 1;
    ck_assert(!imgfilter_run_new(c, &newer.known, &err));
    assert_contains(err.message, "newer than this library");
    ck_assert(!imgfilter_run_new(c, OPTIONS(.quality = 101), &err));
    assert_contains(err.message, "quality cannot be 101");
    imgfilter_chain_free(c);
}

START_TEST(an_input_is_never_written_to)
{
    enum { BYTES = 8 * 64 * 64 };
    uint8_t *data = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(data, noise_on(IMF_DEVICE_CPU, BYTES), BYTES);
    ck_assert_int_eq(mprotect(data, BYTES, PROT_READ), 0);
    const imgfilter_array in = ARRAY(.data = data, .type = IMGFILTER_UINT8, SHAPE(8, 64, 64));
    const imgfilter_array *out =
        filtered("select roi=3,3,40,40 + invert + median radius=2 + select roi=none + "
                 "calculate op=add with=@input + z-project method=max",
                 &in, NULL);
    munmap(data, BYTES);
    memset(out->data, 0, 64 * 64);
}

START_TEST(a_result_outlasts_all_else)
{
    imgfilter_context *own = imgfilter_context_new(NULL, &err);
    imgfilter_chain *c = imgfilter_chain_from_words(own, (const char *[]){"invert", NULL}, &err);
    imgfilter_context_free(own);
    imgfilter_run *r = imgfilter_run_new(c, NULL, &err);
    imgfilter_chain_free(c);
    const imgfilter_array *results[2];
    for (int i = 0; i < 2; i++) {
        const imgfilter_array in =
            ARRAY(.data = (uint8_t[]){i, 9}, .type = IMGFILTER_UINT8, SHAPE(1, 2));
        assert_ok(imgfilter_run_set_array(r, NULL, &in, &err) && imgfilter_run_execute(r, &err),
                  err);
        results[i] = imgfilter_array_ref(imgfilter_run_image(r, NULL));
    }
    imgfilter_run_free(r);
    for (int i = 0; i < 2; i++) {
        ck_assert_double_eq(element(results[i], 0), 255 - i);
        imgfilter_array_unref(results[i]);
    }
}

static void cancel_at_once(void *cancelled, int64_t done, int64_t total)
{
    if (done < total)
        imgfilter_run_cancel(*(imgfilter_run **)cancelled);
}

START_TEST(a_run_can_be_cancelled)
{
    const imgfilter_array in = ARRAY(.data = noise_on(_i, 4 * 64 * 64), .device = _i,
                                     .type = IMGFILTER_UINT8, SHAPE(4, 64, 64));
    imgfilter_run *r;
    r = new_run("invert + smooth + sharpen", &in,
                OPTIONS(.progress = cancel_at_once, .progress_context = &r));
    for (int again = 0; again < 2; again++) {
        ck_assert(!imgfilter_run_execute(r, &err));
        ck_assert_int_eq(err.status, IMF_ERR_CANCELLED);
        ck_assert_ptr_null(imgfilter_run_result(r, 0));
    }
}

START_TEST(a_gpu_array_is_not_sent_to_the_cpu_unasked)
{
    const imgfilter_array in =
        ARRAY(.data = noise_on(IMF_DEVICE_CUDA, 64 * 64), .device = IMF_DEVICE_CUDA,
              .type = IMGFILTER_UINT8, SHAPE(64, 64));
    fake->has_no_module = true;
    ck_assert(!imgfilter_run_execute(new_run("invert", &in, NULL), &err));
    ck_assert_int_eq(err.status, IMF_ERR_DEVICE);
    ck_assert_int_eq(fake->image_downloads, 0);

    imgfilter_array elsewhere = in;
    elsewhere.gpu = 1;
    imgfilter_run *r = new_run("calculate op=add with=@other", &in, NULL);
    assert_ok(imgfilter_run_set_array(r, "other", &elsewhere, &err), err);
    ck_assert(!imgfilter_run_execute(r, &err));
    assert_contains(err.message, "image is on cuda:0, but @other is on cuda:1");
}

static const char SHARED_CHAIN[] = "gaussian sigma=2 + threshold method=otsu + particles";

typedef struct caller {
    pthread_t thread;
    const imgfilter_array *in, *out;
    error err;
} caller;

static void *call_repeatedly(void *self)
{
    caller *me = self;
    for (int i = 0; i < 10 && me->err.status == IMF_OK; i++) {
        imgfilter_array_unref(me->out);
        me->out = NULL;
        imgfilter_chain *c = imgfilter_chain_parse(library, SHARED_CHAIN, &me->err);
        imgfilter_run *r = c ? imgfilter_run_new(c, NULL, &me->err) : NULL;
        if (r && imgfilter_run_set_array(r, NULL, me->in, &me->err) &&
            imgfilter_run_execute(r, &me->err))
            me->out = imgfilter_array_ref(imgfilter_run_image(r, NULL));
        imgfilter_run_free(r);
        imgfilter_chain_free(c);
        if (i == 5)
            imgfilter_context_trim(library);
    }
    return NULL;
}

START_TEST(threads_share_a_context)
{
    const imgfilter_array in = ARRAY(.data = noise_on(_i, 3 * 50 * 70), .device = _i,
                                     .type = IMGFILTER_UINT8, SHAPE(3, 50, 70));
    caller callers[6] = {0};
    for (caller *c = callers; c < callers + COUNT_OF(callers); c++) {
        c->in = &in;
        ck_assert_int_eq(pthread_create(&c->thread, NULL, call_repeatedly, c), 0);
    }
    for (caller *c = callers; c < callers + COUNT_OF(callers); c++) {
        pthread_join(c->thread, NULL);
        assert_ok(c->out, c->err);
        assert_same_values(c->out, filtered(SHARED_CHAIN, &in, OPTIONS(.on = IMGFILTER_ON_CPU)));
        imgfilter_array_unref(c->out);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_library, close_library);
    tcase_add_test(tests, filters_are_listed_with_their_parameters);
    tcase_add_test(tests, a_wrong_chain_is_refused_with_its_cause);
    tcase_add_test(tests, options_may_come_from_an_older_or_a_newer_header);
    tcase_add_test(tests, an_input_is_never_written_to);
    tcase_add_test(tests, a_result_outlasts_all_else);
    tcase_add_loop_test(tests, a_run_can_be_cancelled, 0, 2);
    tcase_add_loop_test(tests, threads_share_a_context, 0, 2);
    if (!testing_gpu())
        tcase_add_test(tests, a_gpu_array_is_not_sent_to_the_cpu_unasked);
    add_array_tests(tests);
    add_result_tests(tests);
}
