#include "graph/pixel_ops.h"

#include "base/numbers.h"
#include "common/extremes.h"
#include "graph/mask_advice.h"
#include "graph/pixel_ops_kernels.h"
#include "image/planes.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the ends of a section */
extern const imf_kernel *const __start_imf_kernels[], *const __stop_imf_kernels[];
/* NOLINTEND(bugprone-reserved-identifier) */
extern const imf_module *const imf_modules[];

static program own_program;

static void find_own_program(void)
{
    const imf_plugin self = {
        .kernels = __start_imf_kernels, .kernels_end = __stop_imf_kernels, .modules = imf_modules};
    own_program = program_of(&self, "imgfilter");
}

const program *pixel_ops_program(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_program);
    return &own_program;
}

void pixel_ops_begin_job(job *j, queue *q, pool *host_memory)
{
    static const imf_filter host = {.name = "imgfilter"};
    job_init(j, &host, NULL, host_memory);
    j->setup = j;
    j->queue = q;
    j->abi.device = q->device->kind;
    j->program = pixel_ops_program();
}

static imf_buffer alloc_as(job *j, imf_buffer like, imf_type type)
{
    return imf_alloc(&j->abi, type, like.width, like.height, like.depth);
}

static bool needs_float(imf_buffer planes, presentation how)
{
    return how.as_float && planes.type != IMF_F32;
}

static bool needs_packing(imf_buffer planes, presentation how)
{
    const bool is_dense = planes.pitch == planes_row_bytes(&planes);
    return how.layout != IMF_LAYOUT_PITCHED &&
           (!is_dense || (how.layout == IMF_LAYOUT_INTERLEAVED && planes.depth > 1));
}

static imf_buffer alloc_packed(job *j, imf_buffer like, imf_type type, int32_t layout)
{
    const int64_t row = (int64_t)like.width * like.depth;
    if (layout == IMF_LAYOUT_INTERLEAVED && row > INT32_MAX)
        imf_fail(&j->abi, IMF_ERR_USAGE, "the image is too wide to interleave");
    imf_buffer packed = layout == IMF_LAYOUT_INTERLEAVED
                            ? planes_dense_layout(type, (int32_t)row, like.height, 1)
                            : planes_dense_layout(type, like.width, like.height, like.depth);
    packed.data = imf_alloc_array(&j->abi, type, row * like.height).data;
    return packed;
}

/* A packed buffer as planes shaped like `like`, and the samples from one pixel to the next. */
static imf_buffer as_planes(imf_buffer packed, imf_buffer like, int *step)
{
    *step = like.depth / packed.depth;
    if (*step > 1)
        packed.stride = imf_type_size(packed.type);
    packed.width = like.width;
    packed.depth = like.depth;
    return packed;
}

imf_buffer pixel_ops_present(job *j, imf_buffer planes, presentation how)
{
    if (planes.data && needs_float(planes, how)) {
        const imf_buffer floats = alloc_as(j, planes, IMF_F32);
        imf_launch(&j->abi, "to_float", imf_over(planes), planes, floats, 1.0f);
        planes = floats;
    }
    if (!planes.data || !needs_packing(planes, how))
        return planes;

    int step;
    const imf_buffer packed = alloc_packed(j, planes, planes.type, how.layout);
    const imf_buffer target = as_planes(packed, planes, &step);
    imf_launch(&j->abi, "repack", imf_over(planes), planes, 1, target, step);
    return packed;
}

imf_buffer pixel_ops_prepare(job *j, imf_buffer planes, presentation how)
{
    if (!planes.data)
        return planes;
    const imf_buffer wanted =
        needs_float(planes, how) ? planes_layout(IMF_F32, planes.width, planes.height, planes.depth)
                                 : planes;
    if (needs_packing(wanted, how))
        return alloc_packed(j, wanted, wanted.type, how.layout);
    return wanted.data ? wanted : alloc_as(j, planes, IMF_F32);
}

void pixel_ops_collect(job *j, imf_buffer written, imf_buffer planes, presentation how)
{
    if (written.data == planes.data || !job_ok(j))
        return;
    const bool is_float = needs_float(planes, how);
    if (written.depth != planes.depth || !is_float) {
        int step;
        const imf_buffer packed = as_planes(written, planes, &step);
        written = is_float ? alloc_as(j, planes, IMF_F32) : planes;
        imf_launch(&j->abi, "repack", imf_over(planes), packed, step, written, 1);
    }
    if (is_float)
        imf_launch(&j->abi, "from_float", imf_over(planes), written, planes, 1.0f);
}

void pixel_ops_convert_alpha(job *j, imf_buffer to, imf_buffer from)
{
    const imf_buffer unit = alloc_as(j, from, IMF_F32);
    imf_launch(&j->abi, "to_float", imf_over(from), from, unit, imf_white(from.type));
    imf_launch(&j->abi, "from_float", imf_over(from), unit, to, imf_white(to.type));
}

