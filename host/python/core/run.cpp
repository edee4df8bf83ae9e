#include "run.h"

#include "arrays.h"
#include "interrupt.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstring>

using namespace nb::literals;

namespace
{

using owned_run = owned<imgfilter_run, imgfilter_run_free>;

/* `images` maps each name, and None for the input, to an Input or a path. */
owned_run bind_images(const chain &steps, const nb::dict &images, const imgfilter_options &options)
{
    imgfilter_error error;
    error.status = IMF_OK;
    owned_run run(imgfilter_run_new(steps.parsed.get(), &options, &error));
    for (const auto &[key, image] : images) {
        if (error.status != IMF_OK)
            break;
        const nb::bytes encoded = key.is_none() ? nb::bytes("") : to_bytes(key);
        const char *name = key.is_none() ? nullptr : encoded.c_str();
        if (nb::isinstance<input_array>(image)) {
            const imgfilter_array array = nb::cast<const input_array &>(image).describe();
            imgfilter_run_set_array(run.get(), name, &array, &error);
        } else {
            imgfilter_run_set_file(run.get(), name, to_bytes(image).c_str(), &error);
        }
    }
    finish_call(error);
    return run;
}

/* Calls imgfilter_run_execute or imgfilter_run_start. Returns false if SIGINT cancelled the run,
 * and Python's handler for it then raised nothing. */
bool call_interruptibly(decltype(imgfilter_run_execute) function, imgfilter_run *run)
{
    const bool is_done = call([&](imgfilter_error *error) {
        const interrupt_scope scope(run);
        if (function(run, error))
            return true;
        if (scope.was_interrupted())
            error->status = IMF_OK;
        return false;
    });
    if (PyErr_CheckSignals() < 0)
        throw nb::python_error();
    return is_done;
}

/* A column of text is mostly one word, so a cell shares the str of the one above where it can. */
nb::list convert_text(const char *const *cells, size_t count)
{
    nb::list texts;
    nb::object text;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(cells[i], cells[i - 1]) != 0)
            text = to_str(cells[i]);
        texts.append(text);
    }
    return texts;
}

template <typename T> nb::object convert_numbers(const void *cells, size_t count)
{
    static const T no_cells = 0;
    T *first = const_cast<T *>(count ? static_cast<const T *>(cells) : &no_cells);
    return nb::ndarray<nb::numpy, T>(first, {count}).cast(nb::rv_policy::copy);
}

nb::dict convert_table(const imgfilter_result &table)
{
    const auto rows = (size_t)table.row_count;
    nb::dict columns;
    for (int32_t i = 0; i < table.column_count; i++) {
        const imgfilter_column &column = *table.columns[i];
        nb::object cells;
        if (column.type == IMGFILTER_INT64)
            cells = convert_numbers<int64_t>(column.values, rows);
        else if (column.type == IMGFILTER_FLOAT64)
            cells = convert_numbers<double>(column.values, rows);
        else
            cells = nb::module_::import_("numpy").attr("array")(
                convert_text(static_cast<const char *const *>(column.values), rows), "object");
        columns[to_str(column.name)] = cells;
    }
    return columns;
}

nb::tuple run_chain(const chain &steps, const nb::dict &images, const imgfilter_options &options,
                    bool wants_report)
{
    owned_run run;
    do
        run = bind_images(steps, images, options);
    while (!call_interruptibly(imgfilter_run_execute, run.get()));

    nb::list results;
    for (int32_t i = 0; const imgfilter_result *result = imgfilter_run_result(run.get(), i); i++) {
        nb::object value;
        if (result->image)
            value = nb::cast(output_array(imgfilter_array_ref(result->image)));
        else
            value = convert_table(*result);
        results.append(nb::make_tuple(to_str(result->name), to_str(result->variant), value));
    }

    imgfilter_error error;
    error.status = IMF_OK;
    const char *report = wants_report ? imgfilter_run_report(run.get(), &error) : "";
    finish_call(error);
    return nb::make_tuple(results, to_str(report));
}

nb::object apply_chain(const chain &steps, const nb::ndarray<nb::ro> &pixels,
                       const std::optional<std::string> &axes, const imgfilter_options &given,
                       uintptr_t stream, nb::handle adopt)
{
    imgfilter_options options = given;
    options.stream = (void *)stream; // NOLINT(performance-no-int-to-ptr)
    input_array input;
    input.pixels = pixels;
    input.axes = axes;
    const imgfilter_array array = input.describe();

    /* A GPU works on while the framework's array is made, which takes as long as a small image. */
    const bool is_on_gpu = array.device == IMF_DEVICE_CUDA;
    owned_run run;
    do {
        imgfilter_error error;
        run.reset(imgfilter_run_new(steps.parsed.get(), &options, &error));
        if (!run || !imgfilter_run_set_array(run.get(), nullptr, &array, &error))
            finish_call(error);
    } while (
        !call_interruptibly(is_on_gpu ? imgfilter_run_start : imgfilter_run_execute, run.get()));

    for (int32_t i = 0; const imgfilter_result *result = imgfilter_run_result(run.get(), i); i++)
        if (result->variant)
            throw nb::value_error("a sweep has no one image; imgfilter.run gives them all");
    const imgfilter_array *image = imgfilter_run_image(run.get(), nullptr);
    nb::object adopted = adopt(view_of(nb::cast(output_array(imgfilter_array_ref(image)))));
    if (is_on_gpu)
        call([&](imgfilter_error *error) { return imgfilter_run_wait(run.get(), error); });
    return adopted;
}

} // namespace

void bind_run(nb::module_ &module)
{
    nb::class_<imgfilter_options>(module, "Options")
        .def("__init__",
             [](imgfilter_options *self) {
                 *self = {};
                 self->struct_size = sizeof *self;
             })
        .def_rw("flags", &imgfilter_options::flags)
        .def_rw("on", &imgfilter_options::on)
        .def_rw("gpu", &imgfilter_options::gpu)
        .def_prop_rw(
            "stream", [](const imgfilter_options &self) { return (uintptr_t)self.stream; },
            [](imgfilter_options &self, uintptr_t stream) {
                self.stream = (void *)stream; // NOLINT(performance-no-int-to-ptr)
            })
        .def_rw("max_pixels", &imgfilter_options::max_pixels)
        .def_rw("series", &imgfilter_options::series)
        .def_rw("palette", &imgfilter_options::palette)
        .def_rw("quality", &imgfilter_options::quality)
        .def_rw("compression", &imgfilter_options::compression);

    nb::class_<chain>(module, "Chain")
        .def("run", run_chain)
        .def("apply", apply_chain, "pixels"_a.noconvert(), "axes"_a.none(), "options"_a, "stream"_a,
             "adopt"_a);
}
