/* Sums of doubles depend on their order, but not on much else. While a sum stays between the same
 * two powers of two, how each term is rounded depends only on whether the sum's last bit is set.
 *
 * So the object is cut into parts, and each is added onto an estimate of the sum before it, once
 * with that bit clear and once with it set. One of the two gains is then the part's true gain,
 * unless the sum passes a power of two there. Only those few parts are added again in order. */
#include "large_moments.h"

enum { PART_PIXELS = 2048, SUM_COUNT = sizeof(value_moments) / sizeof(double) };

typedef union moment_sums {
    value_moments named;
    double each[SUM_COUNT];
} moment_sums;

typedef struct object_part {
    const pixel_run *runs;
    int32_t run_count;
    moment_sums estimate;  /* first the part's own sums, and then those of the parts before it */
    moment_sums ends[2];   /* the sums after it, by the last bit that the estimate was given */
    moment_sums low, high; /* their extremes on the way, with that bit clear */
} object_part;

typedef struct parted_object {
    object_part *parts;
    imf_src image;
    float zero;
} parted_object;

static double with_last_bit(double v, uint64_t bit)
{
    return imf_double_from_bits((imf_double_bits(v) & ~(uint64_t)1) | bit);
}

static void add_part(const parted_object *object, const object_part *part, moment_sums *sums)
{
    sums->named =
        add_run_moments(sums->named, part->runs, part->run_count, object->image, object->zero);
}

static void sum_alone(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const parted_object *object = context;
    add_part(object, &object->parts[index], &object->parts[index].estimate);
}

static void note_extremes(object_part *part, moment_sums sums)
{
    for (int k = 0; k < SUM_COUNT; k++) {
        part->low.each[k] = sums.each[k] < part->low.each[k] ? sums.each[k] : part->low.each[k];
        part->high.each[k] = sums.each[k] > part->high.each[k] ? sums.each[k] : part->high.each[k];
    }
}

/* A sum can turn back only where the values change their sign. `type` is a constant. */
IMF_FN void add_onto_ends(const parted_object *object, object_part *part, imf_type type)
{
    imf_src image = object->image;
    image.type = type;
    value_moments even = part->ends[0].named, odd = part->ends[1].named;
    bool is_negative = false;
    for (int32_t i = 0; i < part->run_count; i++) {
        pixel_run run = part->runs[i];
        const imf_src plane = enter_plane_of_run(image, &run);
        for (int x = run.x0; x < run.x1; x++) {
            const float value = imf_get(plane, x, run.y, 0) - object->zero;
            if ((value < 0) != is_negative) {
                is_negative = !is_negative;
                note_extremes(part, (moment_sums){even});
            }
            add_to_moments(&even, type, value, x, run.y);
            add_to_moments(&odd, type, value, x, run.y);
        }
    }
    part->ends[0].named = even;
    part->ends[1].named = odd;
    note_extremes(part, part->ends[0]);
}

static void sum_onto_estimate(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const parted_object *object = context;
    object_part *part = &object->parts[index];
    for (int k = 0; k < SUM_COUNT; k++) {
        part->ends[0].each[k] = with_last_bit(part->estimate.each[k], 0);
        part->ends[1].each[k] = with_last_bit(part->estimate.each[k], 1);
    }
    part->low = part->high = part->ends[0];
    if (object->image.type == IMF_U8)
        add_onto_ends(object, part, IMF_U8);
    else if (object->image.type == IMF_U16)
        add_onto_ends(object, part, IMF_U16);
    else
        add_onto_ends(object, part, IMF_F32);
}

static bool rounds_alike(double a, double b)
{
    enum { FRACTION_BITS = 52 };
    return imf_double_bits(a) >> FRACTION_BITS == imf_double_bits(b) >> FRACTION_BITS;
}

/* Adds a part's gain to sum `k`, or returns false if the gain may not be the true one. */
static bool add_gain(const object_part *part, int k, double *sum)
{
    const double low = part->low.each[k], high = part->high.each[k];
    if (low == 0 && high == 0)
        return true; /* every term is 0 */

    /* The sums from the two starts stay within two last bits of each other. */
    const double start = with_last_bit(part->estimate.each[k], 0);
    const double margin = 4 * fabs(with_last_bit(start, 1) - start);
    if (!rounds_alike(start, low - margin) || !rounds_alike(start, high + margin) ||
        !rounds_alike(start, *sum + (low - start) - margin) ||
        !rounds_alike(start, *sum + (high - start) + margin))
        return false;
    const uint64_t bit = imf_double_bits(*sum) & 1;
    *sum += part->ends[bit].each[k] - with_last_bit(start, bit);
    return true;
}

static int32_t cut_into_parts(const pixel_run *runs, const pixel_run *end, object_part *parts)
{
    int32_t count = 0;
    while (runs < end) {
        object_part *part = &parts[count++];
        *part = (object_part){.runs = runs};
        for (int64_t pixels = 0; runs < end && pixels < PART_PIXELS; runs++, part->run_count++)
            pixels += runs->x1 - runs->x0;
    }
    return count;
}

static void estimate_earlier_sums(object_part *parts, int32_t count)
{
    moment_sums earlier = {0};
    for (object_part *part = parts; part < parts + count; part++) {
        const moment_sums own = part->estimate;
        part->estimate = earlier;
        for (int k = 0; k < SUM_COUNT; k++)
            earlier.each[k] += own.each[k];
    }
}

value_moments sum_large_moments(const imf_job *job, const pixel_run *runs, const shape_sums *shape,
                                imf_src image, float zero)
{
    moment_sums sums = {0};
    object_part *parts = imf_memory(job, sizeof *parts * (shape->pixels / PART_PIXELS + 1));
    if (!parts)
        return sums.named;
    runs += first_run_of(shape);
    const int32_t count = cut_into_parts(runs, runs + shape->runs, parts);
    parted_object object = {parts, image, zero};
    imf_parallel(job, count, sum_alone, &object);
    estimate_earlier_sums(parts, count);
    if (imf_parallel(job, count, sum_onto_estimate, &object) != IMF_OK)
        return sums.named;

    for (const object_part *part = parts; part < parts + count; part++) {
        moment_sums after = sums;
        int added = 0;
        while (added < SUM_COUNT && add_gain(part, added, &after.each[added]))
            added++;
        if (added == SUM_COUNT)
            sums = after;
        else
            add_part(&object, part, &sums);
    }
    return sums.named;
}
