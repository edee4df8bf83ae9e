#include "codec/jpeg/read_device.h"

#include "base/numbers.h"
#include "codec/job.h"
#include "codec/jpeg/scan_pieces.h"
#include "codec/jpeg/scan_tables.h"
#include "codec/pixels/orientation.h"

#include <string.h>

CODEC_PROGRAM(jpeg_read);

/* Positions in the stream are counts of bits in 32, and so are sums of them with counts of units.
 */
enum { MAX_SCAN_BYTES = 1 << 28 };

/* A unit takes under this, stuffing included. What follows the image may take this much more. */
enum { MAX_UNIT_BYTES = 512, MAX_TRAILER_BYTES = 1 << 20 };

/* One launch of jpeg_read_synchronise nearly always does for a photograph, and each further one
 * gives a decoder another group in which to fall into step. In a stream that repeats itself it may
 * never do so, and then one thread at a time makes progress, far more slowly than libjpeg. */
enum { MAX_LAUNCHES = 8 };

/* libjpeg-turbo's time on one core. */
static const double NS_PER_SAMPLE = 0.7, NS_PER_BYTE = 10;

/* Each buffer is named after the kernels' parameter that takes it. */
typedef struct device_scan {
    scan_layout layout;
    imf_buffer tables, pieces, stream;
    imf_buffer results, groups, units, findings;
} device_scan;

static int64_t scan_size(const decompressor *opened)
{
    return opened->file->size - decompressor_position(opened);
}

double jpeg_device_saving_ns(const decompressor *opened)
{
    const struct jpeg_decompress_struct *jpeg = &opened->jpeg;
    const double samples = (double)jpeg->image_width * jpeg->image_height * jpeg->num_components;
    const double size = (double)scan_size(opened);
    const double most = samples / UNIT_SIZE * MAX_UNIT_BYTES + MAX_TRAILER_BYTES;
    if (!scan_is_baseline(jpeg) || size > most || size > MAX_SCAN_BYTES)
        return 0;
    return samples * NS_PER_SAMPLE + size * NS_PER_BYTE;
}

static imf_buffer part_of(imf_buffer bytes, int64_t begin, int64_t end, imf_type type)
{
    bytes.data = (char *)bytes.data + begin;
    bytes.width = (int32_t)((end - begin) / imf_type_size(type));
    bytes.type = type;
    return bytes;
}

/* The tables, the pieces and the stream cross the bus in one copy. Returns false if the job has
 * failed, or the file is left to libjpeg. */
static bool upload_scan(const imf_job *job, const decompressor *opened, device_scan *scan)
{
    scan_layout *layout = &scan->layout;
    scan_tables tables;
    if (!scan_describe(&opened->jpeg, layout, &tables))
        return false;
    const int64_t size = scan_size(opened);
    const int64_t intervals = divide_up(layout->unit_count, layout->interval_units);
    if (intervals > size / 2) /* each ends with a marker of two bytes */
        return false;

    const int64_t pieces_at = sizeof tables;
    const int64_t stream_at =
        pieces_at + scan_max_pieces(size, intervals) * (int64_t)sizeof(scan_piece);
    uint8_t *staged = imf_memory(job, (uint64_t)(stream_at + size + STREAM_PADDING));
    if (!staged)
        return false;
    memcpy(staged, &tables, sizeof tables);
    scan_piece *pieces = (scan_piece *)(staged + pieces_at);
    uint8_t *stream = staged + stream_at;
    error ignored;
    if (!input_file_read(opened->file, decompressor_position(opened), stream, (size_t)size,
                         &ignored))
        return false;
    layout->piece_count = scan_cut(stream, size, (uint32_t)intervals, pieces);
    if (layout->piece_count == 0)
        return false;

    const int64_t stream_size = pieces[layout->piece_count].first_bit / 8;
    memset(stream + stream_size, 0, STREAM_PADDING);
    const int64_t end = stream_at + stream_size + STREAM_PADDING;
    const imf_buffer all = imf_upload(job, IMF_BYTES, staged, (int32_t)end);
    if (!all.data)
        return false;
    scan->tables = part_of(all, 0, pieces_at, IMF_BYTES);
    scan->pieces = part_of(all, pieces_at, stream_at, IMF_BYTES);
    scan->stream = part_of(all, stream_at, end, IMF_U32);
    return true;
}

static imf_buffer alloc_structs(const imf_job *job, int64_t count, size_t size)
{
    return imf_alloc_array(job, IMF_BYTES, count * (int64_t)size);
}

