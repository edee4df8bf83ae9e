#include "plugin/keywords.h"

#include "base/text.h"
#include "plugin/params.h"

#include <ctype.h>
#include <string.h>

typedef struct letters {
    char text[512];
} letters;

/* The letters and digits of `length` bytes of text, in lower case. */
static letters letters_of(const char *text, size_t length)
{
    letters kept;
    size_t count = 0;
    for (size_t i = 0; i < length && count + 1 < sizeof kept.text; i++) {
        const unsigned char c = (unsigned char)text[i];
        if (c >= 0x80 || isalnum(c))
            kept.text[count++] = (char)(c < 0x80 ? tolower(c) : c);
    }
    kept.text[count] = '\0';
    return kept;
}

static bool is_same(const char *text, size_t length, const letters *word)
{
    return strcmp(letters_of(text, length).text, word->text) == 0;
}

static bool contains(const char *text, const letters *word)
{
    return text && strstr(letters_of(text, strlen(text)).text, word->text);
}

static bool is_keyword(const char *keywords, const letters *word)
{
    for (const char *item = keywords; item && *item; item += *item != '\0') {
        const size_t length = strcspn(item, ",");
        if (is_same(item, length, word))
            return true;
        item += length;
    }
    return false;
}

/* Commands look like "Process > Noise > Despeckle (radius=1); ...". The word may be a whole path or
 * its last part. The parameters, if there are any, are appended to the match's step. */
static bool find_command(const char *commands, const letters *word, filter_match *match)
{
    for (const char *item = commands; item && *item; item += *item != '\0') {
        const char *end = item + strcspn(item, ";");
        const char *equals = memchr(item, '=', (size_t)(end - item));
        const char *bracket = equals ? memrchr(item, '(', (size_t)(equals - item)) : NULL;
        const size_t length = (size_t)((bracket ? bracket : end) - item);
        const char *arrow = memrchr(item, '>', length), *last = arrow ? arrow : item;
        if (is_same(item, length, word) || is_same(last, length - (size_t)(last - item), word)) {
            if (bracket)
                text_append(match->step, sizeof match->step, " %.*s",
                            (int)strcspn(bracket + 1, ");"), bracket + 1);
            return true;
        }
        item = end;
    }
    return false;
}

/* Appends " name=choice" to the match's step. */
static bool find_choice(const imf_filter *f, const letters *word, filter_match *match)
{
    for (const imf_param *param = f->params; param < f->params + f->param_count; param++) {
        for (int i = 0; param->kind == IMF_PARAM_CHOICE && *param_format(param, i).text; i++) {
            const param_text choice = param_format(param, i);
            if (is_same(choice.text, strlen(choice.text), word)) {
                text_append(match->step, sizeof match->step, " %s=%s", param->name, choice.text);
                return true;
            }
        }
    }
    return false;
}

static bool mentions(const imf_filter *f, const letters *word)
{
    return contains(f->name, word) || contains(f->summary, word) || contains(f->category, word) ||
           contains(f->keywords, word) || contains(f->imagej, word);
}

filter_match filter_match_word(const filter *f, const char *word)
{
    const imf_filter *abi = &f->abi;
    const letters wanted = letters_of(word, strlen(word));
    filter_match match = {MATCH_NONE, ""};
    if (!*wanted.text)
        return match;

    text_append(match.step, sizeof match.step, "%s", abi->name);
    if (is_same(abi->name, strlen(abi->name), &wanted) ||
        find_command(abi->imagej, &wanted, &match))
        match.kind = MATCH_NAME;
    else if (is_keyword(abi->keywords, &wanted))
        match.kind = MATCH_KEYWORD;
    else if (find_choice(abi, &wanted, &match))
        match.kind = MATCH_CHOICE;
    else if (mentions(abi, &wanted))
        match.kind = MATCH_TEXT;
    return match;
}
