/* Writes JSON on one line. `key` is NULL for an array's items and for the outermost value. No other
 * thread may use the stream meanwhile. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdbool.h>
#include <stdio.h>

typedef struct json {
    FILE *out;
    int depth;
    bool needs_comma;
} json;

void json_begin_object(json *j, const char *key);
void json_begin_array(json *j, const char *key);
/* Ending the outermost value ends the line. */
void json_end_object(json *j);
void json_end_array(json *j);

/* NULL is null. A byte that is not UTF-8 becomes \udcNN, which Python's os.fsencode undoes. */
void json_string(json *j, const char *key, const char *text);
/* JSON has no NaN, which becomes null, nor infinities, which become "inf" and "-inf". */
void json_number(json *j, const char *key, double value);
void json_bool(json *j, const char *key, bool value);

#endif
