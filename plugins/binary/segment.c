/* Floods a gray terrain into segments, and tidies the lines between them as ImageJ does. */
#include "terrain.h"

#include "binary/segment.h"

#include <string.h>

/* Returns the first line pixel beside this one that has at most one arm, or 0. */
static int next_loose_end(const uint8_t *segments, int at, int width)
{
    for (int direction = 0; direction < 8; direction += 2) {
        const int neighbor = neighbor_of(at, direction, width);
        if (is_line(segments[neighbor]) && count_arms(segments, neighbor, width) <= 1)
            return neighbor;
    }
    return 0;
}

static void set_line_pixel(uint8_t *segments, int at, int width)
{
    segments[at] = SEGMENT_SET;
    for (int direction = 0; direction < 8; direction++)
        if (segments[neighbor_of(at, direction, width)] == SEGMENT_LINE)
            segments[neighbor_of(at, direction, width)] = SEGMENT_DOUBTFUL;
}

/* Local minima leave dots and lines that separate nothing. The order in which they go decides the
 * result, and the lines of an image are mostly one network, so this is serial work for the host. */
static void remove_loose_ends(uint8_t *segments, int width, int32_t size)
{
    const uint8_t *end = segments + size;
    for (uint8_t *line = segments; (line = memchr(line, SEGMENT_DOUBTFUL, end - line)); line++) {
        for (int at = (int)(line - segments); at != 0;) {
            const int arms = count_arms(segments, at, width);
            if (arms <= 1)
                set_line_pixel(segments, at, width);
            at = arms == 1 ? next_loose_end(segments, at, width) : 0;
        }
    }
}

static imf_buffer classify_pixels(const imf_job *job, imf_buffer levels, imf_buffer set)
{
    const imf_buffer plain = imf_alloc_array(job, IMF_U8, framed_area(job));
    const imf_buffer marked = imf_alloc_array(job, IMF_U8, framed_area(job));
    imf_fill(job, plain, SEGMENT_FRAME);
    imf_fill(job, marked, SEGMENT_FRAME);
    imf_launch(job, "classify_pixels", imf_over(set), levels, set, plain);
    imf_launch(job, "mark_loose_ends", imf_over(set), plain, set.width, marked);
    imf_release(job, plain);
    return marked;
}

imf_status segment_levels(const imf_job *job, imf_buffer levels, imf_buffer *segments)
{
    const imf_buffer set = alloc_mask(job);
    const imf_status status = flood_levels(job, levels, set);
    if (status != IMF_OK)
        return status;
    *segments = classify_pixels(job, levels, set);
    imf_release(job, set);
    if (job_status(job) != IMF_OK)
        return job_status(job);

    uint8_t *on_host = host_view(job, *segments);
    if (!on_host)
        return IMF_ERR_MEMORY;
    remove_loose_ends(on_host, job->in->width, framed_area(job));
    if (job->device == IMF_DEVICE_CPU)
        return IMF_OK;
    return imf_write(job, *segments, on_host);
}

imf_status clear_border_segments(const imf_job *job, imf_buffer levels, imf_buffer mask)
{
    object_runs found;
    const imf_buffer bits = pack_foreground(job, mask, whole_image(job));
    const imf_status status = find_objects(job, bits, CONNECT_SIDES_AND_CORNERS, &found);
    if (status != IMF_OK || found.object_count == 0)
        return status;

    const imf_extent each_run = over_items(found.run_count);
    const imf_buffer values = alloc_zeroed(job, IMF_U32, found.object_count);
    const imf_buffer unwanted = alloc_mask(job);
    imf_fill(job, unwanted, 0);
    imf_launch(job, "find_border_summits", each_run, found.runs, levels, values);
    paint_objects(job, &found, values, unwanted);
    fill_holes(job, unwanted);
    return imf_launch(job, "clear_masked", imf_over(mask), unwanted, mask);
}
