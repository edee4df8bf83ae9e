/* Preloaded into the program, this fails the allocation whose number is in FAIL_ALLOCATION, and
 * then creates the file named in FAILED_MARK. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long allocations_left;
static const char *mark;

typedef int main_fn(int argc, char **argv, char **environment);
static main_fn *real_main;

/* Counting starts here, since the CUDA Runtime's initialisers do not survive a failure. */
static int counting_main(int argc, char **argv, char **environment)
{
    const char *number = getenv("FAIL_ALLOCATION");
    mark = getenv("FAILED_MARK");
    allocations_left = number && mark ? strtol(number, NULL, 10) : 0;
    return real_main(argc, argv, environment);
}

static bool must_fail(void)
{
    if (--allocations_left != 0)
        return false;
    close(open(mark, O_WRONLY | O_CREAT, 0600));
    errno = ENOMEM;
    return true;
}

/* libtiff 4.5 crashes inside TIFFReadDirectory if a realloc of its own fails. */
static bool is_in_libtiff(const void *code)
{
    Dl_info place;
    return dladdr(code, &place) && strstr(place.dli_fname, "libtiff");
}

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's way in to main() */
int __libc_start_main(main_fn *program, int argc, char **argv, void *init, void *fini, void *unload,
                      void *stack);

int __libc_start_main(main_fn *program, int argc, char **argv, void *init, void *fini, void *unload,
                      void *stack)
{
    real_main = program;
    return REAL(__libc_start_main)(counting_main, argc, argv, init, fini, unload, stack);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return must_fail() ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *old, size_t size)
{
    const bool is_spared = is_in_libtiff(__builtin_return_address(0));
    return !is_spared && must_fail() ? NULL : REAL(realloc)(old, size);
}

int posix_memalign(void **out, size_t alignment, size_t size)
{
    return must_fail() ? ENOMEM : REAL(posix_memalign)(out, alignment, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
