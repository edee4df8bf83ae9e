/* How a plugin describes its kernels and carries their GPU code. The macros of kernel.h and the
 * tool imgfilter-embed fill in these structs; a plugin rarely names them. */
#ifndef IMGFILTER_MODULE_H
#define IMGFILTER_MODULE_H

#include "detail/arguments.h"
#include "types.h"

/* What a kernel's parameter, or a launch's argument, is. */
enum {
    IMF_ARG_INTEGER = 1,
    IMF_ARG_REAL = 2,
    IMF_ARG_STRUCT = 3,  /* copied by value; the host cannot see pointers inside it */
    IMF_ARG_PLANES = 4,  /* as a parameter, imf_src and its kin; as an argument, imf_buffer */
    IMF_ARG_POINTER = 5, /* as a parameter, takes a buffer's data; refused as an argument */
};

/* A parameter's `kind` is an IMF_ARG_ value, with these added for planes and pointers. */
#define IMF_ARG_KIND_MASK 0xff
#define IMF_ARG_OF(type)  ((type) << 8) /* the element type; none means any */
#define IMF_ARG_READ_ONLY (1 << 16)

typedef struct imf_kernel_param {
    const char *declaration; /* "float gain", for messages */
    uint32_t kind;
    uint32_t size;
} imf_kernel_param;

typedef struct imf_arg {
    const void *value;
    uint32_t kind;
    uint32_t size;
} imf_arg;

enum { IMF_MAX_ARGS = 16 };

#include "detail/launch_args.h"

/* Does one tile of a launch; `args` points to each argument in turn.
 * Called on any of the host's threads, several at once. */
typedef void imf_cpu_kernel_fn(const imf_tile *tile, void *const *args);

enum {
    /* The host chooses the block, and a thread does `tile[1]` rows of one column. */
    IMF_STYLE_PORTABLE = 1,
    /* A block of `block` threads does `tile` items. */
    IMF_STYLE_TUNED = 2,
    /* Any CUDA kernel. The other two styles take an imf_tile before their declared parameters. */
    IMF_STYLE_PLAIN = 3,
};

typedef struct imf_kernel {
    uint32_t struct_size;
    int32_t style;
    const char *name;
    const imf_kernel_param *params;
    int32_t param_count;
    int32_t block[2], tile[2];
    imf_cpu_kernel_fn *cpu;      /* NULL if the kernel is for the GPU only */
    imf_cpu_kernel_fn *cpu_avx2; /* preferred where the processor has AVX2 and FMA; or NULL */
} imf_kernel;

enum { IMF_MODULE_CUBIN = 1, IMF_MODULE_PTX = 2, IMF_MODULE_SOURCE = 3 };

/* All of a plugin's GPU kernels in one form. The host passes over a kind it does not know. */
typedef struct imf_module {
    uint32_t struct_size;
    int32_t kind;
    const char *target; /* "sm_90", "sm_90a", "sm_100f" or "compute_75"; NULL for source */
    const void *data;   /* followed by a zero byte, which `size` leaves out */
    uint64_t size;
} imf_module;

#define IMF_DECLARED_(name, style, block, tile, cpu, cpu_avx2, ...)                                \
    static const imf_kernel_param imf_params_##name[] = {IMF_EACH_(IMF_PARAM_, __VA_ARGS__)};      \
    static const imf_kernel imf_kernel_##name = {sizeof(imf_kernel),                               \
                                                 style,                                            \
                                                 #name,                                            \
                                                 imf_params_##name,                                \
                                                 IMF_COUNT_(__VA_ARGS__),                          \
                                                 {IMF_UNWRAP_ block},                              \
                                                 {IMF_UNWRAP_ tile},                               \
                                                 cpu,                                              \
                                                 cpu_avx2};                                        \
    static const imf_kernel *const imf_entry_##name                                                \
        __attribute__((used, section("imf_kernels"))) = &imf_kernel_##name

/* Declares, in a C file of the plugin, an `extern "C" __global__` kernel written elsewhere:
 *
 *     IMF_PLAIN_KERNEL(scale, (const float *, in), (float *, out), (int, count));
 *
 * The host checks the sizes against the module, but cannot check what a pointer points to. */
#define IMF_PLAIN_KERNEL(name, ...)                                                                \
    IMF_DECLARED_(name, IMF_STYLE_PLAIN, (0, 0), (0, 0), NULL, NULL, __VA_ARGS__)

#endif
