/* Gathers what a TIFF says about its image, from its tags and from its dialect. */
#ifndef CODEC_TIFF_METADATA_H
#define CODEC_TIFF_METADATA_H

#include "codec/tiff/dialects/dialect.h"

/* Adds to source.info, which already has its dimensions. The handle is at the first plane's page.
 * Damaged metadata is passed over: only a lack of memory is a failure. */
bool tiff_read_metadata(decoder *d, const tiff_handle *handle, const image_layout *layout,
                        error *err);

#endif
