/* Preloaded into the program, this fails one allocation in each run: the first that no earlier run
 * has failed. An allocation is known by its callers, and by how many they have made before it.
 *
 * FAILURE_RECORD names a file, empty at first, in which the runs and their child processes keep
 * count; its first byte tells whether the last run had a failure. FAILURE_REPEATS is how many
 * allocations of the same callers are failed. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum { CALLERS = 12, SITES = 4093, PAGE_BYTES = 4096 };

typedef struct site {
    _Atomic uint64_t callers; /* their hash; 0 in a free entry */
    atomic_int made;          /* in this run */
    atomic_int failed;        /* in all runs */
} site;

static struct {
    atomic_bool has_failed;
    site sites[SITES];
} * record;
static long repeats;

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

typedef struct trail {
    uint64_t hash;
    int length;
} trail;

/* Where code is loaded differs from run to run, but not its place within a page. */
static _Unwind_Reason_Code add_caller(struct _Unwind_Context *caller, void *context)
{
    trail *t = context;
    t->hash = t->hash * 1000003 + _Unwind_GetIP(caller) % PAGE_BYTES;
    return ++t->length < CALLERS ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Not by backtrace(), which allocates. */
static uint64_t hash_callers(void)
{
    trail t = {0};
    _Unwind_Backtrace(add_caller, &t);
    return t.hash ? t.hash : 1;
}

static site *find_site(uint64_t callers)
{
    for (uint64_t i = callers;; i++) {
        site *s = &record->sites[i % SITES];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&s->callers, &found, callers) || found == callers)
            return s;
    }
}

static bool must_fail(void)
{
    if (!record || record->has_failed)
        return false;
    site *s = find_site(hash_callers());
    const int number = ++s->made;
    if (number <= s->failed || number > repeats || atomic_exchange(&record->has_failed, true))
        return false;
    s->failed = number;
    errno = ENOMEM;
    return true;
}

static void open_record(const char *path)
{
    const int fd = open(path, O_RDWR);
    if (fd < 0 || ftruncate(fd, sizeof *record) != 0)
        abort();
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    record->has_failed = false;
    for (int i = 0; i < SITES; i++)
        record->sites[i].made = 0;
}

typedef int main_fn(int argc, char **argv, char **environment);
static main_fn *real_main;

/* Only main() has failures: the CUDA Runtime's initialisers do not survive one. */
static int failing_main(int argc, char **argv, char **environment)
{
    const char *path = getenv("FAILURE_RECORD"), *count = getenv("FAILURE_REPEATS");
    if (path && count) {
        repeats = strtol(count, NULL, 10);
        open_record(path);
    }
    const int status = real_main(argc, argv, environment);
    repeats = 0;
    return status;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's way in to main() */
int __libc_start_main(main_fn *program, int argc, char **argv, void *init, void *fini, void *unload,
                      void *stack);

int __libc_start_main(main_fn *program, int argc, char **argv, void *init, void *fini, void *unload,
                      void *stack)
{
    real_main = program;
    return REAL(__libc_start_main)(failing_main, argc, argv, init, fini, unload, stack);
}

/* libtiff 4.5 crashes inside TIFFReadDirectory if a realloc of its own fails. */
static bool is_in_libtiff(const void *code)
{
    Dl_info place;
    return dladdr(code, &place) && strstr(place.dli_fname, "libtiff");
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

void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : REAL(aligned_alloc)(alignment, size);
}

int posix_memalign(void **out, size_t alignment, size_t size)
{
    return must_fail() ? ENOMEM : REAL(posix_memalign)(out, alignment, size);
}

void *mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset)
{
    const bool is_memory = flags & MAP_ANONYMOUS;
    return is_memory && must_fail() ? MAP_FAILED
                                    : REAL(mmap64)(place, size, protection, flags, fd, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    return must_fail() ? EAGAIN : REAL(pthread_create)(thread, attributes, start, argument);
}

pid_t fork(void)
{
    return must_fail() ? -1 : REAL(fork)();
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
