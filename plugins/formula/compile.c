/* Whatever is the same for every pixel is calculated here, once. Of an operation's two operands,
 * the one that needs more slots goes first, which is Sethi and Ullman's order. */
#include "compile.h"

typedef struct compiler {
    const term *terms;
    const int *slots;
    const bindings *bound;
    formula_programs *out;
} compiler;

static double calculate(int op, double u, double v)
{
    switch (op) {
        CHEAP_OPERATIONS(OPERATION_CASE)
        COSTLY_OPERATIONS(OPERATION_CASE)
    default:
        return u;
    }
}

static term simplified(const compiler *c, term t)
{
    if (t.kind == TERM_VARIABLE)
        return (term){.kind = TERM_NUMBER, .number = c->bound->variables[t.index]};
    if (t.kind != TERM_OPERATION)
        return t;
    const term u = c->terms[t.left], v = t.right == NO_TERM ? u : c->terms[t.right];
    if (t.index == OP_POWER && v.kind == TERM_NUMBER && v.number == 2)
        t = (term){.kind = TERM_OPERATION, .index = OP_SQUARE, .left = t.left, .right = NO_TERM};
    if (u.kind == TERM_NUMBER && v.kind == TERM_NUMBER)
        return (term){.kind = TERM_NUMBER, .number = calculate(t.index, u.number, v.number)};
    return t;
}

static bool is_operation(const compiler *c, int at)
{
    return at != NO_TERM && c->terms[at].kind == TERM_OPERATION;
}

static int slots_needed(const compiler *c, term t)
{
    if (t.kind != TERM_OPERATION)
        return 0;
    const int left = c->slots[t.left], right = t.right == NO_TERM ? 0 : c->slots[t.right];
    const bool must_hold_one = is_operation(c, t.left) && is_operation(c, t.right);
    return imf_max(left, right) + (must_hold_one && left == right);
}

/* Returns an instruction whose operand is a term that is no operation. */
static instruction reading(const compiler *c, term t)
{
    if (t.kind == TERM_NUMBER)
        return (instruction){.source = FROM_CONSTANT, .constant = t.number};
    if (t.kind != TERM_IMAGE)
        return (instruction){.source = t.kind == TERM_X ? FROM_X : FROM_Y};
    return (instruction){.source = FROM_IMAGE,
                         .index = (uint8_t)t.index,
                         .type = (uint8_t)c->bound->images[t.index].type,
                         .zero = (uint16_t)c->bound->zeros[t.index]};
}

static void append(compiler *c, int op, instruction step)
{
    step.op = (uint8_t)op;
    c->out->instructions[c->out->length++] = step;
}

/* Appends what leaves a term's value in the accumulator, using the slots from `slot` on. */
/* NOLINTNEXTLINE(misc-no-recursion): a formula's length limits it. */
static void emit(compiler *c, int at, int slot)
{
    const term *t = &c->terms[at];
    if (t->kind != TERM_OPERATION) {
        append(c, OP_LOAD, reading(c, *t));
        return;
    }
    const bool right_first = is_operation(c, t->right) &&
                             (!is_operation(c, t->left) || c->slots[t->right] > c->slots[t->left]);
    const int second = right_first ? t->left : t->right;
    emit(c, right_first ? t->right : t->left, slot);

    instruction step = {.source = FROM_CONSTANT}; /* which an operation on one operand ignores */
    if (is_operation(c, second)) {
        step =
            (instruction){.source = FROM_SLOT, .index = (uint8_t)slot, .is_swapped = !right_first};
        append(c, OP_SAVE, step);
        emit(c, second, slot + 1);
    } else if (second != NO_TERM) {
        step = reading(c, c->terms[second]);
        step.is_swapped = right_first;
    }
    append(c, t->index, step);
}

imf_status open_programs(const imf_job *job, const tree *formula, int count, formula_programs *out)
{
    const uint64_t terms = formula->count;
    /* An operation may be preceded by OP_SAVE. */
    *out = (formula_programs){
        .instructions = imf_memory(job, sizeof(instruction) * 2 * terms * count),
        .formula = formula,
        .terms = imf_memory(job, terms * sizeof(term)),
        .term_slots = imf_memory(job, terms * sizeof(int)),
    };
    return out->instructions && out->terms && out->term_slots ? IMF_OK : IMF_ERR_MEMORY;
}

void add_program(formula_programs *programs, const bindings *bound)
{
    const tree *formula = programs->formula;
    compiler c = {programs->terms, programs->term_slots, bound, programs};
    for (int at = 0; at < formula->count; at++) {
        programs->terms[at] = simplified(&c, formula->terms[at]);
        programs->term_slots[at] = programs->slots = slots_needed(&c, c.terms[at]);
    }
    emit(&c, formula->count - 1, 0);
}
