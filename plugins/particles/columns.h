/* The columns that a table of measurements can have, and the `extra` parameter that picks them. */
#ifndef PLUGINS_PARTICLES_COLUMNS_H
#define PLUGINS_PARTICLES_COLUMNS_H

#include <imgfilter/plugin.h>

/* In the order in which `extra` appends them. */
typedef enum column_id {
    COLUMN_AREA,
    COLUMN_MEAN,
    COLUMN_MIN,
    COLUMN_MAX,
    COLUMN_STD_DEV,
    COLUMN_MODE,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_XM,
    COLUMN_YM,
    COLUMN_PERIMETER,
    COLUMN_BX,
    COLUMN_BY,
    COLUMN_WIDTH,
    COLUMN_HEIGHT,
    COLUMN_MAJOR,
    COLUMN_MINOR,
    COLUMN_ANGLE,
    COLUMN_CIRCULARITY,
    COLUMN_ASPECT_RATIO,
    COLUMN_ROUNDNESS,
    COLUMN_SOLIDITY,
    COLUMN_FERET,
    COLUMN_FERET_X,
    COLUMN_FERET_Y,
    COLUMN_FERET_ANGLE,
    COLUMN_MIN_FERET,
    COLUMN_INT_DEN,
    COLUMN_RAW_INT_DEN,
    COLUMN_MEDIAN,
    COLUMN_SKEWNESS,
    COLUMN_KURTOSIS,
    COLUMN_AREA_FRACTION,
    COLUMN_UNIT,
    COLUMN_REGION,
    COLUMN_ROI,
    COLUMN_ROI_NAME,
    COLUMN_COUNT,
    COLUMN_TOTAL_AREA,
    COLUMN_AVERAGE_SIZE,
    COLUMN_IDS,
} column_id;

/* A set of columns has a bit for each. */
typedef uint64_t column_set;
#define COLUMN_BIT(name) ((column_set)1 << COLUMN_##name)

/* The stages of measuring that only some columns call for, beyond the sums that are always made. */
enum {
    STAGE_RANKS = 1 << 0,
    STAGE_MOMENTS = 1 << 1,
    STAGE_SPREAD = 1 << 2,
    STAGE_HULL = 1 << 3,
    STAGE_LOOPS = 1 << 4,
    STAGE_WALKS = STAGE_MOMENTS | STAGE_SPREAD | STAGE_HULL | STAGE_LOOPS,
};

/* A table's columns, in order. It starts as zeros. */
typedef struct column_list {
    column_set set;
    int count;
    uint8_t ids[COLUMN_IDS];
} column_list;

/* These append the columns that the list does not have yet: those that a filter declares, or those
 * in a set. */
void add_declared_columns(column_list *list, const imf_filter *filter);
void add_columns(column_list *list, column_set set);

/* Reads the text of an `extra` parameter, which may be NULL. Fails the job if a word is unknown. */
column_set parse_extra(const imf_job *job, const char *text);

/* Gives the job's table these columns. */
imf_status announce_columns(const imf_job *job, const column_list *list);

/* Returns STAGE_ bits. A perimeter's stages depend on the kind of object, and are not among them.
 */
uint32_t stages_of(column_set set);

/* Unlike a particle's, the centroid of a selection or a label leaves NaN pixels out, unless an
 * ellipse is fitted. */
bool centroid_leaves_nan_out(column_set wanted, const imf_image *image);

/* Returns the STAGE_ bits of a table of selections or labels, those of the perimeter included. */
uint32_t stages_of_selections(column_set wanted, const imf_image *image);

/* These return about how many nanoseconds on one core, and how many bytes, the stages add for each
 * pixel of an image that is a quarter objects. */
double work_of(uint32_t stages);
double bytes_of(uint32_t stages);

/* The `extra` parameter of a filter. */
#define EXTRA_PARAM(params)                                                                        \
    {                                                                                              \
        IMF_TEXT(params, extra),                                                                   \
            .flags = IMF_OPTIONAL,                                                                 \
            .help =                                                                                \
                "More columns: all, or a list with commas of std, mode, centroid, "                \
                "center-of-mass, perimeter, bounds, ellipse, shape, feret, integrated-density, "   \
                "median, skewness, kurtosis and area-fraction"                                     \
    }

/* The columns that `particles` and `regions` both declare. */
#define OBJECT_COLUMNS                                                                             \
    {"Area", "Its pixels, times the area of one"},                                                 \
        {"Mean", "The mean of the measured image on its pixels"},                                  \
        {"Min", "The least of those values"}, {"Max", "The greatest of those values"},             \
        {"X", "The centroid's distance from the left"},                                            \
        {"Y", "The centroid's distance from the top"}, {"BX", "The left of its bounding box"},     \
        {"BY", "The top of its bounding box"}, {"Width", "The width of its bounding box"},         \
        {"Height", "The height of its bounding box"},                                              \
        {"Perim.", "The length of its boundary, with the corners cut"},                            \
        {"Circ.", "4 pi Area / Perim.^2, and at most 1: how round it is"},                         \
    {                                                                                              \
        "Unit", "The unit of the lengths, whose square is that of Area"                            \
    }

#endif
