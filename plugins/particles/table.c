/* Turns sums and outlines into ImageJ's columns. */
#include "particles.h"

#include "common/extremes.h"

enum { AREA, MEAN, MIN, MAX, X, Y, BX, BY, WIDTH, HEIGHT, PERIMETER, CIRCULARITY, UNIT };

const imf_column particle_columns[PARTICLE_COLUMNS] = {
    [AREA] = {"Area", "Its pixels, times the area of one"},
    [MEAN] = {"Mean", "The mean of the redirect image on its pixels"},
    [MIN] = {"Min", "The least of those values"},
    [MAX] = {"Max", "The greatest of those values"},
    [X] = {"X", "The centroid's distance from the left"},
    [Y] = {"Y", "The centroid's distance from the top"},
    [BX] = {"BX", "The left of its bounding box"},
    [BY] = {"BY", "The top of its bounding box"},
    [WIDTH] = {"Width", "The width of its bounding box"},
    [HEIGHT] = {"Height", "The height of its bounding box"},
    [PERIMETER] = {"Perim.", "The length of its outer boundary, with the corners cut"},
    [CIRCULARITY] = {"Circ.", "4 pi Area / Perim.^2, and at most 1: how round it is"},
    [UNIT] = {"Unit", "The unit of the lengths, whose square is that of Area"},
};

enum { ROWS_IN_CHUNK = 64 };

static void fill_position(imf_cell *row, const shape_sums *shape, const imf_image *scale)
{
    const double left = ~shape->not_left, top = ~shape->not_top;
    const double x = (double)shape->sum_x / shape->pixels + 0.5;
    const double y = (double)shape->sum_y / shape->pixels + 0.5;
    row[X].number = (x - scale->origin_x) * scale->pixel_width;
    row[Y].number = (y - scale->origin_y) * scale->pixel_height;
    row[BX].number = (left - scale->origin_x) * scale->pixel_width;
    row[BY].number = (top - scale->origin_y) * scale->pixel_height;
    row[WIDTH].number = (shape->right - left) * scale->pixel_width;
    row[HEIGHT].number = (shape->bottom - top) * scale->pixel_height;
}

static void fill_intensity(imf_cell *row, const particle_set *set, int32_t index,
                           const imf_image *redirect)
{
    if (!redirect) {
        row[MEAN].number = row[MIN].number = row[MAX].number = 255;
        return;
    }
    const intensity_sums *sums = &set->intensities[index];
    row[MEAN].text = row[MIN].text = row[MAX].text = sums->finite ? NULL : "";
    if (sums->finite == 0)
        return;
    const double zero = redirect->flags & IMF_IMAGE_SIGNED ? 32768 : 0;
    const double sum = redirect->type == IMF_F32 ? sums->float_sum : (double)sums->sum;
    row[MEAN].number = (sum - zero * sums->finite) / sums->finite;
    row[MIN].number = extremes_low(sums->extremes) - zero;
    row[MAX].number = extremes_high(sums->extremes) - zero;
}

static double perimeter_of(const outline *traced, const imf_image *scale)
{
    const double u = scale->pixel_width, v = scale->pixel_height;
    return traced->horizontal * u + traced->vertical * v -
           traced->cut_corners * ((u + v) - sqrt(u * u + v * v));
}

static void fill_row(const imf_job *job, imf_cell *row, const particle_set *set,
                     const portion *part, int32_t i)
{
    const particles_params *p = job->params;
    const imf_image *scale = p->redirect ? p->redirect : job->in;
    const double area = counted_pixels(set, part, i) * scale->pixel_width * scale->pixel_height;
    const double perimeter = perimeter_of(&part->outlines[i], job->in);
    const double circularity = 4 * M_PI * (area / (perimeter * perimeter));

    row[AREA].number = area;
    row[PERIMETER].number = perimeter;
    row[CIRCULARITY].number = circularity > 1 ? 1 : circularity;
    row[UNIT].text = scale->unit ? scale->unit : "pixel";
    fill_position(row, &part->shapes[i], scale);
    fill_intensity(row, set, part->first + i, p->redirect);
}

imf_status add_particle_rows(const imf_job *job, const particle_set *set, const portion *part)
{
    imf_cell chunk[ROWS_IN_CHUNK][PARTICLE_COLUMNS] = {0};
    imf_status status = IMF_OK;
    for (int32_t next = 0; status == IMF_OK && next < part->count;) {
        int rows = 0;
        for (; rows < ROWS_IN_CHUNK && next < part->count; next++)
            if (set->numbers[part->first + next])
                fill_row(job, chunk[rows++], set, part, next);
        status = imf_add_rows(job, chunk[0], rows);
    }
    return status;
}
