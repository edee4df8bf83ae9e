/* The shared library in a program that is not ours: one with its own folder, locale and libtiff
 * handlers, which forks and unloads. Its argument is the library's path. */
#include <imgfilter/imgfilter.h>

#include <check.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

/* Linking with the library would keep it loaded. */
#define CALL(name)      ((__typeof__(&imgfilter_##name))dlsym(library, "imgfilter_" #name))
#define assert_ok(call) ck_assert_msg(call, "%s", err.message)

enum { SIDE = 256 };

static const char *library_path;
static void *library;
static imgfilter_context *context;
static _Thread_local imgfilter_error err;
static char folder[] = "/tmp/imgfilter-test-XXXXXX";
static uint8_t pixels[4][SIDE][SIDE];

static const imgfilter_array stack = {.struct_size = sizeof stack,
                                      .data = pixels,
                                      .type = IMGFILTER_UINT8,
                                      .dimensions = 3,
                                      .shape = (const int64_t[]){4, SIDE, SIDE},
                                      .pixel_width = 0.5,
                                      .pixel_depth = 0.25,
                                      .unit = "mm"};

static void shell(const char *command)
{
    ck_assert_msg(system(command) == 0, "%s failed", command); /* NOLINT(cert-env33-c) */
}

static void load(void)
{
    library = dlopen(library_path, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    CALL(set_threads)(3);
    context = CALL(context_new)(NULL, &err);
    assert_ok(context);
    for (size_t i = 0; i < sizeof pixels; i++)
        ((uint8_t *)pixels)[i] = (uint8_t)(i * i >> 7);
}

static void unload(void)
{
    CALL(context_free)(context);
    dlclose(library);
    shell("rm -r \"$(pwd)\"");
}

static imgfilter_run *execute(const char *text)
{
    imgfilter_chain *chain = CALL(chain_parse)(context, text, &err);
    const imgfilter_options on_cpu = {.struct_size = sizeof on_cpu, .on = IMGFILTER_ON_CPU};
    imgfilter_run *run = chain ? CALL(run_new)(chain, &on_cpu, &err) : NULL;
    CALL(chain_free)(chain);
    if (run && CALL(run_set_array)(run, NULL, &stack, &err) && CALL(run_execute)(run, &err))
        return run;
    CALL(run_free)(run);
    return NULL;
}

static bool inverts(void)
{
    imgfilter_run *run = execute("invert");
    const uint8_t *out = run ? CALL(run_image)(run, NULL)->data : NULL;
    bool is_right = out != NULL;
    for (size_t i = 0; is_right && i < sizeof pixels; i++)
        is_right = out[i] == 255 - ((uint8_t *)pixels)[i];
    CALL(run_free)(run);
    return is_right;
}

START_TEST(plugins_are_found_beside_the_library)
{
    assert_ok(inverts());
}

START_TEST(numbers_keep_their_point_in_german)
{
    shell("localedef -i de_DE -f ISO-8859-1 ./de_DE");
    ck_assert(setenv("LOCPATH", folder, true) == 0 && setlocale(LC_ALL, "de_DE"));

    imgfilter_run *run = execute("gaussian sigma=1.5 + formula value=a*0.5");
    assert_ok(run);
    ck_assert(strstr(CALL(run_report)(run, &err), "\"sigma\": 1.5"));
    assert_ok(CALL(write)(context, "a.tif", CALL(run_image)(run, NULL), NULL, &err));
    CALL(run_free)(run);
    shell("grep -aq spacing=0.25 a.tif");
    const imgfilter_array *back = CALL(read)(context, "a.tif", NULL, &err);
    assert_ok(back);
    ck_assert(back->pixel_width == 0.5 && back->pixel_depth == 0.25);
    CALL(array_unref)(back);

    /* A plugin formats this one by itself. */
    ck_assert(!execute("display-range min=7.5 max=2.5"));
    ck_assert_msg(strstr(err.message, "min=7.5 is above"), "%s", err.message);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
}

static int messages_to_program;

static void count_message(const char *module, const char *format, va_list values)
{
    (void)module, (void)format, (void)values;
    messages_to_program++;
}

/* libtiff only warns of a JPEG strip that ends early. */
static void write_short_tiff(const char *path)
{
    TIFF *tiff = TIFFOpen(path, "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, SIDE);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, SIDE);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, SIDE);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_JPEG);
    ck_assert_int_gt(TIFFWriteEncodedStrip(tiff, 0, pixels[0], sizeof pixels[0]), 0);
    TIFFClose(tiff);
    const int file = open(path, O_WRONLY);
    ck_assert_int_eq(pwrite(file, "\xff\xd9", 2, 500), 2);
    close(file);
}

START_TEST(the_program_keeps_its_libtiff_handlers_and_damage_is_still_found)
{
    write_short_tiff("short.tif");
    TIFFSetErrorHandler(count_message);
    TIFFSetWarningHandler(count_message);
    ck_assert(!CALL(read)(context, "short.tif", NULL, &err));
    ck_assert_msg(err.status == IMF_ERR_READ && strstr(err.message, "damaged"), "%s", err.message);
    ck_assert_int_eq(messages_to_program, 0);
#if TIFFLIB_VERSION >= 20221213 /* before 4.5 there are no others to use */
    ck_assert(TIFFSetWarningHandler(NULL) == count_message);
#endif
}

static atomic_bool is_stopped;

static void *keep_busy(void *unused)
{
    while (!is_stopped)
        inverts();
    return unused;
}

static bool has_several_threads(void)
{
    char line[256];
    long threads = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "Threads:", strlen("Threads:")) == 0)
            threads = strtol(line + strlen("Threads:"), NULL, 10);
    fclose(status);
    return threads > 1;
}

