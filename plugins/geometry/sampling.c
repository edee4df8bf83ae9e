#include "sampling.h"

#include "../common/arrays.h"
#include "geometry/sample.h"

/* The tables of sample_points are made for this many columns or rows at a time. */
enum { MAX_POINTS = 1 << 16 };

static bool is_single_line(const resizing *how)
{
    return how->interpolation != INTERPOLATE_NONE &&
           (how->across.length == 1 || how->down.length == 1);
}

static interval sampled_pixels(const resizing *how, resize_axis axis, interval targets)
{
    const int last = targets.first + targets.count - 1;
    double from = sample_position(axis, targets.first, how->interpolation);
    double to = sample_position(axis, last, how->interpolation);
    if (is_single_line(how)) {
        from = line_position(axis, targets.first);
        to = line_position(axis, last);
    }
    const int first = imf_clamp((int)from - 1, 0, axis.length - 1);
    return (interval){first, imf_clamp((int)to + 2, first, axis.length - 1) + 1 - first};
}

interval sampled_columns(const resizing *how, interval targets)
{
    return sampled_pixels(how, how->across, targets);
}

interval sampled_rows(const resizing *how)
{
    return sampled_pixels(how, how->down, (interval){0, how->down.target});
}

static imf_buffer place_samples(const imf_job *job, const resizing *how, resize_axis axis,
                                interval targets, int held)
{
    const imf_buffer points = alloc_records(job, sample_point, targets.count);
    imf_launch(job, "place_samples", imf_over_size(targets.count, 1, 1), points, axis,
               targets.first, held, how->interpolation);
    return points;
}

imf_status resize_by_sampling(const imf_job *job, const resizing *how, imf_buffer src,
                              imf_rect held, imf_buffer dst, int first_column)
{
    if (is_single_line(how) && how->across.length == 1)
        return imf_launch(job, "stretch_line", imf_over(dst), src, dst, how->down, 1, 0, held.y);
    if (is_single_line(how))
        return imf_launch(job, "stretch_line", imf_over(dst), src, dst, how->across, 0,
                          first_column, held.x);

    imf_status status = IMF_OK;
    imf_rect part;
    for (part.y = 0; part.y < dst.height; part.y += part.height) {
        part.height = imf_min(MAX_POINTS, dst.height - part.y);
        const imf_buffer rows =
            place_samples(job, how, how->down, (interval){part.y, part.height}, held.y);
        for (part.x = 0; part.x < dst.width; part.x += part.width) {
            part.width = imf_min(MAX_POINTS, dst.width - part.x);
            const interval targets = {first_column + part.x, part.width};
            const imf_buffer columns = place_samples(job, how, how->across, targets, held.x);
            const imf_buffer out = imf_crop(dst, part);
            imf_extent extent = imf_over(out);
            extent.scratch_bytes = sizeof(sample_strip);
            status = imf_launch(job, "sample", extent, src, out, columns, rows, how->interpolation);
            imf_release(job, columns);
        }
        imf_release(job, rows);
    }
    return status;
}
