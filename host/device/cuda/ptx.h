/* Cuts one kernel out of a PTX module. The driver compiles all of a module before it runs any of
 * it, which for a large plugin takes many seconds. */
#ifndef DEVICE_CUDA_PTX_H
#define DEVICE_CUDA_PTX_H

#include "base/error.h"

/* A kernel's definition, within the module's text. */
typedef struct ptx_entry {
    const char *start, *end;
    const char *name;
    int name_length;
} ptx_entry;

/* Finds the first kernel at or after `from`, which starts a line. False if there is none. */
bool ptx_next_entry(const char *from, ptx_entry *entry);

/* False if no kernel has the name. */
bool ptx_find_entry(const char *ptx, const char *name, ptx_entry *entry);

/* Whether each kernel works the same in a module of its own. It does not if kernels may share a
 * variable, or if debugging tables refer to all of them. */
bool ptx_is_separable(const char *ptx);

/* Returns the module without its other kernels, for the caller to free; NULL if memory ran out. */
char *ptx_keep_only(const char *ptx, const ptx_entry *kept);

#endif
