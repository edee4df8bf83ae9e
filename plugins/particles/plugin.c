/* ImageJ's Analyzer and ParticleAnalyzer. particles, regions and measure differ in where their
 * objects come from: a mask's connected parts, a label image, or the selection. Each makes a list
 * of the objects' runs, and from there they share the code, in this order:
 *
 *     columns.c       says which columns are wanted, and what they need
 *     values.c        sums and sorts the image's values over the runs
 *     portions.c      measures shapes, outlines, hulls and moments, for many objects at a time
 *     measurements.c  turns those into ImageJ's numbers
 *     rows.c          adds them to the table
 *
 * colocalize and profile use only the selection's runs and the image's values.
 *
 * The filters on volumes share values.c, and have volume_table.c for the rest. */
#include "filters.h"

IMF_PLUGIN("2.0", &measure_filter, &particles_filter, &regions_filter, &particles_3d_filter,
           &regions_3d_filter, &colocalize_filter, &profile_filter);
