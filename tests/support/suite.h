/* What every Check suite shares. A suite is a program, run from the top of the source tree, that
 * defines add_tests(); main() is in suite.c. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include "base/error.h"

/* Check has an old macro of the same name as ours. */
#pragma push_macro("fail")
#include <check.h>
#pragma pop_macro("fail")

#include <string.h>

void add_tests(TCase *tests);

/* Whether the suite was started with --gpu. It then ends as skipped if there is no GPU. */
bool testing_gpu(void);

/* The rest of the command line, ending with NULL. */
char **suite_arguments(void);

/* A path in a folder that is removed after the suite. Each lasts until the suite ends. */
const char *scratch_path(const char *name);

/* A path in the build folder, such as "plugins". */
const char *build_path(const char *name);

/* A repeatable stream of numbers, from any seed. */
typedef struct random_state {
    uint64_t state;
} random_state;

uint32_t random_bits(random_state *r);
int random_between(random_state *r, int low, int high); /* both included */
double random_unit(random_state *r);                    /* 0 to under 1 */

#define assert_ok(call, err) ck_assert_msg(call, "%s", (err).message)
#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in \"%s\"", part, text)

#endif
