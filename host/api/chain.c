#include "api/chain.h"

#include "api/command.h"
#include "graph/parse.h"

#include <stdlib.h>
#include <string.h>

/* Fills in the words of a chain from what the caller gave. */
typedef bool words_fn(chain_words *out, const void *given, arena *memory, error *err);

static imgfilter_chain *parse(imgfilter_context *context, words_fn *find_words, const void *given,
                              error *err)
{
    entry e;
    err = context_enter(context, &e, err);
    imgfilter_chain *c = malloc(sizeof *c);
    bool ok = c != NULL;
    chain_words words;
    if (ok) {
        *c = (imgfilter_chain){.references = 1, .context = context_ref(context)};
        ok = find_words(&words, given, &c->words, err);
    } else {
        (void)fail_memory(err);
    }
    if (ok) {
        pthread_mutex_lock(&context->parsing);
        ok = chain_parse(&c->steps, &context->plugins, &words, err);
        pthread_mutex_unlock(&context->parsing);
    }
    entry_end(&e);
    if (ok)
        return c;
    imgfilter_chain_free(c);
    return NULL;
}

static bool split_text(chain_words *out, const void *text, arena *memory, error *err)
{
    if (!words_from_text(out, text, strlen(text), "the chain", memory, err))
        return false;
    if (!strpbrk(text, "\r\n")) { /* so messages need no line numbers */
        out->file = NULL;
        out->lines = NULL;
    }
    return true;
}

static bool copy_list(chain_words *out, const void *list, arena *memory, error *err)
{
    const char *const *given = list;
    int count = 0;
    while (given[count])
        count++;
    const char **words = arena_alloc(memory, (size_t)count, sizeof *words);
    if (!words)
        return fail_memory(err);
    for (int i = 0; i < count; i++) {
        words[i] = arena_strdup(memory, given[i]);
        if (!words[i])
            return fail_memory(err);
    }
    *out = (chain_words){.words = words, .count = count, .has_no_files = true};
    return true;
}

static bool take_as_given(chain_words *out, const void *words, arena *memory, error *err)
{
    (void)memory, (void)err;
    *out = *(const chain_words *)words;
    return true;
}

imgfilter_chain *imgfilter_chain_parse(imgfilter_context *context, const char *text, error *err)
{
    return parse(context, split_text, text, err);
}

imgfilter_chain *imgfilter_chain_from_words(imgfilter_context *context, const char *const *words,
                                            error *err)
{
    return parse(context, copy_list, words, err);
}

imgfilter_chain *command_parse(imgfilter_context *context, const chain_words *words, error *err)
{
    return parse(context, take_as_given, words, err);
}

chain *command_steps(imgfilter_chain *parsed)
{
    return &parsed->steps;
}

imgfilter_chain *chain_ref(const imgfilter_chain *parsed)
{
    imgfilter_chain *counted = (imgfilter_chain *)parsed;
    counted->references++;
    return counted;
}

void imgfilter_chain_free(imgfilter_chain *c)
{
    if (!c || --c->references > 0)
        return;
    chain_free(&c->steps);
    arena_free(&c->words);
    imgfilter_context_free(c->context);
    free(c);
}
