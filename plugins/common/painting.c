#include "painting.h"

#include "integers.h"

imf_status check_paint_value(const imf_job *job, double value)
{
    const imf_image *in = job->in;
    const double least = in->type == IMF_F32 ? -IMF_FLOAT_MAX : (double)-zero_sample(in);
    const double most = in->type == IMF_F32 ? IMF_FLOAT_MAX : least + value_count(in->type) - 1;
    if (value < least || value > most)
        return imf_fail(job, IMF_ERR_USAGE, "value=%g, but the image holds only %g to %g", value,
                        least, most);
    return IMF_OK;
}

float sample_of_value(const imf_image *image, double value)
{
    return (float)(image->type == IMF_F32 ? value : trunc(value) + zero_sample(image));
}

/* Returns the part of `area` that lies in `dst`; all zero if there is none. */
static imf_rect part_inside(imf_buffer dst, imf_rect area)
{
    const int32_t left = imf_max(area.x, 0), top = imf_max(area.y, 0);
    const double right = fmin((double)area.x + area.width, dst.width);
    const double bottom = fmin((double)area.y + area.height, dst.height);
    if (right <= left || bottom <= top)
        return (imf_rect){0};
    return (imf_rect){left, top, (int32_t)right - left, (int32_t)bottom - top};
}

void paint(const imf_job *job, imf_buffer dst, imf_rect area, float sample)
{
    area = part_inside(dst, area);
    if (area.width > 0)
        imf_launch(job, "paint", imf_over_rect(area, dst.depth), dst, sample);
}

imf_rect place(const imf_job *job, imf_buffer dst, imf_buffer src, int32_t x, int32_t y)
{
    const imf_rect covered = part_inside(dst, (imf_rect){x, y, src.width, src.height});
    if (covered.width == 0)
        return covered;
    src = imf_crop(src, (imf_rect){covered.x - x, covered.y - y, covered.width, covered.height});
    imf_launch(job, "copy_rows", imf_over(src), src, imf_crop(dst, covered), 0, 1);
    return covered;
}

void place_on_canvas(const imf_job *job, imf_buffer dst, imf_buffer src, int32_t x, int32_t y,
                     float background)
{
    const imf_rect covered = place(job, dst, src, x, y);
    const int32_t right = covered.x + covered.width, bottom = covered.y + covered.height;
    paint(job, dst, (imf_rect){0, 0, dst.width, covered.y}, background);
    paint(job, dst, (imf_rect){0, covered.y, covered.x, covered.height}, background);
    paint(job, dst, (imf_rect){right, covered.y, dst.width, covered.height}, background);
    paint(job, dst, (imf_rect){0, bottom, dst.width, dst.height}, background);
}
