#include "codec/jpeg/scan_pieces.h"

#include "codec/jpeg/markers.h"

#include <string.h>

typedef struct unstuffing {
    uint8_t *to;
    const uint8_t *from, *end;
} unstuffing;

/* Moves data down as far as the next marker, and returns that; or 0 if there is none. */
static int unstuff_interval(unstuffing *u)
{
    for (;;) {
        const uint8_t *prefix = memchr(u->from, MARKER_PREFIX, (size_t)(u->end - u->from));
        if (!prefix || prefix + 1 == u->end)
            return 0;
        const bool is_data = prefix[1] == 0;
        const size_t length = (size_t)(prefix - u->from) + is_data;
        memmove(u->to, u->from, length);
        u->to += length;
        u->from = prefix + (is_data ? 2 : 1);
        if (!is_data)
            break;
    }
    /* Any number of prefixes may stand before a marker. */
    while (u->from < u->end && *u->from == MARKER_PREFIX)
        u->from++;
    return u->from < u->end ? *u->from++ : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the bytes are written through `u` */
int32_t scan_cut(uint8_t *bytes, int64_t size, uint32_t intervals, scan_piece *pieces)
{
    unstuffing u = {.to = bytes, .from = bytes, .end = bytes + size};
    int32_t count = 0;
    for (uint32_t interval = 0; interval < intervals; interval++) {
        const int expected = interval + 1 == intervals
                                 ? MARKER_END_OF_IMAGE
                                 : MARKER_FIRST_RESTART + (int)(interval % RESTART_MARKERS);
        const int64_t start = u.to - bytes;
        if (unstuff_interval(&u) != expected || u.to - bytes == start)
            return 0;
        for (int64_t at = start; at < u.to - bytes; at += PIECE_BYTES)
            pieces[count++] = (scan_piece){(uint32_t)at * 8, interval};
    }
    pieces[count] = (scan_piece){(uint32_t)(u.to - bytes) * 8, intervals};
    return count;
}
