#include "api/result_array.h"

#include <stdlib.h>
#include <string.h>

static int32_t type_of(const imf_image *shape)
{
    if (shape->type == IMF_U16)
        return image_is_signed(shape) ? IMGFILTER_INT16 : IMGFILTER_UINT16;
    return shape->type == IMF_U8 ? IMGFILTER_UINT8 : IMGFILTER_FLOAT32;
}

static const char *unless_same(const char *unit, const char *main_unit)
{
    return unit && main_unit && strcmp(unit, main_unit) == 0 ? NULL : unit;
}

static void describe(result_array *r)
{
    const imf_image *shape = &r->info.shape;
    for (int i = 0; i < r->axes.count; i++)
        r->letters[i] = axis_letter(r->axes.names[i]);
    r->array = (imgfilter_array){.struct_size = sizeof r->array,
                                 .type = type_of(shape),
                                 .dimensions = r->axes.count,
                                 .shape = r->axes.lengths,
                                 .strides = r->strides,
                                 .axes = r->letters,
                                 .pixel_width = shape->unit ? shape->pixel_width : 0,
                                 .pixel_height = shape->unit ? shape->pixel_height : 0,
                                 .pixel_depth = shape->pixel_depth,
                                 .frame_interval = shape->frame_interval,
                                 .unit = shape->unit,
                                 .time_unit = shape->time_unit,
                                 .y_unit = unless_same(shape->y_unit, shape->unit),
                                 .z_unit = unless_same(shape->z_unit, shape->unit),
                                 .like = &r->array};
}

result_array *result_array_new(const image_info *info, const axes *input,
                               imgfilter_context *context, workspace *w, error *err)
{
    result_array *r = malloc(sizeof *r);
    if (!r) {
        (void)fail_memory(err);
        return NULL;
    }
    *r = (result_array){.references = 1,
                        .info = *info,
                        .axes = axes_of_result(&info->shape, input),
                        .context = context_ref(context),
                        .workspace = w,
                        .generation = process_generation()};
    if (!image_info_own(&r->info, &r->memory, err)) {
        imgfilter_array_unref(&r->array);
        return NULL;
    }
    describe(r);
    return r;
}

void result_array_set_pixels(result_array *r, block *pixels, const device *on,
                             const int64_t strides[AXIS_COUNT])
{
    r->pixels = pixels;
    r->array.data = pixels->data;
    r->array.device = on->kind;
    r->array.gpu = on->gpu.index;
    for (int i = 0; i < r->axes.count; i++)
        r->strides[i] = strides[r->axes.names[i]] / imf_type_size(r->info.shape.type);
}

/* As a file holds them: the first channel's, and for several channels a list of pairs. */
bool result_array_set_ranges(result_array *r, const display_range *ranges, error *err)
{
    const int32_t channels = r->info.shape.channels;
    r->info.range = ranges[0];
    r->info.attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){0};
    if (channels == 1 || !ranges[0].known)
        return true;

    const blob list = channel_ranges_pack(ranges, channels, &r->memory);
    const blob *kept = list.data ? arena_copy(&r->memory, &list, sizeof list) : NULL;
    if (!kept)
        return fail_memory(err);
    r->info.attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){kept, 1};
    return true;
}

const imgfilter_array *imgfilter_array_ref(const imgfilter_array *array)
{
    if (array)
        ((result_array *)array)->references++;
    return array;
}

void imgfilter_array_unref(const imgfilter_array *array)
{
    result_array *r = (result_array *)array;
    if (!r || --r->references > 0)
        return;
    if (r->pixels && r->generation == process_generation()) {
        entry e;
        entry_begin(&e, NULL, NULL);
        pool_give(r->pixels);
        workspace_trim(r->workspace, true);
        entry_end(&e);
    }
    imgfilter_context_free(r->context);
    arena_free(&r->memory);
    free(r);
}
