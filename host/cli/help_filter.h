/* A filter's manual, from its declaration, on standard output. */
#ifndef CLI_HELP_FILTER_H
#define CLI_HELP_FILTER_H

#include "plugin/plugin_file.h"

/* `typed` is how the user named it, for the example. */
void help_filter_put_text(const filter *f, const char *typed);
void help_filter_put_json(const filter *f);

#endif
