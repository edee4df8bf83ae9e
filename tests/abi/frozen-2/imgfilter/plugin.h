/* The plugin ABI. A plugin is a shared object that exports one symbol, made by IMF_PLUGIN, and
 * links against nothing of imgfilter's: all it needs arrives in an imf_job.
 *
 * Structs whose size is recorded grow only at their end, the rest never change, and zero means
 * the default. A plugin built against this header runs in every later imgfilter. */
#ifndef IMGFILTER_PLUGIN_H
#define IMGFILTER_PLUGIN_H

#include "image.h"
#include "module.h"
#include "params.h"
#include "roi.h"
#include "types.h"

#define IMF_ABI_VERSION 2

typedef int32_t imf_status;
enum {
    IMF_OK = 0,
    IMF_ERR_USAGE = 1,  /* the parameters, or this kind of image, cannot work */
    IMF_ERR_READ = 2,   /* an input is missing or damaged */
    IMF_ERR_WRITE = 3,  /* an output cannot be written */
    IMF_ERR_FILTER = 4, /* the filter or its plugin is at fault */
    IMF_ERR_DEVICE = 5, /* this device cannot do it; the host may try the CPU */
    IMF_ERR_MEMORY = 6, /* from a GPU, likewise */
    IMF_ERR_CANCELLED = 7,
};

/* What the filter's output is. */
enum {
    IMF_OUTPUT_PICTURE = 0,   /* keeps the input's alpha, colour profile and lookup table */
    IMF_OUTPUT_UNCHANGED = 1, /* the input itself; the job has no dst */
    IMF_OUTPUT_VALUES = 2,    /* labels, distances and the like, which keep none of those */
    IMF_OUTPUT_MASK = 3,      /* likewise, and gray8 holding only 0 and 255 */
};

/* How src and dst are laid out. */
enum {
    IMF_LAYOUT_PITCHED = 0,     /* a plane for each colour, rows aligned */
    IMF_LAYOUT_DENSE = 1,       /* no padding between rows or planes */
    IMF_LAYOUT_INTERLEAVED = 2, /* one dense plane, with a pixel's colours side by side */
};

enum {
    IMF_ALPHA_PASSES = 0,  /* around the filter; dropped if the size changes */
    IMF_ALPHA_READ = 1,    /* passes, and the job has src_alpha */
    IMF_ALPHA_WRITTEN = 2, /* the job has src_alpha and dst_alpha */
};

/* What the host does about a selection after run(). It does nothing if the output differs from
 * the input in type, colours or size; and a change of size ends the selection. */
enum {
    IMF_SELECTION_CONFINES = 0,   /* puts back every pixel outside it */
    IMF_SELECTION_SHAPE_ONLY = 1, /* puts back those inside its bounds but outside its shape */
    IMF_SELECTION_IGNORED = 2,
    IMF_SELECTION_ENDS = 3, /* ignored, and later steps have none */
};

/* The display range is the pair of values shown as black and white. An image has one for each
 * channel: the one that a file or a step set, or else the extremes of all the channel's slices. It
 * is carried from step to step, and measured only if some step reads it.
 *
 * The opening range is the same if one was set. Otherwise it is the extremes of the channel's first
 * slice alone, as when ImageJ opens a stack. It is for drawing a stack as ImageJ shows it. */
enum {
    IMF_RANGE_READ = 1 << 0,    /* the job has range_low and range_high */
    IMF_RANGE_RESET = 1 << 1,   /* it becomes the channel's extremes; 0 to 255 for 8 bits */
    IMF_RANGE_OPENING = 1 << 2, /* run() calls imf_opening_range. Since ABI 2. */
};

