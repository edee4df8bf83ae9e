/* What a run gives back: kept and saved images, tables, sweeps, and files. */
#include "api/arrays.h"
#include "api/result_array.h"

#include <unistd.h>

enum { SIDE = 64 };

/* Two squares of 200, with sides of 4 and 10, in each of `slices` slices. */
static imgfilter_array squares(int32_t kind, int slices)
{
    static uint8_t values[3][SIDE][SIDE];
    static int64_t shape[3] = {0, SIDE, SIDE};
    for (int i = 0; i < 3 * SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE;
        values[i / SIDE / SIDE][y][x] =
            (x / 4 == 1 && y / 4 == 1) || (x / 10 == 3 && y / 10 == 2) ? 200 : 0;
    }
    shape[0] = slices;
    return ARRAY(.data = copy_to(kind, values, sizeof values), .device = kind,
                 .type = IMGFILTER_UINT8, .dimensions = slices > 1 ? 3 : 2,
                 .shape = slices > 1 ? shape : shape + 1, .axes = slices > 1 ? "TYX" : NULL);
}

static const void *column_of(const imgfilter_result *t, const char *name, int32_t type)
{
    for (int32_t i = 0; i < t->column_count; i++) {
        if (strcmp(t->columns[i]->name, name) != 0)
            continue;
        ck_assert_int_eq(t->columns[i]->type, type);
        return t->columns[i]->values;
    }
    ck_abort_msg("there is no column %s", name);
    return NULL;
}

