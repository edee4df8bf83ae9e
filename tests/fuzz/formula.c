/* A formula's text, through the parser and the compiler. */
#include "../../plugins/formula/compile.h"
#include "../../plugins/formula/parse.h"
#include "fuzz.h"

#include <stdlib.h>

enum { MAX_BLOCKS = 8, SHARED_BYTES_OF_ANY_GPU = 48 << 10 };

static void *blocks[MAX_BLOCKS];
static int block_count, failures;

/* Each block is exactly its size, so that the sanitizer sees any overrun. */
static void *give_memory(const imf_job *job, uint64_t bytes)
{
    (void)job;
    fuzz_require(block_count < MAX_BLOCKS, "a formula takes a few blocks of memory");
    return blocks[block_count++] = malloc(bytes);
}

static imf_status count_failure(const imf_job *job, imf_status status, const char *message)
{
    (void)job;
    fuzz_require(status == IMF_ERR_USAGE && strstr(message, "value"), "the text is blamed");
    failures++;
    return status;
}

static void check_program(const formula_programs *p)
{
    fuzz_require(p->length > 0 && p->instructions[0].op == OP_LOAD, "a program begins with a load");
    fuzz_require(p->slots * SLOT_BYTES <= SHARED_BYTES_OF_ANY_GPU, "the slots fit on a GPU");
    int saved = 0;
    for (const instruction *step = p->instructions; step < p->instructions + p->length; step++) {
        if (step->op == OP_SAVE)
            fuzz_require(step->index == saved++ && saved <= p->slots, "slots fill in order");
        else if (step->source == FROM_SLOT)
            fuzz_require(step->index == --saved, "the slot read is the last one saved");
        else if (step->source == FROM_IMAGE)
            fuzz_require(step->index < IMAGES, "the image exists");
    }
    fuzz_require(saved == 0, "every slot is read");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const imf_host host = {.fail = count_failure, .memory = give_memory};
    const imf_job job = {.host = &host};
    const uint32_t all_but_d = 7;
    char *text = fuzz_text(data, size);
    tree formula;
    formula_programs compiled;
    failures = 0;
    const bool is_sound = parse_formula(&job, text, all_but_d, &formula) == IMF_OK;
    fuzz_require(failures == !is_sound, "a refusal has one message");
    if (is_sound && open_programs(&job, &formula, 1, &compiled) == IMF_OK) {
        add_program(&compiled, &(bindings){0});
        check_program(&compiled);
    }
    while (block_count > 0)
        free(blocks[--block_count]);
    free(text);
    return 0;
}