/* Promises that let the host do less work, or more of it at once. */
enum {
    /* run() changes nothing in `state`, so it may be called for several slices at once. A filter
     * with no state need not say so. */
    IMF_PLAN_REENTRANT = 1 << 0,
    /* run() treats every plane of src alike and by itself, whatever job->slice and src.depth are,
     * so it may be given the planes of many slices in one call, which share one selection,
     * unless it has a second image. It calls imf_begin_plane before a slice's rows and notes. */
    IMF_PLAN_PLANE_BY_PLANE = 1 << 1,
    /* Each output slice is the one slice that the filter's needs() names, in whichever of its
     * images. The host passes it on with no copy, and never calls run(). */
    IMF_PLAN_REARRANGES = 1 << 2,
    /* Most of `work` is arithmetic on doubles, at which many GPUs are slower than the CPU. */
    IMF_PLAN_DOUBLES = 1 << 3,
    /* run() and scan() may be given several slices in one call, which job->slices names. src and
     * dst hold their planes in turn, and so does what imf_fetch gives of an image parameter, unless
     * that has only one slice. They share one selection. A whole_stack filter takes what they need
     * with imf_fetch_needed. Rows and notes are as with IMF_PLAN_PLANE_BY_PLANE. */
    IMF_PLAN_JOINS_SLICES = 1 << 4,
    /* The output has N times the input's channels, and run() makes the N slices that come of src
     * together: dst has their planes in turn, and job->slice is the first. src is slice
     * job->slice / N of the input. Alpha is dropped, and the selection puts nothing back. With
     * IMF_PLAN_PLANE_BY_PLANE, src may hold many slices, each with all its colours. */
    IMF_PLAN_SPLITS = 1 << 5,
};

/* A volume is the slices of one channel and frame; if the depth is 1, the frames of one channel.
 * For a filter on volumes, the planes of src and dst are consecutive slices of one volume, and
 * run() is called for each colour in turn. The selection is ignored, and alpha is dropped. */
enum {
    IMF_VOLUME_NONE = 0,
    /* dst is as many slices as suits the host. src has those, and plan->reach more on each side
     * where the volume has them. The stack streams. */
    IMF_VOLUME_PARTS = 1,
    /* src and dst are whole volumes. They may differ in depth. */
    IMF_VOLUME_WHOLE = 2,
};

/* What setup() decides. The host fills it in first, for an output just like the input. */
typedef struct imf_plan {
    uint32_t struct_size;
    int32_t output; /* IMF_OUTPUT_ */
    imf_image *out;
    int32_t layout;    /* IMF_LAYOUT_ */
    int32_t alpha;     /* IMF_ALPHA_ */
    int32_t selection; /* IMF_SELECTION_ */
    uint32_t range;    /* IMF_RANGE_ bits */
    /* src and dst are f32, unscaled; the host converts, and rounds as imf_put does. */
    int32_t as_float;
    /* The job has no src: run() takes the slices of job->in that it needs with imf_fetch. Only
     * such a filter, or one that rearranges, splits or takes whole volumes, may change the number
     * of slices. */
    int32_t whole_stack;
    int32_t needs_gpu; /* launches kernels that have no CPU body, in a plugin that has some */
    /* About how long one output slice takes on one core, in nanoseconds; it decides whether a
     * GPU is worth starting. Starts at one for each sample; if it is left so, the host times the
     * first kernels on the CPU, and may fail them in order to call run() again on a GPU. */
    double work;

    /* Since ABI 2. */
    uint32_t flags; /* IMF_PLAN_ bits */
    int32_t scans;  /* how many times scan() is shown the whole input before run() */
    int32_t volume; /* IMF_VOLUME_ */
    int32_t reach;  /* in slices, with IMF_VOLUME_PARTS */
    /* About how many bytes run() allocates for each sample of src, so that an image too large for
     * memory is refused from its header. */
    double bytes_per_sample;
    /* If not NULL, a filter on volumes may not follow, and this sentence tells the user why. For
     * a result that is decided slice by slice unless the user says otherwise. */
    const char *unfit_for_volumes;
} imf_plan;

enum { IMF_DEVICE_CPU = 0, IMF_DEVICE_CUDA = 1 };

/* What somebody will look at. A filter may leave out the rest. */
enum { IMF_WANT_IMAGE = 1 << 0, IMF_WANT_TABLE = 1 << 1, IMF_WANT_RANGE = 1 << 2 };

