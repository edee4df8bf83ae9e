/* Finds a gray terrain's summits on one core, by ImageJ's own search from each candidate in turn.
 * That is a fraction of the work of summits.c, but threads cannot share it. */
#include "terrain.h"

#include "../common/sort.h"
#include "binary/search.h"

#include <string.h>

enum { MOST_THREADS = 2 };

/* Noise has about half as many candidates. Plateaus have more, which would take too much memory. */
enum { PIXELS_PER_CANDIDATE = 5 };

/* Lists the candidates' pixels in raster order. Returns their number, or 0 if they may not fit. */
static int32_t list_candidates(imf_rect area, imf_buffer mask, imf_buffer list)
{
    uint64_t *items = list.data;
    int32_t count = 0;
    for (int y = area.y; y < area.y + area.height; y++) {
        if (area.width > list.width - count)
            return 0;
        const uint8_t *row = (const uint8_t *)mask.data + y * mask.pitch;
        for (int x = area.x; x < area.x + area.width; x++) {
            items[count] = framed_index(x, y, mask.width);
            count += row[x] & 1;
        }
    }
    return count;
}

/* Uncalibrated integers of different heights never share a sort key. */
static bool may_have_rivals(const imf_job *job)
{
    return job->in->type == IMF_F32 || job->in->values;
}

/* Returns the candidates' precedences from the least up; or no data, if it listed none. */
static imf_buffer sorted_candidates(const imf_job *job, const summits *found, int32_t *count)
{
    const imf_buffer mask = alloc_mask(job);
    imf_buffer list =
        imf_alloc_array(job, IMF_U64, framed_area(job) / PIXELS_PER_CANDIDATE + job->in->width);
    const imf_status status = imf_launch(job, "mark_candidates", imf_over(mask), found->heights,
                                         found->rules.least_candidate, mask);
    *count = status == IMF_OK ? list_candidates(found->rules.candidate_area, mask, list) : 0;
    imf_release(job, mask);
    if (*count == 0) {
        imf_release(job, list);
        return (imf_buffer){0};
    }
    uint64_t *items = list.data;
    for (int32_t i = 0; i < *count; i++)
        items[i] = precedence(found->rules, found->heights.data, (int32_t)items[i]);
    list.width = *count;
    /* Without rivals, heights differ by a third or more, so the keys' last bits decide nothing. */
    const int unused_bits = may_have_rivals(job) ? 0 : ilogbf(found->rules.key_scale / 4);
    return sort_items(job, list, 32 + unused_bits, 31 - unused_bits);
}

static bool is_open(const search *s, int at, float lowest)
{
    return (s->marks[at] == 0) & (s->heights[at] >= lowest);
}

/* A large region is mostly gone over this many pixels at a time, which vectorises. */
enum { STRETCH = 16 };

static int count_open(const search *s, int first, float lowest)
{
    uint8_t count = 0;
#pragma GCC unroll 1
    for (int i = 0; i < STRETCH; i++)
        count += (s->marks[first + i] == 0) & (s->heights[first + i] >= lowest);
    return count;
}

/* Marks as done the open pixels that follow `at` in steps of 1 or -1, and returns the last. */
static inline int fill_along_row(const search *s, int at, int step, float lowest)
{
    /* The frame's rows keep a stretch within the arrays, unless they are shorter than it. */
    const bool has_room = s->rules.width >= STRETCH;
    while (has_room && is_open(s, at + step, lowest)) {
        const int first = step > 0 ? at + 1 : at - STRETCH;
        if (count_open(s, first, lowest) < STRETCH)
            break;
        memset(s->marks + first, MARK_DONE, STRETCH);
        at += step * STRETCH;
    }
    for (; is_open(s, at + step, lowest); at += step)
        s->marks[at + step] = MARK_DONE;
    return at;
}

