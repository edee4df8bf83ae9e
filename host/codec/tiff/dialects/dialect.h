/* TIFF says nothing of channels, depth, time or microns, so each program has its own dialect for
 * them. A dialect turns what its program wrote into a table of planes and a calibration. To add
 * one, write a file in this folder and list it in dialect.c. */
#ifndef CODEC_TIFF_DIALECTS_DIALECT_H
#define CODEC_TIFF_DIALECTS_DIALECT_H

#include "codec/tiff/plane_table.h"
#include "codec/tiff/units.h"

/* What a dialect looks at. The tags are those of the first page that is not a preview. */
typedef struct dialect_input {
    decoder *decoder; /* picks the series; its memory lasts as long as the image */
    tiff_file *file;
    int32_t first_page;
    tiff_page first; /* filled in only once the dialect is recognized */
    /* Empty if absent. Micro-Manager and tifffile may write a second description. */
    const char *description, *second_description, *software;
    arena *scratch; /* lasts until the file is open */
} dialect_input;

/* What is unknown here is left to TIFF's own resolution tags. */
typedef struct calibration {
    quantity width, height, depth, frame_interval;
    bool ignores_resolution; /* the program's resolution tags are only for printing */
} calibration;

/* What a dialect yields. It starts as a plain stack of the pages that are not previews. */
typedef struct image_layout {
    plane_table planes;
    calibration calibration;
    page_hints hints;
    int32_t width, height;          /* that the pages must have; 0 if the dialect does not say */
    const char *imagej_description; /* which says much more than a calibration; or NULL */
} image_layout;

typedef struct tiff_dialect {
    const char *name; /* as `imgfilter info` shows it */
    page_hints hints;
    bool (*recognizes)(const dialect_input *in);
    /* Fails if the planes cannot be told apart or are not all there. A damaged calibration is only
     * left out. */
    bool (*describe)(const dialect_input *in, image_layout *layout, error *err);
} tiff_dialect;

extern const tiff_dialect aperio_dialect, fei_dialect, imagej_dialect, lsm_dialect,
    metaseries_dialect, ome_dialect, qpi_dialect, scanimage_dialect, stk_dialect, tifffile_dialect,
    zeiss_sem_dialect;

/* NULL for a plain TIFF. */
const tiff_dialect *dialect_recognize(const dialect_input *in);

/* A tag of the first page. */
tiff_entry dialect_entry(const dialect_input *in, uint16_t tag);
const char *dialect_text(const dialect_input *in, uint16_t tag);

/* Tells the user that the file is read, but not as its description says. */
PRINTF_LIKE(2) void dialect_notice(const dialect_input *in, const char *format, ...);

#endif
