/* Text made of `name = value` settings, one to a line or with `|` between them. */
#ifndef CODEC_TIFF_DIALECTS_SETTINGS_H
#define CODEC_TIFF_DIALECTS_SETTINGS_H

#include <stdint.h>

typedef struct setting {
    char text[128];
} setting;

/* The value of the first setting with this name, without the spaces around it; empty if there is
 * none. The name may follow a prefix that ends in a dot. */
setting settings_find(const char *text, const char *name);

/* The value as a number; 0 if it is missing or is not a finite number. */
double settings_number(const char *text, const char *name);

/* A number as a count; `otherwise` unless it is whole and at least 1. */
int32_t count_or(double number, int32_t otherwise);

/* Text as a number; 0 if it is NULL or not a finite number. */
double number_or_zero(const char *text);

#endif