/* The slices first, first + step, and so on: `count` of them. This struct never grows. */
typedef struct imf_slices {
    int32_t first, step, count;
} imf_slices;

/* One call of a filter. It and all it points to belong to the host, and last until the call
 * returns. Only the calling thread may hand it to the host, except to imf_cancelled. */
typedef struct imf_job {
    uint32_t struct_size;
    uint32_t wants; /* IMF_WANT_ bits; in run() only */
    const struct imf_host *host;
    const void *params;

    /* From setup() on. */
    void *state; /* the filter's `state_size` bytes, zeroed for each image */
    const imf_image *in, *out;
    const imf_image *chain_input; /* what the user calls @input */
    imf_rect selection;           /* its bounds; the whole image if there is none */
    int32_t has_selection;

    /* In run() only. A buffer that does not apply has NULL data. */
    int32_t slice;            /* of the output, from 0 */
    int32_t device;           /* IMF_DEVICE_ */
    int32_t threads;          /* in setup() too */
    int64_t max_shared_bytes; /* for one block on this GPU */
    imf_buffer src, dst;
    imf_buffer src_alpha, dst_alpha;
    imf_buffer selection_mask; /* u8, the image's size, non-zero inside; none for a rectangle */
    double range_low, range_high;

    /* Since ABI 2; in scan() and run() only. */
    int32_t scan; /* in scan(), which showing of the input this is, from 0 */
    /* For a filter on volumes: the input volume's depth, where the first planes of src and dst lie
     * in their volumes, and the colour at hand. `slice` is that of dst's first plane. */
    int32_t volume_depth, src_z, dst_z, color;
    /* On a GPU: its CUDA device number, and the cudaStream_t that orders all of the job's work.
     * A library such as cuFFT may be given the job's buffers if it works on that stream. */
    int32_t cuda_device;
    void *cuda_stream;
    /* The ROIs that make up the selection on this slice. There are none for a mask or X,Y,W,H. */
    const imf_roi *const *rois;
    int32_t roi_count;

    /* Since ABI 2, from validate() on: the selection is a list of ROIs, to be measured one by one.
     */
    int32_t has_roi_list;

    /* Since ABI 2, with IMF_PLAN_JOINS_SLICES or whole_stack: this call's slices, from `slice` on.
     */
    imf_slices slices;
} imf_job;

/* Refuses parameters that cannot go together. Called before any image is opened; image parameters
 * are then only NULL or not. May run on several threads at once. */
typedef imf_status imf_validate_fn(const imf_job *job);

/* Looks at an image's description, and plans the output or refuses. Called once for each image,
 * before any pixel is read and before a device is chosen. May run on several threads at once,
 * each with its own state. */
typedef imf_status imf_setup_fn(const imf_job *job, imf_plan *plan);

/* Makes one slice of the output. Called after setup(), perhaps on another thread, but never on
 * two at once for the same state unless the plan says IMF_PLAN_REENTRANT. Slices may come in any
 * order, and more than once.
 *
 * Write every pixel of dst that the selection does not put back, and leave src untouched: after
 * a failure on a GPU, the host may repeat the call on the CPU.
 *
 * Returns IMF_OK, or the status of imf_fail or of a failed call to the host. */
typedef imf_status imf_run_fn(const imf_job *job);

/* Looks at one slice of the input, for a filter that must see them all before it makes any. It is
 * called for each slice in order, plan->scans times over, before the first run(), and never on two
 * threads at once. The job is as for run(), but has no dst, and `slice` counts the input's.
 *
 * What it finds goes in `state` or in imf_alloc_lasting's buffers. After a failure on a GPU the
 * host may begin again on the CPU, so start afresh whenever job->scan and job->slice are both 0.
 *
 * Since ABI 2. */
typedef imf_status imf_scan_fn(const imf_job *job);

/* Says which slices of `image` run() will fetch, in that order, to make output slice `slice`.
 * `image` is job->in, for a whole_stack or rearranging filter, or an image parameter. The host
 * then computes each slice once and holds it no longer than it must. `job` is that of setup().
 *
 * Without this function, a filter is taken to fetch an image parameter's slice job->slice. Any
 * other fetch still works, from a cache of recent slices.
 *
 * Since ABI 2. */
