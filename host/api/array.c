#include "api/array.h"

#include "api/entry.h"
#include "api/result_array.h"

#include <math.h>
#include <string.h>

typedef struct element_type {
    int size;
    imf_type sample;
    int32_t element;
} element_type;

static const element_type ELEMENT_TYPES[] = {
    [IMGFILTER_UINT8] = {1, IMF_U8, ELEMENT_SAME},
    [IMGFILTER_UINT16] = {2, IMF_U16, ELEMENT_SAME},
    [IMGFILTER_INT16] = {2, IMF_U16, ELEMENT_INT16},
    [IMGFILTER_FLOAT32] = {4, IMF_F32, ELEMENT_SAME},
    [IMGFILTER_BOOL] = {1, IMF_U8, ELEMENT_BOOL},
    [IMGFILTER_INT8] = {1, IMF_U16, ELEMENT_INT8},
    [IMGFILTER_FLOAT16] = {2, IMF_F32, ELEMENT_FLOAT16},
    [IMGFILTER_BFLOAT16] = {2, IMF_F32, ELEMENT_BFLOAT16},
    [IMGFILTER_INT32] = {4, IMF_F32, ELEMENT_INT32},
    [IMGFILTER_UINT32] = {4, IMF_F32, ELEMENT_UINT32},
    [IMGFILTER_INT64] = {8, IMF_F32, ELEMENT_INT64},
    [IMGFILTER_UINT64] = {8, IMF_F32, ELEMENT_UINT64},
};

static bool check_memory(const imgfilter_array *array, error *err)
{
    if (array->type == IMGFILTER_FLOAT64)
        return fail(err, IMF_ERR_USAGE,
                    "it holds float64, whose values would be rounded; convert it to float32");
    if (array->type < IMGFILTER_UINT8 || (size_t)array->type >= COUNT_OF(ELEMENT_TYPES))
        return fail(err, IMF_ERR_USAGE, "its type, %d, is not one of an image", array->type);
    if (array->device != IMF_DEVICE_CPU && array->device != IMF_DEVICE_CUDA)
        return fail(err, IMF_ERR_USAGE, "its device, %d, is neither the CPU nor CUDA",
                    array->device);
    if (array->device == IMF_DEVICE_CUDA && array->gpu < 0)
        return fail(err, IMF_ERR_USAGE, "there is no cuda:%d", array->gpu);
    if (!array->data)
        return fail(err, IMF_ERR_USAGE, "it has no data");
    if ((uintptr_t)array->data % (unsigned)ELEMENT_TYPES[array->type].size)
        return fail(err, IMF_ERR_USAGE,
                    "its elements are not aligned to their size; copy it first");
    return entry_check_flags(array->flags, IMGFILTER_IS_MASK, err);
}

static array_part part_of(const axes *a, const int64_t *strides, int size, void *data)
{
    array_part whole = {.address = (int64_t)(intptr_t)data,
                        .channels = (int32_t)axes_length(a, AXIS_C),
                        .depth = (int32_t)axes_length(a, AXIS_Z),
                        .step = 1};
    uint64_t dense = 1; /* wraps round only for an array that no memory holds */
    for (int i = a->count - 1; i >= 0; i--) {
        /* The stride of an axis with one element is never used, and libraries differ on it. */
        const uint64_t stride = strides && a->lengths[i] > 1 ? (uint64_t)strides[i] : dense;
        whole.strides[a->names[i]] = (int64_t)(stride * (unsigned)size);
        dense *= (uint64_t)a->lengths[i];
    }
    return whole;
}

array_part array_dense(const axes *a, const imf_image *shape, void *data)
{
    array_part whole = part_of(a, NULL, imf_type_size(shape->type), data);
    whole.element = image_is_signed(shape) ? ELEMENT_INT16 : ELEMENT_SAME;
    return whole;
}

bool array_has_layout(const array_part *array, const axes *a, const imf_buffer *planes)
{
    if (array->element != ELEMENT_SAME)
        return false;
    int64_t stride = imf_type_size(planes->type);
    for (int name = AXIS_X; name >= 0; name--) {
        const int64_t length = axes_length(a, name);
        if (length > 1 && array->strides[name] != stride)
            return false;
        if (name == AXIS_X)
            stride = planes->pitch;
        else if (__builtin_mul_overflow(stride, length, &stride))
            return false;
    }
    return true;
}

