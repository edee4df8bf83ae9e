#include "graph/resources.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "graph/reads.h"

#include <math.h>

/* The samples in a group of slices: enough to fill the cores or the GPU, and little memory. */
static const double CPU_GROUP_SAMPLES = 4 << 20, GPU_GROUP_SAMPLES = 32 << 20;
/* A core's share of a group, which with a filter's own buffers stays near its cache. */
static const double CORE_GROUP_SAMPLES = 512 << 10;
enum { MAX_GROUP_SLICES = 1024 };

/* The output of one call of a filter that streams through a volume. A file's parts also pass
 * through the host, where they wait to be written. */
static const double CPU_PART_BYTES = 16 << 20, GPU_PART_BYTES = 512 << 20;
static const double GPU_FILE_PART_BYTES = 64 << 20;

/* What a sample may take, with a filter's own buffers, of a limit on the GPU's memory. */
static const double LIMITED_BYTES_PER_SAMPLE = 256;

static const double DEFAULT_CACHE_BYTES = 64 << 20;

/* A step's cache takes no more of a cgroup's memory limit than this. */
static const double CACHE_SHARE_OF_LIMIT = 0.125;

static double cache_bytes(const run *r)
{
    const size_t limit = r->queues->devices->cpu->memory.limit;
    if (r->options.cache_bytes > 0)
        return r->options.cache_bytes;
    if (limit)
        return fmin(DEFAULT_CACHE_BYTES, CACHE_SHARE_OF_LIMIT * (double)limit);
    return DEFAULT_CACHE_BYTES;
}

static double slice_samples(const imf_image *shape)
{
    return (double)shape->width * shape->height * shape->colors;
}

static double image_bytes(const node *n)
{
    return image_slice_bytes(&n->info.shape) * node_slices(n);
}

static bool can_use_gpu(const node *n)
{
    return node_runs_code(n) && n->filter->plugin->program.module_count > 0;
}

static void estimate_reading(const run *r, gpu_estimate *estimate)
{
    for (const node *n = r->last_node; n; n = n->earlier) {
        if (!n->reader)
            continue;
        const double gain = reader_gpu_gain(n->reader);
        estimate->work += gain;
        estimate->decodes |= gain > 0;
        if (gain == 0)
            estimate->bytes += image_bytes(n);
    }
}

static void estimate_writing(const run *r, gpu_estimate *estimate)
{
    const run_options *o = &r->options;
    for (int i = 0; o->sink_saving_ns && i < r->chain->step_count; i++) {
        const image_info *image = &r->step_nodes[i]->info;
        const double saving = o->sink_saving_ns(o->sink_context, i, image, &estimate->changes_file);
        estimate->work += r->chain->sweep.count * devices_codec_gain(saving);
    }
}

/* Estimates reading and writing alone. The work is 0 unless a codec gains by a GPU. */
static gpu_estimate estimate_files(const run *r, bool is_whole_plan)
{
    gpu_estimate estimate = {0};
    /* The plan that computes a selection lacks the later steps, and writes nothing. */
    if (is_whole_plan)
        estimate_writing(r, &estimate);
    if (estimate.work == 0)
        estimate.bytes = r->chain->sweep.count * image_bytes(r->last_node);
    estimate_reading(r, &estimate);
    return estimate;
}

/* One choice serves the whole graph, so that its images cross the bus once each way. */
static bool graph_wants_gpu(const run *r, gpu_estimate estimate)
{
    const device_choice choice = r->queues->choice;
    for (const node *n = r->last_node; n; n = n->earlier) {
        if (n->reader)
            continue;
        if (node_needs_gpu(n) && choice != DEVICE_CPU)
            return true;
        if (can_use_gpu(n))
            estimate.work += n->plan.work * node_slices(n) * r->chain->sweep.count;
    }
    return devices_favour_gpu(r->queues->devices, choice, &estimate);
}

static void choose_device(node *n, bool use_gpu)
{
    run *r = n->run;
    const device_choice choice = r->queues->choice;
    n->wants_gpu = use_gpu && (can_use_gpu(n) || node_needs_gpu(n) || choice == DEVICE_CUDA);
    r->wants_gpu |= n->wants_gpu;
    if (n->wants_gpu || !node_runs_code(n))
        return;
    r->is_all_on_gpu = false;
    if (choice != DEVICE_CPU)
        n->outcome.why_cpu = can_use_gpu(n) ? "a GPU would not be faster for this job"
                                            : "the plugin has no GPU code";
}

/* With no GPU after all, amounts that suit one would only fill the host's memory. Slices that
 * stream through a volume filter take the most, so there it is worth waiting to be sure. */
static bool is_sized_for_gpu(const run *r)
{
    devices *d = r->queues->devices;
    if (!r->wants_gpu || d->options.images_at_once > 1)
        return false;
    bool has_stack = false;
    for (const node *n = r->last_node; n; n = n->earlier) {
        if (n->plan.volume == IMF_VOLUME_PARTS)
            return devices_gpu(d, &(error){0}) != NULL;
        has_stack |= node_slices(n) > 1;
    }
    return !has_stack || devices_expect_gpu(d);
}

/* How much the run takes at once, given the amounts that suit the CPU and a GPU of its own. */
static double amount_for(const run *r, double on_cpu, double on_gpu)
{
    const device_options *options = &r->queues->devices->options;
    if (!r->is_sized_for_gpu)
        return on_cpu;
    if (options->gpu.memory_limit)
        return fmin(on_gpu, (double)options->gpu.memory_limit / LIMITED_BYTES_PER_SAMPLE);
    return on_gpu;
}

