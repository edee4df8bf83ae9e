#include "codec/tiff/errors.h"

#include "codec/input_file.h"

#include <errno.h>
#include <string.h>

/* Since 4.5, libtiff has handlers for each file. Before, it has only global ones, which another
 * user of libtiff in the process may replace, so ours are set again before each call. */
#define HAS_FILE_HANDLERS (TIFFLIB_VERSION >= 20221213)

static _Thread_local char last_error[256];
static _Thread_local error deferred;

void tiff_defer_error(const error *cause)
{
    if (deferred.status == IMF_OK)
        deferred = *cause;
}

/* libtiff words a lack of memory in many ways, but errno still shows it when a handler runs. */
static void note_lack_of_memory(void)
{
    if (errno == ENOMEM && deferred.status == IMF_OK)
        (void)fail_memory(&deferred);
}

static bool mentions_any(const char *message, const char *const *phrases)
{
    while (*phrases && !strcasestr(message, *phrases))
        phrases++;
    return *phrases != NULL;
}

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list values)
{
    (void)module;
    note_lack_of_memory();
    vsnprintf(last_error, sizeof last_error, format, values);
    last_error[strcspn(last_error, "\n")] = '\0';
}

/* libtiff only warns when its JPEG, fax and PackBits decoders make up pixels, and when it drops a
 * tag that says what the pixels mean. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list values)
{
    static const char *const lost_pixels[] = {
        "premature end",       "premature EO",   "bad Huffman code",
        "bad arithmetic code", "instead of RST", "Line length mismatch",
        "Improper JPEG strip", "Discarding",     NULL};
    static const char *const lost_meaning[] = {"\"PhotometricInterpretation\"",
                                               "\"Predictor\"",
                                               "\"YCbCrSubsampling\"",
                                               "reading of \"YCbCrCoefficients\"",
                                               "reading of \"ReferenceBlackWhite\"",
                                               NULL};
    (void)module;
    note_lack_of_memory();
    char message[sizeof last_error];
    vsnprintf(message, sizeof message, format, values);
    if (mentions_any(message, lost_pixels))
        memcpy(last_error, message, sizeof last_error);
    if (mentions_any(message, lost_meaning) && deferred.status == IMF_OK)
        error_set(&deferred, IMF_ERR_READ, "a tag that its pixels depend on is damaged: %.*s",
                  (int)strcspn(message, ";"), message);
}

static tmsize_t refuse_to_write(thandle_t client, void *from, tmsize_t size)
{
    (void)client, (void)from, (void)size;
    return -1;
}

static int leave_open(thandle_t client)
{
    (void)client;
    return 0;
}

/* Read, with no mapping and no chopping of strips. */
static const char OPEN_MODE[] = "rmc";

#if HAS_FILE_HANDLERS

/* These return 1 to keep the message from the global handlers, which are not ours. */
__attribute__((format(printf, 4, 0))) static int
on_file_error(TIFF *tiff, void *context, const char *module, const char *format, va_list values)
{
    (void)tiff, (void)context;
    on_error(module, format, values);
    return 1;
}

__attribute__((format(printf, 4, 0))) static int
on_file_warning(TIFF *tiff, void *context, const char *module, const char *format, va_list values)
{
    (void)tiff, (void)context;
    on_warning(module, format, values);
    return 1;
}

TIFF *tiff_open_with_handlers(thandle_t client, TIFFReadWriteProc read, TIFFSeekProc seek,
                              TIFFSizeProc size)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_file_error, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_file_warning, NULL);
    TIFF *tiff = TIFFClientOpenExt("", OPEN_MODE, client, read, refuse_to_write, seek, leave_open,
                                   size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

#else

TIFF *tiff_open_with_handlers(thandle_t client, TIFFReadWriteProc read, TIFFSeekProc seek,
                              TIFFSizeProc size)
{
    return TIFFClientOpen("", OPEN_MODE, client, read, refuse_to_write, seek, leave_open, size,
                          NULL, NULL);
}

#endif

void tiff_clear_error(void)
{
#if !HAS_FILE_HANDLERS
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
#endif
    last_error[0] = '\0';
    errno = 0;
}

bool tiff_check_deferred(error *err)
{
    if (deferred.status == IMF_OK)
        return true;
    *err = deferred;
    deferred.status = IMF_OK;
    return false;
}

bool tiff_fail_with_error(const char *what, error *err)
{
    note_lack_of_memory();
    if (!tiff_check_deferred(err))
        return false;
    /* libtiff starts some messages with the file's name, which we leave empty. */
    const char *cause = last_error + strspn(last_error, ": ");
    return fail_read(err, "%s%s%s", what, *cause ? ": " : "", cause);
}

bool tiff_check_decoding(bool succeeded, error *err)
{
    if (!succeeded || last_error[0])
        return tiff_fail_with_error("its pixels are damaged", err);
    return true;
}
