/* Holds the filters to ImageJ's own answers.
 *
 *     test_imagej [--gpu] [--cases FILE.tsv] [ID-PREFIX...]
 *
 * Without --cases it runs every cases.tsv under tests/imagej.
 */
#include "base/arena.h"
#include "support/chains.h"

#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CASES = 10000 };

typedef struct imagej_case {
    const char *id, *input, *chain, *roi, *expected;
    const char *folder; /* the paths are relative to it */
} imagej_case;

static imagej_case cases[MAX_CASES];
static int case_count;
static arena case_texts;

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

/* exp, log and pow differ in their last bit between libraries, and ImageJ truncates the result. */
static int tolerance_of(const char *chain)
{
    static const char *const inexact[] = {"gamma", "op=log", "op=exp", "space=lab",
                                          "color-deconvolution"};
    for (size_t i = 0; i < COUNT_OF(inexact); i++)
        if (strstr(chain, inexact[i]))
            return 1;
    return 0;
}

/* A TIFF stores a pixel's size as a fraction of whole numbers, so it is not exact. */
static void assert_same_calibration(const imf_image *actual, const imf_image *expected)
{
    ck_assert_double_eq_tol(actual->pixel_width / expected->pixel_width, 1, 1e-5);
    ck_assert_double_eq_tol(actual->pixel_height / expected->pixel_height, 1, 1e-5);
    ck_assert_double_eq(imf_pixel_depth(actual), imf_pixel_depth(expected));
    ck_assert_double_eq(actual->frame_interval, expected->frame_interval);
    ck_assert_int_eq(actual->unit != NULL, expected->unit != NULL);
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
    ck_assert_int_eq(chdir(c->folder), 0);
    memory_image *input = load_image(c->input);
    chain_result result = run_chain(c->chain, input, strcmp(c->roi, "-") == 0 ? NULL : c->roi);
    if (strstr(c->expected, ".csv")) {
        assert_same_table(result.table, c);
    } else {
        char what[600];
        snprintf(what, sizeof what, "%s (%.500s)", c->id, c->chain);
        memory_image *expected = load_image(c->expected);
        assert_close_image(result.image, expected, tolerance_of(c->chain), what);
        if (strstr(c->chain, "set-scale") && strstr(c->expected, ".tif"))
            assert_same_calibration(&result.image->source.info.shape, &expected->source.info.shape);
        memory_image_free(expected);
    }
    chain_result_free(&result);
    memory_image_free(input);
}

static bool is_asked_for(const char *id, char **prefixes)
{
    for (char **prefix = prefixes; *prefix; prefix++)
        if (strncmp(id, *prefix, strlen(*prefix)) == 0)
            return true;
    return !*prefixes;
}

static bool read_cases(const char *path, char **prefixes)
{
    char absolute[PATH_MAX];
    char *text = realpath(path, absolute) ? read_text(absolute) : NULL;
    if (!text) {
        perror(path);
        return false;
    }
    const char *folder = arena_strdup(&case_texts, dirname(absolute));
    char *rest = arena_strdup(&case_texts, text);
    free(text);

    strsep(&rest, "\n");
    while (rest && *rest) {
        if (case_count == MAX_CASES) {
            fprintf(stderr, "%s: more than %d cases\n", path, MAX_CASES);
            return false;
        }
        char *line = strsep(&rest, "\n");
        imagej_case *c = &cases[case_count];
        const char **fields[] = {&c->id, &c->input, &c->chain, &c->roi, &c->expected};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = strsep(&line, "\t");
        c->folder = folder;
        case_count += is_asked_for(c->id, prefixes);
    }
    return true;
}

static bool read_own_cases(char **prefixes)
{
    glob_t lists;
    bool ok = glob("tests/imagej/{,*/}cases.tsv", GLOB_BRACE, NULL, &lists) == 0;
    for (size_t i = 0; ok && i < lists.gl_pathc; i++)
        ok = read_cases(lists.gl_pathv[i], prefixes);
    globfree(&lists);
    return ok;
}

/* A suite that adds no test fails, so a list that cannot be read is never a pass. */
void add_tests(TCase *tests)
{
    char **arguments = suite_arguments();
    const bool has_list = arguments[0] && arguments[1] && strcmp(arguments[0], "--cases") == 0;
    const bool ok = has_list ? read_cases(arguments[1], arguments + 2) : read_own_cases(arguments);
    if (ok && case_count > 0)
        tcase_add_loop_test(tests, gives_imagejs_answer, 0, case_count);
}
