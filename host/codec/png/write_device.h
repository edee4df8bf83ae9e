/* Writes a PNG from a slice in a device's memory. These are members of the encoder_class. */
#ifndef CODEC_PNG_WRITE_DEVICE_H
#define CODEC_PNG_WRITE_DEVICE_H

#include "codec/encoder.h"

double png_write_saving_ns(const encoder *e);

codec_outcome png_write_from_device(encoder *e, const slice *from, const slice_facts *facts,
                                    const codec_device *on, error *err);

#endif
