/* Zeiss's LSM. A page holds every channel of one depth and time, and a thumbnail follows it. A
 * private tag holds a little-endian structure with the dimensions. */
#include "codec/bytes.h"
#include "codec/tiff/dialects/dialect.h"

#include <string.h>

enum { TAG_LSM_INFO = 34412 };

/* Offsets in the structure. Older files end before the last two. */
enum {
    AT_STRUCTURE_SIZE = 4,
    AT_DEPTH = 16,
    AT_FRAMES = 24,
    AT_VOXEL_WIDTH = 40,
    AT_VOXEL_HEIGHT = 48,
    AT_VOXEL_DEPTH = 56,
    AT_SCAN_TYPE = 88,
    AT_FRAME_INTERVAL = 112,
    AT_POSITIONS = 264,
    AT_TILES = 268,
};

/* The scan types whose pages are XY planes. In the others, the rows run along depth or time. */
enum { SCAN_XYZ = 0, SCAN_XYT = 3, SCAN_XYZT = 6 };

static bool recognizes(const dialect_input *in)
{
    return dialect_entry(in, TAG_LSM_INFO).count > 0;
}

static uint32_t load_field(blob info, size_t at, int size)
{
    return at + size <= info.size ? load_uint(info.data + at, size, false) : 0;
}

static int32_t load_count(blob info, size_t at)
{
    return (int32_t)larger((int32_t)load_field(info, at, 4), 1);
}

static quantity load_quantity(blob info, size_t at, const char *unit)
{
    quantity q = {0, unit};
    if (at + sizeof q.size <= info.size)
        memcpy(&q.size, info.data + at, sizeof q.size);
    return q;
}

static quantity load_length(blob info, size_t at)
{
    return quantity_in(load_quantity(info, at, "m"), UNIT_MICRON);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    const tiff_handle *handle = tiff_file_handle(in->file);
    if (handle->file->size > UINT32_MAX)
        return fail_read(err, "it is an LSM file of over 4 GB, whose offsets wrap around; convert "
                              "it to OME-TIFF with Bio-Formats: bfconvert IN OUT.ome.tif");
    blob info = tiff_entry_values(handle, dialect_entry(in, TAG_LSM_INFO), in->scratch);
    info.size = smaller((int64_t)info.size, load_field(info, AT_STRUCTURE_SIZE, 4));

    const uint32_t scan_type = load_field(info, AT_SCAN_TYPE, 2);
    layout->calibration.ignores_resolution = true;
    if (scan_type != SCAN_XYZ && scan_type != SCAN_XYT && scan_type != SCAN_XYZT) {
        dialect_notice(in, "it is not a scan of XY planes, so it is read without a calibration");
        return true;
    }
    layout->calibration.width = load_length(info, AT_VOXEL_WIDTH);
    layout->calibration.height = load_length(info, AT_VOXEL_HEIGHT);
    layout->calibration.depth = load_length(info, AT_VOXEL_DEPTH);
    layout->calibration.frame_interval = load_quantity(info, AT_FRAME_INTERVAL, UNIT_SECOND);

    const axis_list axes = {4,
                            {{AXIS_DEPTH, load_count(info, AT_DEPTH)},
                             {AXIS_TIME, load_count(info, AT_FRAMES)},
                             {AXIS_SERIES, load_count(info, AT_POSITIONS)},
                             {AXIS_SERIES, load_count(info, AT_TILES)}}};
    if (axes_plane_count(&axes) != layout->planes.count)
        return fail_read(err, "its LSM dimensions call for %.0f pages, and it has %d",
                         axes_plane_count(&axes), layout->planes.count);
    int32_t series;
    if (!decoder_pick_series(in->decoder, (int32_t)axes_size(&axes, AXIS_SERIES), &series, err))
        return false;
    return plane_table_arrange(&layout->planes, &axes, series, err);
}

const tiff_dialect lsm_dialect = {
    "Zeiss LSM", {.palette_is_lut = true, .rgb_is_channels = true}, recognizes, describe};
