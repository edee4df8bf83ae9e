/* Where each plane of an image lies among the pages of a TIFF, or of a set of them. */
#ifndef CODEC_TIFF_PLANE_TABLE_H
#define CODEC_TIFF_PLANE_TABLE_H

#include "codec/tiff/file.h"

/* A series is one of several separate images, such as stage positions. */
typedef enum axis_kind { AXIS_CHANNEL, AXIS_DEPTH, AXIS_TIME, AXIS_SERIES } axis_kind;
enum { IMAGE_AXES = AXIS_SERIES };

typedef struct axis {
    axis_kind kind;
    int32_t size;
} axis;

/* The axes of some planes, from the one that changes fastest. A kind may occur more than once. */
typedef struct axis_list {
    int count;
    axis axes[16];
} axis_list;

/* The product of the sizes of one kind of axis, and of all. As doubles, these cannot overflow. */
double axes_size(const axis_list *list, axis_kind kind);
double axes_plane_count(const axis_list *list);

/* The axes of a hyperstack in an order such as "ZCT". False unless `order`
 * names each of C, Z and T once, in either case. */
bool axes_from_order(const char *order, const int32_t sizes[IMAGE_AXES], axis_list *list);

typedef struct plane_place {
    uint64_t directory;
    int32_t file;          /* 0 for the input, or else from 1 among the source's other_files */
    int32_t page;          /* from 0 */
    int32_t planes_before; /* where planes lie back to back after their page's own */
    int32_t sample;        /* of a page whose samples are slices */
} plane_place;

/* The planes run by channel, then depth, then time. Start from a zeroed table. */
typedef struct plane_table {
    plane_place *places;
    int32_t count;
    int32_t sizes[IMAGE_AXES];
    bool has_split_samples; /* each sample of a page has its own place */
    bool needs_one_page;    /* the planes lie back to back, so later directories may be lost */
} plane_table;

/* The functions that allocate fail for lack of memory, or if there would be too many planes. */

/* Makes the table a plain stack of `count` zeroed places. */
bool plane_table_reset(plane_table *table, int64_t count, error *err);

/* Makes the table a plain stack of the pages from `first` to before `end` that are not previews. */
bool plane_table_list_pages(plane_table *table, const tiff_file *file, int32_t first, int32_t end,
                            error *err);

/* Whether a page is uncompressed, and the file has room for `count` such planes from its start. */
bool planes_fit_back_to_back(const tiff_file *file, const tiff_page *page, int32_t count);

/* Makes the table a plain stack of `count` planes that lie back to back from a page's start. */
bool plane_table_list_back_to_back(plane_table *table, const tiff_file *file, int32_t page,
                                   int32_t count, error *err);

/* Keeps the first `count` places, as a plain stack. */
void plane_table_shorten(plane_table *table, int32_t count);

/* Replaces each place by one for each of its page's samples, which become channels. */
bool plane_table_split_samples(plane_table *table, int32_t samples, error *err);

/* Reorders a table whose places run along `axes`, which must account for all of them, and keeps
 * only one series, counted from 0. */
bool plane_table_arrange(plane_table *table, const axis_list *axes, int32_t series, error *err);

void plane_table_free(plane_table *table);

#endif
