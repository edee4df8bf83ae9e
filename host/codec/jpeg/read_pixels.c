/* A scan can be entered only at its top, but passing over rows takes under half as long as decoding
 * them. So the image is cut into parts, each half of what is left, and threads that start together
 * finish together. A thread that gets no help decodes the parts in turn, and passes over nothing.
 */
#include "codec/jpeg/read_pixels.h"

#include "base/parallel.h"
#include "codec/bytes.h"
#include "codec/pixels/unpack.h"

#include <stdatomic.h>

/* A sixth part would save next to nothing, and a smaller image less than its threads cost. */
enum { MAX_PARTS = 5, MIN_PIXELS_TO_SHARE = 1 << 20 };
enum { ROWS_AT_ONCE = 4 };

typedef struct scan_job {
    decompressor *opened;
    const slice *into;
    int parts;
    atomic_int next_part;
    atomic_bool is_half_done, failed;
    error *err;
} scan_job;

/* libjpeg reads these from version 3. Their scans name a predictor in place of a first frequency.
 */
static bool is_lossless(j_decompress_ptr jpeg)
{
    return !jpeg->progressive_mode && jpeg->Ss > 0;
}

/* With several scans, each thread would keep all the coefficients; arithmetic codes take as long to
 * pass over as to decode; and libjpeg cannot pass over lossless rows. */
static bool is_worth_sharing(j_decompress_ptr jpeg)
{
    return !jpeg_has_multiple_scans(jpeg) && !jpeg->arith_code && !is_lossless(jpeg) &&
           (int64_t)jpeg->image_width * jpeg->image_height >= MIN_PIXELS_TO_SHARE;
}

/* Parts start where a row of blocks does, which libjpeg reaches with the least work. */
static int32_t first_row_of(const scan_job *job, int part)
{
    const int32_t height = job->into->colors.height, y = height - (height >> part);
    const int32_t block_height = job->opened->jpeg.max_v_samp_factor * DCTSIZE;
    return part == job->parts ? height : y - y % block_height;
}

static void read_rows(j_decompress_ptr jpeg, JSAMPARRAY rows, int32_t y0, int32_t y1,
                      const slice *into)
{
    const bool is_cmyk = jpeg->out_color_space == JCS_CMYK;
    const pixel_layout layout = {.model = is_cmyk ? MODEL_CMYK : MODEL_DIRECT,
                                 .bits = 8,
                                 .samples = jpeg->num_components,
                                 .inverted = is_cmyk && jpeg->saw_Adobe_marker};
    if ((int32_t)jpeg->output_scanline < y0 && y0 < y1)
        jpeg_skip_scanlines(jpeg, y0 - jpeg->output_scanline);
    for (int32_t y = y0; y < y1;) {
        const JDIMENSION count = jpeg_read_scanlines(jpeg, rows, smaller(y1 - y, ROWS_AT_ONCE));
        for (JDIMENSION i = 0; i < count; i++)
            unpack_row(&layout, rows[i], into, 0, y++, into->colors.width);
    }
}

static void read_parts(scan_job *job, j_decompress_ptr jpeg)
{
    jpeg_start_decompress(jpeg);
    JSAMPARRAY rows = jpeg->mem->alloc_sarray(
        (j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * jpeg->num_components, ROWS_AT_ONCE);
    for (int part; !job->failed && (part = job->next_part++) < job->parts;) {
        read_rows(jpeg, rows, first_row_of(job, part), first_row_of(job, part + 1), job->into);
        job->is_half_done = true;
    }
}

/* Every thread reads from the top, so all that fail have met the same damage. */
static void try_to_read_parts(scan_job *job, decompressor *d)
{
    if (!setjmp(d->errors.escape))
        read_parts(job, &d->jpeg);
    else if (!atomic_exchange(&job->failed, true))
        decompressor_fail(d, job->err);
}

/* A helper that comes late, as in a batch, would finish later than the first thread alone. */
static void run_task(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    scan_job *job = context;
    if (task == 0) {
        try_to_read_parts(job, job->opened);
    } else if (!job->is_half_done && !job->failed) {
        error ignored;
        decompressor *own = decompressor_open(job->opened->file, &ignored);
        if (own)
            try_to_read_parts(job, own);
        decompressor_close(own);
    }
}

/* Whether a file without its closing marker is known to lack nothing else. Huffman decoding
 * fails by itself within a scan, which leaves whole scans to account for. */
static bool is_provably_whole(j_decompress_ptr jpeg)
{
    if (jpeg->arith_code || (is_lossless(jpeg) && jpeg_has_multiple_scans(jpeg)))
        return false;
    for (int component = 0; jpeg->progressive_mode && component < jpeg->num_components; component++)
        for (int i = 0; i < DCTSIZE2; i++)
            if (jpeg->coef_bits[component][i] != 0)
                return false;
    return true;
}

/* libjpeg makes a component gray, without a word, if no scan has it. Its first scan gives it a
 * table, if the coding uses any. */
static bool has_every_component(j_decompress_ptr jpeg)
{
    for (int component = 0; component < jpeg->num_components; component++)
        if (!jpeg->comp_info[component].quant_table)
            return is_lossless(jpeg);
    return true;
}

bool read_jpeg_pixels(decompressor *opened, const slice *into, error *err)
{
    j_decompress_ptr jpeg = &opened->jpeg;
    scan_job job = {.opened = opened,
                    .into = into,
                    .parts = is_worth_sharing(jpeg) ? MAX_PARTS : 1,
                    .err = err};
    parallel_for(job.parts, run_task, &job);
    if (job.failed)
        return false;
    if (has_every_component(jpeg) && (!opened->ran_out || is_provably_whole(jpeg)))
        return true;
    return fail_truncated(err);
}
