/* One input file through a chain, for every series and value of the sweep, to its output files. */
#ifndef FILES_FILE_RUN_H
#define FILES_FILE_RUN_H

#include "files/csv_table.h"
#include "files/report.h"

/* An image or a table that is written for the input. */
typedef struct file_output {
    int step;          /* that the image leaves, or that makes the table */
    const char *saved; /* the path as a save step gives it; NULL for the command's own output */
    bool is_table;
    /* For a table, which the caller opens. */
    FILE *rows;
    bool for_terminal;
    bool lacks_header; /* the run then writes it, with the first rows */
} file_output;

/* The most that a chain can have: one for each save, and the command's own image and table. */
enum { MAX_FILE_OUTPUTS = CHAIN_MAX_STEPS + 2 };

/* Lists the outputs of a chain's save steps, then the command's own, and returns their number. */
int file_outputs_list(const chain *c, bool with_image, bool with_table, file_output *outputs);

/* An image that is about to be written. */
typedef struct image_target {
    const file_output *output;
    variant variant;
    const image_info *image;
    const char *path;    /* for name_image to set; it must outlast the file's run */
    write_options write; /* the run's, for name_image to change; FORMAT_NONE is the input's */
} image_target;

typedef struct file_run {
    file_output *outputs;
    int output_count;
    run_options options;
    write_options write;
    image_source *source; /* may be NULL; read in place of the report's input */

    /* Says where an image goes, before any of its pixels is computed. */
    bool (*name_image)(void *context, image_target *target, error *err);
    /* May be NULL. Called for each series when its chain is planned, before its pixels are read. */
    bool (*before_pixels)(void *context, const image_source *source, const run *r, error *err);
    /* May be NULL. Says whether a series that has just been opened is to be left out. */
    bool (*skips)(void *context, const image_source *source);
    /* May be NULL. Takes the place of name_image and of files: gives `to` a frame sink or a table
     * sink, which stays the caller's, or leaves it with none. `image` leaves the output's step. */
    bool (*open_output)(void *context, const file_output *output, variant v,
                        const image_info *image, run_output *to, error *err);
    /* May be NULL. Says whether to filter the open input once more, and not to report on it. */
    bool (*repeats)(void *context);
    void *context;
} file_run;

/* Returns the layout of one of a run's tables. */
csv_layout file_run_layout(const chain *c, const read_options *read, const file_output *table);

/* Filters r->input with r->chain, and records all that happened, failure included, in `r`. */
bool file_run_execute(const file_run *f, queues *q, report *r);

#endif
