#include "device/launch.h"

#include <string.h>

enum { BLOCK_THREADS = 256, MAX_BLOCK_THREADS = 1024, MAX_BLOCK_DEPTH = 64, MAX_ARG_BYTES = 4000 };

const char *element_type_name(imf_type type)
{
    static const char *const names[] = {
        [IMF_U8] = "u8",   [IMF_U16] = "u16",    [IMF_F32] = "f32", [IMF_I16] = "i16",
        [IMF_I32] = "i32", [IMF_U32] = "u32",    [IMF_I64] = "i64", [IMF_U64] = "u64",
        [IMF_F64] = "f64", [IMF_BYTES] = "bytes"};
    return (uint32_t)type < COUNT_OF(names) ? names[type] : NULL;
}

static bool fail_kind(const imf_arg *arg, error *err)
{
    switch (arg->kind) {
    case IMF_ARG_PLANES:
        return fail(err, IMF_ERR_FILTER, "was given a buffer");
    case IMF_ARG_REAL:
        return fail(err, IMF_ERR_FILTER, "was given a %s", arg->size == 4 ? "float" : "double");
    case IMF_ARG_INTEGER:
        return fail(err, IMF_ERR_FILTER, "was given an integer of %u bytes", arg->size);
    case IMF_ARG_POINTER:
        return fail(err, IMF_ERR_FILTER,
                    "was given a pointer; a kernel cannot follow host pointers or tables of rows, "
                    "so pass an imf_buffer from the job, imf_alloc or imf_upload");
    default:
        return fail(err, IMF_ERR_FILTER, "was given a struct of %u bytes", arg->size);
    }
}

static bool check_element_type(launch *l, uint32_t param_kind, imf_type type, error *err)
{
    const imf_type wanted = (imf_type)(param_kind >> 8 & 0xff);
    if (wanted && wanted != type)
        return fail(err, IMF_ERR_FILTER, "was given a buffer of %s, not of %s",
                    element_type_name(type), element_type_name(wanted));
    if (wanted || (param_kind & IMF_ARG_KIND_MASK) != IMF_ARG_PLANES)
        return true;

    if (type > IMF_F32)
        return fail(err, IMF_ERR_FILTER, "was given a buffer of %s, not of u8, u16 or f32",
                    element_type_name(type));
    if (l->type && l->type != type)
        return fail(err, IMF_ERR_FILTER,
                    "was given a buffer of %s after one of %s; the imf_src and imf_dst of a "
                    "launch share one type",
                    element_type_name(type), element_type_name(l->type));
    l->type = type;
    return true;
}

static bool check_argument(launch *l, const imf_kernel_param *param, const imf_arg *arg,
                           buffer_check_fn *check_buffer, const void *context, error *err)
{
    const uint32_t kind = param->kind & IMF_ARG_KIND_MASK;
    const bool takes_buffer = kind == IMF_ARG_PLANES || kind == IMF_ARG_POINTER;
    if (!takes_buffer && arg->kind == kind && arg->size == param->size)
        return true;
    if (!takes_buffer || arg->kind != IMF_ARG_PLANES)
        return fail_kind(arg, err);

    const imf_buffer *buffer = arg->value;
    if (!check_buffer(context, buffer, !(param->kind & IMF_ARG_READ_ONLY), err))
        return false;
    return check_element_type(l, param->kind, buffer->type, err);
}

static bool check_arguments(launch *l, const imf_arg *args, int count,
                            buffer_check_fn *check_buffer, const void *context, error *err)
{
    const imf_kernel *kernel = l->kernel;
    if (count != kernel->param_count || count > IMF_MAX_ARGS)
        return fail(err, IMF_ERR_FILTER, "it takes %d arguments, and was given %d",
                    kernel->param_count, count);

    uint64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        if (!check_argument(l, &kernel->params[i], &args[i], check_buffer, context, err))
            return fail_within(err, "argument %d (%s)", i + 1, kernel->params[i].declaration);
        /* A buffer begins with its data pointer, so this serves a pointer parameter too. */
        l->args[i] = (void *)args[i].value;
        bytes += (kernel->params[i].size + 7) / 8 * 8;
    }
    if (bytes > MAX_ARG_BYTES)
        return fail(err, IMF_ERR_FILTER, "its arguments take more than %d bytes; use a buffer",
                    MAX_ARG_BYTES);
    return true;
}

static bool is_set(const uint32_t sides[3])
{
    return sides[0] || sides[1] || sides[2];
}

static bool check_extent(const imf_extent *e, error *err)
{
    const imf_rect *a = &e->area;
    if (a->width <= 0 || a->height <= 0 || e->depth <= 0)
        return fail(err, IMF_ERR_FILTER, "its extent is %d x %d x %d, so nothing would run",
                    a->width, a->height, e->depth);
    if (a->x < 0 || a->y < 0 || a->width > INT32_MAX - a->x || a->height > INT32_MAX - a->y)
        return fail(err, IMF_ERR_FILTER, "its extent, from (%d, %d), leaves the range 0 to 2^31",
                    a->x, a->y);
    return true;
}

