/* An image that a chain reads. It keeps the slice last asked for, upload included, and reads the
 * likely next one in the background. */
#ifndef RUNNER_INPUT_H
#define RUNNER_INPUT_H

#include "codec/read_options.h"
#include "runner/frame.h"

typedef struct input input;

/* The source must outlast the input. `keep_all` holds every slice, not just the last. */
input *input_open(image_source *source, lane *l, bool keep_all, error *err);

/* Opens a file, which closes with the input. */
input *input_open_file(const char *path, const read_options *options, lane *l, error *err);

void input_close(input *in); /* takes NULL */

const image_source *input_source(const input *in);

/* The caller releases the frame. */
bool input_frame(input *in, int32_t index, frame *out, error *err);

/* How long callers have waited for slices. */
double input_wait_ms(const input *in);

#endif
