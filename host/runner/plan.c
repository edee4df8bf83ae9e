/* Sets a chain up from an image's header: each step's output, and its device. */
#include "runner/step.h"

#include "base/log.h"
#include "base/parallel.h"
#include "plugin/params.h"

#include <stdlib.h>

bool step_fail(const pipeline *p, const step *s, error *err)
{
    return fail_within(err, "%s: %s", input_source(p->request.input)->name, s->filter->abi.name);
}

/* The accepted type that loses least: the same colours if possible, then the nearest depth. */
static uint32_t nearest_type(uint32_t accepts, const imf_image *shape)
{
    imf_image candidate = *shape;
    for (int colors = 0; colors < 2; colors++, candidate.colors = 4 - candidate.colors) {
        for (candidate.type = shape->type; candidate.type <= IMF_F32; candidate.type++)
            if (accepts & image_type_bit(&candidate))
                return image_type_bit(&candidate);
        for (candidate.type = shape->type; candidate.type >= IMF_U8; candidate.type--)
            if (accepts & image_type_bit(&candidate))
                return image_type_bit(&candidate);
    }
    return IMF_MASK;
}

static bool check_accepts(const filter *f, const imf_image *shape, error *err)
{
    const uint32_t accepts = f->abi.accepts, type = image_type_bit(shape);
    if ((accepts & type) || ((accepts & IMF_MASK) && type == IMF_GRAY8))
        return true;

    const uint32_t nearest = nearest_type(accepts, shape);
    if (nearest == IMF_MASK)
        return fail(err, IMF_ERR_USAGE, "it takes a mask, not %s; add '%sthreshold' before it",
                    image_type_name(type), shape->colors == 1 ? "" : "convert type=gray8 + ");
    return fail(err, IMF_ERR_USAGE, "it takes %s, not %s; add 'convert type=%s' before it",
                filter_accepted_names(f).text, image_type_name(type), image_type_name(nearest));
}

static bool check_partner(const image_source *partner, const imf_image *shape, error *err)
{
    const imf_image *other = &partner->info.shape;
    if (other->width != shape->width || other->height != shape->height)
        return fail(err, IMF_ERR_USAGE, "%s is %d x %d, but the image at this step is %d x %d",
                    partner->name, other->width, other->height, shape->width, shape->height);
    if (imf_slice_count(other) != 1 && imf_slice_count(other) != imf_slice_count(shape))
        return fail(err, IMF_ERR_USAGE, "%s has %d slices, but the image at this step has %d",
                    partner->name, imf_slice_count(other), imf_slice_count(shape));
    return true;
}

static bool bind_images(const pipeline_request *r, const chain_step *typed, const imf_image *shape,
                        void *params, error *err)
{
    const imf_filter *f = &typed->filter->abi;
    for (uint32_t i = 0; i < f->param_count; i++) {
        const imf_param *param = &f->params[i];
        const char *path = typed->given[i];
        if (param->kind != IMF_PARAM_IMAGE || !path)
            continue;
        const image_source *partner = input_source(
            chain_names_input(path) ? r->input : named_images_by_path(r->images, path));
        if (!(param->flags & IMF_ANY_SIZE) && !check_partner(partner, shape, err))
            return fail_within(err, "%s=", param->name);
        param_set_pointer(param, params, &partner->info.shape);
    }
    return true;
}

static bool same_size(const imf_image *a, const imf_image *b)
{
    return a->width == b->width && a->height == b->height;
}

static bool same_pixels(const imf_image *a, const imf_image *b)
{
    return same_size(a, b) && a->type == b->type && a->colors == b->colors;
}

