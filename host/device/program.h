/* A plugin's kernels, and the modules that hold their GPU code. */
#ifndef DEVICE_PROGRAM_H
#define DEVICE_PROGRAM_H

#include "base/error.h"

typedef struct program {
    const char *name; /* for messages */
    const imf_kernel *const *kernels;
    int kernel_count;
    const imf_module *const *modules;
    int module_count;
    /* Plugins of ABI 1 were not told that a tuned kernel's launch may be cut into several grids. */
    bool may_rely_on_block_index;
} program;

program program_of(const imf_plugin *plugin, const char *name);

/* A plugin with no kernels at all does its work in run(), which is on the CPU. */
bool program_runs_on_cpu(const program *p);

/* Returns the kernel's index, or -1 and an error that lists the program's kernels. */
int program_find_kernel(const program *p, const char *name, error *err);

/* A kernel as messages show it: "blur(imf_src src, imf_dst dst)". */
typedef struct declaration {
    char text[640];
} declaration;

declaration kernel_declaration(const imf_kernel *kernel);

#endif
