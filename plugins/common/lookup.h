/* Maps integer samples through tables, for a plugin that uses `lookup`. */
#ifndef PLUGINS_COMMON_LOOKUP_H
#define PLUGINS_COMMON_LOOKUP_H

#include "arrays.h"
#include "integers.h"

/* Returns the entry of a lookup table that shows a gray8 sample, as ByteProcessor.setMinAndMax
 * picks it: the start of the range is rounded, and its length is not. */
static inline uint8_t lut_index_of_byte(int sample, double low, double high)
{
    if (sample < low || sample > high)
        return sample < low ? 0 : 255;
    return (uint8_t)imf_clamp(imf_trunc(256 * (sample - floor(low + 0.5)) / (high - low)), 0, 255);
}

/* Allocates a table for the kernel `lookup`. Fill it with a kernel: a GPU maps a whole image in
 * less time than the host needs to compute 65,536 entries. */
static inline imf_buffer alloc_table(const imf_job *job, imf_type type)
{
    return imf_alloc_array(job, type, value_count(type));
}

/* How many slices to map at a time, if each has its own table. The CPU's stay in its cache. */
static inline int32_t most_tables_at_once(const imf_job *job)
{
    return (job->device == IMF_DEVICE_CPU ? 1 << 20 : 1 << 24) / value_count(job->in->type);
}

/* Launches a kernel from src to dst for each colour of some slices. */
static inline void map_colors(const imf_job *job, const char *kernel, int32_t first, int32_t count,
                              imf_buffer argument)
{
    const int32_t colors = job->in->colors;
    const imf_buffer src = planes_from(job->src, first * colors, count * colors);
    const imf_buffer dst = planes_from(job->dst, first * colors, count * colors);
    for (int32_t color = 0; color < colors; color++)
        imf_launch(job, kernel, imf_over(every_nth_plane(dst, color, colors)),
                   every_nth_plane(src, color, colors), every_nth_plane(dst, color, colors),
                   argument);
}

/* Fills `dst`, of floats, with the physical values of a slice of `image`, which has a table of
 * them. */
static inline imf_status look_up_values(const imf_job *job, const imf_image *image, imf_buffer src,
                                        imf_buffer dst)
{
    const imf_buffer table = imf_upload(job, IMF_F32, image->values, value_count(image->type));
    return imf_launch(job, "lookup_floats", imf_over(dst), src, dst, table);
}

/* Maps `low` to 0 and `high` to `levels`, clamping to the type. */
static inline imf_status stretch_integers(const imf_job *job, imf_buffer src, imf_buffer dst,
                                          double low, double high, int levels)
{
    const imf_buffer table = alloc_table(job, src.type);
    imf_launch(job, "stretch_table", imf_over(table), table, low, high, levels);
    return imf_launch(job, "lookup", imf_over(dst), src, dst, table);
}

/* Maps 8-bit samples through a table that is in host memory. */
static inline imf_status look_up_bytes(const imf_job *job, imf_buffer src, imf_buffer dst,
                                       const uint8_t table[IMF_LUT_SIZE])
{
    return imf_launch(job, "lookup", imf_over(dst), src, dst,
                      imf_upload(job, IMF_U8, table, IMF_LUT_SIZE));
}

#endif