/* What is wrong with a filter's plan, or NULL. */
static const char *plan_fault(const step *s)
{
    const imf_plan *plan = &s->plan;
    const imf_image *in = &s->in->shape, *out = &s->out.shape;
    const double slices = (double)out->channels * out->depth * out->frames;
    if ((uint32_t)plan->output > IMF_OUTPUT_MASK ||
        (uint32_t)plan->layout > IMF_LAYOUT_INTERLEAVED ||
        (uint32_t)plan->alpha > IMF_ALPHA_WRITTEN || (uint32_t)plan->selection > IMF_SELECTION_ENDS)
        return "a value that the ABI does not have";
    if (out->type < IMF_U8 || out->type > IMF_F32 || (out->colors != 1 && out->colors != 3))
        return "an output that is not u8, u16 or f32, in 1 or 3 colours";
    if (out->width < 1 || out->height < 1 || out->channels < 1 || out->depth < 1 ||
        out->frames < 1 || slices > INT32_MAX)
        return "an empty output";
    if (!plan->whole_stack && slices != imf_slice_count(in))
        return "another number of slices, without whole_stack";
    if (plan->output == IMF_OUTPUT_UNCHANGED && (plan->whole_stack || !same_pixels(in, out)))
        return "an unchanged output that differs from the input";
    if (plan->output != IMF_OUTPUT_UNCHANGED && !s->filter->abi.run)
        return "an output, and the filter has no run()";
    if (plan->output == IMF_OUTPUT_MASK && image_type_bit(out) != IMF_GRAY8)
        return "a mask that is not gray8";
    return NULL;
}

/* Takes from the output what cannot come through the step. */
static void settle_output(step *s)
{
    imf_plan *plan = &s->plan;
    const imf_image *in = &s->in->shape;
    imf_image out = s->out.shape;
    if (plan->output == IMF_OUTPUT_VALUES || plan->output == IMF_OUTPUT_MASK)
        out.flags &= ~(uint32_t)(IMF_IMAGE_ALPHA | IMF_IMAGE_SIGNED);
    if (out.type != IMF_U16)
        out.flags &= ~(uint32_t)IMF_IMAGE_SIGNED;

    const bool writes_alpha =
        plan->alpha == IMF_ALPHA_WRITTEN && plan->output != IMF_OUTPUT_UNCHANGED;
    const bool alpha_can_pass = image_has_alpha(in) && same_size(in, &out) && !plan->whole_stack;
    if (image_has_alpha(&out) && !writes_alpha && !alpha_can_pass) {
        log_line(LOG_NOTICE, "%s drops the alpha channel", s->filter->abi.name);
        out.flags &= ~(uint32_t)IMF_IMAGE_ALPHA;
    }

    if (!same_size(in, &out))
        plan->selection = IMF_SELECTION_ENDS;
    else if (plan->selection != IMF_SELECTION_ENDS &&
             (!same_pixels(in, &out) || plan->whole_stack || plan->output == IMF_OUTPUT_UNCHANGED))
        plan->selection = IMF_SELECTION_IGNORED;

    s->out = image_info_derive(s->in, &out, plan->output);
}

static double sample_count(const imf_image *shape)
{
    return (double)shape->width * shape->height * shape->colors;
}

static bool call_setup(pipeline *p, step *s, const void *params, error *err)
{
    const imf_filter *f = &s->filter->abi;
    const imf_image *in = &s->in->shape;
    s->out = *s->in;
    s->plan =
        (imf_plan){.struct_size = sizeof(imf_plan), .out = &s->out.shape, .work = sample_count(in)};

    job_init(&s->setup, f, params, &p->request.lane->engine->cpu->memory);
    imf_job *abi = &s->setup.abi;
    abi->state = arena_alloc(&p->memory, 1, f->state_size);
    abi->threads = parallel_threads();
    abi->in = in;
    abi->out = &s->out.shape;
    abi->chain_input = &input_source(p->request.input)->info.shape;
    abi->has_selection = s->selection != NULL;
    abi->selection = s->selection ? s->selection->bounds : (imf_rect){0, 0, in->width, in->height};
    if (!abi->state)
        return fail_memory(err);
    job_call_setup(&s->setup, &s->plan);
    return job_ok(&s->setup) || job_finish(&s->setup, err);
}

