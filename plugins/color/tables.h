/* The lookup tables that ImageJ's LutLoader has built in. */
#ifndef PLUGINS_COLOR_TABLES_H
#define PLUGINS_COLOR_TABLES_H

#include <imgfilter/plugin.h>

/* The first seven are the slots of Merge Channels, in their order. */
#define TABLE_NAMES "red|green|blue|grays|cyan|magenta|yellow|fire|ice|spectrum"
enum { TABLE_GRAYS = 3, SLOT_COUNT = 7, TABLE_FIRE = SLOT_COUNT, TABLE_ICE, TABLE_SPECTRUM };

void fill_table(imf_lut *lut, int table);

/* Returns the table named by `length` characters, in any case; or -1. */
int find_table(const char *name, size_t length);

/* For setup(): gives the output these tables, one for each channel or one for all. */
imf_status plan_tables(const imf_job *job, imf_image *out, const int *tables, int count);

#endif
