#include "base/json.h"
#include "base/number_text.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "device/cpu/cpu.h"
#include "support/suite.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With the fewest digits that read back, by trying printf with each number of them. */
static number_text format_by_search(double value, bool is_float)
{
    for (int digits = is_float ? 6 : 15;; digits++) {
        number_text out;
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if ((is_float ? strtof(out.text, NULL) : strtod(out.text, NULL)) == value)
            return out;
    }
}

static void assert_shortest(double value, bool is_float)
{
    const number_text found = is_float ? number_format_float((float)value) : number_format(value);
    const number_text expected = format_by_search(value, is_float);
    if (strcmp(found.text, expected.text) != 0)
        ck_abort_msg("%a became %s, not %s", value, found.text, expected.text);
}

START_TEST(numbers_read_back_exactly_from_the_fewest_digits)
{
    random_state r = {1};
    for (int i = 0; i < 10000; i++) {
        const double unit = random_unit(&r) + random_unit(&r) * 0x1p-32 - 0.5;
        assert_shortest(ldexp(unit, random_between(&r, -30, 60)), false);
        assert_shortest((float)ldexp(unit, random_between(&r, -30, 20)), true);
        assert_shortest(random_between(&r, 0, 9999999) / pow(10, i % 12), false);
    }
    for (int exponent = -20; exponent < 49; exponent++) {
        assert_shortest(ldexp(1, exponent), false);
        assert_shortest(nextafter(ldexp(1, exponent), 0), false);
    }
    const number_text tenth = number_format(0.1), single = number_format_float(0.1f),
                      whole = number_format(-1200000);
    ck_assert_str_eq(tenth.text, "0.1");
    ck_assert_str_eq(single.text, "0.1");
    ck_assert_str_eq(whole.text, "-1200000");
}

START_TEST(text_stays_text_in_json_and_on_a_terminal)
{
    static const char awkward[] = "a\"\\\n\x1b[2J \xc2\xb5 \xc2\x9b \xff";
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    json_string(&(json){.out = out}, NULL, awkward);
    text_put_printable(out, awkward);
    fclose(out);
    ck_assert_str_eq(text, "\"a\\\"\\\\\\u000a\\u001b[2J \xc2\xb5 \xc2\x9b \\udcff\""
                           "a\"\\\\x0a\\x1b[2J \xc2\xb5 \\xc2\\x9b \\xff");
    free(text);
}

START_TEST(a_text_buffer_grows)
{
    text_buffer b;
    error err;
    assert_ok(text_buffer_open(&b, &err), err);
    for (int i = 0; i < 9000; i++)
        fprintf(b.out, "%04d", i);
    assert_ok(text_buffer_close(&b, &err), err);
    ck_assert_uint_eq(strlen(b.text), 36000);
    ck_assert_str_eq(b.text + b.size - 8, "89988999");
    free(b.text);
}

enum { OUTER = 37, INNER = 101, THREADS = 5 };

typedef struct tally {
    atomic_int visits[INNER], seat_in_use[THREADS], clashes;
} tally;

static void visit(void *context, int64_t index, int32_t thread)
{
    tally *t = context;
    t->clashes += t->seat_in_use[thread]++;
    t->visits[index]++;
    t->seat_in_use[thread]--;
}

static void run_inner_loop(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    parallel_for(INNER, visit, (tally *)context + index);
}

START_TEST(nested_loops_visit_each_index_once)
{
    static tally tallies[OUTER];
    parallel_set_threads(THREADS);
    parallel_for(OUTER, run_inner_loop, tallies);
    for (int i = 0; i < OUTER; i++) {
        ck_assert_int_eq(tallies[i].clashes, 0);
        for (int k = 0; k < INNER; k++)
            ck_assert_int_eq(tallies[i].visits[k], 1);
    }
}