static void choose_block(imf_extent *e)
{
    const uint32_t widest = e->area.height == 1 ? BLOCK_THREADS : BLOCK_THREADS / 2;
    uint32_t width = 1;
    while (width < widest && width < (uint32_t)e->area.width)
        width *= 2;
    e->block[0] = width;
    e->block[1] = e->area.height == 1 ? 1 : BLOCK_THREADS / width;
    e->block[2] = 1;
}

static bool check_block(const uint32_t sides[3], error *err)
{
    const double threads = (double)sides[0] * sides[1] * sides[2];
    if (threads >= 1 && threads <= MAX_BLOCK_THREADS && sides[2] <= MAX_BLOCK_DEPTH)
        return true;
    return fail(err, IMF_ERR_FILTER, "its block is %u x %u x %u; %s", sides[0], sides[1], sides[2],
                threads == 0 ? "an unused side is 1, not 0"
                             : "a block has at most 1024 threads, and a depth of at most 64");
}

static bool shape_plain(imf_extent *e, error *err)
{
    if (!is_set(e->grid) && !check_extent(e, err))
        return false;
    if (!is_set(e->block))
        choose_block(e);
    if (!check_block(e->block, err))
        return false;

    uint32_t *grid = e->grid;
    if (!is_set(grid)) {
        if (e->area.x || e->area.y)
            return fail(err, IMF_ERR_FILTER, "a plain kernel's extent must start at (0, 0)");
        grid[0] = ((uint32_t)e->area.width - 1) / e->block[0] + 1;
        grid[1] = ((uint32_t)e->area.height - 1) / e->block[1] + 1;
        grid[2] = ((uint32_t)e->depth - 1) / e->block[2] + 1;
    }
    const bool has_zero = !grid[0] || !grid[1] || !grid[2];
    if (!has_zero && grid[0] <= INT32_MAX && grid[1] <= MAX_GRID_ROWS && grid[2] <= MAX_GRID_ROWS)
        return true;
    return fail(err, IMF_ERR_FILTER, "its grid is %u x %u x %u; %s", grid[0], grid[1], grid[2],
                has_zero ? "an unused side is 1, not 0"
                         : "a grid is at most 2147483647 x 65535 x 65535");
}

static bool shape_tiled(launch *l, error *err)
{
    imf_extent *e = &l->extent;
    const imf_kernel *kernel = l->kernel;
    if (is_set(e->block) || is_set(e->grid))
        return fail(err, IMF_ERR_FILTER, "only a plain kernel is launched with a block or a grid");
    if (!check_extent(e, err))
        return false;
    if (kernel->tile[0] <= 0 || kernel->tile[1] <= 0)
        return fail(err, IMF_ERR_FILTER, "its tile is %d x %d, so nothing would run",
                    kernel->tile[0], kernel->tile[1]);

    if (kernel->style == IMF_STYLE_PORTABLE) {
        choose_block(e);
        l->block_width = (int32_t)e->block[0];
        l->block_height = (int32_t)e->block[1] * kernel->tile[1];
    } else {
        e->block[0] = (uint32_t)kernel->block[0];
        e->block[1] = (uint32_t)kernel->block[1];
        e->block[2] = 1;
        l->block_width = kernel->tile[0];
        l->block_height = kernel->tile[1];
    }
    return check_block(e->block, err);
}

static bool check_shape(launch *l, const imf_extent *extent, error *err)
{
    if (extent->struct_size == 0)
        return fail(err, IMF_ERR_FILTER, "its extent must come from imf_over or its kin");
    memcpy(&l->extent, extent,
           extent->struct_size < sizeof *extent ? extent->struct_size : sizeof *extent);
    if (l->extent.shared_bytes < 0 || l->extent.scratch_bytes < 0)
        return fail(err, IMF_ERR_FILTER, "it asks for a negative amount of memory");
    if (l->kernel->style == IMF_STYLE_PLAIN)
        return shape_plain(&l->extent, err);
    return shape_tiled(l, err);
}

bool launch_check(launch *l, const char *kernel, const imf_extent *extent, const imf_arg *args,
                  int count, buffer_check_fn *check_buffer, const void *context, error *err)
{
    l->kernel_index = program_find_kernel(l->program, kernel, err);
    if (l->kernel_index < 0)
        return false;
    l->kernel = l->program->kernels[l->kernel_index];
    if (!check_arguments(l, args, count, check_buffer, context, err) ||
        !check_shape(l, extent, err))
        return fail_within(err, "cannot launch %s", kernel_declaration(l->kernel).text);
    return true;
}
