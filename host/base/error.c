#include "base/error.h"

#include <errno.h>
#include <string.h>

void error_set(error *err, imf_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    err->status = status;
}

void error_add_context(error *err, const char *format, ...)
{
    /* However long a file's name is, the cause keeps its half. */
    char context[sizeof err->message / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);

    const error cause = *err;
    error_set(err, cause.status, "%s: %s", context, cause.message);
}

imf_status error_status_from_errno(imf_status usual)
{
    return errno == ENOMEM ? IMF_ERR_MEMORY : usual;
}

int error_exit_status(imf_status status)
{
    switch (status) {
    case IMF_OK:
        return 0;
    case IMF_ERR_USAGE:
        return 2;
    case IMF_ERR_READ:
        return 3;
    case IMF_ERR_WRITE:
        return 4;
    case IMF_ERR_DEVICE:
    case IMF_ERR_MEMORY:
        return 6;
    case IMF_ERR_CANCELLED:
        return 130;
    default:
        return 5;
    }
}