static image_info describe_pixels(const axes *a, const element_type *type, const image_info *like)
{
    const int64_t samples = axes_length(a, AXIS_S);
    const image_info plain = image_info_make(type->sample, (int32_t)axes_length(a, AXIS_X),
                                             (int32_t)axes_length(a, AXIS_Y), samples > 2 ? 3 : 1);
    imf_image shape = like ? like->shape : plain.shape;
    shape.type = plain.shape.type;
    shape.width = plain.shape.width;
    shape.height = plain.shape.height;
    shape.colors = plain.shape.colors;
    shape.channels = (int32_t)axes_length(a, AXIS_C);
    shape.depth = (int32_t)axes_length(a, AXIS_Z);
    shape.frames = (int32_t)axes_length(a, AXIS_T);
    shape.flags &= ~(uint32_t)(IMF_IMAGE_ALPHA | IMF_IMAGE_SIGNED);
    if (samples % 2 == 0)
        shape.flags |= IMF_IMAGE_ALPHA;
    if (type->element == ELEMENT_INT8 || type->element == ELEMENT_INT16)
        shape.flags |= IMF_IMAGE_SIGNED;
    if (!like)
        return (image_info){.shape = shape};

    const imf_image *old = &like->shape;
    const bool has_same_size = shape.width == old->width && shape.height == old->height;
    int32_t kind = has_same_size ? IMF_OUTPUT_UNCHANGED : IMF_OUTPUT_PICTURE;
    if (type->element == ELEMENT_BOOL || type->element >= ELEMENT_INT32)
        kind = IMF_OUTPUT_VALUES;
    image_info info = image_info_derive(like, &shape, kind);
    if (shape.type != old->type || image_is_signed(&shape) != image_is_signed(old) ||
        shape.channels != old->channels || kind == IMF_OUTPUT_VALUES)
        info.range = (display_range){0};
    if (!has_same_size)
        info.shape.origin_x = info.shape.origin_y = 0;
    return info;
}

static bool check_size(double size, const char *name, error *err)
{
    if (size >= 0 && isfinite(size))
        return true;
    return fail(err, IMF_ERR_USAGE, "its %s is %g, and must be a positive number", name, size);
}

/* `shape` starts with the calibration of the array that this one is like, if any. */
static bool calibrate(imf_image *shape, const imgfilter_array *array, error *err)
{
    if (!check_size(array->pixel_width, "pixel width", err) ||
        !check_size(array->pixel_height, "pixel height", err) ||
        !check_size(array->pixel_depth, "pixel depth", err) ||
        !check_size(array->frame_interval, "frame interval", err))
        return false;
    const char *unit = array->unit && *array->unit ? array->unit : NULL;
    if (!unit && (array->pixel_width > 0 || array->pixel_height > 0))
        return fail(err, IMF_ERR_USAGE, "its pixel size needs a unit, such as 'um'");
    if (unit && array->pixel_width == 0)
        return fail(err, IMF_ERR_USAGE, "it has the unit '%s', but no pixel size", unit);

    if (!unit || !shape->unit || strcmp(unit, shape->unit) != 0) {
        shape->y_unit = unit;
        shape->z_unit = NULL;
    }
    shape->unit = unit;
    if (unit && array->y_unit)
        shape->y_unit = array->y_unit;
    if (array->z_unit)
        shape->z_unit = array->z_unit;
    shape->pixel_width = unit ? array->pixel_width : 1;
    shape->pixel_height = array->pixel_height > 0 ? array->pixel_height : shape->pixel_width;
    shape->pixel_depth = array->pixel_depth;
    shape->frame_interval = array->frame_interval;
    shape->time_unit = array->time_unit;
    return true;
}

bool array_check(checked_array *out, const imgfilter_array *given, arena *memory, error *err)
{
    imgfilter_array array;
    if (!entry_copy_struct(&array, sizeof array, given, "imgfilter_array", err) ||
        !axes_parse(&out->axes, &array, err) || !check_memory(&array, err))
        return false;
    const element_type *type = &ELEMENT_TYPES[array.type];
    out->device = array.device;
    out->gpu = array.gpu;
    out->whole = part_of(&out->axes, array.strides, type->size, array.data);
    out->whole.element = type->element;
    out->info =
        describe_pixels(&out->axes, type, array.like ? result_array_info(array.like) : NULL);
    if (type->element == ELEMENT_BOOL || type->element >= ELEMENT_INT32)
        out->info.is_mask_or_values = out->info.shape.colors == 1;
    if (!calibrate(&out->info.shape, &array, err))
        return false;
    return image_info_own(&out->info, memory, err);
}
