#include "codec/tiff/complaints.h"

#include "codec/input_file.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <tiffio.h>

/* Handlers for one file came only with libtiff 4.5. */
static _Thread_local char complaint[256];
static _Thread_local error omission;

void tiff_note_omission(const error *cause)
{
    if (omission.status == IMF_OK)
        omission = *cause;
}

/* libtiff has many ways to word it, but errno still tells when it complains. */
static void note_lack_of_memory(void)
{
    if (errno == ENOMEM && omission.status == IMF_OK)
        (void)fail_memory(&omission);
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
    vsnprintf(complaint, sizeof complaint, format, values);
    complaint[strcspn(complaint, "\n")] = '\0';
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
    char message[sizeof complaint];
    vsnprintf(message, sizeof message, format, values);
    if (mentions_any(message, lost_pixels))
        memcpy(complaint, message, sizeof complaint);
    if (mentions_any(message, lost_meaning) && omission.status == IMF_OK)
        error_set(&omission, IMF_ERR_READ, "a tag that its pixels depend on is damaged: %.*s",
                  (int)strcspn(message, ";"), message);
}

static void install_handlers(void)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

void tiff_clear_complaint(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    complaint[0] = '\0';
    errno = 0;
}

bool tiff_check_omissions(error *err)
{
    if (omission.status == IMF_OK)
        return true;
    *err = omission;
    omission.status = IMF_OK;
    return false;
}

bool tiff_fail_with_complaint(const char *what, error *err)
{
    note_lack_of_memory();
    if (!tiff_check_omissions(err))
        return false;
    /* libtiff starts some messages with the file's name, which we leave empty. */
    const char *cause = complaint + strspn(complaint, ": ");
    return fail_read(err, "%s%s%s", what, *cause ? ": " : "", cause);
}

bool tiff_check_decoding(bool succeeded, error *err)
{
    return (succeeded && !complaint[0]) || tiff_fail_with_complaint("its pixels are damaged", err);
}