static int32_t limit_slices(const run *r, double slices)
{
    const int32_t most = r->options.most_slices_per_call;
    return (int32_t)(most ? fmin(slices, most) : slices);
}

static int32_t slices_that_fit(const run *r, double samples)
{
    double fitting = amount_for(r, CPU_GROUP_SAMPLES, GPU_GROUP_SAMPLES) / samples;
    if (!r->wants_gpu)
        fitting = fmin(fitting, parallel_threads() * ceil(CORE_GROUP_SAMPLES / samples));
    return limit_slices(r, fmax(1, fmin(fitting, MAX_GROUP_SLICES)));
}

/* The stacks decide, if there are any. Or a montage would keep apart the frames that it reads. */
static int32_t group_size(const run *r)
{
    double largest = 1, largest_in_stack = 0;
    for (const node *n = r->last_node; n; n = n->earlier) {
        const imf_image *shape = &n->info.shape;
        largest = fmax(largest, slice_samples(shape));
        if (node_slices(n) > shape->channels)
            largest_in_stack = fmax(largest_in_stack, slice_samples(shape));
    }
    return slices_that_fit(r, largest_in_stack > 0 ? largest_in_stack : largest);
}

static int32_t node_group_size(const node *n)
{
    double largest = slice_samples(&n->info.shape);
    for (const edge *e = n->edges; e && e < n->edges + n->edge_count; e++)
        largest = fmax(largest, slice_samples(e->shape));
    const int64_t most = smaller(n->run->group_size, slices_that_fit(n->run, largest));
    if (!n->plan.whole_stack || !node_joins_slices(n))
        return (int32_t)most;
    /* One call fetches all that its slices need. */
    return (int32_t)larger(1, most / larger(1, reads_of(n, n->edges, 0).count));
}

/* A part is no thinner than the filter's reach, or most of what it reads would be margin. */
static int32_t part_depth(const node *n)
{
    const int32_t depth = node_slices(n) / volume_count(node_input(n));
    if (n->plan.volume == IMF_VOLUME_WHOLE)
        return depth;
    const reader *input = &n->run->input.reader;
    const bool is_in_memory = input->keeps_all || frame_source_of(input->source);
    const double on_gpu = is_in_memory ? GPU_PART_BYTES : GPU_FILE_PART_BYTES;
    const double fitting =
        amount_for(n->run, CPU_PART_BYTES, on_gpu) / image_slice_bytes(&n->info.shape);
    return limit_slices(n->run, fmin(depth, fmax(fitting, fmax(n->plan.reach, 1))));
}

static bool add_cache(node *n, error *err)
{
    run *r = n->run;
    const size_t slices = (size_t)node_slices(n);
    n->states = arena_alloc(&r->plan_memory, slices, sizeof *n->states);
    n->ranges = arena_alloc(&r->plan_memory, (size_t)n->info.shape.channels, sizeof *n->ranges);
    /* One group may wait for a second reader while the next is made. */
    n->cache = (cache){.shape = &n->info.shape,
                       .slots = arena_alloc(&r->plan_memory, slices, sizeof(cache_slot)),
                       .window = 2 * (int64_t)r->group_size * node_split(n),
                       .host_bytes = cache_bytes(r),
                       .spill_folder = n->reader ? NULL : r->options.spill_folder};
    if (!n->states || !n->ranges || !n->cache.slots)
        return fail_memory(err);
    return true;
}

bool resources_assign(run *r, bool is_whole_plan, error *err)
{
    const gpu_estimate files = estimate_files(r, is_whole_plan);
    const bool use_gpu = graph_wants_gpu(r, files);
    r->codes_on_gpu = use_gpu && files.work > 0;
    r->wants_gpu = false;
    r->is_all_on_gpu = true;
    for (node *n = r->last_node; n; n = n->earlier)
        if (n->filter)
            choose_device(n, use_gpu);
    if (r->wants_gpu || r->codes_on_gpu)
        devices_start_gpu(r->queues->devices);

    r->is_sized_for_gpu = is_sized_for_gpu(r);
    r->group_size = group_size(r);
    for (node *n = r->last_node; n; n = n->earlier) {
        if (n->reader)
            n->reader->feeds_gpu = r->wants_gpu;
        n->group_size = node_group_size(n);
        if (n->plan.volume)
            n->part_depth = part_depth(n);
        if (!add_cache(n, err))
            return false;
    }
    return true;
}

static double node_peak_bytes(const node *n)
{
    const imf_image *out = &n->info.shape;
    const double group = (double)smaller(n->group_size, node_slices(n));
    if (n->reader)
        return group * image_slice_bytes(out);

    const imf_image *in = node_input(n);
    double in_slices = group, out_slices = group * node_split(n), copies = 1;
    if (n->plan.volume) {
        out_slices = (double)n->part_depth * out->channels;
        in_slices = volume_depth(in);
        if (n->plan.volume == IMF_VOLUME_PARTS)
            in_slices = fmin(in_slices, n->part_depth + 2.0 * n->plan.reach);
        copies = 2; /* the slices, and the buffer that joins them */
    }
    double bytes = in_slices * slice_samples(in) * n->plan.bytes_per_sample;
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++)
        bytes += copies * in_slices * image_slice_bytes(e->shape);
    return node_passes_frames(n) ? bytes : bytes + out_slices * image_slice_bytes(out);
}

double resources_peak_bytes(const run *r)
{
    double peak = 0;
    for (const node *n = r->last_node; n; n = n->earlier)
        peak = fmax(peak, node_peak_bytes(n));
    return peak;
}
