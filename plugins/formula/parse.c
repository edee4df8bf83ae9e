/* Precedence climbing. A function that parses appends its terms, and returns the last of them.
 * After a mistake the scanner gives only the end, so the parse runs out and its tree is dropped. */
#include "parse.h"

#include "tokens.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { CHOICE, EITHER, BOTH, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER };

static const struct infix {
    const char *symbol;
    int precedence, op;
} infixes[] = {
    {"?", CHOICE, OP_THEN},     {"||", EITHER, OP_OR},        {"&&", BOTH, OP_AND},
    {"==", EQUALITY, OP_EQUAL}, {"!=", EQUALITY, OP_UNEQUAL}, {"<", ORDER, OP_LESS},
    {"<=", ORDER, OP_AT_MOST},  {">", ORDER, OP_GREATER},     {">=", ORDER, OP_AT_LEAST},
    {"+", SUM, OP_ADD},         {"-", SUM, OP_SUBTRACT},      {"*", PRODUCT, OP_MULTIPLY},
    {"/", PRODUCT, OP_DIVIDE},  {"%", PRODUCT, OP_REMAINDER}, {"^", POWER, OP_POWER},
    {"**", POWER, OP_POWER},
};

static const struct function {
    const char *name;
    int arguments, op;
    double second; /* if not 0, the second operand of a function of one argument */
} functions[] = {
    {"abs", 1, OP_ABS, 0},    {"sqrt", 1, OP_SQRT, 0},        {"exp", 1, OP_EXP, 0},
    {"log", 1, OP_LOG, 0},    {"log2", 1, OP_LOG_TO_BASE, 2}, {"log10", 1, OP_LOG_TO_BASE, 10},
    {"pow", 2, OP_POWER, 0},  {"sin", 1, OP_SIN, 0},          {"cos", 1, OP_COS, 0},
    {"tan", 1, OP_TAN, 0},    {"asin", 1, OP_ASIN, 0},        {"acos", 1, OP_ACOS, 0},
    {"atan", 1, OP_ATAN2, 1}, {"atan2", 2, OP_ATAN2, 0},      {"floor", 1, OP_FLOOR, 0},
    {"ceil", 1, OP_CEIL, 0},  {"round", 1, OP_ROUND, 0},      {"isnan", 1, OP_IS_NAN, 0},
    {"min", 2, OP_MIN, 0},    {"max", 2, OP_MAX, 0},          {"clamp", 3, OP_MAX, 0},
};

static const char *const statistics[STATISTIC_COUNT] = {"mean", "median", "min", "max", "std"};

static const struct name {
    const char *text;
    term_kind kind;
    int index;
    double number;
} names[] = {
    {"a", TERM_IMAGE, 0, 0},
    {"b", TERM_IMAGE, 1, 0},
    {"c", TERM_IMAGE, 2, 0},
    {"d", TERM_IMAGE, 3, 0},
    {"selected", TERM_IMAGE, SELECTION_IMAGE, 0},
    {"x", TERM_X, 0, 0},
    {"y", TERM_Y, 0, 0},
    {"z", TERM_VARIABLE, VARIABLE_Z, 0},
    {"t", TERM_VARIABLE, VARIABLE_T, 0},
    {"w", TERM_VARIABLE, VARIABLE_WIDTH, 0},
    {"h", TERM_VARIABLE, VARIABLE_HEIGHT, 0},
    {"pi", TERM_NUMBER, 0, IMF_PI},
    {"nan", TERM_NUMBER, 0, NAN},
    {"inf", TERM_NUMBER, 0, INFINITY},
};

typedef struct parser {
    scanner tokens;
    tree *formula;
    uint32_t given;
    int nesting;
} parser;

static int parse_expression(parser *p, int least_precedence);

static int add_term(parser *p, term added)
{
    tree *formula = p->formula;
    if (p->tokens.has_failed)
        return NO_TERM;
    if (added.kind == TERM_VARIABLE)
        formula->variables |= 1u << added.index;
    formula->terms[formula->count] = added;
    return formula->count++;
}

static int add_number(parser *p, double number)
{
    return add_term(p, (term){.kind = TERM_NUMBER, .number = number});
}

static int add_operation(parser *p, int op, int left, int right)
{
    return add_term(p, (term){.kind = TERM_OPERATION, .index = op, .left = left, .right = right});
}

