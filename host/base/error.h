/* A failure: a status for programs, and a sentence for people. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <imgfilter/imgfilter.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array)        (sizeof(array) / sizeof(__typeof__((array)[0])))

typedef imgfilter_error error;

PRINTF_LIKE(3) void error_set(error *err, imf_status status, const char *format, ...);

/* These record a failure and are false, so that a function can end with `return fail(...)`. */
#define fail(err, status, ...) (error_set(err, status, __VA_ARGS__), false)
#define fail_memory(err)       fail(err, IMF_ERR_MEMORY, "out of memory")
/* Puts "context: " before the message already there. */
#define fail_within(err, ...) (error_add_context(err, __VA_ARGS__), false)

PRINTF_LIKE(2) void error_add_context(error *err, const char *format, ...);

/* For a call that has just failed: IMF_ERR_MEMORY if errno says so, and otherwise `usual`. */
imf_status error_status_from_errno(imf_status usual);

/* The process's exit status for a failure. */
int error_exit_status(imf_status status);

#endif