typedef imf_slices imf_needs_fn(const imf_job *job, const imf_image *image, int32_t slice);

/* The images a filter takes. */
enum {
    IMF_GRAY8 = 1 << 0,
    IMF_GRAY16 = 1 << 1,
    IMF_GRAY32 = 1 << 2,
    IMF_RGB8 = 1 << 3,
    IMF_RGB16 = 1 << 4,
    IMF_RGB32 = 1 << 5,
    IMF_MASK = 1 << 6, /* gray8 holding only 0 and 255, which the host verifies */
    IMF_GRAY = IMF_GRAY8 | IMF_GRAY16 | IMF_GRAY32,
    IMF_RGB = IMF_RGB8 | IMF_RGB16 | IMF_RGB32,
};

typedef struct imf_filter {
    const char *name;
    const char *summary;     /* one line */
    const char *description; /* optional paragraphs */
    const char *example;     /* typical parameters, every required one among them: "sigma=2" */
    uint32_t accepts;        /* 0 is any image */
    uint32_t state_size;
    const imf_param *params;
    uint32_t param_count;
    uint32_t params_size;
    const imf_column *columns;
    uint32_t column_count;
    float tolerance;           /* how far a sample may differ between devices */
    imf_validate_fn *validate; /* optional */
    imf_setup_fn *setup;       /* optional */
    imf_run_fn *run;           /* optional with IMF_OUTPUT_UNCHANGED or IMF_PLAN_REARRANGES */

    /* Since ABI 2, and all optional. */
    imf_scan_fn *scan;
    imf_needs_fn *needs;
    const char *category; /* the task under which lists show it: "Smoothing" */
    const char *keywords; /* other words that should lead to it: "blur, smooth" */
    const char *imagej;   /* the command that it reproduces: "Process > Filters > Gaussian Blur" */
} imf_filter;

/* Within an imf_filter's initializer: its parameter struct and table, and its columns. */
#define IMF_PARAMS(type, table)                                                                    \
    .params = (table), .param_count = sizeof(table) / sizeof(imf_param), .params_size = sizeof(type)
#define IMF_COLUMNS(table) .columns = (table), .column_count = sizeof(table) / sizeof(imf_column)

typedef struct imf_plugin {
    uint32_t struct_size;
    uint32_t abi; /* the oldest ABI that can run it */
    uint32_t filter_size, param_size, column_size;
    const char *version; /* change it when results change: resumed batches compare it */
    const imf_filter *const *filters; /* ends with NULL */
    const imf_kernel *const *kernels, *const *kernels_end;
    const imf_module *const *modules; /* ends with NULL; or is NULL */
} imf_plugin;

/* Defines the plugin: IMF_PLUGIN("1.0", &sepia, &tint); The linker gathers its kernels, and
 * imgfilter-embed writes its modules. */
#define IMF_PLUGIN(version, ...)                                                                   \
    static const imf_filter *const imf_filters_[] = {__VA_ARGS__, NULL};                           \
    extern const imf_kernel *const __start_imf_kernels[] IMF_IF_ANY_; /* NOLINT */                 \
    extern const imf_kernel *const __stop_imf_kernels[] IMF_IF_ANY_;  /* NOLINT */                 \
    extern const imf_module *const imf_modules[] IMF_IF_ANY_;                                      \
    extern __attribute__((visibility("default"))) const imf_plugin imgfilter_plugin;               \
    const imf_plugin imgfilter_plugin = {                                                          \
        sizeof(imf_plugin), IMF_ABI_VERSION, sizeof(imf_filter), sizeof(imf_param),                \
        sizeof(imf_column), version,         imf_filters_,       __start_imf_kernels,              \
        __stop_imf_kernels, imf_modules}
#define IMF_IF_ANY_ __attribute__((weak, visibility("hidden")))

#include "host.h"

#endif
