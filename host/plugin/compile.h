/* The commands that turn a plugin's source files into a shared object. */
#ifndef PLUGIN_COMPILE_H
#define PLUGIN_COMPILE_H

#include "base/arena.h"

typedef struct toolchain {
    const char *compiler; /* a command, split at spaces: "ccache gcc". NULL is "cc" */
    const char *prefix;   /* where imgfilter is installed, with its headers and imgfilter-embed */
} toolchain;

typedef struct compilation {
    toolchain tools;
    const char **files; /* the C, C++ and CUDA sources, in order of name */
    int file_count;
    arena memory; /* holds all that the functions below return; the caller frees it */
} compilation;

/* Whether a name ends as a C, C++ or CUDA source file's does. */
bool is_source_name(const char *name);

/* Lists the sources at `path`, which is one of them or their folder. There may be none. */
bool compilation_open(compilation *c, const toolchain *tools, const char *path, error *err);

/* Writes the C file that embeds the GPU's code. `*rules` becomes Make rules that name every file
 * which that or compilation_link reads. */
bool compilation_embed(compilation *c, const char *modules, const char **rules, error *err);

/* A failure quotes the compiler's first errors. Its warnings are logged. */
bool compilation_link(compilation *c, const char *modules, const char *output, error *err);

/* The compiler and its flags, on one line; NULL when memory runs out. */
const char *compilation_describe(compilation *c);

#endif
