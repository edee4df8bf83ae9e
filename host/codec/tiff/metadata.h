/* Gathers what a TIFF says about its image, from its tags and from its description. */
#ifndef CODEC_TIFF_METADATA_H
#define CODEC_TIFF_METADATA_H

#include "codec/decoder.h"
#include "codec/tiff/handle.h"

/* Adds to source.info, whose shape counts the slices already. The handle is at the first page.
 * Damaged metadata is passed over: only a lack of memory is a failure. */
bool tiff_read_metadata(decoder *d, const tiff_handle *handle, const char *description, error *err);

#endif
