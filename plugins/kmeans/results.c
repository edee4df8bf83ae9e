#include "results.h"

enum { MAX_PALETTE = 256 };

typedef uint32_t color_value[COLOR_AXES];

static bool covers_image(const point_set *points)
{
    return points->count == (int64_t)points->job->src.width * points->job->src.height;
}

/* Leaves pixels that are in no cluster as they are. */
static imf_status paint(const fit *f, const color_value *colors, imf_buffer dst)
{
    const point_set *points = f->points;
    if (points->count == 0)
        return IMF_OK;
    const imf_buffer table = imf_upload(points->job, IMF_U32, colors, f->k * COLOR_AXES);
    return imf_launch(points->job, "kmeans_paint", over_points(points, f->k),
                      ASSIGNING(points, f->centers), table, as_bytes(dst), dst.type);
}

static void offer_palette(const fit *f, const color_value *colors)
{
    uint8_t palette[MAX_PALETTE][COLOR_AXES];
    int count = 0;
    for (int number = 1; number <= f->numbered; number++) {
        for (int i = 0; i < f->k; i++) {
            if (f->clusters[i].number != number || f->clusters[i].pixels == 0)
                continue;
            for (int axis = 0; axis < COLOR_AXES; axis++)
                palette[count][axis] = (uint8_t)colors[i][axis];
            count++;
        }
    }
    imf_set_palette(f->points->job, palette[0], count);
}

/* Returns the samples that a cluster is painted in, as they are held. */
static const double *color_of(const fit *f, const cluster *c)
{
    const model *m = f->points->model;
    return m->has_colors ? m->colors[c->number - 1] : c->mean;
}

imf_status paint_means(const fit *f)
{
    const imf_job *job = f->points->job;
    color_value colors[MAX_CLUSTERS];
    for (int i = 0; i < f->k; i++) {
        for (int axis = 0; axis < COLOR_AXES; axis++) {
            const double mean = color_of(f, &f->clusters[i])[axis];
            const double finite = fmax(-IMF_FLOAT_MAX, fmin(mean, IMF_FLOAT_MAX));
            colors[i][axis] =
                job->dst.type == IMF_F32 ? imf_float_bits((float)finite) : (uint32_t)(mean + 0.5);
        }
    }
    if (!covers_image(f->points))
        imf_copy(job, job->dst, job->src);
    else if (job->dst.type == IMF_U8 && job->dst.depth == 3 && f->numbered <= MAX_PALETTE)
        offer_palette(f, colors);
    return paint(f, colors, job->dst);
}

static imf_status paint_numbers(const fit *f, imf_buffer labels)
{
    color_value colors[MAX_CLUSTERS] = {{0}};
    for (int i = 0; i < f->k; i++)
        colors[i][0] = f->clusters[i].number;
    if (!covers_image(f->points))
        imf_fill(f->points->job, labels, 0);
    return paint(f, colors, labels);
}

imf_status paint_labels(const fit *f)
{
    return paint_numbers(f, f->points->job->dst);
}

imf_status paint_boundaries(const fit *f)
{
    const imf_job *job = f->points->job;
    const imf_buffer labels = imf_alloc(job, IMF_U16, job->src.width, job->src.height, 1);
    const bool ranged = job->src.type == IMF_F32;
    paint_numbers(f, labels);
    return imf_launch(job, "kmeans_outline", imf_over(job->dst), job->src, labels, job->dst,
                      ranged ? (float)job->range_low : 0.0f,
                      ranged ? (float)job->range_high : imf_white(job->src.type));
}

static void fill_measurements(const fit *f, const cluster *c, imf_cell row[COLUMN_COUNT])
{
    const image_kind *kind = kind_of(f->points->job->in);
    for (int column = 0; column < COLUMN_COUNT; column++)
        row[column] = (imf_cell){.text = ""};
    row[COLUMN_PIXELS] = (imf_cell){.number = c->pixels};
    row[COLUMN_FRACTION] = (imf_cell){.number = c->pixels / fmax(1, (double)f->points->count)};
    row[COLUMN_ERROR] = (imf_cell){.number = c->error};
    row[COLUMN_CLUSTER] = (imf_cell){.number = c->number};
    if (c->pixels == 0)
        return;
    imf_cell *means = &row[kind->colors == 3 ? COLUMN_RED : COLUMN_GRAY];
    for (int color = 0; color < kind->colors; color++)
        means[color] = (imf_cell){.number = c->mean[color] - kind->offset};
    row[COLUMN_X] = (imf_cell){.number = c->mean[AXIS_X]};
    row[COLUMN_Y] = (imf_cell){.number = c->mean[AXIS_Y]};
}

static void write_center_of(const fit *f, const cluster *c, char text[MODEL_TEXT_SIZE])
{
    const model *m = f->points->model;
    double center[AXES];
    for (int axis = 0; axis < AXES; axis++)
        center[axis] = m->saved ? m->centers[c->number - 1][axis]
                                : model_coordinate(f->points, axis, c->center[axis]);
    write_center(m, center, text);
}

enum { HEX_SIZE = sizeof "#rrggbb" };

static void write_hex(const fit *f, const cluster *c, char text[HEX_SIZE])
{
    const imf_image *image = f->points->job->in;
    uint8_t bytes[COLOR_AXES];
    for (int axis = 0; axis < COLOR_AXES; axis++) {
        const double level =
            color_of(f, c)[axis % image->colors] * (255.0 / imf_white(image->type));
        bytes[axis] = (uint8_t)(fmin(fmax(level, 0), 255) + 0.5);
    }
    snprintf(text, HEX_SIZE, "#%02x%02x%02x", bytes[0], bytes[1], bytes[2]);
}

imf_status add_table(const fit *f)
{
    if (f->numbered == 0)
        return IMF_OK;
    const imf_job *job = f->points->job;
    imf_cell(*rows)[COLUMN_COUNT] = imf_memory(job, f->numbered * sizeof *rows);
    char(*centers)[MODEL_TEXT_SIZE] = imf_memory(job, f->k * sizeof *centers);
    char(*colors)[HEX_SIZE] = imf_memory(job, f->k * sizeof *colors);
    if (!rows || !centers || !colors)
        return IMF_ERR_MEMORY;
    char settings[MODEL_TEXT_SIZE];
    write_model(f->points->model, f->numbered, settings);
    for (int i = 0; i < f->k; i++) {
        const cluster *c = &f->clusters[i];
        if (c->number == 0)
            continue;
        imf_cell *row = rows[c->number - 1];
        fill_measurements(f, c, row);
        write_center_of(f, c, centers[i]);
        row[COLUMN_CENTER].text = centers[i];
        row[COLUMN_MODEL].text = settings;
        if (c->pixels > 0 || f->points->model->has_colors) {
            write_hex(f, c, colors[i]);
            row[COLUMN_HEX].text = colors[i];
        }
    }
    return imf_add_rows(job, rows[0], f->numbered);
}

imf_status add_notes(const fit *f)
{
    const imf_job *job = f->points->job;
    double error = 0;
    for (int i = 0; i < f->k; i++)
        error += f->clusters[i].error;
    imf_note(job, "clusters", f->numbered);
    imf_note(job, "steps", f->steps);
    return imf_note(job, "mean-squared-error", error / fmax(1, (double)f->points->count));
}
