/* ImageJ's two private tags. One holds blocks of data end to end, the other their sizes. The
 * first block says how many of each kind follow. */
#ifndef CODEC_TIFF_ATTACHMENTS_H
#define CODEC_TIFF_ATTACHMENTS_H

#include "base/arena.h"
#include "image/info.h"

enum { TAG_ATTACHMENT_SIZES = 50838, TAG_ATTACHMENTS = 50839 };

typedef struct packed_attachments {
    blob sizes, data;
} packed_attachments;

/* These are false when memory runs out. Unpacking stops at the first damage. Packing is
 * little-endian, and gives empty blobs if there is nothing to store. */
bool attachments_unpack(packed_attachments packed, bool big_endian, image_info *info,
                        arena *memory);
bool attachments_pack(const blob_list attachments[ATTACHMENT_KINDS], packed_attachments *packed,
                      arena *memory);

#endif
