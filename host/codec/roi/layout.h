/* The layout of ImageJ's .roi file. Its numbers are big-endian. */
#ifndef CODEC_ROI_LAYOUT_H
#define CODEC_ROI_LAYOUT_H

#define ROI_MAGIC "Iout"

/* Offsets in the header. */
enum {
    AT_VERSION = 4,
    AT_TYPE = 6,
    AT_TOP = 8,
    AT_LEFT = 10,
    AT_BOTTOM = 12,
    AT_RIGHT = 14,
    AT_COUNT = 16,
    AT_LONG_COUNT = 18, /* if the short one is 0 */
    AT_SUBPIXEL_BOX = 18,
    AT_PATH_LENGTH = 36,
    AT_SUBTYPE = 48,
    AT_FLAGS = 50,
    AT_CORNER_DIAMETER = 54,
    AT_POSITION = 56,
    AT_SECOND_HEADER = 60,
    ROI_HEADER_SIZE = 64,
};

/* Offsets in the second header, which is as long as the first. */
enum { AT_CHANNEL = 4, AT_PLANE = 8, AT_FRAME = 12, AT_NAME = 16, AT_NAME_LENGTH = 20 };

enum { TYPE_RECTANGLE = 1, TYPE_OVAL = 2, TYPE_FREEHAND = 7, TYPE_TRACED = 8 };
enum { FLAG_SPLINE = 1, FLAG_SUBPIXEL = 128 };
enum { SUBPIXEL_VERTICES_SINCE = 222, SUBPIXEL_BOX_SINCE = 223, ROI_VERSION = 228 };

/* The operations of a composite ROI's path. */
enum { PATH_MOVE = 0, PATH_LINE = 1, PATH_QUADRATIC = 2, PATH_CUBIC = 3, PATH_CLOSE = 4 };

/* A 16-bit coordinate is unsigned up to this, and negative above it. */
enum { GREATEST_SHORT_COORDINATE = 60535 };

#endif
