#include "measurements.h"

#include "../common/integers.h"
#include "ellipse.h"

#include "particles/particle_limits.h"

feret_measures feret_of_hull(const hull_measures *hull, double pixel_width, double pixel_height)
{
    const double rise = ((double)hull->from.y - hull->to.y) * pixel_height;
    const double run = ((double)hull->to.x - hull->from.x) * pixel_width;
    const double angle = imf_atan2(rise, run) * (180 / IMF_PI);
    return (feret_measures){hull->feret, hull->min_feret, angle < 0 ? angle + 180 : angle,
                            hull->from.x, hull->from.y};
}

void describe_object(measured_object *object, const portion *part, int32_t i,
                     const imf_image *scale)
{
    const double u = scale->pixel_width, v = scale->pixel_height;
    const shape_sums *shape = &part->shapes[i];
    const object_details *details = part->details ? &part->details[i] : NULL;
    object->shape = shape;
    object->details = details;
    object->bounds = bounds_of(shape);
    object->pixels = shape->pixels;
    object->perimeter = perimeter_of(shape->outline, u, v);
    object->hull_area = details ? details->hull.area : 0;
    object->feret = details ? feret_of_hull(&details->hull, u, v) : (feret_measures){0};
    object->is_rectangle = false;
}

void recognize_rectangle(measured_object *object, const imf_image *scale)
{
    const double width = object->bounds.width, height = object->bounds.height;
    object->is_rectangle = object->pixels == width * height && width + height >= 8;
    if (object->is_rectangle)
        object->perimeter = 2 * width * scale->pixel_width + 2 * height * scale->pixel_height;
}

static double calibrated_x(const imf_image *image, double x)
{
    return (x - image->origin_x) * image->pixel_width;
}

static double calibrated_y(const imf_image *image, double y)
{
    return (y - image->origin_y) * image->pixel_height;
}

static double standard_deviation(sample_sums s)
{
    const double spread = (s.count * s.squares - s.sum * s.sum) / s.count;
    return spread > 0 ? sqrt(spread / (s.count - 1)) : 0;
}

static double area_fraction(const row_writer *writer, const measured_object *object)
{
    if (is_rgb8(writer->image))
        return 0; /* as in ImageJ */
    const double counted = writer->has_limit ? object->values.sums.count : object->values.non_zero;
    return counted * 100 / object->pixels;
}

static const column_set OF_VALUES = COLUMN_BIT(MEAN) | COLUMN_BIT(STD_DEV) | COLUMN_BIT(MIN) |
                                    COLUMN_BIT(MAX) | COLUMN_BIT(MODE) | COLUMN_BIT(MEDIAN);

static void compute_intensity(row_writer *writer, const measured_object *object)
{
    double *row = writer->numbers;
    const sample_sums *sums = &object->values.sums;
    const bool is_empty = sums->count == 0;
    /* An object that is all NaN has no values. One that a limit empties gets ImageJ's 0 and NaN. */
    writer->blanks = is_empty && !writer->has_limit ? OF_VALUES : 0;
    row[COLUMN_AREA] = sums->count * writer->image->pixel_width * writer->image->pixel_height;
    row[COLUMN_MEAN] = sums->sum / sums->count;
    row[COLUMN_MIN] = is_empty ? NAN : sums->low;
    row[COLUMN_MAX] = is_empty ? NAN : sums->high;
    if (writer->columns->set & COLUMN_BIT(STD_DEV))
        row[COLUMN_STD_DEV] = standard_deviation(*sums);
    row[COLUMN_MODE] = object->values.mode;
    row[COLUMN_MEDIAN] = object->values.median;
    row[COLUMN_INT_DEN] = row[COLUMN_AREA] * row[COLUMN_MEAN];
    row[COLUMN_RAW_INT_DEN] = sums->count * object->values.raw_mean;
    if (writer->columns->set & COLUMN_BIT(AREA_FRACTION))
        row[COLUMN_AREA_FRACTION] = area_fraction(writer, object);
}

