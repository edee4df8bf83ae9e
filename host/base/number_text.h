/* Numbers as people write them. */
#ifndef BASE_NUMBER_TEXT_H
#define BASE_NUMBER_TEXT_H

#include "base/error.h"

#include <locale.h>

/* Numbers in files and parameters have a decimal point, whatever locale the program has set. Every
 * thread that works for us uses this one. */
locale_t c_locale(void);

/* Parses the whole of `text` as a decimal number, or as inf or nan. */
bool number_parse(const char *text, double *value);

/* The fewest digits that read back exactly; NaN, Infinity and -Infinity as ImageJ spells them. */
typedef struct number_text {
    char text[40];
} number_text;

number_text number_format(double value);
number_text number_format_float(float value);

/* "1.5 GiB" */
number_text bytes_format(uint64_t bytes);

#endif
