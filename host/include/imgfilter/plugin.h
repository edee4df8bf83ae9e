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
#include "types.h"

#define IMF_ABI_VERSION 1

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

/* The display range is the pair of values shown as black and white. It is carried from step to
 * step, and measured only if some step reads it. */
enum {
    IMF_RANGE_READ = 1 << 0,  /* the job has range_low and range_high */
    IMF_RANGE_RESET = 1 << 1, /* it becomes the output's extremes; 0 to 255 for 8 bits */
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
     * such a filter may change the number of slices. */
    int32_t whole_stack;
    int32_t needs_gpu; /* launches kernels that have no CPU body, in a plugin that has some */
    /* About how long one output slice takes on one core, in nanoseconds; it decides whether a
     * GPU is worth starting. Starts at one for each sample. */
    double work;
} imf_plan;

enum { IMF_DEVICE_CPU = 0, IMF_DEVICE_CUDA = 1 };

/* What somebody will look at. A filter may leave out the rest. */
enum { IMF_WANT_IMAGE = 1 << 0, IMF_WANT_TABLE = 1 << 1, IMF_WANT_RANGE = 1 << 2 };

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
} imf_job;

/* Refuses parameters that cannot go together. Called before any image is opened; image parameters
 * are then only NULL or not. May run on several threads at once. */
typedef imf_status imf_validate_fn(const imf_job *job);

/* Looks at an image's description, and plans the output or refuses. Called once for each image,
 * before any pixel is read and before a device is chosen. May run on several threads at once,
 * each with its own state. */
typedef imf_status imf_setup_fn(const imf_job *job, imf_plan *plan);

/* Makes one slice of the output. Called after setup(), perhaps on another thread, but never on
 * two at once for the same state. Slices may come in any order, and more than once.
 *
 * Write every pixel of dst that the selection does not put back, and leave src untouched: after
 * a failure on a GPU, the host may repeat the call on the CPU.
 *
 * Returns IMF_OK, or the status of imf_fail or of a failed call to the host. */
typedef imf_status imf_run_fn(const imf_job *job);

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
    imf_run_fn *run;           /* optional with IMF_OUTPUT_UNCHANGED */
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