/* Pushes the first pixel of each open run from `at` to before `end`. Returns the stack's size. */
static int push_runs(const search *s, int at, int end, float lowest, int32_t *stack, int size)
{
    for (bool was_open = false; at < end;) {
        const int stop = imf_min(at + STRETCH, end);
        if (stop - at == STRETCH && count_open(s, at, lowest) == was_open * STRETCH)
            at = stop;
        for (; at < stop; at++) {
            const bool opens = is_open(s, at, lowest);
            if (opens && !was_open) {
                s->marks[at] = MARK_DONE;
                stack[size++] = at;
            }
            was_open = opens;
        }
    }
    return size;
}

/* Marks as done, run by run, all that is as high as `lowest` and joined to the stack's pixels. */
static void fill_region(search s, float lowest, int32_t *stack, int size)
{
    const int pitch = s.rules.width + 2;
    while (size > 0) {
        const int at = stack[--size];
        const int left = fill_along_row(&s, at, -1, lowest),
                  right = fill_along_row(&s, at, 1, lowest);
        for (int row = -pitch; row <= pitch; row += 2 * pitch)
            size = push_runs(&s, left - 1 + row, right + 2 + row, lowest, stack, size);
    }
}

/* Spreads as search_from does, and returns the last region. A summit's pixels are left in `queue`.
 * Without rivals, the order of visits in a disqualified region changes nothing, so it is filled. */
static spread spread_from_candidate(const search *s, int start, bool has_rivals, int32_t *queue)
{
    for (;;) {
        spread found = {1, start, 1, false};
        queue[0] = start;
        s->marks[start] = MARK_LISTED;
        for (int i = 0; i < found.size && (has_rivals || !found.is_disqualified); i++)
            spread_from(*s, queue[i], queue, &found);

        const bool has_risen = found.highest != start;
        for (int i = 0; i < found.size; i++)
            s->marks[queue[i]] = has_risen ? 0 : MARK_DONE;
        if (found.is_disqualified && !has_rivals)
            fill_region(*s, s->heights[start] - s->rules.tolerance, queue, found.size);
        if (!has_risen)
            return found;
        start = found.highest;
    }
}

/* Each summit stands as a basin of its own, and all other pixels as basin 0. */
static void search_in_order(const imf_job *job, const terrain *land, const uint64_t *candidates,
                            int32_t count, summits *found)
{
    const imf_buffer marks = alloc_zeroed(job, IMF_U8, framed_area(job));
    const imf_buffer queue = imf_alloc_array(job, IMF_I32, land->area);
    found->regions = alloc_records(job, summit_region, count + 1);
    if (job_status(job) != IMF_OK)
        return;

    const search s = {.rules = found->rules, .heights = found->heights.data, .marks = marks.data};
    const bool has_rivals = may_have_rivals(job);
    summit_region *regions = found->regions.data;
    uint32_t *basin_of = land->basin_of.data;
    int32_t *pixels = queue.data;
    regions[0] = (summit_region){0};
    for (int32_t i = count - 1; i >= 0; i--) {
        const int32_t start = (int32_t)candidates[i];
        if (s.marks[start] == MARK_DONE)
            continue;
        const spread region = spread_from_candidate(&s, start, has_rivals, pixels);
        if (region.is_disqualified)
            continue;
        const uint32_t number = ++found->basin_count;
        regions[number] = (summit_region){.parent = number,
                                          .top = s.heights[region.highest],
                                          .origin = candidates[i],
                                          .point = central_top(s, pixels, region)};
        for (int j = 0; j < region.size; j++)
            basin_of[pixels[j]] = number;
    }
    found->counts = (region_counts){.has_candidates = 1, .possible_summits = found->basin_count};
    imf_release(job, queue);
    imf_release(job, marks);
}

bool find_summits_in_order(const imf_job *job, const terrain *land, summits *found)
{
    if (job->device != IMF_DEVICE_CPU || job->threads > MOST_THREADS)
        return false;
    int32_t count;
    const imf_buffer candidates = sorted_candidates(job, found, &count);
    if (count == 0)
        return false;
    search_in_order(job, land, candidates.data, count, found);
    imf_release(job, candidates);
    return true;
}
