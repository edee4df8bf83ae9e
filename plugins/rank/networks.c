/* Both devices take a disc's samples in the same stages. The GPU needs only their places, since its
 * networks are compiled; the CPU's is built here, as a list of exchanges. */
#include "networks.h"

/* The largest disc takes 6245 exchanges, before the unused ones are dropped. */
enum { MAX_EXCHANGES = 8192, MAX_VALUES = NETWORK_ROWS * CPU_NETWORK_SAMPLES + 2 * MAX_EXCHANGES };

/* The windows of `rows` rows from `first`. A network has a stage for each of these, in order. */
typedef struct window_group {
    int first, rows;
} window_group;

enum { STAGES = 7 };
static const window_group stages[STAGES] = {{0, 4}, {0, 2}, {0, 1}, {1, 1}, {2, 2}, {2, 1}, {3, 1}};

/* A sample's place, from the centre of the top window. */
typedef struct offset {
    int dx, dy;
} offset;

static bool all_cover(disc window, window_group group, int dx, int dy)
{
    return disc_holds(window, dx, dy - group.first) &&
           disc_holds(window, dx, dy - (group.first + group.rows - 1));
}

/* Lists the samples that the group shares, without those of the group twice its size. */
static int list_samples(disc window, window_group group, offset samples[CPU_NETWORK_SAMPLES])
{
    const window_group parent = {group.first & -2 * group.rows, 2 * group.rows};
    int count = 0;
    for (int dy = -window.reach; dy < window.reach + NETWORK_ROWS; dy++)
        for (int dx = -window.reach; dx <= window.reach; dx++)
            if (all_cover(window, group, dx, dy) &&
                (group.rows == NETWORK_ROWS || !all_cover(window, parent, dx, dy)))
                samples[count++] = (offset){dx, dy};
    return count;
}

int network_radius(disc window)
{
    return window.limit > window.reach * window.reach + 1 ? window.reach + 1 : window.reach;
}

static int32_t tap_at(offset sample, imf_type type)
{
    const int odd = sample.dx & (word_pixels(type) - 1);
    const int words = (sample.dx - odd) / word_pixels(type) + odd * NETWORK_ODD_WORDS;
    return (sample.dy * NETWORK_PITCH + words) * (int)sizeof(uint32_t);
}

network_layout lay_out_gpu_network(disc window, imf_type type)
{
    const int radius = network_radius(window);
    const disc whole = disc_within(radius * radius + 1);
    network_layout layout = {
        .type = type, .radius = radius, .has_filler = window.count < whole.count};
    int32_t *tap = layout.taps;
    int fillers[2 * NETWORK_ROWS + 1] = {0}; /* in a group's windows so far, by its rows */
    for (int stage = 0; stage < STAGES; stage++) {
        const window_group group = stages[stage];
        offset samples[CPU_NETWORK_SAMPLES];
        const int wanted = list_samples(whole, group, samples);
        const int count = list_samples(window, group, samples);
        for (int i = 0; i < count; i++)
            *tap++ = tap_at(samples[i], type);
        fillers[group.rows] = fillers[2 * group.rows];
        for (int i = count; i < wanted; i++)
            *tap++ = (fillers[group.rows]++ % 2 * NETWORK_PITCH + FILLER_DISTANCE) *
                     (int)sizeof(uint32_t);
    }
    return layout;
}

/* While the CPU's network is built, its exchanges name values, each of which is made once. */
typedef struct builder {
    exchange exchanges[MAX_EXCHANGES];
    int32_t places[MAX_VALUES]; /* each value's offset in the scratch memory, or NOWHERE */
    int exchange_count, value_count;
    int32_t free_places[MAX_VALUES];
    int free_count, scratch_bytes;
} builder;

enum { NOWHERE = -1 };

typedef struct value_list {
    int32_t value[CPU_NETWORK_SAMPLES];
    int count;
    int to_come; /* samples of the window that are yet to be added */
} value_list;

static int32_t new_value(builder *b, int32_t place)
{
    b->places[b->value_count] = place;
    return b->value_count++;
}

