#include "base/parallel.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/number_text.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdatomic.h>

/* A chain is many short loops, and waking a sleeping thread takes longer than some of them. */
static const double SPIN_MS = 0.05;

typedef struct loop {
    struct loop *older;
    imf_task_fn *task;
    void *context;
    const logger *log;
    int64_t count;
    atomic_int_fast64_t next_index;
    int most_helpers, helpers_joined; /* a helper leaves only when no index is left */
    atomic_int helpers_busy;
} loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t loop_added, helper_left;
    loop *newest;
    atomic_uint loops_added;
    atomic_int threads;
    int helpers_started;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .loop_added = PTHREAD_COND_INITIALIZER,
          .helper_left = PTHREAD_COND_INITIALIZER};

void parallel_set_threads(int count)
{
    pool.threads = count;
}

static _Thread_local bool works_alone;

bool parallel_work_alone(bool alone)
{
    const bool before = works_alone;
    works_alone = alone;
    return before;
}

int parallel_threads(void)
{
    if (works_alone)
        return 1;
    if (pool.threads == 0)
        pool.threads = (int)smaller(allowed_cpus(), PARALLEL_MAX_THREADS);
    return pool.threads;
}

static void work_on(loop *l, int thread)
{
    for (int64_t index; (index = l->next_index++) < l->count;)
        l->task(l->context, index, thread);
}

static loop *find_open_loop(void)
{
    loop *l = pool.newest;
    while (l && (l->helpers_joined == l->most_helpers || l->next_index >= l->count))
        l = l->older;
    return l;
}

/* Called and returns with the lock held. */
static void wait_for_loop(void)
{
    const unsigned seen = pool.loops_added;
    pthread_mutex_unlock(&pool.lock);
    for (const double until = clock_ms() + SPIN_MS; pool.loops_added == seen && clock_ms() < until;)
        continue;
    pthread_mutex_lock(&pool.lock);
    while (pool.loops_added == seen)
        pthread_cond_wait(&pool.loop_added, &pool.lock);
}

/* Called and returns with the lock held, but works without it. */
static void join_loop(loop *l)
{
    const int thread = ++l->helpers_joined;
    l->helpers_busy++;
    pthread_mutex_unlock(&pool.lock);
    const logger *own = log_set_for_thread(l->log);
    work_on(l, thread);
    log_set_for_thread(own);
    pthread_mutex_lock(&pool.lock);
    if (--l->helpers_busy == 0)
        pthread_cond_broadcast(&pool.helper_left);
}

bool parallel_help(void)
{
    pthread_mutex_lock(&pool.lock);
    loop *l = find_open_loop();
    const bool is_nested = l && l->older;
    if (is_nested)
        join_loop(l);
    pthread_mutex_unlock(&pool.lock);
    return is_nested;
}

static void *help(void *unused)
{
    uselocale(c_locale());
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        loop *l = find_open_loop();
        if (l)
            join_loop(l);
        else
            wait_for_loop();
    }
    return unused;
}

/* If a thread cannot start, the others do its share. */
static void start_helpers(int count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* Less than the usual 8 MiB, since clusters limit address space. */
    pthread_attr_setstacksize(&attributes, 2 << 20);
    for (pthread_t thread; pool.helpers_started < count; pool.helpers_started++)
        if (pthread_create(&thread, &attributes, help, NULL) != 0)
            break;
    pthread_attr_destroy(&attributes);
}

/* The child of a fork has none of the parent's other threads, and starts helpers of its own. */
static void empty_pool(void)
{
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.loop_added, NULL);
    pthread_cond_init(&pool.helper_left, NULL);
    pool.newest = NULL;
    pool.helpers_started = 0;
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(NULL, NULL, empty_pool);
}

static void add_loop(loop *l)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.helpers_started < parallel_threads() - 1)
        start_helpers(parallel_threads() - 1);
    l->older = pool.newest;
    pool.newest = l;
    pool.loops_added++;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.loop_added);
}

static void remove_loop(loop *l)
{
    for (const double until = clock_ms() + SPIN_MS; l->helpers_busy && clock_ms() < until;)
        continue;
    pthread_mutex_lock(&pool.lock);
    while (l->helpers_busy)
        pthread_cond_wait(&pool.helper_left, &pool.lock);
    loop **link = &pool.newest;
    while (*link != l)
        link = &(*link)->older;
    *link = l->older;
    pthread_mutex_unlock(&pool.lock);
}

void parallel_for(int64_t count, imf_task_fn *task, void *context)
{
    loop l = {.task = task,
              .context = context,
              .log = log_of_thread(),
              .count = count,
              .most_helpers = (int)smaller(count, parallel_threads()) - 1};
    if (l.most_helpers <= 0) {
        work_on(&l, 0);
        return;
    }
    add_loop(&l);
    work_on(&l, 0);
    remove_loop(&l);
}
