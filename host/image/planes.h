/* The geometry of an imf_buffer, and copies between those in host memory. */
#ifndef IMAGE_PLANES_H
#define IMAGE_PLANES_H

#include <imgfilter/plugin.h>

/* Planes with aligned rows, or with no padding at all. The caller supplies `data`. */
imf_buffer planes_layout(imf_type type, int32_t width, int32_t height, int32_t depth);
imf_buffer planes_dense_layout(imf_type type, int32_t width, int32_t height, int32_t depth);

/* The size and type of `like`, lying densely at `data`. */
imf_buffer planes_dense_at(const imf_buffer *like, const void *data);

static inline int64_t planes_row_bytes(const imf_buffer *planes)
{
    return (int64_t)planes->width * imf_type_size(planes->type);
}

/* What a layout needs, padding included; SIZE_MAX if that overflows. */
size_t planes_bytes(const imf_buffer *planes);

/* Both have one size and type. Large copies use every thread. */
void planes_copy(const imf_buffer *to, const imf_buffer *from);
void planes_fill(const imf_buffer *planes, uint8_t byte);

#endif
