#include "ranked_samples.h"

#include "arrays.h"
#include "common/rank_search.h"

imf_status find_ranked_samples(const imf_job *job, region gray, ranked_pair *pairs)
{
    const imf_type type = gray.planes.type;
    const int32_t planes = gray.planes.depth, passes = imf_type_size(type);
    rank_search *searches = imf_memory(job, planes * sizeof *searches);
    if (!searches)
        return IMF_ERR_MEMORY;
    for (int32_t z = 0; z < planes; z++)
        searches[z] = (rank_search){.ranks = {pairs[z].ranks[0], pairs[z].ranks[1]}};

    const imf_buffer on_device = upload_records(job, searches, planes);
    const imf_buffer counts = imf_alloc(job, IMF_U64, planes * DIGIT_BINS, 1, passes);
    const imf_buffer mask = mask_or_dummy(job, gray.mask);
    imf_fill(job, counts, 0);
    for (int pass = 0; pass < passes; pass++) {
        imf_launch(job, "count_digits", imf_over_rect(gray.bounds, planes), gray.planes, mask,
                   gray.mask.data != NULL, on_device, (passes - 1 - pass) * DIGIT_BITS,
                   imf_plane(counts, pass));
        imf_launch(job, "choose_digits", imf_over_size(1, 1, planes), on_device,
                   imf_plane(counts, pass));
    }
    const imf_status status = imf_read(job, on_device, searches);
    for (int32_t z = 0; z < planes; z++)
        for (int which = 0; which < 2; which++)
            pairs[z].samples[which] = sample_value(type, raw_of(type, searches[z].prefixes[which]));
    return status;
}
