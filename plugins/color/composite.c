#include "composite.h"

#include "../common/arrays.h"
#include "../common/lookup.h"

static int nearest_calibrated_sample(const imf_image *image, double value)
{
    int nearest = 0;
    double least = INFINITY;
    for (int sample = 0; sample < value_count(image->type); sample++) {
        const double distance = fabs(image->values[sample] - value);
        if (distance < least) {
            least = distance;
            nearest = sample;
        }
    }
    return nearest;
}

static double range_end(const imf_image *image, double value)
{
    if (image->values)
        return nearest_calibrated_sample(image, value);
    if (image->type == IMF_U16)
        return imf_clamp(imf_trunc(value + zero_sample(image)), 0, UINT16_MAX);
    return image->type == IMF_F32 ? (float)fmin(fmax(value, -IMF_FLOAT_MAX), IMF_FLOAT_MAX) : value;
}

imf_range range_of_values(const imf_image *image, double low, double high)
{
    /* An intensity calibration may give higher samples lower values. */
    const double a = range_end(image, low), b = range_end(image, high);
    return (imf_range){fmin(a, b), fmax(a, b)};
}

imf_range range_in_composite(const imf_job *job, const imf_image *image, int32_t channel)
{
    const imf_range range = imf_opening_range(job, image, channel);
    if (image->type != IMF_U8)
        return range;
    return (imf_range){floor(range.low + 0.5), floor(range.high + 0.5)};
}

void plan_composite(imf_plan *plan, int channels)
{
    plan->out->type = IMF_U8;
    plan->out->colors = 3;
    plan->out->channels = 1;
    plan->range = IMF_RANGE_RESET;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_JOINS_SLICES;
    plan->work *= channels;
}

/* Returns the step by which the colours rise from black, or 0 if they do otherwise. */
static uint32_t ramp_of(const uint32_t table[COLOR_TABLE_SIZE])
{
    uint32_t differences = 0;
    for (uint32_t i = 0; i < COLOR_TABLE_SIZE; i++)
        differences |= table[i] ^ i * table[1];
    return differences ? 0 : table[1];
}

void composite_add(composite *c, imf_buffer planes, const imf_lut *lut, imf_range range)
{
    const int channel = c->looks.count++;
    uint32_t colors[COLOR_TABLE_SIZE], *table = c->tables[channel];
    for (int i = 0; i < COLOR_TABLE_SIZE; i++)
        colors[i] = lut->red[i] | lut->green[i] << COLOR_SHIFT | lut->blue[i] << 2 * COLOR_SHIFT;
    memcpy(table, colors, sizeof colors);
    for (int i = 0; planes.type == IMF_U8 && i < COLOR_TABLE_SIZE; i++)
        table[i] = colors[lut_index_of_byte(i, range.low, range.high)];
    c->looks.of[channel] =
        (channel_look){scaling_to_bytes(planes.type, range.low, range.high), ramp_of(table)};
    c->needs_tables |= !c->looks.of[channel].ramp;
    c->channels[channel] = planes;
}

imf_status composite_draw(const imf_job *job, const composite *c)
{
    /* A launch needs a buffer for every parameter, so the last channel is repeated. */
    const int count = c->looks.count;
    imf_buffer in[MAX_CHANNELS];
    for (int i = 0; i < MAX_CHANNELS; i++)
        in[i] = c->channels[imf_min(i, count - 1)];
    const imf_buffer tables = imf_alloc_array(job, IMF_U32, (int64_t)count * COLOR_TABLE_SIZE);
    if (c->needs_tables)
        imf_write(job, tables, c->tables);
    return imf_launch(job, "add_channels",
                      imf_over_size(job->dst.width, job->dst.height, job->slices.count), in[0],
                      in[1], in[2], in[3], in[4], in[5], in[6], c->looks, tables, job->dst);
}
