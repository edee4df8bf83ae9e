/* The table of particles-3d and regions-3d: a row for each object in a volume. */
#ifndef PLUGINS_PARTICLES_VOLUME_TABLE_H
#define PLUGINS_PARTICLES_VOLUME_TABLE_H

#include "../common/volume_objects.h"
#include "values.h"

#include "particles/volume_sums.h"

enum { VOLUME_COLUMN_COUNT = 19 };
extern const imf_column volume_columns[VOLUME_COLUMN_COUNT];

/* For setup(): refuses what cannot be measured. `measured` gives the intensities. */
imf_status check_volume_table(const imf_job *job, const imf_image *measured);

/* The sums of some consecutive objects. They are taken a portion at a time, to bound memory. */
typedef struct volume_portion {
    measured_image measured;
    int32_t first, count;
    const volume_sums *shapes; /* in host memory */
    imf_buffer records;
    object_values values;
} volume_portion;

/* Returns an empty portion, before the first. `measured` gives the intensities, or if it is NULL
 * the job's mask does. */
volume_portion start_portions(const imf_job *job, const imf_image *measured);

/* Returns false at the end or on failure. */
bool next_volume_portion(const imf_job *job, const object_runs *objects, volume_portion *part);

typedef struct volume_table {
    const imf_job *job;
    imf_cell *cells;
    int held_rows;
} volume_table;

imf_status open_volume_table(volume_table *table, const imf_job *job);

/* `i` counts the objects of the portion. */
void add_volume_row(volume_table *table, const volume_portion *part, int32_t i, double label);
imf_status flush_volume_table(volume_table *table);

#endif