/* Reports the next token, with a hint if it is a common slip. */
static void refuse_next(parser *p, const char *expected)
{
    static const char *const hints[][2] = {
        {"=", "; compare with =="},
        {"&", "; write && for 'and'"},
        {"and", "; write && for 'and'"},
        {"|", "; write || for 'or'"},
        {"or", "; write || for 'or'"},
        {",", "; a decimal number has a point, as in 0.5"},
        {"\xe2\x88\x92", "; that minus sign is not the keyboard's -"},
        {"\xe2\x80\x93", "; that dash is not the keyboard's -"},
        {"\xc3\x97", "; multiply with *"},
    };
    const token next = p->tokens.next;
    const char *hint = "";
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (token_is(next, hints[i][0]))
            hint = hints[i][1];
    report_mistake(&p->tokens, next, "expected %s%s", expected, hint);
}

static void expect_symbol(parser *p, const char *symbol, const char *expected)
{
    if (!take_symbol(&p->tokens, symbol))
        refuse_next(p, expected);
}

static const struct name *find_name(token word)
{
    for (const struct name *n = names; n < names + COUNT_OF(names); n++)
        if (token_is(word, n->text))
            return n;
    return NULL;
}

static const struct function *find_function(token word)
{
    for (const struct function *f = functions; f < functions + COUNT_OF(functions); f++)
        if (token_is(word, f->name))
            return f;
    return NULL;
}

/* Returns STATISTIC_COUNT if there is none. */
static statistic find_statistic(token word)
{
    statistic which = 0;
    while (which < STATISTIC_COUNT && !token_is(word, statistics[which]))
        which++;
    return which;
}

static void use_image(parser *p, token word, const struct name *image)
{
    p->formula->images |= 1u << image->index;
    if (image->index < NAMED_IMAGES && !(p->given >> image->index & 1))
        report_mistake(&p->tokens, word, "there is no image %s; give one, as in %s=other.tif",
                       image->text, image->text);
}

static int parse_name(parser *p, token word)
{
    const struct name *found = find_name(word);
    if (!found) {
        const bool is_function = find_function(word) || find_statistic(word) < STATISTIC_COUNT;
        report_mistake(&p->tokens, word, "%s",
                       is_function
                           ? "a function's argument goes in brackets"
                           : "unknown name; the image is a, and there are b, c, d, x, y, "
                             "z, t, w, h, selected, pi, nan and inf; another channel is given "
                             "as in b=@input:2");
        return NO_TERM;
    }
    if (found->kind == TERM_IMAGE)
        use_image(p, word, found);
    const int named =
        add_term(p, (term){.kind = found->kind, .index = found->index, .number = found->number});
    if (found->kind == TERM_IMAGE && found->index == SELECTION_IMAGE)
        return add_operation(p, OP_UNEQUAL, named, add_number(p, 0));
    return named;
}

