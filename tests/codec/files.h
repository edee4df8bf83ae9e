/* What the codec suites share. Each function ends the test if it fails. */
#ifndef TESTS_CODEC_FILES_H
#define TESTS_CODEC_FILES_H

#include "codec/codec.h"
#include "support/images.h"

/* Noise, gradients or flat patches, so that both literals and long matches get coded. */
memory_image *random_image(const image_info *info, random_state *r);

/* The format comes from the path. `facts` may be NULL. */
void write_image(const memory_image *image, const char *path, write_options options,
                 const slice_facts *facts);

image_source *open_image(const char *path);

/* NULL, with a proper refusal in `err`, if the file cannot be read. */
memory_image *try_to_read(const char *path, error *err);

void assert_reads_as(const char *path, const memory_image *expected);
void assert_file_refused(const char *path, const char *cause);

/* Cut short anywhere, the file is refused or has lost no pixel. Returns how many bytes it can
 * spare. */
size_t assert_cuts_are_noticed(const char *path);

/* The caller frees the data. */
blob read_bytes(const char *path);
void write_bytes(const char *path, const void *data, size_t size);

#endif
