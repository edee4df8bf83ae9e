/* Finding the objects of a mask, for the plugins that work on masks. */
#ifndef PLUGINS_LABELS_H
#define PLUGINS_LABELS_H

#include <imgfilter/plugin.h>

/* Refuses an image whose pixels, with a frame around them, cannot be numbered in an int32_t. */
imf_status check_labelling_size(const imf_job *job);

/* Masks as bits, laid out as labels/bits.h says. Packing clears the pixels outside `area`. */
imf_buffer alloc_bits(const imf_job *job);
imf_buffer pack_foreground(const imf_job *job, imf_buffer mask, imf_rect area);
imf_buffer pack_background(const imf_job *job, imf_buffer mask);

/* An item for each word of a mask's bits. */
imf_extent over_words(const imf_job *job);

static inline imf_extent over_items(int32_t count)
{
    return imf_over_size(count, 1, 1);
}

static inline imf_rect whole_image(const imf_job *job)
{
    return (imf_rect){0, 0, job->in->width, job->in->height};
}

typedef enum { CONNECT_SIDES, CONNECT_SIDES_AND_CORNERS } connectivity;

typedef struct labels {
    imf_buffer runs; /* pixel_run; none if the counts are 0 */
    int32_t run_count, object_count;
} labels;

imf_status find_objects(const imf_job *job, imf_buffer bits, connectivity connect, labels *found);

/* Replaces each element of a u32 array by the sum of those before it. */
imf_status prefix_sums(const imf_job *job, imf_buffer values, int32_t *total);

/* An array of `count` zeroed elements; and of as many uninitialised structs. */
imf_buffer alloc_zeroed(const imf_job *job, imf_type type, int64_t count);
#define alloc_records(job, record, count)                                                          \
    imf_alloc_array(job, IMF_BYTES, (int64_t)sizeof(record) * (count))

/* A buffer's elements in host memory: the buffer itself on the CPU, else a copy with no padding.
 * NULL on failure. */
void *host_view(const imf_job *job, imf_buffer buffer);

#endif
