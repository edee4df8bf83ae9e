#include "codec/tiff/read_pixels.h"

#include "codec/bands.h"
#include "codec/bytes.h"
#include "codec/pixels/interleave.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BYTES_PER_TASK = 1 << 18 };

/* A block here is a strip, a tile, or a band of raw rows, with every plane that the slice needs. */
typedef struct page_reading {
    tiff_handles *handles;
    const tiff_page *page;
    const slice *into;
    pixel_layout layout;
    int first_plane, planes;
    int32_t block_height;
    size_t plane_bytes; /* of a block */
    int64_t blocks_across, blocks, blocks_per_task;
    atomic_bool failed;
    error *err;
} page_reading;

static bool read_raw(const page_reading *job, int plane, int64_t y, uint8_t *into, size_t size,
                     error *err)
{
    const tiff_page *page = job->page;
    const int64_t row = (int64_t)plane * page->shape.height + y;
    if (!input_file_read(job->handles->of_thread[0]->file,
                         page->data_offset + row * (int64_t)page->row_bytes, into, size, err))
        return false;
    const int sample_bytes = page->layout.bits / 8;
    if (page->is_big_endian && page->layout.bits % 16 == 0)
        samples_swap(into, sample_bytes, size / sample_bytes);
    return true;
}

static bool decode(const page_reading *job, TIFF *tiff, uint32_t block, uint8_t *into,
                   tmsize_t size, error *err)
{
    tiff_clear_error();
    const tmsize_t decoded = job->page->is_tiled ? TIFFReadEncodedTile(tiff, block, into, size)
                                                 : TIFFReadEncodedStrip(tiff, block, into, size);
    return tiff_check_decoding(decoded == size, err);
}

/* `tiff` is NULL for a raw page. */
static bool read_block(const page_reading *job, TIFF *tiff, int64_t block, uint8_t *buffer,
                       error *err)
{
    const tiff_page *page = job->page;
    const int64_t x = block % job->blocks_across * page->block_width;
    const int64_t y = block / job->blocks_across * job->block_height;
    const int64_t rows = smaller(job->block_height, page->shape.height - y);
    const size_t size = page->is_tiled ? job->plane_bytes : rows * page->row_bytes;
    for (int i = 0; i < job->planes; i++) {
        const int plane = job->first_plane + i;
        uint8_t *into = buffer + i * job->plane_bytes;
        if (!(tiff ? decode(job, tiff, plane * job->blocks + block, into, (tmsize_t)size, err)
                   : read_raw(job, plane, y, into, size, err)))
            return false;
    }
    for (int64_t row = 0; row < rows; row++)
        unpack_row(&job->layout, buffer + row * page->row_bytes, job->into, (int32_t)x,
                   (int32_t)(y + row), (int32_t)smaller(page->block_width, page->shape.width - x));
    return true;
}

static bool prepare_handle(const page_reading *job, int32_t thread, error *err)
{
    tiff_handle **handle = &job->handles->of_thread[thread];
    if (!*handle)
        *handle = tiff_handle_open(job->handles->of_thread[0]->file, err);
    if (!*handle || !tiff_handle_select(*handle, job->page->directory, err))
        return false;
    if (job->page->photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField((*handle)->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return true;
}

static bool read_blocks(const page_reading *job, int64_t first, int32_t thread, error *err)
{
    const bool is_raw = job->page->access == ACCESS_RAW;
    if (!is_raw && !prepare_handle(job, thread, err))
        return false;
    uint8_t *buffer = malloc(job->planes * job->plane_bytes);
    if (!buffer)
        return fail_memory(err);

    TIFF *tiff = is_raw ? NULL : job->handles->of_thread[thread]->tiff;
    const int64_t end = smaller(first + job->blocks_per_task, job->blocks);
    bool read = true;
    for (int64_t block = first; block < end && read; block++)
        read = read_block(job, tiff, block, buffer, err);
    free(buffer);
    return read;
}

static void run_task(void *context, int64_t task, int32_t thread)
{
    page_reading *job = context;
    error err;
    const bool read = job->failed || read_blocks(job, task * job->blocks_per_task, thread, &err);
    if (!(tiff_check_deferred(&err) && read) && !atomic_exchange(&job->failed, true))
        *job->err = err;
}

static bool read_converted(TIFF *tiff, const slice *into, error *err)
{
    /* libtiff allocates this tag's default when first asked, and converts on if that fails. */
    float *references;
    if (!TIFFGetFieldDefaulted(tiff, TIFFTAG_REFERENCEBLACKWHITE, &references))
        return fail_memory(err);
    const int32_t width = into->colors.width, height = into->colors.height;
    uint32_t *pixels = malloc((size_t)width * height * sizeof *pixels);
    if (!pixels)
        return fail_memory(err);
    /* Asking for the orientation that it has leaves it as stored. */
    uint16_t orientation = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    tiff_clear_error();
    const bool read = tiff_check_decoding(
        TIFFReadRGBAImageOriented(tiff, width, height, pixels, orientation, true), err);

    const pixel_layout rgba = {.bits = 8, .samples = 4};
    for (int32_t y = 0; y < height && read; y++)
        unpack_row(&rgba, (const uint8_t *)(pixels + (size_t)y * width), into, 0, y, width);
    free(pixels);
    return read;
}

static void plan_blocks(page_reading *job, int channel)
{
    const tiff_page *page = job->page;
    job->planes = page->shape.channels > 1 ? 1 : tiff_page_planes(page);
    job->block_height = page->block_height;
    if (page->access == ACCESS_RAW)
        job->block_height = (int32_t)smaller(
            band_height_for(page->row_bytes * job->planes, BYTES_PER_TASK), page->shape.height);
    job->plane_bytes = page->row_bytes * job->block_height;
    job->blocks_across = divide_up(page->shape.width, page->block_width);
    job->blocks = job->blocks_across * divide_up(page->shape.height, job->block_height);
    job->blocks_per_task = band_height_for(job->planes * job->plane_bytes, BYTES_PER_TASK);
    if (page->is_planar) {
        job->first_plane = channel;
        job->layout.plane_stride = job->plane_bytes;
    } else {
        job->layout.first_sample = channel;
    }
}

bool tiff_read_pixels(tiff_handles *handles, const tiff_page *page, int channel, const slice *into,
                      error *err)
{
    TIFF *tiff = handles->of_thread[0]->tiff;
    if (page->access == ACCESS_CONVERTED)
        return read_converted(tiff, into, err);

    page_reading job = {
        .handles = handles, .page = page, .into = into, .layout = page->layout, .err = err};
    palette_color *palette = NULL;
    if (page->layout.model == MODEL_INDEXED) {
        job.layout.palette = palette = tiff_load_palette(tiff, page->layout.bits, err);
        if (!palette)
            return false;
    }
    plan_blocks(&job, channel);
    parallel_for(divide_up(job.blocks, job.blocks_per_task), run_task, &job);
    free(palette);
    return !job.failed;
}