static bool plan_step(pipeline *p, int index, error *err)
{
    const pipeline_request *r = &p->request;
    const chain_step *typed = &r->chain->steps[index];
    step *s = &p->steps[index];
    s->filter = typed->filter;
    s->in = index ? &s[-1].out : &input_source(r->input)->info;
    s->selection = !index                                       ? r->selection
                   : s[-1].plan.selection == IMF_SELECTION_ENDS ? NULL
                                                                : s[-1].selection;

    void *params = chain_step_params(r->chain, index, r->swept_value, &p->memory);
    if (!params)
        return fail_memory(err);
    if (!check_accepts(s->filter, &s->in->shape, err) ||
        !bind_images(r, typed, &s->in->shape, params, err) || !call_setup(p, s, params, err))
        return false;
    if (plan_fault(s))
        return fail(err, IMF_ERR_FILTER, "its setup() planned %s", plan_fault(s));

    settle_output(s);
    s->outcome.slices = imf_slice_count(&s->out.shape);
    const int64_t pixel_count = (int64_t)s->out.shape.width * s->out.shape.height;
    return pixel_count <= r->max_pixels ||
           fail(err, IMF_ERR_USAGE,
                "its output, %d x %d, would have more pixels than --max-pixels allows",
                s->out.shape.width, s->out.shape.height);
}

static double image_bytes(const imf_image *shape)
{
    return sample_count(shape) * imf_slice_count(shape) * imf_type_size(shape->type);
}

static bool can_use_gpu(const step *s)
{
    return s->filter->abi.run && s->filter->plugin->program.module_count > 0;
}

/* One choice serves the whole chain, so that its images cross the bus once each way. */
static void choose_devices(pipeline *p)
{
    const sweep *swept = &p->request.chain->sweep;
    const double passes = (double)swept->last - swept->first + 1;
    double work = 0;
    bool needs_gpu = false;
    for (const step *s = p->steps; s < p->steps + p->step_count; s++) {
        work += can_use_gpu(s) ? s->plan.work * s->outcome.slices * passes : 0;
        needs_gpu = needs_gpu || step_needs_gpu(s);
    }

    engine *e = p->request.lane->engine;
    const double bytes =
        image_bytes(&p->steps[0].in->shape) + passes * image_bytes(&pipeline_output(p)->shape);
    const bool use_gpu =
        (needs_gpu && e->options.device != DEVICE_CPU) || engine_favours_gpu(e, work, bytes);
    for (step *s = p->steps; s < p->steps + p->step_count; s++) {
        s->wants_gpu =
            use_gpu && (can_use_gpu(s) || step_needs_gpu(s) || e->options.device == DEVICE_CUDA);
        if (!s->wants_gpu && e->options.device != DEVICE_CPU && s->filter->abi.run)
            s->outcome.why_cpu = can_use_gpu(s) ? "a GPU would not be faster for this job"
                                                : "the plugin has no GPU code";
        if (s->wants_gpu)
            engine_start_gpu(e);
    }
}

pipeline *pipeline_plan(const pipeline_request *request, error *err)
{
    const int count = request->chain->step_count;
    pipeline *p = calloc(1, sizeof *p + (size_t)count * sizeof(step));
    if (!p) {
        (void)fail_memory(err);
        return NULL;
    }
    p->request = *request;
    p->step_count = count;
    for (int i = 0; i < count; i++) {
        if (!plan_step(p, i, err)) {
            step_fail(p, &p->steps[i], err);
            pipeline_free(p);
            return NULL;
        }
    }
    choose_devices(p);
    return p;
}

void pipeline_free(pipeline *p)
{
    if (!p)
        return;
    for (int i = 0; i < p->step_count; i++)
        job_memory_release_all(&p->steps[i].setup.held);
    arena_free(&p->memory);
    free(p);
}

const image_info *pipeline_output(const pipeline *p)
{
    return &p->steps[p->step_count - 1].out;
}
