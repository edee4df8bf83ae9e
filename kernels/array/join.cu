/* A warp joins a piece of one row in shared memory, so that both its loads and its stores are whole
 * chunks side by side. It goes from the last row to the first, for the reason that rows.c gives. */
#include "array/join.h"

IMF_FN void join_chunks(uint4 *to, uint4 red, uint4 green, uint4 blue)
{
    const uint32_t r[] = {red.x, red.y, red.z, red.w}, g[] = {green.x, green.y, green.z, green.w},
                   b[] = {blue.x, blue.y, blue.z, blue.w};
    uint32_t words[12];
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        words[3 * i] = __byte_perm(__byte_perm(r[i], g[i], 0x1040), b[i], 0x3410);
        words[3 * i + 1] = __byte_perm(__byte_perm(r[i], g[i], 0x6205), b[i], 0x3250);
        words[3 * i + 2] = __byte_perm(__byte_perm(r[i], g[i], 0x0730), b[i], 0x7216);
    }
    IMF_UNROLL
    for (int i = 0; i < 3; i++)
        to[i] = make_uint4(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
}

/* The chunk that begins `offset` bytes into an aligned one. It may read a word past its end. */
IMF_FN uint4 chunk_at(const uint4 *aligned, int offset)
{
    if (offset == 0)
        return *aligned;
    const uint32_t *w = (const uint32_t *)aligned + offset / 4;
    const int bits = offset % 4 * 8;
    return make_uint4(__funnelshift_r(w[0], w[1], bits), __funnelshift_r(w[1], w[2], bits),
                      __funnelshift_r(w[2], w[3], bits), __funnelshift_r(w[3], w[4], bits));
}

/* The bytes before the first aligned chunk of `to`, and after the last, go one by one. */
IMF_FN void store_piece(char *to, const uint4 *from, int bytes, int lane)
{
    const int head = imf_min((int)(-(uintptr_t)to % CHUNK_BYTES), bytes);
    const int chunks = (bytes - head) / CHUNK_BYTES, tail = head + chunks * CHUNK_BYTES;
    IMF_UNROLL
    for (int i = 0; i < 3; i++) {
        const int chunk = i * JOIN_LANES + lane;
        if (chunk < chunks)
            ((uint4 *)(to + head))[chunk] = chunk_at(from + chunk, head);
    }
    const int byte = lane < head ? lane : tail + lane - head;
    if (byte < bytes)
        to[byte] = ((const char *)from)[byte];
}

IMF_TUNED_KERNEL(ARRAY_WRITE_RGB8)
{
    __shared__ uint4 pieces[JOIN_ROWS][3 * JOIN_LANES + 1];
    const int lane = threadIdx.x, x = tile.x0 + lane * CHUNK_BYTES;
    const int y = src.height - 1 - (tile.y0 + (int)threadIdx.y), slice = src.depth / 3 - 1 - tile.z;
    if (y < 0)
        return;
    uint4 *piece = pieces[threadIdx.y];
    if (x < tile.x1) {
        const uint8_t *red = IMF_ROW(src, y, 3 * slice) + x;
        join_chunks(piece + 3 * lane, __ldg((const uint4 *)red),
                    __ldg((const uint4 *)(red + src.stride)),
                    __ldg((const uint4 *)(red + 2 * src.stride)));
    }
    __syncwarp();
    store_piece(array_pixel(&to, tile.x0, y, slice), piece, 3 * (tile.x1 - tile.x0), lane);
}
