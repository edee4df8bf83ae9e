/* Arrays on their way in and out: layouts, types and axes. A loop's index is often the device. */
#include "api/arrays.h"

#include <math.h>

static const char IDLE[] = "use image=@input";

typedef struct layout {
    const char *axes;
    int64_t shape[6], strides[6], first;
} layout;

enum { BUFFER_ELEMENTS = 60000 };

static const layout layouts[] = {
    {"YX", {9, 64}, {64, 1}, 0},     /* used where it lies */
    {"YX", {9, 64}, {64, 1}, 1},     /* not aligned */
    {"YX", {9, 37}, {37, 1}, 0},     /* rows that need padding */
    {"YX", {9, 64}, {128, 1}, 0},    /* a crop */
    {"YX", {9, 37}, {-80, -2}, 999}, /* flipped and thinned */
    {"YX", {9, 37}, {0, 1}, 0},      /* broadcast */
    {"YX", {9, 7}, {7, 1}, 3},       /* rows within a chunk */
    {"SYX", {3, 9, 37}, {333, 37, 1}, 2},
    {"XY", {37, 9}, {9, 1}, 0},
    {"YXS", {9, 36, 3}, {108, 3, 1}, 0},
    {"YXS", {9, 37, 3}, {111, 3, 1}, 0},
    {"YXS", {17, 1031, 3}, {3093, 3, 1}, 0}, /* several pieces, at every alignment */
    {"YXS", {9, 36, 3}, {108, 3, -1}, 2},    /* BGR */
    {"YXS", {9, 36, 3}, {144, 4, 1}, 0},     /* RGBA without its alpha */
    {"YXS", {9, 37, 4}, {148, 4, 1}, 0},
    {"YXS", {9, 37, 2}, {74, 2, 1}, 0},
    {"SYX", {3, 9, 64}, {576, 64, 1}, 0},
    {"SYX", {4, 9, 64}, {576, 64, 1}, 0},
    {"YXC", {9, 37, 5}, {185, 5, 1}, 0},
    {"TZCYX", {2, 3, 2, 9, 64}, {3456, 1152, 576, 64, 1}, 0},
    {"CTZYX", {2, 3, 2, 9, 64}, {3456, 1152, 576, 64, 1}, 0},
    {"TZCYXS", {2, 3, 2, 9, 12, 3}, {1944, 648, 324, 36, 3, 1}, 0},
    {"ZSYX", {5, 4, 9, 10}, {360, 90, 10, 1}, 0},
};

static imgfilter_array laid_out(const layout *l, int32_t type, int32_t device_kind)
{
    const size_t size = type == IMGFILTER_UINT8 ? 1 : type == IMGFILTER_FLOAT32 ? 4 : 2;
    return ARRAY(.data = (char *)noise_on(device_kind, BUFFER_ELEMENTS * size) + l->first * size,
                 .device = device_kind, .type = type, .dimensions = (int32_t)strlen(l->axes),
                 .shape = l->shape, .strides = l->strides, .axes = l->axes);
}

START_TEST(every_layout_comes_back_with_its_values)
{
    for (int32_t type = IMGFILTER_UINT8; type <= IMGFILTER_FLOAT32; type++) {
        const imgfilter_array expected = laid_out(&layouts[_i], type, IMF_DEVICE_CPU);
        for (int32_t kind = IMF_DEVICE_CPU; kind <= IMF_DEVICE_CUDA; kind++) {
            const imgfilter_array in = laid_out(&layouts[_i], type, kind);
            for (uint32_t flags = 0; flags <= IMGFILTER_COLOR_PLANES;
                 flags += IMGFILTER_ANY_STRIDES) {
                const imgfilter_array *out = filtered(IDLE, &in, OPTIONS(.flags = flags));
                ck_assert_int_eq(out->device, kind);
                ck_assert_str_eq(out->axes, in.axes);
                ck_assert_ptr_ne(out->data, in.data);
                assert_same_values(out, &expected);
            }
        }
    }
}

