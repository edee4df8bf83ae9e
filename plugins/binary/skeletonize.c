/* skeletonize, as in ImageJ's BinaryProcessor: passes that peel the objects from alternate sides,
 * by tables of neighbourhoods, until nothing changes. binary/thinning.h says how they are run. */
#include "filters.h"

#include "binary/thinning.h"
#include "common/rounding.h"

/* A code has a bit for each foreground neighbour, clockwise from the top left. Each list of the
 * codes that a pass clears ends with 0. */
typedef struct thinning_stage {
    uint8_t in_both[21], in_even[16], in_odd[16];
} thinning_stage;

/* The first stage peels the objects, and the second removes what it leaves at corners. */
static const thinning_stage stages[] = {
    {.in_both = {7,   10,  15,  28,  30,  31,  40,  60,  112, 120,
                 124, 130, 135, 160, 193, 195, 199, 225, 240, 241},
     .in_even = {6, 11, 12, 14, 131, 134, 143, 159, 161, 194, 198, 207, 227, 231, 243},
     .in_odd = {26, 56, 62, 63, 96, 104, 108, 126, 176, 192, 224, 248, 249, 252}},
    {.in_even = {3, 129, 226}, .in_odd = {24, 26, 27, 46, 48, 58, 154, 184}},
};

/* The bits of a table's entry. */
enum { EVEN_PASSES = 1 << 0, ODD_PASSES = 1 << 1 };

static void add_to_table(uint8_t *table, const uint8_t *codes, uint8_t passes)
{
    static const int raster_place[8] = {0, 1, 2, 5, 8, 7, 6, 3};
    const int center = 1 << 4;
    for (; *codes; codes++) {
        int neighborhood = center;
        for (int bit = 0; bit < 8; bit++)
            neighborhood |= (*codes >> bit & 1) << raster_place[bit];
        table[neighborhood] |= passes;
    }
}

static imf_buffer upload_table(const imf_job *job, const thinning_stage *stage)
{
    uint8_t table[NEIGHBORHOODS] = {0};
    add_to_table(table, stage->in_both, EVEN_PASSES | ODD_PASSES);
    add_to_table(table, stage->in_even, EVEN_PASSES);
    add_to_table(table, stage->in_odd, ODD_PASSES);
    return imf_upload(job, IMF_U8, table, NEIGHBORHOODS);
}

static imf_status thin(const imf_job *job, imf_buffer bits, imf_buffer table)
{
    thinning_round round = {1, divide_up(job->in->width, THINNING_TILE),
                            divide_up(over_words_of(bits).area.height, THINNING_TILE)};
    int32_t count = round.across * round.down;
    const imf_buffer lists[2] = {imf_alloc_array(job, IMF_U32, count),
                                 imf_alloc_array(job, IMF_U32, count)};
    const imf_buffer thinned = imf_alloc_array(job, IMF_U32, (int64_t)count * THINNING_TILE);
    const imf_buffer listed_in = alloc_zeroed(job, IMF_U32, count);
    const imf_buffer next_count = imf_alloc_array(job, IMF_U32, 1);

    imf_status status = IMF_OK;
    for (; status == IMF_OK && count > 0; round.number++) {
        if (imf_cancelled(job))
            return IMF_ERR_CANCELLED;
        const imf_buffer tiles = lists[round.number % 2], next = lists[(round.number + 1) % 2];
        imf_fill(job, next_count, 0);
        imf_launch(job, "thin_tiles", over_items(count), bits, table, round, tiles, thinned,
                   listed_in, next, next_count);
        imf_launch(job, "store_thinned", over_items(count * THINNING_TILE), thinned, round, tiles,
                   bits);
        status = imf_read(job, next_count, &count);
    }
    return status;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= 8;
    return check_labelling_size(job);
}

static imf_status run(const imf_job *job)
{
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        const imf_status status = thin(job, bits, upload_table(job, &stages[i]));
        if (status != IMF_OK)
            return status;
    }
    return imf_launch(job, "unpack_bits", over_words_in(job->dst), bits, job->dst);
}

const imf_filter skeletonize_filter = {
    .name = "skeletonize",
    .summary = "Thin a mask's objects to lines one pixel wide",
    .category = "Masks",
    .keywords = "skeleton, thin, thinning, medial axis, centerline",
    .imagej = "Process > Binary > Skeletonize",
    .description = "Beyond the image lies background. A hole leaves a loop around it: put "
                   "fill-holes first.",
    .accepts = IMF_MASK,
    .setup = setup,
    .run = run,
};
