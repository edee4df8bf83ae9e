/* Holds the kernels that inflate against the host's reader, for tests and the fuzzer. */
#ifndef TESTS_CODEC_DEVICE_INFLATING_H
#define TESTS_CODEC_DEVICE_INFLATING_H

#include "device_reading.h"

/* `stream` is zlib's, and is said to inflate to `size` bytes, which is more than 0. */
device_reading compare_inflating(blob stream, int32_t size, const codec_device *on, error *err);

/* Takes any bytes as raw Deflate, and gives them the size and checksum of what zlib makes of them.
 */
device_reading compare_raw_inflating(blob raw, const codec_device *on, error *err);

#endif
