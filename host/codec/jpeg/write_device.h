/* Writes a JPEG from a slice in a device's memory. These are members of the encoder_class. */
#ifndef CODEC_JPEG_WRITE_DEVICE_H
#define CODEC_JPEG_WRITE_DEVICE_H

#include "codec/encoder.h"

double jpeg_write_saving_ns(const encoder *e);

codec_outcome jpeg_write_from_device(encoder *e, const slice *from, const slice_facts *facts,
                                     const codec_device *on, error *err);

#endif
