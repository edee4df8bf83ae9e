/* Inflates a PNG's rows with kernels, so that only compressed bytes cross the bus. */
#ifndef CODEC_PNG_INFLATE_DEVICE_H
#define CODEC_PNG_INFLATE_DEVICE_H

#include "codec/png/chunks.h"
#include "device/device.h"

/* Bytes cross the bus in parts, since pinning all of them would hold up every other thread. */
enum { UPLOAD_PART_BYTES = 4 << 20 };

/* Whether the device is faster at it than the cores are. */
bool inflating_suits_device(const device *d, const chunk_survey *survey, int64_t inflated_size);

/* Fills the array `rows`. False if the job has failed, or if the stream is damaged, makes another
 * number of bytes, or has blocks too long for a GPU. */
bool inflate_on_device(const imf_job *job, const input_file *file, const chunk_survey *survey,
                       imf_buffer rows);

#endif
