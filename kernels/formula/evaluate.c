/* Runs a formula's program. Each instruction is a loop over a run of pixels, which a CPU vectorises
 * and a GPU unrolls into registers. */
#include "common/map.h"
#include "program.h"

#if IMF_GPU
enum { RUN_WIDTH = GPU_RUN_WIDTH, RUN_HEIGHT = GPU_RUN_HEIGHT, LANES = RUN_WIDTH * RUN_HEIGHT };
#define FOR_LANES(run)                                                                             \
    IMF_UNROLL                                                                                     \
    for (int i = 0; i < LANES; i++)
#define SLOT(slots, index) (slots)[((index)*LANES + i) * RUN_THREADS + threadIdx.x]
#else
enum { RUN_WIDTH = CPU_RUN_WIDTH, RUN_HEIGHT = 1, LANES = RUN_WIDTH };
#define FOR_LANES(run)                                                                             \
    IMF_INDEPENDENT                                                                                \
    for (int i = 0; i < (run).width; i++)
#define SLOT(slots, index) (slots)[(index)*LANES + i]
#endif

typedef struct lane_run {
    int x, y, z, width, last_y;
} lane_run;

/* Where the image has no second row, a GPU's run does its first twice. */
IMF_FN int y_of(lane_run run, int lane)
{
    return RUN_HEIGHT == 1 ? run.y : imf_min(run.y + lane / RUN_WIDTH, run.last_y);
}

IMF_FN int x_of(lane_run run, int lane)
{
    return run.x + (RUN_HEIGHT == 1 ? lane : lane % RUN_WIDTH);
}

IMF_FN double value_of(imf_type type, uint32_t raw, int zero)
{
    return sample_double(type, type == IMF_U16 ? raw - zero : raw);
}

IMF_FN uint32_t sample_of(imf_type type, double value)
{
    if (type == IMF_F32)
        return float_sample((float)value);
    const scaling unscaled = {0, 1, 0.5, (double)greatest_sample(type)};
    return scaled(value, unscaled);
}

IMF_FN void load_run(double *values, imf_src_u8 bytes, imf_type type, int zero, lane_run run)
{
    const imf_src src = PLANES_AS(type, bytes);
    const int z = map_source_plane(src, run.z);
#if IMF_GPU
    sample_vector rows[RUN_HEIGHT];
    FOR_LANES (run) {
        if (i % RUN_WIDTH == 0)
            rows[i / RUN_WIDTH] = load_vector(src, run.x, y_of(run, i), z, RUN_WIDTH);
        values[i] = value_of(type, vector_sample(rows[i / RUN_WIDTH], type, i % RUN_WIDTH), zero);
    }
#else
    FOR_LANES (run)
        values[i] = value_of(type, imf_get_raw(src, run.x + i, run.y, z), zero);
#endif
}

IMF_FN void store_run(const double *values, imf_dst_u8 bytes, imf_type type, lane_run run)
{
    const imf_dst dst = PLANES_AS(type, bytes);
#if IMF_GPU
    sample_vector rows[RUN_HEIGHT] = {};
    FOR_LANES (run) {
        add_to_vector(rows[i / RUN_WIDTH], type, i % RUN_WIDTH, sample_of(type, values[i]));
        if (i % RUN_WIDTH == RUN_WIDTH - 1)
            store_vector(dst, run.x, y_of(run, i), run.z, RUN_WIDTH, rows[i / RUN_WIDTH]);
    }
#else
    FOR_LANES (run)
        imf_put_raw(dst, run.x + i, run.y, run.z, sample_of(type, values[i]));
#endif
}

/* Calls `function` with `type` as a constant. */
#define WITH_TYPE(type, function, values, bytes, ...)                                              \
    ((type) == IMF_U8    ? function(values, bytes, IMF_U8, __VA_ARGS__)                            \
     : (type) == IMF_U16 ? function(values, bytes, IMF_U16, __VA_ARGS__)                           \
                         : function(values, bytes, IMF_F32, __VA_ARGS__))

typedef struct image_set {
    imf_src_u8 a, b, c, d, selection;
} image_set;

/* An array would leave a GPU's registers. */
IMF_FN imf_src_u8 image_at(const image_set *set, int index)
{
    return index == 0   ? set->a
           : index == 1 ? set->b
           : index == 2 ? set->c
           : index == 3 ? set->d
                        : set->selection;
}

