#include "base/background.h"

#include "base/number_text.h"
#include "base/parallel.h"

static void *run(void *self)
{
    const background *b = self;
    uselocale(c_locale());
    log_set_for_thread(b->log);
    b->work(b->context);
    return NULL;
}

void background_start(background *b, void (*work)(void *context), void *context)
{
    b->work = work;
    b->context = context;
    b->log = log_of_thread();
    b->running = parallel_threads() > 1 && pthread_create(&b->thread, NULL, run, b) == 0;
    if (!b->running)
        work(context);
}

void background_wait(background *b)
{
    if (b->running)
        pthread_join(b->thread, NULL);
    b->running = false;
}
