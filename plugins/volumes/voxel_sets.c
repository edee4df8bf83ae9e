#include "voxel_sets.h"

/* On average. A fuller set would gain less by being split, and would take much memory. */
enum { MOST_SPLIT_VOXELS_IN_WORD = 8 };

static int32_t words_in_mask(imf_buffer bits)
{
    const imf_rect words = over_words_of(bits).area;
    return words.width * words.height;
}

/* Leaves in `earlier` the number of entries before each word's. Returns 0 on failure. */
static int32_t count_entries(const imf_job *job, imf_buffer bits, set_rule rule, imf_buffer earlier)
{
    int32_t count = 0;
    imf_launch(job, "count_set_entries", over_words_of(bits), bits, job->src.height, rule, earlier);
    return prefix_sums(job, earlier, &count) == IMF_OK ? count : 0;
}

voxel_set list_voxels(const imf_job *job, imf_buffer bits, int which)
{
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, words_in_mask(bits));
    set_rule rule = {which, job->device != IMF_DEVICE_CPU};
    int32_t count = count_entries(job, bits, rule, earlier);
    if (rule.is_split && count / MOST_SPLIT_VOXELS_IN_WORD > words_in_mask(bits)) {
        rule.is_split = false;
        count = count_entries(job, bits, rule, earlier);
    }
    if (count == 0)
        return (voxel_set){0};
    const voxel_set set = {bits, alloc_records(job, voxel_word, count), count, rule.is_split};
    imf_launch(job, "list_set_entries", over_words_of(bits), bits, job->src.height, rule, earlier,
               set.words);
    imf_release(job, earlier);
    return set;
}

static bool has_item_for_each_bit(const imf_job *job, voxel_set set)
{
    return job->device != IMF_DEVICE_CPU && !set.is_split;
}

imf_extent over_voxels(const imf_job *job, voxel_set set)
{
    return imf_over_size(has_item_for_each_bit(job, set) ? 32 : 1, set.word_count, 1);
}

uint32_t bits_of_item(const imf_job *job, voxel_set set)
{
    return has_item_for_each_bit(job, set) ? 1 : UINT32_MAX;
}

imf_buffer alloc_for_voxels(const imf_job *job, imf_type type)
{
    return imf_alloc_array(job, type, (int64_t)job->src.width * job->src.height * job->src.depth);
}

imf_buffer alloc_for_words(const imf_job *job, voxel_set set)
{
    return alloc_zeroed(job, IMF_U32, words_in_mask(set.bits));
}

next_round prepare_rounds(const imf_job *job, voxel_set foreground)
{
    next_round next = {.bits = foreground.bits};
    next.pending = alloc_for_words(job, foreground);
    next.tally = alloc_zeroed_records(job, round_tally, 1);
    const int32_t most = imf_min(foreground.word_count, words_in_mask(foreground.bits));
    next.list = alloc_records(job, voxel_word, most);
    next.other_list = alloc_records(job, voxel_word, most);
    return next;
}

voxel_set take_round(const imf_job *job, next_round *next)
{
    round_tally tally;
    if (imf_cancelled(job))
        imf_fail(job, IMF_ERR_CANCELLED, "cancelled");
    if (imf_read(job, next->tally, &tally) != IMF_OK || tally.word_count == 0)
        return (voxel_set){0};
    const voxel_set set = {next->bits, next->list, (int32_t)tally.word_count, false};
    next->best = tally.best;
    imf_fill(job, next->tally, 0);
    imf_launch(job, "take_pending_voxels", over_items(set.word_count), set.words, next->pending);
    next->list = next->other_list;
    next->other_list = set.words;
    return set;
}