void pixel_ops_put_back_outside(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds)
{
    const int32_t right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    const imf_rect margins[] = {{0, 0, dst.width, bounds.y},
                                {0, bounds.y, bounds.x, bounds.height},
                                {right, bounds.y, dst.width - right, bounds.height},
                                {0, bottom, dst.width, dst.height - bottom}};
    for (size_t i = 0; i < COUNT_OF(margins); i++)
        if (margins[i].width > 0 && margins[i].height > 0)
            imf_copy(&j->abi, imf_crop(dst, margins[i]), imf_crop(src, margins[i]));
}

void pixel_ops_put_back_unselected(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds,
                                   imf_buffer mask)
{
    imf_launch(&j->abi, "put_back_unselected", imf_over_rect(bounds, dst.depth), src, mask, dst);
}

static imf_buffer zeroed_words(job *j, int count)
{
    const imf_buffer words = imf_alloc_array(&j->abi, IMF_U32, count);
    imf_fill(&j->abi, words, 0);
    return words;
}

/* How many keys partial_extremes leaves. */
static int64_t key_count(imf_buffer planes)
{
    return 2 * extremes_tiles_before(planes.width, planes.height, 0, 0, planes.depth);
}

static display_range range_of_keys(const uint32_t *partial, int64_t count)
{
    uint32_t keys[2] = {0};
    for (int64_t i = 0; i < count; i += 2) {
        keys[0] = (uint32_t)larger(keys[0], partial[i]);
        keys[1] = (uint32_t)larger(keys[1], partial[i + 1]);
    }
    return (display_range){true, extremes_low(keys), extremes_high(keys)};
}

void pixel_ops_measure_ranges(job *j, const imf_buffer *planes, int count, display_range *out)
{
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += key_count(planes[i]);
    const imf_buffer found = job_alloc_for_reading(j, IMF_U32, total);
    imf_rect part = {.height = 1};
    for (int i = 0; i < count; i++, part.x += part.width) {
        part.width = (int32_t)key_count(planes[i]);
        imf_launch(&j->abi, "partial_extremes", imf_over(planes[i]), planes[i],
                   imf_crop(found, part));
    }
    uint32_t *partial = imf_memory(&j->abi, planes_bytes(&found));
    if (!partial || imf_read(&j->abi, found, partial) != IMF_OK)
        return;
    for (int i = 0; i < count; partial += key_count(planes[i++]))
        out[i] = range_of_keys(partial, key_count(planes[i]));
}

display_range pixel_ops_measure_range(job *j, imf_buffer planes)
{
    display_range range = {true, 0, UINT8_MAX};
    if (planes.type != IMF_U8)
        pixel_ops_measure_ranges(j, &planes, 1, &range);
    return range;
}

static imf_extent over_chunks(imf_buffer mask)
{
    return imf_over_size((mask.width - 1) / MASK_CHUNK + 1, mask.height, mask.depth);
}

void pixel_ops_require_mask(job *j, imf_buffer planes)
{
    uint32_t gray = 0;
    const imf_buffer found = zeroed_words(j, 1);
    imf_launch(&j->abi, "find_gray", over_chunks(planes), planes, found);
    imf_read(&j->abi, found, &gray);
    if (!gray)
        return;
    uint8_t *pixels = imf_memory(&j->abi, (uint64_t)planes.width * planes.height * planes.depth);
    if (pixels && imf_read(&j->abi, planes, pixels) == IMF_OK)
        imf_fail(
            &j->abi, IMF_ERR_USAGE, "it takes a mask of 0 and 255, and this image holds %u; %s",
            gray,
            mask_advice_for_pixels(pixels, planes.width, (int64_t)planes.height * planes.depth));
}

imf_rect pixel_ops_select(job *j, imf_buffer mask, imf_buffer image, float zero, bool invert)
{
    uint32_t edges[EDGE_COUNT] = {0};
    const imf_buffer found = zeroed_words(j, EDGE_COUNT);
    imf_launch(&j->abi, "select_nonzero", imf_over(mask), image, mask, zero, (int)invert);
    imf_launch(&j->abi, "find_bounds", over_chunks(mask), mask, found);
    imf_read(&j->abi, found, edges);
    if (edges[EDGE_RIGHT] == 0)
        return (imf_rect){0};
    const int32_t x = mask.width - (int32_t)edges[EDGE_LEFT];
    const int32_t y = mask.height - (int32_t)edges[EDGE_TOP];
    return (imf_rect){x, y, (int32_t)edges[EDGE_RIGHT] - x, (int32_t)edges[EDGE_BOTTOM] - y};
}
