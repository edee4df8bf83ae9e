/* A program of version 1 of the library, which calls every function. Its argument is a scratch
 * file.
 */
#include "imgfilter.h"

#include <stdlib.h>
#include <string.h>

static imgfilter_error err;

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "not %s: %s\n", condition, err.message);
    exit(EXIT_FAILURE);
}

static void count_line(void *count, int32_t level, const char *line)
{
    *(int *)count += level == IMGFILTER_LOG_VERBOSE && *line;
}

static void note_progress(void *is_done, int64_t done, int64_t total)
{
    *(bool *)is_done = done == total;
}

static const imf_filter *find_filter(const imgfilter_context *context, const char *name)
{
    const imf_filter *f;
    for (int32_t i = 0; (f = imgfilter_context_filter(context, i)) && strcmp(f->name, name) != 0;
         i++)
        continue;
    REQUIRE(f != NULL);
    return f;
}

static const void *find_column(const imgfilter_result *table, const char *name, int32_t type)
{
    for (int32_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i]->name, name) == 0 && table->columns[i]->type == type)
            return table->columns[i]->values;
    require(false, name);
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && strchr(imgfilter_version(), '.'));
    imgfilter_set_threads(2);
    int lines = 0;
    const imgfilter_context_options settings = {.struct_size = sizeof settings,
                                                .flags = IMGFILTER_VERBOSE,
                                                .log = count_line,
                                                .log_context = &lines};
    imgfilter_context *context = imgfilter_context_new(&settings, &err);
    REQUIRE(context != NULL);
    REQUIRE(strcmp(imgfilter_filter_param(find_filter(context, "keep"), 0)->name, "as") == 0);
    REQUIRE(imgfilter_filter_column(find_filter(context, "measure"), 1)->name != NULL);
    REQUIRE(!imgfilter_chain_parse(context, "gaussian sigma=-1", &err) &&
            err.status == IMF_ERR_USAGE);

    uint16_t columns[3][2] = {{1, 4}, {2, 5}, {3, 6}};
    const imgfilter_array in = {.struct_size = sizeof in,
                                .data = columns,
                                .type = IMGFILTER_UINT16,
                                .dimensions = 2,
                                .shape = (int64_t[]){2, 3},
                                .strides = (int64_t[]){1, 2},
                                .axes = "YX",
                                .pixel_width = 0.5,
                                .unit = "mm"};
    bool is_done = false;
    const imgfilter_options options = {.struct_size = sizeof options,
                                       .on = IMGFILTER_ON_CPU,
                                       .progress = note_progress,
                                       .progress_context = &is_done,
                                       .compression = IMGFILTER_COMPRESS_NONE};
    REQUIRE(imgfilter_write(context, argv[1], &in, &options, &err));
    const imgfilter_array *file = imgfilter_read(context, argv[1], &options, &err);
    REQUIRE(file && file->shape[1] == 3 && file->pixel_height == 0.5);
    imgfilter_array_unref(file);

    const char *const words[] = {"calculate", "op=add", "with=@twin", "+", "measure", NULL};
    imgfilter_chain *chain = imgfilter_chain_from_words(context, words, &err);
    imgfilter_run *run = chain ? imgfilter_run_new(chain, &options, &err) : NULL;
    REQUIRE(run && imgfilter_run_set_array(run, NULL, &in, &err));
    REQUIRE(imgfilter_run_set_file(run, "twin", argv[1], &err) && imgfilter_run_execute(run, &err));
    REQUIRE(is_done && lines > 0 && strstr(imgfilter_run_report(run, &err), "\"ok\""));
    const imgfilter_result *table = imgfilter_run_table(run, NULL);
    REQUIRE(table->row_count == 1 && !table->image && !imgfilter_run_result(run, 2));
    REQUIRE(*(const double *)find_column(table, "Area", IMGFILTER_FLOAT64) == 1.5);
    REQUIRE(*(const int64_t *)find_column(table, "N", IMGFILTER_INT64) == 1);

    const imgfilter_array *sum = imgfilter_array_ref(imgfilter_run_image(run, NULL));
    imgfilter_run_cancel(run);
    REQUIRE(!imgfilter_run_execute(run, &err) && err.status == IMF_ERR_CANCELLED);
    imgfilter_run_free(run);
    imgfilter_chain_free(chain);
    imgfilter_context_trim(context);
    imgfilter_context_free(context);
    REQUIRE(sum->type == IMGFILTER_UINT16 && sum->strides[0] == 3 && strcmp(sum->unit, "mm") == 0);
    REQUIRE(memcmp(sum->data, (uint16_t[]){2, 4, 6, 8, 10, 12}, 6 * sizeof(uint16_t)) == 0);
    imgfilter_array_unref(sum);
    return remove(argv[1]);
}
