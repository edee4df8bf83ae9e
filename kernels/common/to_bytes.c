/* Samples of any type to 8 bits, along the line that scaling_to_bytes gives. */
#include "map.h"

MAP_KERNEL(to_bytes, (imf_src, src), (imf_dst_u8, dst), (scaling, line))
{
    MAP_TO(IMF_U8, dst, scaled(sample_double(src.type, in[0]), line), src);
}
