/* Paths made from the input's. For plate/A1_dapi.tif, {name} is A1_dapi, {dir} is plate, and
 * {path/_dapi/_gfp} is plate/A1_gfp.tif. Any other braces are ordinary text. */
#ifndef GRAPH_PATH_TEMPLATE_H
#define GRAPH_PATH_TEMPLATE_H

#include "base/arena.h"
#include "codec/format.h"

bool path_is_template(const char *path);

/* Whether it holds {name} or {path/OLD/NEW}, and so differs between the files of one folder. */
bool path_template_names_file(const char *path);

/* Whether it ends in a {path/OLD/NEW} that leaves the input's extension as it is. */
bool path_template_keeps_extension(const char *path);

/* The format that its extension names, which may be within the braces, as in {path/.tif/.csv}. */
file_format path_template_format(const char *path);

/* Refuses a {path...} that is not written as {path/OLD/NEW}. */
bool path_template_check(const char *path, error *err);

/* The path for one input; `path` itself if it is no template. What the input's name holds is never
 * taken for a template, or for "-". */
const char *path_template_fill(const char *path, const char *input, arena *memory, error *err);

#endif
