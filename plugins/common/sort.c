#include "sort.h"

#include "arrays.h"
#include "prefix_sums.h"

#include "common/radix_sort.h"
#include "common/rounding.h"

/* Short chunks give a GPU enough warps. Long ones let a core fill whole cache lines. */
enum { GPU_CHUNK_LENGTH = 1 << 10, CPU_CHUNK_LENGTH = 1 << 15 };

imf_buffer sort_items(const imf_job *job, imf_buffer items, int first_bit, int key_bits)
{
    if (key_bits == 0)
        return items;
    radix_pass pass = {.count = items.width};
    pass.chunk_length = job->device == IMF_DEVICE_CPU ? CPU_CHUNK_LENGTH : GPU_CHUNK_LENGTH;
    pass.chunks = divide_up(pass.count, pass.chunk_length);
    const imf_buffer places = imf_alloc_array(job, IMF_U32, RADIX * pass.chunks);
    imf_buffer spare = imf_alloc_array(job, IMF_U64, pass.count);

    for (pass.shift = first_bit; pass.shift < first_bit + key_bits; pass.shift += RADIX_BITS) {
        imf_launch(job, "count_chunk_digits", over_items(pass.chunks), items, pass, places);
        launch_prefix_sums(job, places);
        imf_launch(job, "scatter_by_digit", over_items(pass.chunks), items, pass, places, spare);
        const imf_buffer sorted = spare;
        spare = items;
        items = sorted;
    }
    imf_release(job, spare);
    imf_release(job, places);
    return items;
}
