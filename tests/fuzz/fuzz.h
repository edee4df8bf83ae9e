/* What the libFuzzer targets share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "image/stream.h"
#include "plugin/registry.h"

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the run as a finding. */
void fuzz_require(bool holds, const char *expectation);

/* The path of a file in memory that holds these bytes until the next call. */
const char *fuzz_file(const void *data, size_t size);

/* A copy with a zero byte after it, from malloc. */
char *fuzz_text(const uint8_t *data, size_t size);

/* The CPU, with blocks of exact sizes so that every overrun shows. */
codec_device fuzz_codec_device(void);

/* The plugins on IMGFILTER_PLUGIN_PATH. */
registry *fuzz_plugins(void);

#endif
