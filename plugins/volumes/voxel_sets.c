#include "voxel_sets.h"

static int32_t words_in_mask(imf_buffer bits)
{
    const imf_rect words = over_words_of(bits).area;
    return words.width * words.height;
}

voxel_set list_foreground(const imf_job *job)
{
    voxel_set set = {.bits = pack_volume_foreground(job)};
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, words_in_mask(set.bits));
    imf_launch(job, "mark_foreground_words", over_words_of(set.bits), set.bits, earlier);
    if (prefix_sums(job, earlier, &set.word_count) != IMF_OK || set.word_count == 0)
        return (voxel_set){0};
    set.words = alloc_records(job, voxel_word, set.word_count);
    imf_launch(job, "list_foreground_words", over_words_of(set.bits), set.bits, earlier, set.words);
    imf_release(job, earlier);
    return set;
}

imf_extent over_voxels(const imf_job *job, voxel_set set)
{
    return imf_over_size(job->device == IMF_DEVICE_CPU ? CPU_ITEMS_IN_WORD : GPU_ITEMS_IN_WORD,
                         set.word_count, 1);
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
    next.tally = alloc_zeroed(job, IMF_BYTES, sizeof(round_tally));
    next.list = alloc_records(job, voxel_word, foreground.word_count);
    next.other_list = alloc_records(job, voxel_word, foreground.word_count);
    return next;
}

voxel_set take_round(const imf_job *job, next_round *next)
{
    round_tally tally;
    if (imf_cancelled(job))
        imf_fail(job, IMF_ERR_CANCELLED, "cancelled");
    if (imf_read(job, next->tally, &tally) != IMF_OK || tally.word_count == 0)
        return (voxel_set){0};
    const voxel_set set = {next->bits, next->list, (int32_t)tally.word_count};
    next->best = tally.best;
    imf_fill(job, next->tally, 0);
    imf_launch(job, "take_pending_voxels", over_items(set.word_count), set.words, next->pending);
    next->list = next->other_list;
    next->other_list = set.words;
    return set;
}
