/* The lookup tables that ImageJ's LutLoader has built in. */
#ifndef PLUGINS_COLOR_LUTS_H
#define PLUGINS_COLOR_LUTS_H

#include <imgfilter/plugin.h>

/* The first seven are the slots of Merge Channels, in their order. */
#define LUT_NAMES "red|green|blue|grays|cyan|magenta|yellow|fire|ice|spectrum"
enum { LUT_GRAYS = 3, SLOT_COUNT = 7, LUT_FIRE = SLOT_COUNT, LUT_ICE, LUT_SPECTRUM };

/* `table` is an index in LUT_NAMES. */
void fill_lut(imf_lut *lut, int table);

/* Returns the table named by `length` characters, in any case; or -1. */
int find_lut(const char *name, size_t length);

/* For setup(): gives the output these tables, one for each channel or one for all. */
imf_status plan_luts(const imf_job *job, imf_image *out, const int *tables, int count);

#endif
