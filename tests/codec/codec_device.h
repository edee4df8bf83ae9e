/* Where the codec suites run kernels. */
#ifndef TESTS_CODEC_CODEC_DEVICE_H
#define TESTS_CODEC_CODEC_DEVICE_H

#include "device/device.h"
#include "image/stream.h"

codec_device cpu_codec_device(void);

/* The GPU if the suite was started with --gpu, and otherwise the CPU. */
codec_device test_codec_device(void);

#endif
