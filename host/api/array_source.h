/* A caller's array as an input of a graph. Its slices are used where they lie if filters can read
 * them so, and are otherwise copied, on the array's own device. */
#ifndef API_ARRAY_SOURCE_H
#define API_ARRAY_SOURCE_H

#include "api/array.h"
#include "graph/frame_stream.h"

typedef struct array_source {
    frame_source frames;
    checked_array array;
} array_source;

/* `name` is for messages. The source needs no closing. */
bool array_source_open(array_source *s, const imgfilter_array *given, const char *name,
                       arena *memory, error *err);

#endif