/* Only a filter shows that rows, colours and slices were told apart. */
START_TEST(a_filter_sees_the_axes_as_they_are_named)
{
    const layout *l = &layouts[_i];
    const imgfilter_array in = laid_out(l, IMGFILTER_UINT8, IMF_DEVICE_CPU);
    layout mirrored = *l;
    const size_t x = (size_t)(strchr(l->axes, 'X') - l->axes);
    mirrored.first += (l->shape[x] - 1) * l->strides[x];
    mirrored.strides[x] *= -1;
    const imgfilter_array expected = laid_out(&mirrored, IMGFILTER_UINT8, IMF_DEVICE_CPU);
    const imgfilter_array in_gpu = laid_out(l, IMGFILTER_UINT8, IMF_DEVICE_CUDA);
    assert_same_values(filtered("flip axis=horizontal", &in, NULL), &expected);
    assert_same_values(filtered("flip axis=horizontal", &in, OPTIONS(.on = IMGFILTER_ON_CUDA)),
                       &expected);
    assert_same_values(filtered("flip axis=horizontal", &in_gpu, OPTIONS(.on = IMGFILTER_ON_CPU)),
                       &expected);

    if (fake)
        fake->image_uploads = fake->image_downloads = 0;
    const imgfilter_array *out = filtered("flip axis=horizontal", &in_gpu, NULL);
    ck_assert(!fake || fake->image_uploads + fake->image_downloads == 0);
    assert_same_values(out, &expected);

    int64_t dense = 1;
    for (int i = out->dimensions - 1; i >= 0; dense *= out->shape[i--])
        ck_assert_int_eq(out->strides[i], dense);
}

START_TEST(only_a_gpus_last_axis_of_colors_stays_in_planes)
{
    const layout *l = &layouts[_i];
    const imgfilter_array on_cpu = laid_out(l, IMGFILTER_UINT8, IMF_DEVICE_CPU);
    const imgfilter_array *expected = filtered("invert", &on_cpu, NULL);
    const int last = on_cpu.dimensions - 1;
    for (int32_t kind = IMF_DEVICE_CPU; kind <= IMF_DEVICE_CUDA; kind++) {
        const imgfilter_array in = laid_out(l, IMGFILTER_UINT8, kind);
        const imgfilter_array *out =
            filtered("invert", &in, OPTIONS(.flags = IMGFILTER_COLOR_PLANES));
        assert_same_values(out, expected);
        if (kind == IMF_DEVICE_CUDA && l->axes[last] == 'S')
            ck_assert(out->strides[last - 1] == 1 && out->strides[last] >= l->shape[last - 1]);
        else
            ck_assert_mem_eq(out->strides, expected->strides, in.dimensions * sizeof(int64_t));
    }
}

START_TEST(slices_keep_their_places_in_any_order_of_axes)
{
    uint8_t values[2][3][4]; /* channels, frames, depth */
    for (int i = 0; i < 24; i++)
        values[i / 12][i / 4 % 3][i % 4] = (uint8_t)i;
    const imgfilter_array in =
        ARRAY(.data = copy_to(_i, values, sizeof values), .device = _i, .type = IMGFILTER_UINT8,
              SHAPE(2, 3, 4, 1, 1), .axes = "CTZYX");
    const imgfilter_array *out = on_host(filtered("z-project method=max", &in, NULL));
    ck_assert_str_eq(out->axes, "CTYX");
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq(element(out, i), 4 * i + 3);

    out = on_host(filtered("channel index=2", &in, NULL));
    ck_assert_str_eq(out->axes, "TZYX");
    for (int i = 0; i < 12; i++)
        ck_assert_double_eq(element(out, i), 12 + i);

    const imgfilter_array flat = ARRAY(.data = in.data, .device = _i, .type = IMGFILTER_UINT8,
                                       SHAPE(24, 1, 1), .axes = "ZYX");
    out = on_host(filtered("hyperstack channels=2 slices=12 order=zct", &flat, NULL));
    ck_assert_str_eq(out->axes, "ZCYX");
    for (int z = 0; z < 12; z++)
        for (int c = 0; c < 2; c++)
            ck_assert_double_eq(element(out, 2 * z + c), 12 * c + z);
}

