#include "distances.h"

static double square_of_side(double side, double shortest)
{
    const double ratio = side / shortest;
    return floor(ratio * ratio * UNITS_IN_SHORTEST_SIDE * UNITS_IN_SHORTEST_SIDE + 0.5);
}

imf_status find_metric(const imf_job *job, bool calibrated, voxel_metric *metric)
{
    if (calibrated)
        check_voxel_units(job, "add calibrated=false to count in voxels");
    const along_axes sides = calibrated ? voxel_sides(job->in) : (along_axes){1, 1, 1};
    const double shortest = fmin(sides.x, fmin(sides.y, sides.z));
    const along_axes squares = {square_of_side(sides.x, shortest),
                                square_of_side(sides.y, shortest),
                                square_of_side(sides.z, shortest)};

    const volume_size size = size_of_volume(job->in);
    const double diagonal = squares.x * size.width * size.width +
                            squares.y * size.height * size.height +
                            squares.z * size.depth * size.depth;
    if (!(diagonal < (double)FAR_SQUARE))
        return imf_fail(job, IMF_ERR_USAGE,
                        "with voxels of %g x %g x %g, the volume's diagonal is more than %.0f "
                        "times their shortest side, which is the limit; check the calibration",
                        sides.x, sides.y, sides.z,
                        sqrt((double)FAR_SQUARE) / UNITS_IN_SHORTEST_SIDE);
    *metric =
        (voxel_metric){shortest, {(int64_t)squares.x, (int64_t)squares.y, (int64_t)squares.z}};
    return IMF_OK;
}

distance_arrays measure_distances(const imf_job *job, imf_buffer bits, voxel_metric metric,
                                  imf_buffer plane)
{
    const double shortest_side = plane.type == IMF_F32 ? metric.shortest_side : 0;
    distance_arrays own = {0};
    voxel_set starts = list_voxels(job, bits, STRETCH_STARTS_X);
    if (starts.word_count == 0)
        return own;
    own.stack = alloc_for_voxels(job, IMF_U32);
    own.squares = alloc_for_voxels(job, IMF_I64);
    plane.type = IMF_U32;
    launch_voxels(job, "distance_along_x", starts, plane);
    imf_release(job, starts.words);

    starts = list_voxels(job, bits, STRETCH_STARTS_Y);
    launch_voxels(job, "distance_along_y", starts, metric.squares, plane, own.stack, own.squares);
    imf_release(job, starts.words);

    starts = list_voxels(job, bits, STRETCH_STARTS_Z);
    launch_voxels(job, "distance_along_z", starts, metric.squares, own.squares, own.stack,
                  shortest_side, plane);
    imf_release(job, starts.words);
    return own;
}
