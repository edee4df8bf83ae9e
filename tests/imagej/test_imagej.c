/* Holds the filters to ImageJ's own answers.
 *
 *     test_imagej [--gpu] [--cases FILE.tsv] [ID-PREFIX...]
 */
#include "support/chains.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CASES = 10000 };

typedef struct imagej_case {
    const char *id, *input, *chain, *roi, *expected;
} imagej_case;

static imagej_case cases[MAX_CASES];
static char *case_list;

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "r");
    if (file && getdelim(&text, &size, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    if (file)
        fclose(file);
    return text;
}

/* exp and log differ in their last bit between libraries, and ImageJ truncates the result. */
static int tolerance_of(const char *chain)
{
    return strstr(chain, "gamma") || strstr(chain, "op=log") || strstr(chain, "op=exp");
}

static void assert_same_table(const char *actual, const imagej_case *c)
{
    char *expected = read_text(c->expected);
    ck_assert_msg(actual && expected, "%s: a table is missing", c->id);
    const int rows = table_rows(expected);
    ck_assert_msg(table_rows(actual) == rows, "%s: %d rows, not %d", c->id, table_rows(actual),
                  rows);

    char *header = strndup(expected, strcspn(expected, "\r\n")), *rest = header;
    for (const char *column; (column = strsep(&rest, ","));) {
        for (int row = 0; row < rows; row++) {
            const double a = table_number(actual, row, column),
                         e = table_number(expected, row, column);
            if (!(a == e || (isnan(a) && isnan(e)) || fabs(a - e) <= 1e-9 * fabs(e)))
                ck_abort_msg("%s: %s of row %d is %.17g, not %.17g", c->id, column, row + 1, a, e);
        }
    }
    free(header);
    free(expected);
}

START_TEST(gives_imagejs_answer)
{
    const imagej_case *c = &cases[_i];
    memory_image *input = load_image(c->input);
    chain_result result = run_chain(c->chain, input, strcmp(c->roi, "-") == 0 ? NULL : c->roi);
    if (strstr(c->expected, ".csv")) {
        assert_same_table(result.table, c);
    } else {
        char what[600];
        snprintf(what, sizeof what, "%s (%.500s)", c->id, c->chain);
        memory_image *expected = load_image(c->expected);
        assert_close_image(result.image, expected, tolerance_of(c->chain), what);
        memory_image_free(expected);
    }
    chain_result_free(&result);
    memory_image_free(input);
}
END_TEST

static bool is_asked_for(const char *id, char **prefixes)
{
    for (char **prefix = prefixes; *prefix; prefix++)
        if (strncmp(id, *prefix, strlen(*prefix)) == 0)
            return true;
    return !*prefixes;
}

void add_tests(TCase *tests)
{
    static char own_list[] = "tests/imagej/cases.tsv";
    char **arguments = suite_arguments();
    const bool has_list = arguments[0] && arguments[1] && strcmp(arguments[0], "--cases") == 0;
    char *path = has_list ? arguments[1] : own_list;
    case_list = read_text(path);
    if (!case_list || chdir(dirname(path)) != 0) {
        perror(path);
        return;
    }

    int count = 0;
    char *rest = case_list;
    strsep(&rest, "\n");
    while (rest && *rest && count < MAX_CASES) {
        imagej_case *c = &cases[count];
        const char **fields[] = {&c->id, &c->input, &c->chain, &c->roi, &c->expected};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = strsep(&rest, "\t\n");
        count += is_asked_for(c->id, arguments + (has_list ? 2 : 0));
    }
    if (count)
        tcase_add_loop_test(tests, gives_imagejs_answer, 0, count);
}
