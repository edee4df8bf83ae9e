#include "equalize.h"

#include "../common/lookup.h"
#include "value_histograms.h"

/* Most bins of a 16-bit image are empty, and need no square root. */
static double weight(const bin_counts *h, int bin)
{
    const double count = count_in_bin(h, bin);
    return count > 0 ? sqrt(count) : 0;
}

/* `table` has an entry for each bin, of which the first is the value `least`. The least and the
 * greatest value of the type count half, and stay as they are. */
static void fill_table(bin_counts h, int least, imf_dst table)
{
    const int most = greatest_sample(table.type);
    const int first = least == 0, end = imf_min(h.bins, most - least);
    const double of_black = first ? weight(&h, 0) : 0;
    double total = of_black;
    for (int bin = first; bin < end; bin++)
        if (count_in_bin(&h, bin) > 0)
            total += 2 * weight(&h, bin);
    const double factor = most / (total + (end < h.bins ? weight(&h, end) : 0));

    double sum = of_black;
    for (int bin = first; bin < end; bin++) {
        double middle = sum;
        if (count_in_bin(&h, bin) > 0) {
            middle += weight(&h, bin);
            sum = middle + weight(&h, bin);
        }
        imf_put_raw(table, bin, 0, 0, (uint32_t)(middle * factor + 0.5));
    }
    if (first)
        imf_put_raw(table, 0, 0, 0, 0);
    if (end < h.bins)
        imf_put_raw(table, end, 0, 0, most);
}

void make_equalizing_table(const uint64_t *counts, imf_type type, void *table)
{
    fill_table(one_histogram(counts, type).of_first, 0, (imf_dst){.data = table, .type = type});
}

typedef struct table_tasks {
    value_histograms histograms;
    imf_type type;
    char *entries; /* the tables, end to end */
} table_tasks;

static void fill_table_at(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const table_tasks *tasks = context;
    const bin_counts h = histogram_at(&tasks->histograms, index);
    char *entries = tasks->entries + index * h.bins * imf_type_size(tasks->type);
    fill_table(h, tasks->histograms.least, (imf_dst){.data = entries, .type = tasks->type});
}

imf_status equalize_each_slice(const imf_job *job)
{
    region gray = selected_gray(job);
    gray.mask = (imf_buffer){0}; /* ImageJ disregards the shape here */
    const imf_type type = job->in->type;
    table_tasks tasks = {{.most_at_once = most_tables_at_once(job)}, type, NULL};
    const value_histograms *some = &tasks.histograms;
    imf_buffer tables = {0};
    while (count_more_slices(job, gray, &tasks.histograms)) {
        const imf_rect used = {some->least, 0, some->of_first.bins, 1};
        if (some->first == 0) {
            tables = imf_alloc(job, type, value_count(type), 1, some->count);
            tasks.entries =
                imf_memory(job, (uint64_t)some->count * used.width * imf_type_size(type));
        }
        tables.depth = some->count;
        imf_parallel(job, some->count, fill_table_at, &tasks);
        imf_write(job, imf_crop(tables, used), tasks.entries);
        map_colors(job, "lookup", some->first, some->count, tables);
    }
    return job_status(job);
}