static void alloc_results(const imf_job *job, device_scan *scan)
{
    const int64_t pieces = scan->layout.piece_count;
    scan->results = alloc_structs(job, pieces, sizeof(piece_result));
    scan->groups = alloc_structs(job, divide_up(pieces, GROUP_PIECES), sizeof(group_result));
    scan->units = alloc_structs(job, scan->layout.unit_count, sizeof(unit_start));
    scan->findings = imf_alloc_array(job, IMF_U32, FINDING_COUNT);
}

/* Where the samples go. For gray, `chroma` is unused. */
typedef struct device_image {
    imf_buffer stored, chroma, upright;
    color_layout color;
    int orientation;
} device_image;

static device_image alloc_image(const imf_job *job, const struct jpeg_decompress_struct *jpeg,
                                int orientation, imf_buffer upright)
{
    device_image image = {.stored = upright, .upright = upright, .orientation = orientation};
    if (!orientation_is_upright(orientation))
        image.stored = imf_alloc(job, IMF_U8, (int32_t)jpeg->image_width,
                                 (int32_t)jpeg->image_height, upright.depth);
    image.chroma = image.stored;
    if (jpeg->num_components > 1) {
        image.color = scan_color_layout(jpeg);
        image.chroma = imf_alloc(job, IMF_U8, (int32_t)jpeg->comp_info[1].downsampled_width,
                                 (int32_t)jpeg->comp_info[1].downsampled_height, 2);
    }
    return image;
}

static imf_extent over_items(imf_buffer planes, int item_width, int item_height, int32_t depth)
{
    return imf_over_size((int32_t)divide_up(planes.width, item_width),
                         (int32_t)divide_up(planes.height, item_height), depth);
}

static void launch_decoding(const imf_job *job, const device_scan *scan, const device_image *image,
                            int first_launch, int end_launch)
{
    const imf_extent pieces = imf_over_size(scan->layout.piece_count, 1, 1);
    for (int number = first_launch; number < end_launch; number++)
        imf_launch(job, "jpeg_read_synchronise", pieces, scan->stream, scan->tables, scan->layout,
                   scan->pieces, number, scan->results, scan->groups, scan->findings);
    imf_launch(job, "jpeg_read_locate", pieces, scan->stream, scan->tables, scan->layout,
               scan->pieces, scan->results, scan->groups, scan->units, scan->findings);
    imf_launch(job, "jpeg_read_predict", pieces, scan->layout, scan->pieces, scan->results,
               scan->groups, scan->units, scan->findings);

    const imf_buffer stored = image->stored, upright = image->upright;
    imf_launch(job, "jpeg_read_idct", over_items(stored, UNIT_SIDE, UNIT_SIDE, stored.depth),
               scan->stream, scan->tables, scan->layout, scan->units, stored, image->chroma,
               scan->findings);
    if (stored.depth > 1)
        imf_launch(job, "jpeg_read_color", over_items(stored, COLOR_ITEM_WIDTH, 1, 1),
                   image->chroma, image->color, stored);
    if (!orientation_is_upright(image->orientation)) {
        const orientation_steps steps = orientation_steps_of(image->orientation, &stored);
        imf_launch(job, "jpeg_read_turn", over_items(upright, TURN_ITEM_WIDTH, 1, upright.depth),
                   stored, steps.origin, steps.right, steps.down, upright);
    }
}

/* Returns whether the image is whole. In the usual case the host waits only once, at the end. */
static bool decode_scan(const imf_job *job, const device_scan *scan, const device_image *image)
{
    uint32_t findings[FINDING_COUNT] = {0};
    launch_decoding(job, scan, image, 0, 1);
    imf_read(job, scan->findings, findings);
    if (findings[FOUND_OUT_OF_STEP]) {
        launch_decoding(job, scan, image, 1, MAX_LAUNCHES);
        imf_read(job, scan->findings, findings);
    }
    for (int i = 0; i < FINDING_COUNT; i++)
        if (findings[i])
            return false;
    return true;
}

codec_outcome jpeg_read_on_device(const decompressor *opened, int orientation, const slice *into,
                                  const codec_device *on, error *err)
{
    codec_job job;
    codec_job_begin(&job, &jpeg_read_program, on, into);
    device_scan scan;
    bool is_decoded = false;
    if (upload_scan(&job.abi, opened, &scan)) {
        alloc_results(&job.abi, &scan);
        const device_image image = alloc_image(&job.abi, &opened->jpeg, orientation, into->colors);
        is_decoded = decode_scan(&job.abi, &scan, &image);
    }
    const codec_outcome outcome = codec_job_end(&job, err);
    return outcome == CODEC_DONE && !is_decoded ? CODEC_DECLINED : outcome;
}