static void compute_position(row_writer *writer, const measured_object *object)
{
    double *row = writer->numbers;
    const imf_image *image = writer->image;
    row[COLUMN_BX] = calibrated_x(image, object->bounds.x);
    row[COLUMN_BY] = calibrated_y(image, object->bounds.y);
    row[COLUMN_WIDTH] = object->bounds.width * image->pixel_width;
    row[COLUMN_HEIGHT] = object->bounds.height * image->pixel_height;
    if (!(writer->columns->set & COLUMN_BIT(X)))
        return;
    double x = (double)object->shape->sum_x / object->shape->pixels;
    double y = (double)object->shape->sum_y / object->shape->pixels;
    if (!writer->centroid_counts_nan) {
        x = object->details->values.sum_x / object->values.sums.count;
        y = object->details->values.sum_y / object->values.sums.count;
    }
    row[COLUMN_X] = calibrated_x(image, x + 0.5);
    row[COLUMN_Y] = calibrated_y(image, y + 0.5);
}

static void compute_center_of_mass(row_writer *writer, const measured_object *object)
{
    const imf_image *image = writer->image;
    const value_moments *moments = &object->details->values;
    double x = moments->weighted_x / moments->powers[0],
           y = moments->weighted_y / moments->powers[0];
    /* In 8 and 32 bits ImageJ gives every pixel the least weight there is, besides its value. */
    if (moments->powers[1] == 0 && image->type != IMF_U16 && image->colors == 1) {
        const bool is_float = image->type == IMF_F32;
        x = (is_float ? moments->sum_x : (double)object->shape->sum_x) / object->values.sums.count;
        y = (is_float ? moments->sum_y : (double)object->shape->sum_y) / object->values.sums.count;
    }
    writer->numbers[COLUMN_XM] = calibrated_x(image, x + 0.5);
    writer->numbers[COLUMN_YM] = calibrated_y(image, y + 0.5);
}

/* The terms cancel heavily, so they are ImageJ's, in its order. */
static void compute_skewness_and_kurtosis(row_writer *writer, const measured_object *object)
{
    double *row = writer->numbers;
    const double *sums = object->details->values.powers, n = object->values.sums.count;
    const double mean = writer->image->type == IMF_F32 ? sums[0] / n : row[COLUMN_MEAN];
    const double square = mean * mean, variance = sums[1] / n - square;
    row[COLUMN_SKEWNESS] =
        ((sums[2] - 3 * mean * sums[1]) / n + 2 * mean * square) / (variance * sqrt(variance));
    row[COLUMN_KURTOSIS] =
        ((sums[3] - 4 * mean * sums[2] + 6 * square * sums[1]) / n - 3 * square * square) /
            (variance * variance) -
        3;
}

static void compute_ellipse(row_writer *writer, const measured_object *object)
{
    double *row = writer->numbers;
    ellipse fitted;
    if (object->is_rectangle && !writer->has_limit)
        fitted = ellipse_of_rectangle(object->bounds);
    else
        fitted = fit_ellipse(object->shape, object->details->spread, object->bounds);
    /* ImageJ gives axes of 0 where pixels are not square. */
    const double u = writer->image->pixel_width, v = writer->image->pixel_height;
    const double scale = fabs(u - v) / u < 0.01 ? u : 0;
    const double major = fitted.major * scale, minor = fitted.minor * scale;
    row[COLUMN_MAJOR] = major;
    row[COLUMN_MINOR] = minor;
    row[COLUMN_ANGLE] = fitted.angle;
    row[COLUMN_ASPECT_RATIO] = major / minor;
    row[COLUMN_ROUNDNESS] = 4 * row[COLUMN_AREA] / (IMF_PI * major * major);
}

static void compute_outline(row_writer *writer, const measured_object *object)
{
    double *row = writer->numbers;
    row[COLUMN_PERIMETER] = object->perimeter;
    row[COLUMN_CIRCULARITY] = circularity_of(row[COLUMN_AREA], object->perimeter);
    if (!(writer->stages & STAGE_HULL))
        return;
    row[COLUMN_SOLIDITY] = object->values.sums.count / object->hull_area;
    row[COLUMN_FERET] = object->feret.greatest;
    row[COLUMN_FERET_X] = object->feret.x;
    row[COLUMN_FERET_Y] = object->feret.y;
    row[COLUMN_FERET_ANGLE] = object->feret.angle;
    row[COLUMN_MIN_FERET] = object->feret.least;
}

void compute_row(row_writer *writer, const measured_object *object)
{
    compute_intensity(writer, object);
    compute_position(writer, object);
    compute_outline(writer, object);
    if (writer->stages & STAGE_MOMENTS) {
        compute_center_of_mass(writer, object);
        compute_skewness_and_kurtosis(writer, object);
    }
    if (writer->stages & STAGE_SPREAD)
        compute_ellipse(writer, object);
}
