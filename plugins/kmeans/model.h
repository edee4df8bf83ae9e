/* A model is a set of clusters apart from any image. The table holds it as text. */
#ifndef PLUGINS_KMEANS_MODEL_H
#define PLUGINS_KMEANS_MODEL_H

#include "kmeans/kmeans.h"

#include <imgfilter/plugin.h>

#define MAX_WEIGHT 1e12

/* The columns that read_model needs. */
#define CLUSTER_COLUMN "Cluster"
#define CENTER_COLUMN  "Center"
#define MODEL_COLUMN   "Model"

enum { MODEL_TEXT_SIZE = 192 };

typedef struct image_kind {
    const char *name;
    imf_type type;
    int colors;
    double offset; /* from a sample's value to how it is held */
} image_kind;

typedef struct model {
    const image_kind *kind; /* of the image that it was fitted to */
    bool lab;
    double color_weight, distance_weight;
    int k;
    /* A saved model's centres, by cluster number less one: colours as sample values or Lab, and
     * positions as fractions of the longer side. */
    bool saved;
    double centers[MAX_CLUSTERS][AXES];
    /* A stack's fit also fixes the colours that its clusters are painted in, as samples. */
    bool has_colors;
    double colors[MAX_CLUSTERS][COLOR_AXES];
} model;

const image_kind *kind_of(const imf_image *image);

/* Returns the axes that have a weight. */
int weighted_axes(const model *m);

/* Writes the text of the Model cell, for a fit that found `clusters`. */
void write_model(const model *m, int clusters, char text[MODEL_TEXT_SIZE]);

/* Writes the text of a Center cell. */
void write_center(const model *m, const double center[AXES], char text[MODEL_TEXT_SIZE]);

/* Returns the number with the fewest digits that is within `slack` of `exact`. */
double shortest_within(double exact, double slack);

/* Fails with IMF_ERR_READ unless the table holds exactly one whole fit. */
imf_status read_model(const imf_job *job, const imf_table *table, model *m);

#endif
