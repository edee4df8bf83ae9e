/* The table of particles-3d and regions-3d: a row for each object in a volume. */
#ifndef PLUGINS_PARTICLES_VOLUME_TABLE_H
#define PLUGINS_PARTICLES_VOLUME_TABLE_H

#include "../common/volume_labels.h"
#include "values.h"

#include "particles/volume_sums.h"

enum { VOLUME_COLUMN_COUNT = 19 };
extern const imf_column volume_columns[VOLUME_COLUMN_COUNT];

/* For setup(): refuses what cannot be measured. `measured` gives the intensities. */
imf_status check_volume_table(const imf_job *job, const imf_image *measured);

/* Returns the volume of `image` that matches the job's src. */
imf_buffer fetch_volume(const imf_job *job, const imf_image *image);

/* The shapes of some consecutive objects. They are summed a portion at a time, to bound memory. */
typedef struct volume_portion {
    int32_t first, count;
    const volume_sums *shapes; /* in host memory */
    imf_buffer records;
} volume_portion;

/* Moves on to the next portion, from one that is zeroed. Returns false at the end or on failure. */
bool next_volume_portion(const imf_job *job, const labels *objects, volume_portion *part);

typedef struct volume_table {
    const imf_job *job;
    object_values values; /* no source image if the job's mask is measured */
    imf_cell *cells;
    int held_rows;
} volume_table;

/* Measures the intensities of `measured` on the objects, or with NULL those of the job's mask.
 * There must be at least one object. */
imf_status open_volume_table(volume_table *table, const imf_job *job, const labels *objects,
                             const imf_image *measured);

void add_volume_row(volume_table *table, int32_t object, const volume_sums *shape, double label);
imf_status flush_volume_table(volume_table *table);

#endif
