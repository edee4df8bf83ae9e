/* Holds a source's read_on_device() to its read(). */
#ifndef TESTS_CODEC_DEVICE_READING_H
#define TESTS_CODEC_DEVICE_READING_H

#include "device/device.h"
#include "image/stream.h"

typedef enum device_reading {
    READING_DECLINED,
    READING_EQUAL,
    READING_WRONG, /* `err` says how */
} device_reading;

/* For an image of one slice that has not been read. */
device_reading compare_readings(image_source *source, const codec_device *on, error *err);

#endif
