/* A command line's filters and parameters, a word on each line. */
#include "fuzz.h"
#include "graph/parse.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 1024 };

static void use(const chain *c)
{
    json report = {.out = fopen("/dev/null", "w")};
    arena memory = {0};
    fuzz_require(report.out && c->step_count > 0, "a chain has a step");
    for (int step = 0; step < c->step_count; step++) {
        chain_step_params(c, step, c->sweep.count - 1, &memory);
        chain_step_put_params(c, step, &report);
    }
    arena_free(&memory);
    fclose(report.out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A path would have the parser open files and load libraries from anywhere. */
    if (memchr(data, '/', size))
        return 0;
    char *text = fuzz_text(data, size), *rest = text;
    const char *words[MAX_WORDS];
    int count = 0;
    while (rest && count < MAX_WORDS)
        words[count++] = strsep(&rest, "\n");

    chain c;
    error err;
    if (chain_parse(&c, fuzz_plugins(), &(chain_words){.words = words, .count = count}, &err))
        use(&c);
    chain_free(&c);
    free(text);
    return 0;
}
