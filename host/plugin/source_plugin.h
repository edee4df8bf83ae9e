/* A plugin that is named by its source: compiled when it has changed, and kept in the user's
 * cache. */
#ifndef PLUGIN_SOURCE_PLUGIN_H
#define PLUGIN_SOURCE_PLUGIN_H

#include "plugin/compile.h"
#include "plugin/plugin_file.h"

/* `path` is a source file, or a folder of them. The plugin's version ends in a checksum of all that
 * it was compiled from, so that a resumed batch notices an edit. Messages name `path`. */
plugin *source_plugin_load(const char *path, const toolchain *tools, error *err);

#endif