START_TEST(a_table_has_typed_calibrated_columns)
{
    imgfilter_array in = squares(_i, 3);
    in.pixel_width = 0.5;
    in.unit = "um";
    static float ramp[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        ramp[i / SIDE][i % SIDE] = (float)(i % SIDE);
    imgfilter_run *r = new_run("threshold method=otsu + particles redirect=@gfp", &in, NULL);
    assert_ok(
        imgfilter_run_set_array(
            r, "gfp", &ARRAY(.data = ramp, .type = IMGFILTER_FLOAT32, SHAPE(SIDE, SIDE)), &err),
        err);
    assert_ok(imgfilter_run_execute(r, &err), err);

    const imgfilter_result *t = imgfilter_run_table(r, NULL);
    ck_assert_int_eq(t->row_count, 6);
    const int64_t *n = column_of(t, "N", IMGFILTER_INT64),
                  *frames = column_of(t, "Frame", IMGFILTER_INT64);
    const double *area = column_of(t, "Area", IMGFILTER_FLOAT64),
                 *mean = column_of(t, "Mean", IMGFILTER_FLOAT64);
    const char *const *unit = column_of(t, "Unit", IMGFILTER_TEXT);
    for (int row = 0; row < 6; row++) {
        ck_assert_int_eq(n[row], row + 1);
        ck_assert_int_eq(frames[row], row / 2 + 1);
        ck_assert_double_eq(area[row], row % 2 ? 25 : 4);
        ck_assert_double_eq(mean[row], row % 2 ? 34.5 : 5.5);
        ck_assert_str_eq(unit[row], "um");
    }
    const imgfilter_array *out = imgfilter_run_image(r, NULL);
    ck_assert_double_eq(out->pixel_height, 0.5);
    ck_assert_str_eq(out->unit, "um");
    assert_contains(imgfilter_run_report(r, &err), _i ? "\"cuda:0\"" : "\"cpu\"");
}

START_TEST(kept_and_saved_images_have_memory_of_their_own)
{
    const imgfilter_array in = squares(_i, 1);
    const char *path = scratch_path("unwritten.png");
    char text[512];
    snprintf(text, sizeof text,
             "keep as=raw + threshold method=otsu + keep as=mask + save to=%s + measure + save "
             "to=all.csv",
             path);
    imgfilter_run *r = new_run(text, &in, NULL);
    assert_ok(imgfilter_run_execute(r, &err), err);
    const imgfilter_array *images[] = {&in, imgfilter_run_image(r, "raw"),
                                       imgfilter_run_image(r, "mask"), imgfilter_run_image(r, path),
                                       imgfilter_run_image(r, NULL)};
    for (size_t i = 1; i < COUNT_OF(images); i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            ck_assert_ptr_ne(images[i]->data, images[earlier]->data);
        assert_same_values(images[i], i == 1 ? &in : filtered("threshold method=otsu", &in, NULL));
        ck_assert_int_eq(images[i]->flags, i == 1 ? 0 : IMGFILTER_IS_MASK);
    }
    ck_assert_int_eq(imgfilter_run_table(r, "all.csv")->row_count, 1);
    ck_assert_ptr_nonnull(imgfilter_run_result(r, 5));
    ck_assert_ptr_null(imgfilter_run_result(r, 6));
    ck_assert_int_ne(access(path, F_OK), 0);

    r = new_run(text, &in,
                OPTIONS(.flags = IMGFILTER_NO_IMAGE | IMGFILTER_NO_TABLE | IMGFILTER_NO_KEPT));
    assert_ok(imgfilter_run_execute(r, &err), err);
    ck_assert_str_eq(imgfilter_run_result(r, 0)->name, path);
    ck_assert_ptr_null(imgfilter_run_result(r, 2));
}

START_TEST(a_sweep_gives_an_image_for_each_value_and_one_table)
{
    const imgfilter_array in = squares(_i, 1);
    imgfilter_run *r = new_run("gaussian sigma=0.7,2 + measure", &in, NULL);
    assert_ok(imgfilter_run_execute(r, &err), err);
    ck_assert_str_eq(imgfilter_run_result(r, 0)->variant, "sigma=0.7");
    assert_same_values(imgfilter_run_result(r, 0)->image,
                       filtered("gaussian sigma=0.7", &in, NULL));
    assert_same_values(imgfilter_run_result(r, 1)->image, filtered("gaussian sigma=2", &in, NULL));
    const imgfilter_result *t = imgfilter_run_table(r, NULL);
    ck_assert_int_eq(t->row_count, 2);
    ck_assert_double_eq(((const double *)column_of(t, "sigma", IMGFILTER_FLOAT64))[0], 0.7);
}

START_TEST(a_name_cannot_mean_two_things)
{
    const imgfilter_array in = squares(IMF_DEVICE_CPU, 1);
    imgfilter_run *r = new_run("keep as=a + save to=x.png + invert + save to=x.png", &in, NULL);
    ck_assert(!imgfilter_run_set_array(r, "A", &in, &err));
    ck_assert(!imgfilter_run_set_array(r, "input", &in, &err));
    assert_contains(err.message, "already names an image");
    ck_assert(!imgfilter_run_execute(r, &err));
    assert_contains(err.message, "two results would be called x.png");
    ck_assert_ptr_null(imgfilter_run_result(r, 0));
}

START_TEST(a_file_keeps_its_description_through_arrays)
{
    imgfilter_array in =
        ARRAY(.data = noise_on(_i, 2 * 3 * 5 * 7 * 2), .device = _i, .type = IMGFILTER_UINT16,
              SHAPE(3, 2, 5, 7), .axes = "ZCYX", .pixel_width = 0.25, .pixel_height = 0.5,
              .pixel_depth = 2, .unit = "nm");
    const imgfilter_options *on_cpu = OPTIONS(.on = IMGFILTER_ON_CPU);
    const imgfilter_array *stretched = filtered("enhance-contrast saturated=20", &in, on_cpu);
    const display_range range = result_array_info(stretched)->range;
    ck_assert(range.known);
    const char *path = scratch_path("stack.tif");
    assert_ok(imgfilter_write(library, path, stretched, NULL, &err), err);

    const imgfilter_array *back =
        imgfilter_read(library, path, OPTIONS(.flags = _i ? IMGFILTER_TO_GPU : 0), &err);
    assert_ok(back, err);
    ck_assert_int_eq(back->device, _i);
    ck_assert_str_eq(back->axes, "ZCYX");
    ck_assert_str_eq(back->unit, "nm");
    ck_assert(back->pixel_width == 0.25 && back->pixel_height == 0.5 && back->pixel_depth == 2);
    ck_assert_double_eq(result_array_info(back)->range.high, range.high);
    assert_same_values(back, &in);
    assert_same_values(filtered("convert type=gray8", back, NULL),
                       filtered("enhance-contrast saturated=20 + convert type=gray8", &in, on_cpu));
    imgfilter_array_unref(back);

    imgfilter_run *r = new_run("calculate op=subtract with=@same", NULL, NULL);
    assert_ok(imgfilter_run_set_file(r, NULL, path, &err) &&
                  imgfilter_run_set_file(r, "same", path, &err) && imgfilter_run_execute(r, &err),
              err);
    assert_same_values(imgfilter_run_image(r, NULL),
                       filtered("math op=multiply value=0", &in, NULL));
}

START_TEST(a_jpeg_is_decoded_on_the_gpu)
{
    const imgfilter_array in = ARRAY(.data = noise_on(IMF_DEVICE_CPU, 600 * 800 * 3),
                                     .type = IMGFILTER_UINT8, SHAPE(600, 800, 3));
    const char *path = scratch_path("noise.jpg");
    assert_ok(
        imgfilter_write(library, path, &in, OPTIONS(.quality = 70, .on = IMGFILTER_ON_CPU), &err),
        err);
    const imgfilter_array *on_cpu =
        imgfilter_read(library, path, OPTIONS(.on = IMGFILTER_ON_CPU), &err);
    const imgfilter_array *on_gpu =
        imgfilter_read(library, path, OPTIONS(.flags = IMGFILTER_TO_GPU), &err);
    assert_ok(on_cpu && on_gpu, err);
    ck_assert_int_eq(on_gpu->device, IMF_DEVICE_CUDA);
    ck_assert(!fake || fake->image_uploads == 0);
    assert_same_values(on_gpu, on_cpu);
    imgfilter_array_unref(on_cpu);
    imgfilter_array_unref(on_gpu);
}

START_TEST(a_file_that_cannot_be_read_or_written_says_why)
{
    const imgfilter_array in = squares(IMF_DEVICE_CPU, 3);
    ck_assert(!imgfilter_read(library, "absent.png", NULL, &err));
    ck_assert_int_eq(err.status, IMF_ERR_READ);
    ck_assert(!imgfilter_write(library, scratch_path("a.csv"), &in, NULL, &err));
    assert_contains(err.message, "cannot tell the format");
    ck_assert(!imgfilter_write(library, scratch_path("stack.png"), &in, NULL, &err));
    ck_assert_int_eq(err.status, IMF_ERR_USAGE);
    ck_assert(!imgfilter_write(library, scratch_path("absent/a.tif"), &in, NULL, &err));
    ck_assert_int_eq(err.status, IMF_ERR_WRITE);
}

void add_result_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_table_has_typed_calibrated_columns, 0, 2);
    tcase_add_loop_test(tests, kept_and_saved_images_have_memory_of_their_own, 0, 2);
    tcase_add_loop_test(tests, a_sweep_gives_an_image_for_each_value_and_one_table, 0, 2);
    tcase_add_test(tests, a_name_cannot_mean_two_things);
    tcase_add_loop_test(tests, a_file_keeps_its_description_through_arrays, 0, 2);
    tcase_add_test(tests, a_jpeg_is_decoded_on_the_gpu);
    tcase_add_test(tests, a_file_that_cannot_be_read_or_written_says_why);
}