/* Returns NO_TERM, and takes nothing, unless an image's name and ')' come next. */
static int parse_statistic(parser *p, statistic which)
{
    scanner ahead = p->tokens;
    const token word = take_token(&ahead);
    const struct name *image = find_name(word);
    if (!image || image->kind != TERM_IMAGE || image->index >= NAMED_IMAGES ||
        !take_symbol(&ahead, ")"))
        return NO_TERM;
    p->tokens = ahead;
    use_image(p, word, image);
    return add_term(
        p, (term){.kind = TERM_VARIABLE, .index = statistic_variable(image->index, which)});
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING limits it. */

static int parse_arguments(parser *p, token word, const struct function *f)
{
    int arguments[3] = {NO_TERM, NO_TERM, NO_TERM}, count = 0;
    do
        arguments[count++] = parse_expression(p, CHOICE);
    while (count < f->arguments && take_symbol(&p->tokens, ","));
    if (token_is(p->tokens.next, count < f->arguments ? ")" : ","))
        report_mistake(&p->tokens, p->tokens.next, "%s takes %d argument%s%s", f->name,
                       f->arguments, f->arguments > 1 ? "s" : "",
                       find_statistic(word) < STATISTIC_COUNT ? ", or only an image's name" : "");
    expect_symbol(p, ")", count < f->arguments ? "an operator or ','" : "an operator or ')'");

    const int second = f->second != 0 ? add_number(p, f->second) : arguments[1];
    const int result = add_operation(p, f->op, arguments[0], second);
    if (count < 3)
        return result;
    return add_operation(p, OP_MIN, result, arguments[2]); /* clamp is a max and then a min */
}

static int parse_call(parser *p, token word)
{
    const statistic which = find_statistic(word);
    const int measured = which < STATISTIC_COUNT ? parse_statistic(p, which) : NO_TERM;
    const struct function *f = find_function(word);
    if (measured != NO_TERM)
        return measured;
    if (f)
        return parse_arguments(p, word, f);
    if (which < STATISTIC_COUNT)
        report_mistake(&p->tokens, p->tokens.next,
                       "%s takes only an image's name, as in %s(a); compute anything else in a "
                       "formula before this one",
                       statistics[which], statistics[which]);
    else if (find_name(word))
        report_mistake(&p->tokens, word, "this is not a function; multiply with *");
    else if (token_is(word, "ln"))
        report_mistake(&p->tokens, word, "the natural logarithm is log");
    else
        report_mistake(&p->tokens, word, "unknown function; 'help formula' lists them");
    return NO_TERM;
}

static int parse_operand(parser *p)
{
    scanner *s = &p->tokens;
    if (s->next.kind == TOKEN_NUMBER)
        return add_number(p, take_token(s).number);
    if (s->next.kind == TOKEN_NAME) {
        const token word = take_token(s);
        if (take_symbol(s, "("))
            return parse_call(p, word);
        return parse_name(p, word);
    }
    if (take_symbol(s, "+"))
        return parse_expression(p, SIGN);
    if (take_symbol(s, "-"))
        return add_operation(p, OP_NEGATE, parse_expression(p, SIGN), NO_TERM);
    if (take_symbol(s, "!"))
        return add_operation(p, OP_NOT, parse_expression(p, SIGN), NO_TERM);
    expect_symbol(p, "(", "a number, a name or '('");
    const int inside = s->has_failed ? NO_TERM : parse_expression(p, CHOICE);
    expect_symbol(p, ")", "an operator or ')'");
    return inside;
}

static const struct infix *find_infix(token symbol)
{
    for (const struct infix *i = infixes; i < infixes + COUNT_OF(infixes); i++)
        if (token_is(symbol, i->symbol))
            return i;
    return NULL;
}

static int parse_infix(parser *p, int left, const struct infix *infix)
{
    if (infix->precedence == CHOICE) {
        const int chosen = add_operation(p, OP_THEN, left, parse_expression(p, CHOICE));
        expect_symbol(p, ":", "an operator, or the ':' that goes with '?'");
        return add_operation(p, OP_ELSE, chosen, parse_expression(p, CHOICE));
    }
    const int right = parse_expression(p, infix->precedence + (infix->precedence != POWER));

    /* In C, 1 < a < 5 is always true, which nobody means. */
    const struct infix *next = find_infix(p->tokens.next);
    if (next && next->precedence == infix->precedence &&
        (next->precedence == EQUALITY || next->precedence == ORDER))
        report_mistake(&p->tokens, p->tokens.next,
                       "comparisons do not chain; join them with &&, as in 1 < a && a < 5");
    return add_operation(p, infix->op, left, right);
}

static int parse_expression(parser *p, int least_precedence)
{
    if (++p->nesting > MAX_NESTING)
        report_mistake(&p->tokens, p->tokens.next, "a formula nests at most %d deep", MAX_NESTING);
    int left = parse_operand(p);
    for (const struct infix *infix;
         (infix = find_infix(p->tokens.next)) && infix->precedence >= least_precedence;) {
        take_token(&p->tokens);
        left = parse_infix(p, left, infix);
    }
    p->nesting--;
    return left;
}

/* NOLINTEND(misc-no-recursion) */

imf_status parse_formula(const imf_job *job, const char *text, uint32_t given, tree *formula)
{
    const size_t bytes = strnlen(text, MAX_FORMULA_BYTES + 1);
    if (bytes > MAX_FORMULA_BYTES)
        return imf_fail(job, IMF_ERR_USAGE,
                        "value is longer than %d bytes; split it over several steps",
                        MAX_FORMULA_BYTES);
    /* No token adds more terms than it has bytes. */
    *formula = (tree){.terms = imf_memory(job, (bytes + 1) * sizeof(term))};
    if (!formula->terms)
        return IMF_ERR_MEMORY;

    parser p = {.tokens = scan_text(job, text), .formula = formula, .given = given};
    parse_expression(&p, CHOICE);
    if (token_is(p.tokens.next, ")"))
        report_mistake(&p.tokens, p.tokens.next, "no bracket is open");
    if (p.tokens.next.kind != TOKEN_END)
        refuse_next(&p, "an operator");
    return p.tokens.has_failed ? IMF_ERR_USAGE : IMF_OK;
}
