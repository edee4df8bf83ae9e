/* Tells what a file is from its first bytes. */
#ifndef CODEC_SIGNATURE_H
#define CODEC_SIGNATURE_H

#include "codec/format.h"
#include "image/info.h"

/* PNG, JPEG or TIFF; otherwise FORMAT_NONE, with an error that says what it is instead. */
file_format signature_identify(blob head, error *err);

#endif
