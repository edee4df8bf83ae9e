/* The disc is taken column by column from its sides inward, so that columns only grow. Each
 * thread grows a few, and reads its neighbours' from shared memory at each offset. */
#include "min_max.h"

/* A value for each of four rows; or, with integer samples, of eight: row i + 4 is in the high
 * half of word i. */
struct __align__(16) row_words
{
    uint32_t word[4];
};
static_assert(sizeof(row_words) == MIN_MAX_COLUMN_BYTES, "the plugin sizes shared memory by it");

template <bool GREATEST> struct extreme_finder {
    enum { THREADS = 128, OWN = MIN_MAX_TILE_WIDTH / THREADS };

    imf_src src;
    int left, top, z;

    __device__ bool packed() const
    {
        return src.type != IMF_F32;
    }

    __device__ int rows() const
    {
        return packed() ? 8 : 4;
    }

    __device__ uint32_t empty() const
    {
        return packed() ? (GREATEST ? 0 : ~0u)
                        : __float_as_uint(GREATEST ? -IMF_FLOAT_MAX : IMF_FLOAT_MAX);
    }

    __device__ uint32_t best(uint32_t a, uint32_t b) const
    {
        if (packed())
            return GREATEST ? __vmaxu2(a, b) : __vminu2(a, b);
        const float x = __uint_as_float(a), y = __uint_as_float(b);
        return __float_as_uint(GREATEST ? fmaxf(x, y) : fminf(x, y));
    }

    __device__ uint32_t sample(int column, int row) const
    {
        return imf_get_raw(src, column_inside(src, left + column), row_inside(src, top + row), z);
    }

    __device__ row_words start(int column) const
    {
        row_words v;
        IMF_UNROLL
        for (int i = 0; i < 4; i++)
            v.word[i] = sample(column, i) + (packed() ? sample(column, i + 4) << 16 : 0);
        return v;
    }

    /* Each row takes in its neighbours' columns, which makes its own `dy` high to either side. */
    __device__ row_words grow(row_words v, int column, int dy) const
    {
        const uint32_t above = sample(column, -dy), below = sample(column, rows() - 1 + dy);
        const uint32_t before = packed() ? __byte_perm(above, v.word[3], 0x5410) : above;
        const uint32_t after = packed() ? __byte_perm(v.word[0], below, 0x5432) : below;
        const uint32_t upper = best(v.word[0], v.word[1]), lower = best(v.word[2], v.word[3]);
        return {{best(before, upper), best(upper, v.word[2]), best(v.word[1], lower),
                 best(lower, after)}};
    }

    __device__ row_words join(row_words found, row_words a, row_words b) const
    {
        IMF_UNROLL
        for (int i = 0; i < 4; i++)
            found.word[i] = best(best(found.word[i], a.word[i]), b.word[i]);
        return found;
    }

    __device__ int own_column(int i) const
    {
        return threadIdx.x + i * THREADS;
    }

    /* Columns beside the tile, nearest first. */
    __device__ int side_column(int i) const
    {
        return i % 2 ? MIN_MAX_TILE_WIDTH + i / 2 : -1 - i / 2;
    }

    __device__ void find(row_words *found, row_words *columns, disc window) const
    {
        row_words own[OWN];
        IMF_UNROLL
        for (int i = 0; i < OWN; i++) {
            own[i] = start(own_column(i));
            found[i] = {{empty(), empty(), empty(), empty()}};
        }
        for (int i = threadIdx.x; i < 2 * window.reach; i += THREADS)
            columns[side_column(i)] = start(side_column(i));

        for (int dx = window.reach, dy = 1; dx >= 0;) {
            for (; disc_holds(window, dx, dy); dy++) {
                IMF_UNROLL
                for (int i = 0; i < OWN; i++)
                    own[i] = grow(own[i], own_column(i), dy);
#pragma unroll 1
                for (int i = threadIdx.x; i < 2 * dx; i += THREADS)
                    columns[side_column(i)] = grow(columns[side_column(i)], side_column(i), dy);
            }
            IMF_UNROLL
            for (int i = 0; i < OWN; i++)
                columns[own_column(i)] = own[i];
            __syncthreads();
            for (; dx >= 0 && !disc_holds(window, dx, dy); dx--) {
                IMF_UNROLL
                for (int i = 0; i < OWN; i++)
                    found[i] =
                        join(found[i], columns[own_column(i) - dx], columns[own_column(i) + dx]);
            }
            __syncthreads();
        }
    }

    __device__ uint32_t result(row_words v, int row) const
    {
        return packed() ? v.word[row % 4] >> (row / 4 * 16)
                        : __float_as_uint(without_negative_zero(__uint_as_float(v.word[row])));
    }

    __device__ __forceinline__ void filter(imf_dst dst, imf_tile tile, disc window)
    {
        for (; top < tile.y1; top += rows()) {
            row_words found[OWN];
            find(found, (row_words *)tile.scratch + window.reach, window);
            IMF_UNROLL
            for (int row = 0; row < 8; row++) {
                if (row >= rows() || top + row >= tile.y1)
                    break;
                IMF_UNROLL
                for (int i = 0; i < OWN; i++)
                    if (left + own_column(i) < tile.x1)
                        imf_put_raw(dst, left + own_column(i), top + row, z, result(found[i], row));
            }
        }
    }
};

IMF_TUNED_KERNEL(DISC_MIN_MAX)
{
    if (greatest)
        extreme_finder<true>{src, tile.x0, tile.y0, tile.z}.filter(dst, tile, window);
    else
        extreme_finder<false>{src, tile.x0, tile.y0, tile.z}.filter(dst, tile, window);
}
