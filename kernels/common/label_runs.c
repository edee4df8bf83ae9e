/* Lists the runs of a label image, and groups runs by object. */
#include "label_runs.h"

#include "bits.h"
#include "runs.h"

IMF_FN int64_t word_index(imf_src labels, int word, int y, int z)
{
    return ((int64_t)z * labels.height + y) * words_in_row(labels.width) + word;
}

/* Over words of 32 pixels, in each plane. The samples are loaded eight bytes at a time. */
IMF_KERNEL(mark_label_runs, (imf_src, labels), (int, zero), (run_ends *, ends),
           (uint32_t *, counts))
{
    const int left = 32 * x, length = imf_min(32, labels.width - left);
    const int bits = 8 * imf_type_size(labels.type), in_load = 64 / bits;
    const uint32_t sample_mask = ~0u >> (32 - bits);
    const eight_pixels *loads = (const eight_pixels *)IMF_ROW(labels, y, z) + left / in_load;
    uint32_t last = left > 0 ? raw_label_at(labels, left - 1, y, z, zero) : 0;
    uint32_t labelled = 0, changes = 0;
    IMF_UNROLL
    for (int first = 0; first < 32; first += in_load) {
        /* A load may reach into the row's padding, which is masked. */
        const int unused = imf_max(first + in_load - length, 0) * bits;
        const uint64_t samples = first < length ? loads[first / in_load] & ~0ull >> unused : 0;
        if (samples == last * (~0ull / sample_mask)) {
            labelled |= last ? ~0u >> (32 - in_load) << first : 0;
            continue;
        }
        IMF_UNROLL
        for (int i = 0; i < in_load; i++) {
            const uint32_t raw = (uint32_t)(samples >> i * bits) & sample_mask;
            const uint32_t label = as_raw_label(raw, labels.type, zero);
            labelled |= (uint32_t)(label != 0) << (first + i);
            changes |= (uint32_t)(label != last) << (first + i);
            last = label;
        }
    }
    const uint32_t after =
        left + length < labels.width ? raw_label_at(labels, left + length, y, z, zero) : 0;
    const run_ends found = {labelled & changes,
                            labelled & (changes >> 1 | (uint32_t)(after != last) << 31)};
    ends[word_index(labels, x, y, z)] = found;
    counts[word_index(labels, x, y, z)] = count_bits(found.firsts);
}

/* Over the same words. `earlier` counts the runs that start before each. A run's object is its raw
 * label, and its y goes on through the planes. */
IMF_KERNEL(list_label_runs, (imf_src, labels), (const run_ends *, ends),
           (const uint32_t *, earlier), (pixel_run *, runs))
{
    const run_ends word = ends[word_index(labels, x, y, z)];
    if (!(word.firsts | word.lasts))
        return;
    const bool continues_a_run = !(word.firsts >> lowest_bit(word.firsts | word.lasts) & 1);
    uint32_t starting = earlier[word_index(labels, x, y, z)], ending = starting - continues_a_run;

    for (uint32_t firsts = word.firsts; firsts; firsts &= firsts - 1, starting++) {
        const int column = 32 * x + lowest_bit(firsts);
        runs[starting].x0 = column;
        runs[starting].y = z * labels.height + y;
        runs[starting].object = imf_get_raw(labels, column, y, z);
    }
    for (uint32_t lasts = word.lasts; lasts; lasts &= lasts - 1)
        runs[ending++].x1 = 32 * x + lowest_bit(lasts) + 1;
}

/* Over runs: makes an item to sort, with the run's object above its index. */
IMF_KERNEL(key_runs, (const pixel_run *, runs), (uint64_t *, items))
{
    items[x] = (uint64_t)runs[x].object << 32 | (uint32_t)x;
}

/* Does the same with the run's plane, and moves the run into a tall mask. */
IMF_KERNEL(key_runs_by_plane, (pixel_run *, runs), (int, height), (uint64_t *, items))
{
    const int plane = runs[x].y / height;
    runs[x].y = top_of_plane(plane, height) + runs[x].y % height;
    items[x] = (uint64_t)plane << 32 | (uint32_t)x;
}

/* Over sorted items. */
IMF_KERNEL(gather_runs, (const uint64_t *, items), (const pixel_run *, runs), (pixel_run *, sorted))
{
    sorted[x] = runs[(uint32_t)items[x]];
}

/* Over grouped runs. If there is a `height`, each plane of a tall mask has its own objects. */
IMF_KERNEL(mark_last_runs, (const pixel_run *, runs), (int, count), (int, height),
           (uint32_t *, is_last))
{
    is_last[x] = x == count - 1 || runs[x].object != runs[x + 1].object ||
                 (height && plane_of_row(runs[x].y, height) != plane_of_row(runs[x + 1].y, height));
}

/* Over grouped runs: numbers the objects from 0 without gaps, and notes the label of each. */
IMF_KERNEL(number_labels, (pixel_run *, runs), (const uint32_t *, earlier_objects),
           (uint32_t *, raw_labels))
{
    const uint32_t object = earlier_objects[x];
    if (x == 0 || earlier_objects[x - 1] != object)
        raw_labels[object] = runs[x].object;
    runs[x].object = object;
}

/* Over the planes of a tall mask, whose numbered runs go plane by plane. `end` follows them all. */
IMF_KERNEL(find_label_starts, (const pixel_run *, runs), (label_start, end), (int, height),
           (label_start *, starts))
{
    int low = 0, high = end.run;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (runs[middle].y < top_of_plane(x, height))
            low = middle + 1;
        else
            high = middle;
    }
    starts[x].run = low;
    starts[x].object = low < end.run ? (int32_t)runs[low].object : end.object;
}
