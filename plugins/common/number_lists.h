/* Reads a text parameter that is a list of numbers. */
#ifndef PLUGINS_COMMON_NUMBER_LISTS_H
#define PLUGINS_COMMON_NUMBER_LISTS_H

/* Reads groups of `size` finite numbers, as in "0,4095/200,900", into `numbers`. Returns how many
 * groups there were; 0 if the text is anything else, or has more than `most`. */
int parse_number_lists(const char *text, int size, int most, double *numbers);

#endif
