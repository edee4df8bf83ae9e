#include "support/suite.h"

#include "base/arena.h"
#include "device/gpu.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, TIMEOUT_SECONDS = 600 };

static bool gpu_mode;
static char **arguments;
static char scratch_folder[PATH_MAX], build_folder[PATH_MAX];
static arena paths;

bool testing_gpu(void)
{
    return gpu_mode;
}

char **suite_arguments(void)
{
    return arguments;
}

const char *scratch_path(const char *name)
{
    return arena_printf(&paths, "%s/%s", scratch_folder, name);
}

const char *build_path(const char *name)
{
    return arena_printf(&paths, "%s/%s", build_folder, name);
}

uint32_t random_bits(random_state *r)
{
    uint64_t bits = r->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return (uint32_t)(bits >> 32);
}

int random_between(random_state *r, int low, int high)
{
    return (int)(low + random_bits(r) % ((int64_t)high - low + 1));
}

double random_unit(random_state *r)
{
    return random_bits(r) / 0x1p32;
}

static int remove_entry(const char *path, const struct stat *entry, int type, struct FTW *walk)
{
    (void)entry, (void)type, (void)walk;
    return remove(path);
}

static bool find_folders(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/imgfilter-test-XXXXXX",
             temporary ? temporary : "/tmp");
    if (!realpath("/proc/self/exe", build_folder))
        return false;
    *strrchr(build_folder, '/') = '\0';
    *strrchr(build_folder, '/') = '\0';
    return mkdtemp(scratch_folder) != NULL;
}

int main(int argc, char **argv)
{
    gpu_mode = argc > 1 && strcmp(argv[1], "--gpu") == 0;
    arguments = argv + 1 + gpu_mode;
    const gpu_survey survey = gpu_mode ? gpu_look() : (gpu_survey){0};
    if (gpu_mode && survey.count == 0) {
        printf("skipped: %s\n", survey.why_none.message);
        return EXIT_SKIPPED;
    }
    if (!find_folders()) {
        perror("cannot make a scratch folder");
        return EXIT_FAILURE;
    }

    setenv("XDG_CACHE_HOME", scratch_folder, true);

    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create(gpu_mode ? "gpu" : "cpu");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    if (gpu_mode) /* CUDA does not survive a fork, and takes long to start in each child */
        srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);

    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&paths);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
