/* Makes libjpeg silent, and has its failures return to the caller. */
#ifndef CODEC_JPEG_ERRORS_H
#define CODEC_JPEG_ERRORS_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

typedef struct jpeg_errors {
    struct jpeg_error_mgr manager; /* its msg_code tells what went wrong */
    jmp_buf escape;
} jpeg_errors;

/* Warnings of lost pixels, after which libjpeg would go on with made-up ones, are failures too. */
struct jpeg_error_mgr *jpeg_errors_init(jpeg_errors *errors);

#endif
