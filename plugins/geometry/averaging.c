/* The axes that shrink are averaged, which gives the "reduced" image. If the other axis grows,
 * that image is sampled. All of this is in floats, so it is done a strip of columns at a time. */
#include "averaging.h"

#include "average_table.h"
#include "geometry/average.h"

/* A strip's floats take about this much memory. */
#define CPU_STRIP_BYTES (16.0 * (1 << 20))
#define GPU_STRIP_BYTES (1024.0 * (1 << 20))

enum {
    STRIP_ALIGNMENT = 16,
    MAX_STRIP = 1 << 16,
};

typedef struct averaging {
    const resizing *how;
    resizing rest; /* from the reduced image to the target */
    bool grows;
    interval reduced_rows, source_rows; /* those that are needed */
    average_table across, down, unchanged;
    imf_buffer narrow, reduced, sampled; /* a strip averaged across, then down, then sampled */
} averaging;

static resize_axis after_averaging(resize_axis axis)
{
    return shrinks(axis) ? (resize_axis){0, axis.target, axis.target, axis.target} : axis;
}

static imf_buffer first_columns(imf_buffer buffer, int count)
{
    return imf_crop(buffer, (imf_rect){0, 0, count, buffer.height});
}

static void average_across(const imf_job *job, imf_buffer src, imf_buffer dst,
                           const average_table *table)
{
    if (job->device != IMF_DEVICE_CPU && table->taps >= WIDE_SPAN_TAPS) {
        imf_launch(job, "average_wide_spans", imf_over(dst), src, dst, table->spans, table->taps);
        return;
    }
    const imf_extent items =
        imf_over_size(dst.width, (dst.height - 1) / AVERAGE_ROWS + 1, dst.depth);
    imf_launch(job, "average_across", items, src, dst, table->spans, table->taps);
}

static imf_status average_down(const imf_job *job, imf_buffer src, imf_buffer dst,
                               const average_table *table)
{
    return imf_launch(job, "average_down", imf_over(dst), src, dst, table->spans, table->taps);
}

static imf_status average_strip(const imf_job *job, const averaging *a, imf_buffer src,
                                imf_buffer dst, interval targets)
{
    const interval columns = a->grows ? sampled_columns(&a->rest, targets) : targets;
    const interval read =
        fill_average_table(job, &a->across, a->how->across, a->how->interpolation, columns);
    const imf_rect source = {read.first, a->source_rows.first, read.count, a->source_rows.count};
    average_across(job, imf_crop(src, source), first_columns(a->narrow, columns.count), &a->across);

    const imf_buffer out = imf_crop(dst, (imf_rect){targets.first, 0, targets.count, dst.height});
    if (!a->grows)
        return average_down(job, a->narrow, out, &a->down);

    const imf_rect held = {columns.first, a->reduced_rows.first, columns.count,
                           a->reduced_rows.count};
    average_down(job, a->narrow, first_columns(a->reduced, columns.count), &a->down);
    resize_by_sampling(job, &a->rest, a->reduced, held, first_columns(a->sampled, targets.count),
                       targets.first);
    return average_down(job, a->sampled, out, &a->unchanged); /* this only rounds */
}

static int strip_width(const imf_job *job, const averaging *a, imf_buffer dst)
{
    const double rows = a->source_rows.count + (a->grows ? 2.0 * dst.height : 0);
    const double bytes = job->device == IMF_DEVICE_CPU ? CPU_STRIP_BYTES : GPU_STRIP_BYTES;
    const int width = (int)fmin(MAX_STRIP, bytes / (rows * sizeof(float) * dst.depth));
    return imf_min(dst.width, imf_max(STRIP_ALIGNMENT, width & -STRIP_ALIGNMENT));
}

static void prepare_growth(const imf_job *job, averaging *a, int width, imf_buffer dst)
{
    const resize_axis same = {0, dst.height, dst.height, dst.height};
    a->unchanged = new_average_table(job, same, INTERPOLATE_NONE, dst.height);
    fill_average_table(job, &a->unchanged, same, INTERPOLATE_NONE, (interval){0, dst.height});
    a->reduced = imf_alloc(job, IMF_F32, a->narrow.width, a->reduced_rows.count, dst.depth);
    a->sampled = imf_alloc(job, IMF_F32, width, dst.height, dst.depth);
}

static imf_status average_in_strips(const imf_job *job, const resizing *how, imf_buffer src,
                                    imf_buffer dst)
{
    averaging a = {
        .how = how,
        .rest = {after_averaging(how->across), after_averaging(how->down), how->interpolation},
        .grows = how->across.target > how->across.count || how->down.target > how->down.count,
    };
    a.reduced_rows = (interval){0, dst.height};
    if (a.grows)
        a.reduced_rows = sampled_rows(&a.rest);
    a.down = new_average_table(job, how->down, how->interpolation, a.reduced_rows.count);
    a.source_rows = fill_average_table(job, &a.down, how->down, how->interpolation, a.reduced_rows);

    const int width = strip_width(job, &a, dst);
    int columns = width;
    if (a.grows)
        columns = sampled_columns(&a.rest, (interval){0, width}).count + SAMPLED_COLUMNS_SLACK;
    a.across = new_average_table(job, how->across, how->interpolation, columns);
    a.narrow = imf_alloc(job, IMF_F32, columns, a.source_rows.count, dst.depth);
    if (a.grows)
        prepare_growth(job, &a, width, dst);

    imf_status status = IMF_OK;
    for (int x = 0; x < dst.width && status == IMF_OK; x += width)
        status = average_strip(job, &a, src, dst, (interval){x, imf_min(width, dst.width - x)});
    /* A montage resizes all of a stack in one call. */
    const imf_buffer used[] = {a.narrow,       a.reduced,    a.sampled,
                               a.across.spans, a.down.spans, a.unchanged.spans};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        imf_release(job, used[i]);
    return status;
}

static resize_axis cut_to_selection(resize_axis axis)
{
    return (resize_axis){0, axis.count, axis.count, axis.target};
}

/* ImageJ sees past the selection only along the first axis that it shrinks. */
imf_status resize_by_averaging(const imf_job *job, const resizing *how, imf_buffer src,
                               imf_buffer dst)
{
    resizing cut = *how;
    if (shrinks(how->across)) {
        src = imf_crop(src, (imf_rect){0, how->down.start, src.width, how->down.count});
        cut.down = cut_to_selection(how->down);
    } else {
        src = imf_crop(src, (imf_rect){how->across.start, 0, how->across.count, src.height});
        cut.across = cut_to_selection(how->across);
    }
    return average_in_strips(job, &cut, src, dst);
}
