#include "threshold_peaks.h"

#include "arrays.h"
#include "common/two_peaks.h"

enum { LEAST_BINS = 5 }; /* of a histogram that can have two peaks */

/* What only the host knows of a histogram. */
typedef struct progress {
    int first_bin;     /* of those that are smoothed */
    bool is_searching; /* its parts have yet to find the round with two peaks */
} progress;

typedef struct smoothing_set {
    const level_request *requests;
    height_rows rows;
    smoothing *tasks;
    progress *states;
    double *heights; /* on the host: the first side */
} smoothing_set;

static void plan_task(const bin_counts *h, peak_rule rule, smoothing *task, progress *state)
{
    int first = 0, end = h->bins;
    while (rule == MIDWAY_BETWEEN_PEAKS && first < end && count_in_bin(h, first) == 0)
        first++;
    while (rule == MIDWAY_BETWEEN_PEAKS && first < end && count_in_bin(h, end - 1) == 0)
        end--;
    *state = (progress){first, parts_of(end - first) > 1};
    *task = (smoothing){0};
    if (end - first >= LEAST_BINS)
        *task = (smoothing){end - first, state->is_searching ? PART_ROUNDS : MAX_ROUNDS, 0};
}

static void fill_heights(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const smoothing_set *set = context;
    double *row = set->heights + row_start(set->rows, 0, (int)index);
    for (int bin = 0; bin < set->tasks[index].length; bin++)
        row[bin] =
            count_in_bin(&set->requests[index].histogram, set->states[index].first_bin + bin);
}

/* Returns how many of a launch's rounds came before there were two peaks; or all of them. */
static int rounds_to_two_peaks(smoothing task, const part_peaks *parts)
{
    for (int round = 0; round < task.rounds; round++) {
        int peaks = 0;
        for (int part = 0; part < parts_of(task.length); part++)
            peaks += parts[part].before[round];
        if (peaks == 2)
            return round;
    }
    return task.rounds;
}

/* A launch that went past two peaks is repeated from the same side, up to that round. */
static void plan_next_launch(smoothing *task, progress *state, const part_peaks *parts,
                             int rounds_left)
{
    const int wanted = state->is_searching ? rounds_to_two_peaks(*task, parts) : task->rounds;
    if (wanted < task->rounds) {
        task->rounds = wanted;
        state->is_searching = false;
    } else if (task->rounds > 0) {
        task->side = 1 - task->side;
        task->rounds = state->is_searching ? imf_clamp(rounds_left, 0, PART_ROUNDS) : 0;
    }
}

/* `tasks` is left as the set's are. */
static void smooth_all(const imf_job *job, smoothing_set *set, imf_buffer tasks, imf_buffer heights)
{
    const int32_t count = set->rows.count, parts = parts_of(set->rows.longest);
    const imf_buffer on_device = alloc_records(job, part_peaks, (int64_t)parts * count);
    part_peaks *peaks = imf_memory(job, sizeof *peaks * parts * count);
    bool has_rounds = true;
    for (int rounds_left = MAX_ROUNDS - PART_ROUNDS; has_rounds; rounds_left -= PART_ROUNDS) {
        imf_launch(job, "smooth_heights", imf_over_size(parts, 1, count), tasks, set->rows, heights,
                   on_device);
        if (parts > 1)
            imf_read(job, on_device, peaks);
        if (job_status(job) != IMF_OK)
            return;
        has_rounds = false;
        for (int32_t i = 0; i < count; i++) {
            plan_next_launch(&set->tasks[i], &set->states[i], peaks + (ptrdiff_t)i * parts,
                             rounds_left);
            has_rounds |= set->tasks[i].rounds > 0;
        }
        imf_write(job, tasks, set->tasks);
    }
}

static int level_at(histogram_turns turns, peak_rule rule, int first_bin)
{
    if (turns.peaks != 2)
        return NO_LEVEL;
    if (rule == MIDWAY_BETWEEN_PEAKS)
        return first_bin + (int)turns.sum_of_places / 2;
    return (int)~turns.first_valley_inverted;
}

imf_status find_levels_by_peaks(const imf_job *job, peak_rule rule, level_request *each,
                                int32_t count)
{
    smoothing_set set = {.requests = each,
                         .rows = {count, 1},
                         .tasks = imf_memory(job, count * sizeof(smoothing)),
                         .states = imf_memory(job, count * sizeof(progress))};
    if (!set.tasks || !set.states)
        return IMF_ERR_MEMORY;
    for (int32_t i = 0; i < count; i++) {
        plan_task(&each[i].histogram, rule, &set.tasks[i], &set.states[i]);
        set.rows.longest = imf_max(set.rows.longest, set.tasks[i].length);
    }

    const imf_rect first_side = {0, 0, count * set.rows.longest, 1};
    const imf_buffer heights = imf_alloc_array(job, IMF_F64, 2 * (int64_t)first_side.width);
    const imf_buffer tasks = upload_records(job, set.tasks, count);
    const imf_buffer on_device = alloc_zeroed_records(job, histogram_turns, count);
    const bool is_cpu = job->device == IMF_DEVICE_CPU;
    set.heights = is_cpu ? heights.data : imf_memory(job, first_side.width * sizeof(double));
    imf_parallel(job, count, fill_heights, &set);
    if (!is_cpu)
        imf_write(job, imf_crop(heights, first_side), set.heights);

    smooth_all(job, &set, tasks, heights);
    imf_launch(job, "find_turns", imf_over_size(set.rows.longest, 1, count), tasks, set.rows,
               heights, on_device);
    imf_release(job, heights);
    const histogram_turns *turns = host_view(job, on_device);
    for (int32_t i = 0; turns && i < count; i++)
        if (each[i].histogram.bins > 0)
            each[i].level = level_at(turns[i], rule, set.states[i].first_bin);
    return job_status(job);
}
