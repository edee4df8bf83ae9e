#include "average_table.h"

#include "geometry/average.h"

average_table new_average_table(const imf_job *job, resize_axis axis, int interpolation,
                                int targets)
{
    const double widest = support_of(interpolation) * (double)axis.count / axis.target + 1;
    const int taps = shrinks(axis) ? (int)fmin(widest, axis.length) : 1;
    const int64_t bytes = targets * average_span_bytes(taps);
    return (average_table){imf_alloc_array(job, IMF_F32, bytes / 4), taps};
}

interval fill_average_table(const imf_job *job, const average_table *table, resize_axis axis,
                            int interpolation, interval targets)
{
    const int first = span_for(axis, interpolation, targets.first).first;
    const average_span last = span_for(axis, interpolation, targets.first + targets.count - 1);
    imf_launch(job, "weigh_targets", imf_over_size(targets.count, 1, 1), table->spans, table->taps,
               axis, interpolation, targets.first, first);
    return (interval){first, last.first + last.count - first};
}
