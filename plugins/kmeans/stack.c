#include "stack.h"

#include "kmeans/random.h"

/* The layers hold about this many pixels, or one slice if that is more. */
enum { MOST_PIXELS = 1 << 24 };

enum { COLORS_SLOT, COUNTED_SLOT };

layering plan_layers(const imf_job *job, const model *m, int32_t seed)
{
    layering plan = {.area = job->selection,
                     .stride = job->selection.height,
                     .slices = imf_slice_count(job->in),
                     .seed = random_at((uint64_t)seed, 2)};
    /* A power of two lets the kernels find a row's position by clearing bits. */
    if (m->distance_weight > 0 && plan.area.height < MOST_PIXELS)
        for (plan.stride = PATCH_SIDE; plan.stride < plan.area.height;)
            plan.stride *= 2;
    const int64_t padded_width =
        (int64_t)divide_up(plan.area.width, IMF_ROW_ALIGNMENT) * IMF_ROW_ALIGNMENT;
    plan.layers = imf_clamp((int)(MOST_PIXELS / padded_width / plan.stride), 1, plan.slices);
    return plan;
}

pixel_source add_to_layers(const imf_job *job, const layering *plan)
{
    const imf_buffer src = job->src;
    const int width = plan->area.width;
    const int height = (plan->layers - 1) * plan->stride + plan->area.height;
    const pixel_source all = {
        .colors = imf_alloc_lasting(job, COLORS_SLOT, src.type, width, height, src.depth),
        .mask = imf_alloc_lasting(job, COUNTED_SLOT, IMF_U8, width, height, 1),
        .area = {0, 0, width, height},
        .layer_stride = plan->layers > 1 ? plan->stride : 0,
    };
    const int has_alpha = job->src_alpha.data != NULL;
    const int has_selection = job->selection_mask.data != NULL;

    /* The slice lies in the stretch of one layer, or of two. */
    const int64_t start = (int64_t)job->slice * plan->layers;
    const int last = (int)((start + plan->layers - 1) / plan->slices);
    for (int layer = (int)(start / plan->slices); layer <= last; layer++)
        imf_launch(job, "kmeans_fill_layer", imf_over_rect(plan->area, 1), src,
                   has_alpha ? job->src_alpha : src, has_alpha,
                   has_selection ? job->selection_mask : as_bytes(src), has_selection, *plan,
                   job->slice, layer, all.colors, all.mask);
    return all;
}

void save_fit(const fit *f, const layering *plan, model *m)
{
    const float origin[AXES] = {[AXIS_X] = (float)plan->area.x, [AXIS_Y] = (float)plan->area.y};
    for (const cluster *c = f->clusters; c < f->clusters + f->k; c++) {
        if (c->number == 0)
            continue;
        for (int axis = 0; axis < AXES; axis++)
            m->centers[c->number - 1][axis] =
                model_coordinate(f->points, axis, c->center[axis] + origin[axis]);
        memcpy(m->colors[c->number - 1], c->mean, sizeof *m->colors);
    }
    m->k = f->numbered;
    m->saved = m->has_colors = true;
}
