/* Sets up the mock for a whole imgfilter, from words in the environment variable MOCK_CARDS: a card
 * for each of `free`, `busy` and `display`, on which every kernel times out, and `slow-compiler`.
 * Every kernel has the parameters of invert's. */
#include "host/mock_cuda.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double time_out(const imf_tile *tile, dim3 grid)
{
    (void)tile, (void)grid;
    return 2 * MOCK_WATCHDOG_MS;
}

static void compile_slowly(void)
{
    sleep(2);
}

static void add_card(const char *kind)
{
    mock.cards[mock.card_count++] = (mock_card){.is_busy = strcmp(kind, "busy") == 0,
                                                .has_watchdog = strcmp(kind, "display") == 0,
                                                .multiprocessors = 80,
                                                .double_slowdown = 64,
                                                .free_memory = 96 << 20,
                                                .shared_bytes = 48 << 10};
}

__attribute__((constructor)) static void set_up_machine(void)
{
    mock = (mock_cuda){.parameter_sizes = {sizeof(imf_tile), sizeof(imf_src), sizeof(imf_dst),
                                           sizeof(float), sizeof(float)},
                       .run_grid = time_out};
    const char *cards = getenv("MOCK_CARDS");
    char *words = cards ? strdup(cards) : NULL;
    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, " ");
        if (strcmp(word, "slow-compiler") == 0)
            mock.on_load = compile_slowly;
        else
            add_card(word);
    }
    free(words);
}
