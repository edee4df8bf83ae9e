/* ImageJ's regions of interest: .roi files, RoiSet.zip, and the pixels that they cover. */
#ifndef CODEC_ROI_ROI_H
#define CODEC_ROI_ROI_H

#include "base/arena.h"
#include "image/info.h"

typedef struct stored_roi {
    imf_roi abi;
    /* Where it lies in a stack, from 1; 0 is anywhere. The last three replace the first. */
    int32_t position, channel, plane, frame;
} stored_roi;

/* Start from a zeroed list, and free `memory`, even after a failure. */
typedef struct roi_list {
    stored_roi *items;
    int32_t count;
    arena memory;
} roi_list;

/* shapes.c. These set the outline and its bounds. Coordinates beyond 2^24 are refused. */

bool roi_set_box(stored_roi *r, int32_t kind, const float box[4], arena *memory, error *err);

/* The vertices and the ends of their loops are not copied. */
bool roi_set_loops(stored_roi *r, int32_t kind, const imf_point *vertices, const int32_t *loop_ends,
                   int32_t loop_count, error *err);

/* Whether it belongs on a slice of an image, and on any of them. */
bool roi_is_on_slice(const stored_roi *r, const imf_image *shape, int32_t index);
bool roi_is_in_stack(const stored_roi *r, const imf_image *shape);

/* read.c */

/* The content of a .roi file. `file_name` names an ROI that has no name of its own. */
bool roi_parse(stored_roi *r, blob content, const char *file_name, arena *memory, error *err);

/* read_set.c */

/* What a path's extension says that it is. */
bool roi_path_is_single(const char *path);
bool roi_path_is_set(const char *path);

/* Reads either, by its extension. Messages name the file. */
bool roi_list_read(roi_list *list, const char *path, error *err);

/* The content of a RoiSet.zip. */
bool roi_list_parse_set(roi_list *list, blob content, error *err);

/* fill.c */

/* Gives each ROI its pixels in an image of this size. One that lies wholly outside is refused. */
bool roi_list_fill(roi_list *list, int32_t width, int32_t height, error *err);

/* write.c */

/* The content of a .roi file, from malloc, for an ROI with whole coordinates and an ASCII name.
 * NULL when memory runs out. */
uint8_t *roi_format(const stored_roi *r, size_t *size);

#endif