START_TEST(a_child_goes_on_with_threads_of_its_own)
{
    assert_ok(inverts());
#ifdef __SANITIZE_ADDRESS__ /* whose allocator does not survive a fork while it is in use */
    is_stopped = true;
#endif
    pthread_t busy;
    const bool is_busy = !is_stopped && pthread_create(&busy, NULL, keep_busy, NULL) == 0;
    for (int i = 0; i < 20; i++) {
        if (fork() == 0)
            _exit(inverts() && has_several_threads() ? EXIT_SUCCESS : EXIT_FAILURE);
        int status;
        ck_assert(wait(&status) > 0 && status == 0);
    }
    is_stopped = true;
    if (is_busy)
        pthread_join(busy, NULL);
}

START_TEST(the_code_outlasts_dlclose_as_its_threads_do)
{
    assert_ok(inverts());
    ck_assert(has_several_threads() && dlclose(library) == 0);
    library = dlopen(library_path, RTLD_NOW | RTLD_NOLOAD);
    ck_assert(library);
    assert_ok(inverts());
}

static void keep_line(void *kept, int32_t level, const char *line)
{
    if (level == IMGFILTER_LOG_NOTICE)
        *(char **)kept = strdup(line);
}

START_TEST(nothing_is_printed_and_the_environment_is_read_only_on_request)
{
    shell("echo junk > bad.so");
    ck_assert(setenv("IMGFILTER_PLUGIN_PATH", folder, true) == 0);
    ck_assert(freopen("printed", "w", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
    char *line = NULL;
    imgfilter_context_options options = {
        .struct_size = sizeof options, .log = keep_line, .log_context = &line};
    CALL(context_free)(CALL(context_new)(&options, NULL));
    ck_assert(!line);
    options.flags = IMGFILTER_USE_ENVIRONMENT;
    CALL(context_free)(CALL(context_new)(&options, NULL));
    ck_assert(line && strstr(line, "bad.so"));
    free(line);

    options.log = NULL;
    CALL(context_free)(CALL(context_new)(&options, NULL));
    ck_assert(!execute("gaussian sigma=-1") && fflush(stdout) == 0);
    shell("test ! -s printed");
}

int main(int argc, char **argv)
{
    enum { TIMEOUT_SECONDS = 120 };
    if (argc != 2)
        return EXIT_FAILURE;
    library_path = argv[1];
    TCase *tests = tcase_create("embedding");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, load, unload);
    tcase_add_test(tests, plugins_are_found_beside_the_library);
    tcase_add_test(tests, numbers_keep_their_point_in_german);
    tcase_add_test(tests, the_program_keeps_its_libtiff_handlers_and_damage_is_still_found);
    tcase_add_test(tests, a_child_goes_on_with_threads_of_its_own);
    tcase_add_test(tests, the_code_outlasts_dlclose_as_its_threads_do);
    tcase_add_test(tests, nothing_is_printed_and_the_environment_is_read_only_on_request);

    Suite *suite = suite_create("test_embedding");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
