#include "codec/tiff/dialects/dialect.h"

#include "base/log.h"

#include <stdarg.h>

/* A file may bear the marks of several. OME and ImageJ describe the file as it was last saved, so
 * they come before the instruments; tifffile comes last, since it also writes others' tags. */
static const tiff_dialect *const dialects[] = {
    &ome_dialect,        &imagej_dialect,    &lsm_dialect,      &stk_dialect,
    &metaseries_dialect, &scanimage_dialect, &qpi_dialect,      &aperio_dialect,
    &fei_dialect,        &zeiss_sem_dialect, &tifffile_dialect,
};

const tiff_dialect *dialect_recognize(const dialect_input *in)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (dialects[i]->recognizes(in))
            return dialects[i];
    return NULL;
}

tiff_entry dialect_entry(const dialect_input *in, uint16_t tag)
{
    return tiff_find_entry(tiff_file_handle(in->file), in->file->directories[in->first_page], tag,
                           0);
}

const char *dialect_text(const dialect_input *in, uint16_t tag)
{
    return tiff_file_text(in->file, in->first_page, tag, in->scratch);
}

void dialect_notice(const dialect_input *in, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    log_line(LOG_NOTICE, "%s: %s", in->decoder->source.name, text);
}
