#include "volume_table.h"

#include "../common/calibration.h"
#include "../common/refusals.h"
#include "run_batches.h"

/* Each portion takes a pass over all the runs, so portions grow with the volume. */
enum { VOXELS_PER_HELD_OBJECT = 64, MIN_PORTION = 1 << 16 };

enum { MOST_HELD_ROWS = 1024 };

/* A column for x is followed by those for y and z. */
enum {
    CHANNEL,
    FRAME,
    REGION,
    VOXELS,
    VOLUME,
    CENTROID,
    CORNER = CENTROID + 3,
    EXTENT = CORNER + 3,
    MEAN = EXTENT + 3,
    MIN,
    MAX,
    SUM,
    UNIT,
};
_Static_assert(UNIT + 1 == VOLUME_COLUMN_COUNT, "each column has a name");

const imf_column volume_columns[VOLUME_COLUMN_COUNT] = {
    {"Channel", "The volume's channel, from 1"},
    {"Frame", "The volume's time point, from 1"},
    {"Region", "The object's value in the labels"},
    {"Voxels", "How many voxels it has"},
    {"Volume", "Its volume, in cubic units"},
    {"X", "Its centroid; the first voxel's centre is at half a voxel"},
    {"Y", "The same along y"},
    {"Z", "The same along z"},
    {"BX", "Where its bounding box begins"},
    {"BY", "The same along y"},
    {"BZ", "The same along z"},
    {"Width", "The box's size along x"},
    {"Height", "The same along y"},
    {"Depth", "The same along z"},
    {"Mean", "The mean of its finite samples"},
    {"Min", "The least of them"},
    {"Max", "The greatest of them"},
    {"Sum", "Their sum"},
    {"Unit", "The unit of the lengths, whose cube is that of Volume"},
};

imf_status check_volume_table(const imf_job *job, const imf_image *measured)
{
    check_voxel_units(job, "give its sides in one unit with set-scale");
    if (measured->colors > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image to measure is in colour, and volumes are measured one channel "
                        "at a time; name one, as in redirect=@input:1");
    return check_measurable(job, measured);
}

volume_portion start_portions(const imf_job *job, const imf_image *measured)
{
    volume_portion part = {0};
    if (measured)
        part.measured =
            prepare_image(job, measured, as_one_plane(fetch_matching(job, measured)), 0);
    return part;
}

bool next_volume_portion(const imf_job *job, const object_runs *objects, volume_portion *part)
{
    const imf_buffer src = job->src;
    const int32_t most =
        imf_max(src.width * src.height * src.depth / VOXELS_PER_HELD_OBJECT, MIN_PORTION);
    imf_release(job, part->records);
    release_values(job, &part->values);
    part->first += part->count;
    part->count = imf_min(most, objects->object_count - part->first);
    if (part->count == 0)
        return false;

    const int copies = copies_of_records(objects);
    part->records = alloc_zeroed_records(job, volume_sums, part->count * copies);
    const object_range range = {(uint32_t)part->first, (uint32_t)part->count};
    imf_launch(job, "sum_volumes", over_batches(job, objects), objects->runs, objects->run_count,
               runs_in_batch(job), src.height, range, copies, part->records);
    part->records = merge_copies(job, "merge_volume_sums", part->records, range, copies);
    part->shapes = host_view(job, part->records);
    if (part->measured.image)
        sum_values(job, objects, range, part->measured, &part->values);
    return job_status(job) == IMF_OK;
}

imf_status open_volume_table(volume_table *table, const imf_job *job)
{
    *table = (volume_table){
        .job = job,
        .cells = imf_memory(job, sizeof(imf_cell) * VOLUME_COLUMN_COUNT * MOST_HELD_ROWS),
    };
    return job_status(job);
}

static void put_shape(imf_cell *row, const imf_image *image, const volume_sums *shape)
{
    const along_axes voxel = voxel_sides(image);
    const double sides[3] = {voxel.x, voxel.y, voxel.z};
    const double origin[3] = {image->origin_x, image->origin_y, image->origin_z};
    const double voxels = shape->voxels;
    row[VOXELS].number = voxels;
    row[VOLUME].number = voxels * voxel.x * voxel.y * voxel.z;
    for (int axis = 0; axis < 3; axis++) {
        const double least = ~shape->not_least[axis], centre = (double)shape->sum[axis] / voxels;
        row[CENTROID + axis].number = (centre + 0.5 - origin[axis]) * sides[axis];
        row[CORNER + axis].number = (least - origin[axis]) * sides[axis];
        row[EXTENT + axis].number = (shape->end[axis] - least) * sides[axis];
    }
    row[UNIT].text = unit_name(image);
}

static void put_values(imf_cell *row, sample_sums sums)
{
    row[MEAN].number = sums.count > 0 ? sums.sum / sums.count : NAN;
    row[MIN].number = sums.count > 0 ? sums.low : NAN;
    row[MAX].number = sums.count > 0 ? sums.high : NAN;
    row[SUM].number = sums.sum;
}

void add_volume_row(volume_table *table, const volume_portion *part, int32_t i, double label)
{
    if (table->held_rows == MOST_HELD_ROWS)
        flush_volume_table(table);
    const imf_job *job = table->job;
    imf_cell *row = table->cells + VOLUME_COLUMN_COUNT * table->held_rows++;
    memset(row, 0, sizeof *row * VOLUME_COLUMN_COUNT);
    const int32_t frame = job->slice / job->in->channels / job->volume_depth;
    row[CHANNEL].number = job->slice % job->in->channels + 1;
    row[FRAME].number = frame + 1;
    row[REGION].number = label;
    put_shape(row, job->in, &part->shapes[i]);
    if (part->measured.image)
        put_values(row, values_of(&part->values, i).sums);
    else
        put_values(row, values_of_mask(part->shapes[i].voxels).sums);
}

imf_status flush_volume_table(volume_table *table)
{
    const int rows = table->held_rows;
    table->held_rows = 0;
    return imf_add_rows(table->job, table->cells, rows);
}
