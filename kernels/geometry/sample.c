#include "sample.h"

/* The sample_points of the targets from `first` on, in a source held from pixel `held` on. */
IMF_KERNEL(place_samples, (void *, points), (resize_axis, axis), (int, first), (int, held),
           (int, interpolation))
{
    sample_point *point = (sample_point *)points + x;
    double position = sample_position(axis, first + x, interpolation);
    if (position < 0)
        position = 0;
    if (position >= axis.length - 1)
        position = axis.length - (interpolation == INTERPOLATE_NONE ? 1 : 1.001);

    const int pixel = (int)position;
    point->pixel = pixel - held;
    point->has_cubic = interpolation == INTERPOLATE_BICUBIC && pixel > 0 && pixel < axis.length - 2;
    point->fraction = position - pixel;
    for (int i = 0; i < 4; i++)
        point->cubic[i] = catmull_rom(position - (pixel - 1 + i));
}

/* ImageJ's rule for an image of one row or, if `vertical`, one column: it is stretched between its
 * end points, and repeated. `dst` begins at target `first` of the line, and `src` at `held`. */
IMF_KERNEL(stretch_line, (imf_src, src), (imf_dst, dst), (resize_axis, axis), (int, vertical),
           (int, first), (int, held))
{
    const double position = line_position(axis, first + (vertical ? y : x));
    const int pixel = (int)position, next = imf_min(pixel + 1, axis.length - 1);
    const double fraction = position - pixel;
    const double a = imf_get(src, vertical ? 0 : pixel - held, vertical ? pixel - held : 0, z);
    const double b = imf_get(src, vertical ? 0 : next - held, vertical ? next - held : 0, z);
    imf_put(dst, x, y, z, (float)((1 - fraction) * a + fraction * b));
}
