/* MetaMorph's STK: one directory, with the planes back to back. Its private tags are little-endian,
 * and their counts are of records, whatever their types say. */
#include "codec/bytes.h"
#include "codec/tiff/dialects/dialect.h"

#include <math.h>

enum {
    TAG_SETTINGS = 33628,    /* for each setting, its number and a value or an offset */
    TAG_PLANES = 33629,      /* a plane_record for each plane */
    TAG_WAVELENGTHS = 33630, /* a fraction for each plane */
};

enum { SETTING_IS_CALIBRATED = 3, SETTING_WIDTH, SETTING_HEIGHT, SETTING_UNIT, SETTING_COUNT };
enum { SECONDS_PER_DAY = 86400 };

typedef struct fraction {
    int32_t numerator, denominator;
} fraction;

typedef struct plane_record {
    fraction z_step;
    uint32_t day, millisecond, modified[2];
} plane_record;

static bool recognizes(const dialect_input *in)
{
    return dialect_entry(in, TAG_PLANES).count > 0 || dialect_entry(in, TAG_SETTINGS).count > 0;
}

/* NULL unless all the tag's records are in the file. */
static const void *read_records(const dialect_input *in, tiff_entry entry, size_t record_size)
{
    if (entry.count > INT32_MAX)
        return NULL;
    const tiff_entry bytes = {TIFF_BYTE, entry.count * record_size, entry.offset};
    return tiff_entry_values(tiff_file_handle(in->file), bytes, in->scratch).data;
}

static double value_of(fraction f)
{
    return f.denominator ? (double)f.numerator / f.denominator : 0;
}

static double read_size(const tiff_handle *handle, uint32_t offset)
{
    uint32_t terms[2];
    if (!offset || !tiff_handle_read(handle, offset, terms, sizeof terms) || !terms[1])
        return 0;
    return (double)terms[0] / terms[1];
}

static const char *read_unit(const tiff_handle *handle, uint32_t offset)
{
    uint32_t length;
    char name[32] = "";
    if (!offset || !tiff_handle_read(handle, offset, &length, sizeof length) ||
        length >= sizeof name || !tiff_handle_read(handle, offset + sizeof length, name, length))
        return NULL;
    return unit_usual_name(name);
}

static void read_pixel_size(const dialect_input *in, calibration *c)
{
    const tiff_entry entry = dialect_entry(in, TAG_SETTINGS);
    const uint32_t *pairs = read_records(in, entry, 2 * sizeof *pairs);
    uint32_t settings[SETTING_COUNT] = {[SETTING_IS_CALIBRATED] = true};
    for (uint64_t i = 0; pairs && entry.type == TIFF_LONG && i < entry.count; i++)
        if (pairs[2 * i] < SETTING_COUNT)
            settings[pairs[2 * i]] = pairs[2 * i + 1];

    const tiff_handle *handle = tiff_file_handle(in->file);
    const char *unit = read_unit(handle, settings[SETTING_UNIT]);
    c->ignores_resolution = true;
    if (!settings[SETTING_IS_CALIBRATED] || !unit)
        return;
    c->width = (quantity){read_size(handle, settings[SETTING_WIDTH]), unit};
    c->height = (quantity){read_size(handle, settings[SETTING_HEIGHT]), unit};
}

/* Planes whose wavelengths change in a regular pattern are channels, and the rest run along `kind`.
 */
static axis_list find_axes(const dialect_input *in, int32_t count, axis_kind kind)
{
    const axis_list plain = {1, {{kind, count}}};
    const tiff_entry entry = dialect_entry(in, TAG_WAVELENGTHS);
    const fraction *wavelengths = read_records(in, entry, sizeof *wavelengths);
    if (!wavelengths || entry.count != (uint64_t)count)
        return plain;

    const double first = value_of(wavelengths[0]);
    int32_t run = 1; /* planes in a row with one wavelength */
    while (run < count && value_of(wavelengths[run]) == first)
        run++;
    int32_t period = run; /* planes until the first wavelength comes again */
    while (period < count && value_of(wavelengths[period]) != first)
        period++;
    if (period % run != 0 || count % period != 0)
        return plain;
    for (int32_t i = 0; i < count; i++)
        if (value_of(wavelengths[i]) != value_of(wavelengths[i % period / run * run]))
            return plain;
    return (axis_list){3, {{kind, run}, {AXIS_CHANNEL, period / run}, {kind, count / period}}};
}

static double seconds_between(const plane_record *from, const plane_record *to)
{
    return ((double)to->day - from->day) * SECONDS_PER_DAY +
           ((double)to->millisecond - from->millisecond) / 1000;
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    calibration *c = &layout->calibration;
    read_pixel_size(in, c);
    const tiff_entry entry = dialect_entry(in, TAG_PLANES);
    if (entry.count <= 1)
        return true;

    plane_table *planes = &layout->planes;
    const plane_record *records = read_records(in, entry, sizeof *records);
    const int32_t count = (int32_t)entry.count;
    if (planes->count != count) {
        if (in->first.compression != COMPRESSION_NONE)
            return fail_read(err, "it is a compressed STK stack; save it without compression");
        if (!records || planes->count > 1 || !planes_fit_back_to_back(in->file, &in->first, count))
            return fail_read(err, "the file is truncated: it should have %d planes", count);
        if (!plane_table_list_back_to_back(planes, in->file, in->first_page, count, err))
            return false;
    }
    if (!records)
        return true;

    /* Some versions give the first plane no step. */
    const double z_step = value_of(records[1].z_step);
    const bool is_movie = z_step == 0 && seconds_between(records, records + count - 1) > 0;
    const axis_list axes = find_axes(in, count, is_movie ? AXIS_TIME : AXIS_DEPTH);
    if (!plane_table_arrange(planes, &axes, 0, err))
        return false;

    c->depth = (quantity){fabs(z_step), UNIT_MICRON};
    const int32_t intervals = planes->sizes[AXIS_TIME] - 1;
    if (intervals > 0) {
        const plane_place *last_frame = planes->places + count - planes->sizes[AXIS_CHANNEL];
        const int32_t last = last_frame->page - in->first_page + last_frame->planes_before;
        const double duration = seconds_between(records, records + smaller(last, count - 1));
        c->frame_interval = (quantity){duration / intervals, UNIT_SECOND};
    }
    return true;
}

const tiff_dialect stk_dialect = {"MetaMorph STK", .hints.palette_is_lut = true,
                                  .recognizes = recognizes, .describe = describe};
