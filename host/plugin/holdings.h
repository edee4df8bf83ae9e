/* The memory a job may touch. Every buffer a filter hands to the host is looked up here, so a
 * pointer the host did not make never reaches a kernel. */
#ifndef PLUGIN_HOLDINGS_H
#define PLUGIN_HOLDINGS_H

#include "base/error.h"

typedef enum holding_kind { HOLDING_READ_ONLY, HOLDING_WRITABLE, HOLDING_HOST_MEMORY } holding_kind;

typedef struct holding {
    const void *data;
    size_t size;
    holding_kind kind;
    void (*release)(void *owner); /* or NULL */
    void *owner;
} holding;

typedef struct holdings {
    holding *items;
    size_t count, capacity;
} holdings;

/* On failure the item is released. */
bool holdings_add(holdings *h, holding item, error *err);

/* The newest holding that `data` lies in, of host memory or of buffers; or NULL. */
holding *holdings_find(const holdings *h, const void *data, bool host_memory);

/* Whether a buffer has a type and some elements. */
bool holdings_check_shape(const imf_buffer *buffer, error *err);

/* Whether all of a buffer lies in one holding, which allows the access. */
bool holdings_check(const holdings *h, const imf_buffer *buffer, bool writes, error *err);

void holdings_release(holdings *h, holding *item);
void holdings_release_all(holdings *h);

#endif
