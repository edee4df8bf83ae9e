/* The numbers that plugin ABI 2 added. Never change one. */
#include "abi/pins.h"

/* NOLINTBEGIN(bugprone-sizeof-expression) */
static const pin pins[] = {
    GROWING(imf_image, 176),
    FIELD(imf_image, pixel_depth, 104, 8),
    FIELD(imf_image, origin_z, 112, 8),
    FIELD(imf_image, frame_interval, 120, 8),
    FIELD(imf_image, z_unit, 128, 8),
    FIELD(imf_image, time_unit, 136, 8),
    FIELD(imf_image, luts, 144, 8),
    FIELD(imf_image, lut_count, 152, 4),
    FIELD(imf_image, values, 160, 8),
    FIELD(imf_image, value_unit, 168, 8),

    GROWING(imf_plan, 88),
    FIELD(imf_plan, flags, 56, 4),
    FIELD(imf_plan, scans, 60, 4),
    FIELD(imf_plan, volume, 64, 4),
    FIELD(imf_plan, reach, 68, 4),
    FIELD(imf_plan, bytes_per_sample, 72, 8),
    FIELD(imf_plan, unfit_for_volumes, 80, 8),

    GROWING(imf_job, 376),
    FIELD(imf_job, scan, 312, 4),
    FIELD(imf_job, volume_depth, 316, 4),
    FIELD(imf_job, src_z, 320, 4),
    FIELD(imf_job, dst_z, 324, 4),
    FIELD(imf_job, color, 328, 4),
    FIELD(imf_job, cuda_device, 332, 4),
    FIELD(imf_job, cuda_stream, 336, 8),
    FIELD(imf_job, rois, 344, 8),
    FIELD(imf_job, roi_count, 352, 4),
    FIELD(imf_job, has_roi_list, 356, 4),
    FIELD(imf_job, slices, 360, 12),

    GROWING(imf_filter, 136),
    FIELD(imf_filter, scan, 96, 8),
    FIELD(imf_filter, needs, 104, 8),
    FIELD(imf_filter, category, 112, 8),
    FIELD(imf_filter, keywords, 120, 8),
    FIELD(imf_filter, imagej, 128, 8),

    GROWING(imf_host, 176),
    FIELD(imf_host, alloc_lasting, 136, 8),
    FIELD(imf_host, set_columns, 144, 8),
    FIELD(imf_host, begin_plane, 152, 8),
    FIELD(imf_host, opening_range, 160, 8),
    FIELD(imf_host, fetch_needed, 168, 8),

    GROWING(imf_roi, 88),
    FIELD(imf_roi, struct_size, 0, 4),
    FIELD(imf_roi, kind, 4, 4),
    FIELD(imf_roi, number, 8, 4),
    FIELD(imf_roi, name, 16, 8),
    FIELD(imf_roi, bounds, 24, 16),
    FIELD(imf_roi, mask, 40, 8),
    FIELD(imf_roi, uncut_bounds, 48, 16),
    FIELD(imf_roi, vertices, 64, 8),
    FIELD(imf_roi, loop_ends, 72, 8),
    FIELD(imf_roi, loop_count, 80, 4),

    FIXED(imf_point, 8),
    FIELD(imf_point, x, 0, 4),
    FIELD(imf_point, y, 4, 4),

    FIXED(imf_lut, 768),
    FIELD(imf_lut, red, 0, 256),
    FIELD(imf_lut, green, 256, 256),
    FIELD(imf_lut, blue, 512, 256),

    FIXED(imf_slices, 12),
    FIELD(imf_slices, first, 0, 4),
    FIELD(imf_slices, step, 4, 4),
    FIELD(imf_slices, count, 8, 4),

    FIXED(imf_position, 12),
    FIELD(imf_position, channel, 0, 4),
    FIELD(imf_position, z, 4, 4),
    FIELD(imf_position, frame, 8, 4),

    FIXED(imf_range, 16),
    FIELD(imf_range, low, 0, 8),
    FIELD(imf_range, high, 8, 8),

    VALUE(IMF_LABELS, 16),
    VALUE(IMF_IMAGE_INVERTING_LUT, 4),
    VALUE(IMF_IMAGE_PREMULTIPLIED, 8),
    VALUE(IMF_IMAGE_UNDECIDED_PALETTE, 16),
    VALUE(IMF_IMAGE_WIDE_INTEGERS, 32),
    VALUE(IMF_EXACT_INTEGER_LIMIT, 16777216),
    VALUE(IMF_LUT_SIZE, 256),
    VALUE(IMF_RANGE_OPENING, 4),
    VALUE(IMF_PLAN_REENTRANT, 1),
    VALUE(IMF_PLAN_PLANE_BY_PLANE, 2),
    VALUE(IMF_PLAN_REARRANGES, 4),
    VALUE(IMF_PLAN_DOUBLES, 8),
    VALUE(IMF_PLAN_JOINS_SLICES, 16),
    VALUE(IMF_PLAN_SPLITS, 32),
    VALUE(IMF_VOLUME_NONE, 0),
    VALUE(IMF_VOLUME_PARTS, 1),
    VALUE(IMF_VOLUME_WHOLE, 2),
    VALUE(IMF_LASTING_SLOTS, 8),
    VALUE(IMF_ROI_RECTANGLE, 1),
    VALUE(IMF_ROI_OVAL, 2),
    VALUE(IMF_ROI_POLYGON, 3),
    VALUE(IMF_ROI_TRACED, 4),
    VALUE(IMF_ROI_FREEHAND, 5),
    VALUE(IMF_ROI_COMPOSITE, 6),
};
/* NOLINTEND(bugprone-sizeof-expression) */

START_TEST(every_number_is_as_released)
{
    assert_pins_hold(pins, COUNT_OF(pins));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_number_is_as_released);
}
