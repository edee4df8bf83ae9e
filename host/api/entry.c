#include "api/entry.h"

#include "base/number_text.h"
#include "base/numbers.h"
#include "device/gpu.h"

#include <string.h>

error *entry_begin(entry *e, const logger *log, error *err)
{
    e->callers_locale = uselocale(c_locale());
    e->callers_log = log_set_for_thread(log ? log : log_of_thread());
    if (!err)
        err = &e->unwanted;
    err->status = IMF_OK;
    err->message[0] = '\0';
    return err;
}

void entry_end(const entry *e)
{
    gpu_restore_thread();
    log_set_for_thread(e->callers_log);
    uselocale(e->callers_locale);
}

bool entry_copy_struct(void *to, size_t size, const void *from, const char *name, error *err)
{
    enum { LARGEST_STRUCT = 4096 };
    memset(to, 0, size);
    if (!from)
        return true;
    const uint32_t given = *(const uint32_t *)from;
    if (given < 2 * sizeof(uint32_t) || given > LARGEST_STRUCT)
        return fail(err, IMF_ERR_USAGE, "set struct_size to sizeof(%s)", name);
    for (size_t i = size; i < given; i++)
        if (((const char *)from)[i])
            return fail(
                err, IMF_ERR_USAGE,
                "%s has a field that is newer than this library, version " IMGFILTER_VERSION, name);
    memcpy(to, from, (size_t)smaller(given, (int64_t)size));
    return true;
}

bool entry_check_flags(uint32_t flags, uint32_t known, error *err)
{
    if (flags & ~known)
        return fail(err, IMF_ERR_USAGE,
                    "flag 0x%x is not known to this library, version " IMGFILTER_VERSION,
                    flags & ~known);
    return true;
}