static int entries_in(const char *folder)
{
    int count = -2;
    DIR *listing = opendir(folder);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static void write_file(const char *path, const char *text, bool commit)
{
    output_file file;
    error err;
    assert_ok(output_file_open(&file, path, NULL, &err), err);
    fputs(text, file.stream);
    if (commit)
        assert_ok(output_file_commit(&file, &err), err);
    output_file_discard(&file);
}

START_TEST(a_file_is_replaced_whole_through_its_link_and_keeps_its_mode)
{
    const char *folder = scratch_path("replace"), *real = scratch_path("replace/real"),
               *link = scratch_path("replace/link");
    ck_assert(mkdir(folder, 0700) == 0 && symlink("real", link) == 0);
    write_file(link, "1", true);
    chmod(real, 0640);
    write_file(link, "22", true);
    write_file(link, "333", false);

    struct stat found;
    ck_assert(lstat(real, &found) == 0);
    ck_assert_int_eq(found.st_size, 2);
    ck_assert_int_eq(found.st_mode & 0777, 0640);
    ck_assert_int_eq(entries_in(folder), 2);
}

/* As on a file system that has no unnamed files. */
START_TEST(a_named_temporary_is_removed_only_once_its_writer_is_gone)
{
    const char *folder = scratch_path("named"), *target = scratch_path("named/a.tif");
    ck_assert(mkdir(folder, 0700) == 0);
    temporary living, killed, next;
    const int living_fd = temporary_create_named(&living, target, 0600);
    const int killed_fd = temporary_create_named(&killed, target, 0600);
    ck_assert_int_eq(entries_in(folder), 2);
    close(killed_fd);

    const int next_fd = temporary_create_named(&next, target, 0600);
    ck_assert_str_eq(next.name, killed.name);
    ck_assert(temporary_publish(&next, next_fd, target));
    ck_assert(temporary_publish(&living, living_fd, target));
    ck_assert_int_eq(entries_in(folder), 1);
    temporary_remove(&killed);
    close(living_fd);
    close(next_fd);
}

START_TEST(the_pool_reuses_blocks_within_a_stream_and_its_limit)
{
    unsetenv("IMGFILTER_NO_POOL");
    device *cpu = cpu_device_open();
    pool *p = &cpu->memory;
    p->limit = 3 << 20;
    error err;
    int streams[2];

    pool_give(pool_take(p, 1 << 20, &streams[0], &err));
    block *other = pool_take(p, 1 << 20, &streams[1], &err),
          *same = pool_take(p, (1 << 20) - 9, &streams[0], &err);
    ck_assert(!other->reused && same->reused);
    ck_assert_ptr_null(pool_take(p, 2 << 20, NULL, &err));
    assert_contains(err.message,
                    "needs 4 MiB of memory or more, and the limit that was set is 3 MiB");

    pool_give(other);
    pool_give(same);
    block *all = pool_take(p, 3 << 20, NULL, &err);
    assert_ok(all, err);
    ck_assert_uint_eq(p->spare_bytes, 0);
    pool_give(all);
    cpu->ops->close(cpu);
}

START_TEST(a_stream_that_has_finished_frees_only_its_own_blocks_for_others)
{
    enum { STREAMS = 3 << POOL_BIN_BITS }; /* so that they share bins */
    unsetenv("IMGFILTER_NO_POOL");
    device *cpu = cpu_device_open();
    pool *p = &cpu->memory;
    error err;
    char streams[STREAMS];
    block *blocks[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        pool_give(blocks[i] = pool_take(p, 100, &streams[i], &err));
    for (int i = 0; i < STREAMS; i++) {
        pool_forget_stream(p, &streams[i]);
        ck_assert_ptr_eq(pool_take(p, 100, &err, &err), blocks[i]);
    }
    ck_assert_uint_eq(p->spare_bytes, 0);
    for (int i = 0; i < STREAMS; i++)
        pool_give(blocks[i]);
    cpu->ops->close(cpu);
}

START_TEST(the_pool_counts_all_of_a_block_that_is_larger_than_was_asked)
{
    unsetenv("IMGFILTER_NO_POOL");
    device *cpu = cpu_device_open();
    pool *p = &cpu->memory;
    p->generous = true;
    error err;
    pool_give(pool_take(p, 5 << 20, NULL, &err));
    block *smaller_one = pool_take(p, 4 << 20, NULL, &err);
    ck_assert(smaller_one->reused);
    pool_give(smaller_one);
    ck_assert_uint_eq(p->used_bytes, 0);
    cpu->ops->close(cpu);
}

static void (*cpu_deallocate)(pool *p, void *data);
static int blocks_freed;

/* As under `check`, which waits for the GPU to inspect a block before it goes. */
static void deallocate_after_a_wait(pool *p, void *data)
{
    pool_forget_stream(p, NULL);
    cpu_deallocate(p, data);
    blocks_freed++;
}

START_TEST(a_device_may_use_the_pool_while_it_frees_a_block)
{
    device *cpu = cpu_device_open();
    error err;
    cpu_deallocate = cpu->memory.deallocate;
    cpu->memory.deallocate = deallocate_after_a_wait;
    cpu->memory.disabled = true;
    pool_give(pool_take(&cpu->memory, 100, NULL, &err));
    ck_assert_int_eq(blocks_freed, 1);
    cpu->ops->close(cpu);
}

static atomic_int blocks_reused;

static void take_and_give(void *context, int64_t index, int32_t thread)
{
    (void)index, (void)thread;
    error err;
    block *b = pool_take(context, 64, NULL, &err);
    blocks_reused += b->reused;
    pool_give(b);
}

START_TEST(a_disabled_pool_never_reuses_a_block_whatever_the_threads)
{
    device *cpu = cpu_device_open();
    cpu->memory.disabled = true;
    parallel_set_threads(THREADS);
    parallel_for(200000, take_and_give, &cpu->memory);
    ck_assert_int_eq(blocks_reused, 0);
    cpu->ops->close(cpu);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_read_back_exactly_from_the_fewest_digits);
    tcase_add_test(tests, text_stays_text_in_json_and_on_a_terminal);
    tcase_add_test(tests, a_text_buffer_grows);
    tcase_add_test(tests, nested_loops_visit_each_index_once);
    tcase_add_test(tests, a_file_is_replaced_whole_through_its_link_and_keeps_its_mode);
    tcase_add_test(tests, a_named_temporary_is_removed_only_once_its_writer_is_gone);
    tcase_add_test(tests, the_pool_reuses_blocks_within_a_stream_and_its_limit);
    tcase_add_test(tests, a_stream_that_has_finished_frees_only_its_own_blocks_for_others);
    tcase_add_test(tests, the_pool_counts_all_of_a_block_that_is_larger_than_was_asked);
    tcase_add_test(tests, a_device_may_use_the_pool_while_it_frees_a_block);
    tcase_add_test(tests, a_disabled_pool_never_reuses_a_block_whatever_the_threads);
}