START_TEST(axes_follow_from_the_shape_and_the_chain)
{
    void *data = noise_on(IMF_DEVICE_CPU, 1000);
    const struct {
        imgfilter_array in;
        const char *text, *axes;
    } cases[] = {
        {ARRAY(SHAPE(5, 3)), IDLE, "YX"},
        {ARRAY(SHAPE(5, 6, 3)), IDLE, "YXS"},
        {ARRAY(SHAPE(5, 6, 4)), IDLE, "YXS"},
        {ARRAY(SHAPE(3, 6, 5)), IDLE, "ZYX"},
        {ARRAY(SHAPE(2, 5, 6, 3)), IDLE, "ZYXS"},
        {ARRAY(SHAPE(1, 1, 5, 6), .axes = "tcyx"), IDLE, "TCYX"},
        {ARRAY(SHAPE(5, 6, 3)), "convert type=gray8", "YX"},
        {ARRAY(SHAPE(2, 5, 6), .axes = "TYX"), "convert type=rgb8", "TYXS"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        imgfilter_array in = cases[i].in;
        in.data = data;
        in.type = IMGFILTER_UINT8;
        ck_assert_str_eq(filtered(cases[i].text, &in, NULL)->axes, cases[i].axes);
    }
}

static const imgfilter_array *converted(int32_t kind, int32_t type, const void *four, size_t size)
{
    const imgfilter_array in =
        ARRAY(.data = copy_to(kind, four, size), .device = kind, .type = type, SHAPE(2, 2));
    imgfilter_run *r = new_run(IDLE, &in, NULL);
    return imgfilter_run_execute(r, &err) ? on_host(imgfilter_run_image(r, NULL)) : NULL;
}

#define CONVERTED(type, element, ...)                                                              \
    converted(_i, type, (element[]){__VA_ARGS__}, 4 * sizeof(element))

static void assert_four(const imgfilter_array *out, int32_t type, const double expected[4])
{
    assert_ok(out, err);
    ck_assert_int_eq(out->type, type);
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq(element(out, i), expected[i]);
}

START_TEST(other_types_keep_their_values)
{
    enum { MOST = 1 << 24 };
    const imgfilter_array *mask = CONVERTED(IMGFILTER_BOOL, uint8_t, 0, 1, 2, 0);
    assert_four(mask, IMGFILTER_UINT8, (double[]){0, 255, 255, 0});
    ck_assert(mask->flags & IMGFILTER_IS_MASK);
    assert_four(CONVERTED(IMGFILTER_INT8, int8_t, -128, -1, 0, 127), IMGFILTER_INT16,
                (double[]){-128, -1, 0, 127});
    assert_four(CONVERTED(IMGFILTER_FLOAT16, uint16_t, 0x8001, 0x3555, 0x7bff, 0xfc00),
                IMGFILTER_FLOAT32, (double[]){-0x1p-24, 0x1.554p-2, 65504, -INFINITY});
    assert_four(CONVERTED(IMGFILTER_BFLOAT16, uint16_t, 0, 0x3f80, 0xc049, 0x7f80),
                IMGFILTER_FLOAT32, (double[]){0, 1, -3.140625, INFINITY});
    const double signed_ends[] = {-MOST, -1, 70000, MOST}, unsigned_ends[] = {0, 1, 70000, MOST};
    assert_four(CONVERTED(IMGFILTER_INT32, int32_t, -MOST, -1, 70000, MOST), IMGFILTER_FLOAT32,
                signed_ends);
    assert_four(CONVERTED(IMGFILTER_INT64, int64_t, -MOST, -1, 70000, MOST), IMGFILTER_FLOAT32,
                signed_ends);
    assert_four(CONVERTED(IMGFILTER_UINT32, uint32_t, 0, 1, 70000, MOST), IMGFILTER_FLOAT32,
                unsigned_ends);
    assert_four(CONVERTED(IMGFILTER_UINT64, uint64_t, 0, 1, 70000, MOST), IMGFILTER_FLOAT32,
                unsigned_ends);

    ck_assert(!CONVERTED(IMGFILTER_INT32, int32_t, 0, 0, 0, -MOST - 1));
    ck_assert(!CONVERTED(IMGFILTER_UINT32, uint32_t, UINT32_MAX, 0, 0, 0));
    ck_assert(!CONVERTED(IMGFILTER_INT64, int64_t, 0, 1LL << 32, 0, 0));
    ck_assert(!CONVERTED(IMGFILTER_UINT64, uint64_t, 0, 0, UINT64_MAX, 0));
    ck_assert_int_eq(err.status, IMF_ERR_USAGE);
    assert_contains(err.message, "image: it holds integers beyond");
}

START_TEST(signed_samples_are_filtered_as_signed)
{
    const imgfilter_array in = ARRAY(.data = copy_to(_i, (int16_t[]){-5, 3, -32768, 32767}, 8),
                                     .device = _i, .type = IMGFILTER_INT16, SHAPE(2, 2));
    assert_four(on_host(filtered("min radius=2", &in, NULL)), IMGFILTER_INT16,
                (double[]){-32768, -32768, -32768, -32768});
}

START_TEST(a_bad_array_is_refused_with_its_cause)
{
    static uint16_t data[64];
#define WITH(...) ARRAY(.data = data, .type = IMGFILTER_UINT16, __VA_ARGS__)
    const struct {
        imgfilter_array in;
        const char *cause;
    } cases[] = {
        {{.data = data}, "struct_size"},
        {WITH(SHAPE(8)), "2 to 6 dimensions"},
        {WITH(SHAPE(0, 8)), "Y axis is 0 long"},
        {WITH(SHAPE(1, 1LL << 31)), "X axis is 2147483648 long"},
        {WITH(SHAPE(1 << 20, 1 << 20, 1, 1), .axes = "TZYX"), "more than 2147483647 planes"},
        {WITH(SHAPE(2, 2, 2, 2)), "name its axes"},
        {WITH(SHAPE(2, 2, 2)), "last axis is 2 long"},
        {WITH(SHAPE(2, 2), .axes = "ZYX"), "2 dimensions, but"},
        {WITH(SHAPE(2, 2), .axes = "YY"), "Y twice"},
        {WITH(SHAPE(2, 2), .axes = "ZY"), "both Y and X"},
        {WITH(SHAPE(2, 2, 2), .axes = "QYX"), "each must be"},
        {WITH(SHAPE(2, 2, 5), .axes = "YXS"), "call channels C"},
        {WITH(SHAPE(2, 2), .device = 7), "neither the CPU nor CUDA"},
        {WITH(SHAPE(2, 2), .flags = 1 << 9), "flag 0x200"},
        {WITH(SHAPE(2, 2), .pixel_width = 2), "needs a unit"},
        {WITH(SHAPE(2, 2), .unit = "um"), "no pixel size"},
        {WITH(SHAPE(2, 2), .unit = "um", .pixel_width = NAN), "positive number"},
        {ARRAY(.data = data, SHAPE(2, 2)), "its type, 0"},
        {ARRAY(.data = data, .type = IMGFILTER_FLOAT64, SHAPE(2, 2)), "convert it to float32"},
        {ARRAY(.type = IMGFILTER_UINT8, SHAPE(2, 2)), "no data"},
        {ARRAY(.data = (char *)data + 1, .type = IMGFILTER_UINT16, SHAPE(2, 2)), "not aligned"},
    };
    imgfilter_run *r = new_run(IDLE, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!imgfilter_run_set_array(r, "second", &cases[i].in, &err));
        ck_assert_int_eq(err.status, IMF_ERR_USAGE);
        assert_contains(err.message, "@second: ");
        assert_contains(err.message, cases[i].cause);
    }
    ck_assert(!imgfilter_run_execute(r, &err));
    assert_contains(err.message, "no input");
}

void add_array_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_layout_comes_back_with_its_values, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, a_filter_sees_the_axes_as_they_are_named, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, only_a_gpus_last_axis_of_colors_stays_in_planes, 0,
                        COUNT_OF(layouts));
    tcase_add_loop_test(tests, slices_keep_their_places_in_any_order_of_axes, 0, 2);
    tcase_add_test(tests, axes_follow_from_the_shape_and_the_chain);
    tcase_add_loop_test(tests, other_types_keep_their_values, 0, 2);
    tcase_add_loop_test(tests, signed_samples_are_filtered_as_signed, 0, 2);
    tcase_add_test(tests, a_bad_array_is_refused_with_its_cause);
}
