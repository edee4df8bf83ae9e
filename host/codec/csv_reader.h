/* Reads a table back, as imgfilter wrote it or as a spreadsheet saved it. */
#ifndef CODEC_CSV_READER_H
#define CODEC_CSV_READER_H

#include "base/arena.h"

/* The table lives in `memory`. Messages name the file. Files past 4 MiB are refused. */
const imf_table *csv_read(const char *path, arena *memory, error *err);

#endif
