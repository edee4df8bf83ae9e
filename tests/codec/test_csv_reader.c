#include "codec/csv_reader.h"
#include "files.h"

#include <math.h>
#include <string.h>

static arena memory;

static const imf_table *read_text(const char *text, size_t size, error *err)
{
    const char *path = scratch_path("table.csv");
    write_bytes(path, text, size);
    return csv_read(path, &memory, err);
}

static const char *const saved_tables[] = {
    "File,Red,Note\n\"a,;\"\"b\",12.5,\nc,-0.125,x\n",
    "File,Red,Note\r\"a,;\"\"b\",12.5\rc,-1.25E-01,x",
    "\ufeff\"File\",\"Red\",\"Note\"\r\n\"a,;\"\"b\",\"12.5\",\"\"\r\nc,\"-0.125\",x\r\n",
    "File;Red;Note\r\n\"a,;\"\"b\";12,5;\r\nc;-0,125;x\r\n",
    "File\tRed\tNote\na,;\"b\t12,5\t\nc\t-0,125\tx\n",
    "File,Red,Note\n\"a,;\"\"b\",\"12,5\",\nc,\"-0,125\",x\n",
    "sep=|\r\nFile|Red|Note\r\na,;\"b|12.5|\r\nc|-0.125|x\r\n",
    "\n;;;;\nFile;Red;Note;;\n\"a,;\"\"b\";12,500;;;\n;;;;\n\nc;-0,125;x;;\n;;;;\n",
    "Table 1\nFile , Red , Note\n \"a,;\"\"b\" , 12.5 , \nc, -0.125, \" x \"\n",
    "Clusters, sorted;;\nFile;Red;Note\n\"a,;\"\"b\";12,5;\nc;-0,125;x\n",
    "Clusters\n2024-05-01\nWhere,What\nFile,Red,Note\n\"a,;\"\"b\",12.5,\nc,-0.125,x\n",
    ",File,Red,Note\n,\"a,;\"\"b\",12.5,\n,c,-0.125,x\n",
};

START_TEST(every_way_of_saving_gives_the_same_table)
{
    error err;
    const imf_table *table = read_text(saved_tables[_i], strlen(saved_tables[_i]), &err);
    assert_ok(table, err);
    ck_assert(table->column_count >= 3 && table->row_count == 2);
    const int first = table->column_count - 3;
    const imf_cell *top = table->cells + first, *bottom = top + table->column_count;
    ck_assert_str_eq(table->column_names[first], "File");
    ck_assert_str_eq(table->column_names[first + 2], "Note");
    ck_assert_str_eq(top[0].text, "a,;\"b");
    ck_assert_str_eq(top[2].text, "");
    ck_assert_str_eq(bottom[2].text, "x");
    ck_assert(top[1].number == 12.5 && bottom[1].number == -0.125);
    ck_assert(isnan(top[0].number) && isnan(top[2].number));
    arena_free(&memory);
}

static const struct {
    const char *text;
    double first;
} doubtful_numbers[] = {
    {"a,b\n1.234,2\n", 1.234},   {"a;b\n1,234;2\n", 1.234},     {"a\tb\n1,234\t2,5\n", 1.234},
    {"a;b\n1.234;2.5\n", 1.234}, {"a,b\n\"1,234\",2.5\n", NAN}, {"a,b\n\"1,234\",2\n", NAN},
    {"a;b\n1.234;2,5\n", NAN},   {"a;b\n1.234.567;2\n", NAN},   {"a;b\n1.234,5;2\n", NAN},
    {"Gray\n\n7.5\n", 7.5},      {"Gray\n7,5\n", 7.5},
};

START_TEST(a_mark_that_may_be_for_thousands_is_never_guessed)
{
    const double expected = doubtful_numbers[_i].first;
    error err;
    const imf_table *table =
        read_text(doubtful_numbers[_i].text, strlen(doubtful_numbers[_i].text), &err);
    assert_ok(table, err);
    ck_assert(isnan(expected) ? isnan(table->cells[0].number) : table->cells[0].number == expected);
    arena_free(&memory);
}

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    const char *text;
    size_t size;
    const char *cause;
} bad_tables[] = {
    {BYTES(""), "empty"},
    {BYTES("\r\n \r\n"), "empty"},
    {BYTES("a,b\n1,2\n\"3,4\n"), "line 3 opens a quote"},
    {BYTES("a,b\r\n\"x\ny\",1\r\n1,5,2,5\r\n"), "line 4 has 4 cells, but the header has 2"},
    {BYTES("a,b\n1,5,2,5\n"), "a decimal comma needs quotes"},
    {BYTES("\xff\xfe"
           "a\0,\0b\0"),
     "UTF-16"},
    {BYTES("PK\3\4\0"), "export it as CSV"},
};

START_TEST(a_bad_table_is_refused_with_its_cause)
{
    error err;
    ck_assert_ptr_null(read_text(bad_tables[_i].text, bad_tables[_i].size, &err));
    ck_assert_int_eq(err.status, IMF_ERR_READ);
    assert_contains(err.message, "table.csv");
    assert_contains(err.message, bad_tables[_i].cause);
    arena_free(&memory);
}

START_TEST(an_endless_file_is_refused)
{
    error err;
    ck_assert_ptr_null(csv_read("/dev/zero", &memory, &err));
    assert_contains(err.message, "4 MiB");
    arena_free(&memory);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_table, 0, COUNT_OF(saved_tables));
    tcase_add_loop_test(tests, a_mark_that_may_be_for_thousands_is_never_guessed, 0,
                        COUNT_OF(doubtful_numbers));
    tcase_add_loop_test(tests, a_bad_table_is_refused_with_its_cause, 0, COUNT_OF(bad_tables));
    tcase_add_test(tests, an_endless_file_is_refused);
}