IMF_FN void fetch(double *values, instruction step, const image_set *images, const double *slots,
                  lane_run run)
{
    if (step.source == FROM_CONSTANT) {
        FOR_LANES (run)
            values[i] = step.constant;
    } else if (step.source == FROM_IMAGE) {
        const imf_src_u8 image = image_at(images, step.index);
        WITH_TYPE(step.type, load_run, values, image, step.zero, run);
    } else if (step.source == FROM_SLOT) {
        FOR_LANES (run)
            values[i] = SLOT(slots, step.index);
    } else {
        FOR_LANES (run)
            values[i] = step.source == FROM_X ? x_of(run, i) : y_of(run, i);
    }
}

#define APPLY(name, value)                                                                         \
    case name:                                                                                     \
        FOR_LANES (run) {                                                                          \
            const double u = left[i], v __attribute__((unused)) = right[i];                        \
            result[i] = (value);                                                                   \
        }                                                                                          \
        break;

#if IMF_GPU
/* A copy for each lane would take so many registers that few threads could run. */
static __device__ __noinline__ double apply_costly(int op, double u, double v)
{
    switch (op) {
        COSTLY_OPERATIONS(OPERATION_CASE)
    default:
        return u;
    }
}
#endif

/* `result` is one of the operands. */
IMF_FN void apply(int op, double *result, const double *left, const double *right, lane_run run)
{
    switch (op) {
        CHEAP_OPERATIONS(APPLY)
#if IMF_GPU
    default:
        FOR_LANES (run)
            result[i] = apply_costly(op, left[i], right[i]);
#else
        COSTLY_OPERATIONS(APPLY)
    default:
        break;
#endif
    }
}

IMF_FN void execute(instruction step, double *accumulator, const image_set *images, double *slots,
                    lane_run run)
{
    if (step.op == OP_LOAD) {
        fetch(accumulator, step, images, slots, run);
        return;
    }
    if (step.op == OP_SAVE) {
        FOR_LANES (run)
            SLOT(slots, step.index) = accumulator[i];
        return;
    }
    __attribute__((aligned(32))) double operand[LANES];
    fetch(operand, step, images, slots, run);
    /* Registers cannot be chosen by a pointer, so a GPU has the code for each order. */
    if (IMF_GPU && step.is_swapped)
        apply(step.op, accumulator, operand, accumulator, run);
    else
        apply(step.op, accumulator, step.is_swapped ? operand : accumulator,
              step.is_swapped ? accumulator : operand, run);
}

/* The images and the output may all differ in type, so they come as bytes. Launch it over whole
 * rows of aligned buffers, with SLOT_BYTES of scratch for each slot. Each plane's program is
 * `program_step` instructions after the last's. */
IMF_TUNED_KERNEL(evaluate, IMF_BLOCK(RUN_THREADS, 1), IMF_TILE(CPU_RUN_WIDTH, 4),
                 (const instruction *, program), (int, length), (int, program_step),
                 (imf_src_u8, a), (imf_src_u8, b), (imf_src_u8, c), (imf_src_u8, d),
                 (imf_src_u8, selection), (imf_dst_u8, dst), (int, dst_type))
{
#if IMF_GPU
    const int first_x = tile.x0 + threadIdx.x * RUN_WIDTH;
#else
    const int first_x = tile.x0;
#endif
    program += (int64_t)tile.z * program_step;
    const image_set images = {a, b, c, d, selection};
    double *slots = (double *)tile.scratch;
    for (int64_t y = tile.y0; y < tile.y1; y += RUN_HEIGHT) {
        for (int64_t x = first_x; x < tile.x1; x += CPU_RUN_WIDTH) {
            const lane_run run = {(int)x, (int)y, tile.z, imf_min(tile.x1 - (int)x, RUN_WIDTH),
                                  tile.y1 - 1};
            __attribute__((aligned(32))) double accumulator[LANES];
            fetch(accumulator, program[0], &images, slots, run); /* a program begins with a load */
            for (int n = 1; n < length; n++)
                execute(program[n], accumulator, &images, slots, run);
            WITH_TYPE(dst_type, store_run, accumulator, dst, run);
        }
    }
}