static void merge_values(builder *b, int32_t *values, int split, int count)
{
    int first_gap = 1;
    while (!MERGE_GAP_SUFFICES(first_gap, split, count))
        first_gap *= 2;
    for (int gap = first_gap; gap > 0; gap /= 2) {
        for (int i = 0; i + gap < count; i++) {
            if (!MERGE_COMPARES(i, gap, first_gap, split))
                continue;
            exchange *step = &b->exchanges[b->exchange_count++];
            step->a = values[i];
            step->b = values[i + gap];
            step->low = values[i] = new_value(b, NOWHERE);
            step->high = values[i + gap] = new_value(b, NOWHERE);
        }
    }
}

static void sort_values(builder *b, int32_t *values, int count)
{
    if (count < 2)
        return;
    sort_values(b, values, count / 2);
    sort_values(b, values + count / 2, count - count / 2);
    merge_values(b, values, count / 2, count);
}

static void add_stage(builder *b, value_list *list, disc window, window_group group, int key_bytes)
{
    offset samples[CPU_NETWORK_SAMPLES];
    const int added = list_samples(window, group, samples), merged = list->count + added;
    for (int i = 0; i < added; i++)
        list->value[list->count + i] = new_value(b, (window.reach + samples[i].dy) * STRIP_PITCH +
                                                        (STRIP_MARGIN + samples[i].dx) * key_bytes);
    sort_values(b, list->value + list->count, added);
    if (list->count > 0)
        merge_values(b, list->value, list->count, merged);

    list->to_come -= added;
    list->count = STILL_POSSIBLE(merged, list->to_come);
    memmove(list->value, list->value + (merged - list->count) / 2, list->count * sizeof(int32_t));
}

static int32_t place_of(builder *b, int32_t value)
{
    if (b->places[value] == NOWHERE && b->free_count > 0) {
        b->places[value] = b->free_places[--b->free_count];
    } else if (b->places[value] == NOWHERE) {
        b->places[value] = b->scratch_bytes;
        b->scratch_bytes += STRIP_BYTES;
    }
    return b->places[value];
}

/* Going backward, a value gets a place at its last use and frees it where it is made, and an
 * exchange whose values are never used is dropped. Returns the first exchange that remains. */
static exchange *assign_places(builder *b)
{
    exchange *kept = b->exchanges + b->exchange_count;
    for (int i = b->exchange_count - 1; i >= 0; i--) {
        const exchange named = b->exchanges[i];
        if (b->places[named.low] == NOWHERE && b->places[named.high] == NOWHERE)
            continue;
        kept--;
        kept->low = place_of(b, named.low);
        kept->high = place_of(b, named.high);
        b->free_places[b->free_count++] = kept->high;
        b->free_places[b->free_count++] = kept->low;
        kept->a = place_of(b, named.a);
        kept->b = place_of(b, named.b);
    }
    return kept;
}

imf_status make_cpu_network(const imf_job *job, disc window, imf_type type, cpu_network *network)
{
    builder *b = imf_memory(job, sizeof *b);
    if (!b)
        return IMF_ERR_MEMORY;
    b->exchange_count = b->value_count = b->free_count = 0;
    b->scratch_bytes = (NETWORK_ROWS + 2 * window.reach) * STRIP_PITCH;

    value_list lists[2 * NETWORK_ROWS + 1]; /* by the rows of the group */
    lists[2 * NETWORK_ROWS] = (value_list){.to_come = window.count};
    for (int stage = 0; stage < STAGES; stage++) {
        const window_group group = stages[stage];
        lists[group.rows] = lists[2 * group.rows];
        add_stage(b, &lists[group.rows], window, group, imf_type_size(type));
        if (group.rows == 1)
            network->program.medians[group.first] = place_of(b, lists[1].value[0]);
    }
    network->exchanges = assign_places(b);
    network->program.length = (int32_t)(b->exchanges + b->exchange_count - network->exchanges);
    network->scratch_bytes = b->scratch_bytes;
    return IMF_OK;
}
