/* A thread blurs a run of two columns in its registers. The block's runs lie end to end, so the
 * cache serves their margins. */
#include "gaussian_columns.h"
#include "gaussian_line_gpu.h"

/* Two columns that have samples from offset `first` to before `end`, and are 0 outside. */
struct global_columns {
    const char *start;
    int64_t pitch;
    imf_type type;
    int first, end;

    __device__ __forceinline__ void fetch(float *to, int base, int offset) const
    {
        const bool inside = offset < 0 ? base + offset >= first : base + offset < end;
        const char *pair = start + (base + offset) * pitch;
        if (type == IMF_F32) {
            const float2 both = inside ? __ldg((const float2 *)pair) : float2{};
            to[0] = both.x;
            to[1] = both.y;
            return;
        }
        uint32_t word = 0;
        if (inside)
            word = type == IMF_U8 ? __ldg((const uint16_t *)pair) : __ldg((const uint32_t *)pair);
        to[0] = part_as_float(word, 0, imf_type_size(type));
        to[1] = part_as_float(word, imf_type_size(type), imf_type_size(type));
    }
    __device__ __forceinline__ float at(int offset, int lane) const
    {
        float pair[2];
        fetch(pair, 0, offset);
        return pair[lane];
    }
};

IMF_TUNED_KERNEL(GAUSSIAN_COLUMNS)
{
    const int x = tile.x0 + 2 * threadIdx.x, y = tile.y0 + COLUMN_RUN * threadIdx.y;
    if (x >= tile.x1 || y >= tile.y1)
        return;
    const int src_y = lines.dst_start + y - lines.src_start;
    const global_columns columns = {(const char *)IMF_ROW(src, src_y, tile.z) +
                                        (int64_t)x * imf_type_size(src.type),
                                    src.pitch, src.type, -src_y, src.height - src_y};
    float sums[COLUMN_RUN][2];
    blur_run(sums, columns, taps, lines.dst_start + y, lines.length);
    if (src.type == IMF_U8 && truncates) {
        IMF_UNROLL
        for (int i = 0; i < 2 * COLUMN_RUN; i++)
            sums[i / 2][i % 2] = floorf(sums[i / 2][i % 2]);
    }
    store_column_run(sums, src, dst, x, y, tile.z, 1, tile.y0, tile.y1, GAUSSIAN_ONLY_BLUR);
}
