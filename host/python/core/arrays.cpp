#include "arrays.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <vector>

using namespace nb::literals;

namespace
{

using code = nb::dlpack::dtype_code;

constexpr struct {
    int32_t ours;
    code kind;
    uint8_t bits;
} TYPES[] = {
    {IMGFILTER_UINT8, code::UInt, 8},     {IMGFILTER_UINT16, code::UInt, 16},
    {IMGFILTER_UINT32, code::UInt, 32},   {IMGFILTER_UINT64, code::UInt, 64},
    {IMGFILTER_INT8, code::Int, 8},       {IMGFILTER_INT16, code::Int, 16},
    {IMGFILTER_INT32, code::Int, 32},     {IMGFILTER_INT64, code::Int, 64},
    {IMGFILTER_FLOAT16, code::Float, 16}, {IMGFILTER_FLOAT32, code::Float, 32},
    {IMGFILTER_BOOL, code::Bool, 8},      {IMGFILTER_BFLOAT16, code::Bfloat, 16},
};

int32_t type_from_dlpack(nb::dlpack::dtype type)
{
    for (const auto &known : TYPES)
        if (type.code == (uint8_t)known.kind && type.bits == known.bits && type.lanes == 1)
            return known.ours;
    throw nb::value_error("no image has this array's type");
}

nb::dlpack::dtype type_to_dlpack(int32_t type)
{
    for (const auto &known : TYPES)
        if (type == known.ours)
            return {(uint8_t)known.kind, known.bits, 1};
    throw std::runtime_error("the library gave an image of an unknown type");
}

int32_t device_from_dlpack(int device)
{
    if (device == nb::device::cpu::value || device == nb::device::cuda_host::value)
        return IMF_DEVICE_CPU;
    if (device == nb::device::cuda::value || device == nb::device::cuda_managed::value)
        return IMF_DEVICE_CUDA;
    throw nb::value_error("the array is neither on the CPU nor on an NVIDIA GPU");
}

const char *text_or_null(const std::optional<std::string> &text)
{
    return text ? text->c_str() : nullptr;
}

template <auto field> double number_of(const output_array &self)
{
    return *self.array.*field;
}

template <auto field> nb::object text_of(const output_array &self)
{
    return to_str(*self.array.*field);
}

} // namespace

array_view view_of(nb::handle output)
{
    const imgfilter_array &a = *nb::cast<const output_array &>(output).array;
    const std::vector<size_t> shape(a.shape, a.shape + a.dimensions);
    const bool is_on_gpu = a.device == IMF_DEVICE_CUDA;
    return {a.data,
            shape.size(),
            shape.data(),
            output,
            a.strides,
            type_to_dlpack(a.type),
            is_on_gpu ? nb::device::cuda::value : nb::device::cpu::value,
            is_on_gpu ? a.gpu : 0};
}

imgfilter_array input_array::describe() const
{
    imgfilter_array a = {};
    a.struct_size = sizeof a;
    a.data = const_cast<void *>(pixels.data());
    a.device = device_from_dlpack(pixels.device_type());
    a.gpu = pixels.device_id();
    a.type = type_from_dlpack(pixels.dtype());
    a.dimensions = (int32_t)pixels.ndim();
    a.shape = pixels.shape_ptr();
    a.strides = pixels.stride_ptr();
    a.axes = text_or_null(axes);
    a.pixel_width = pixel_width;
    a.pixel_height = pixel_height;
    a.pixel_depth = pixel_depth;
    a.frame_interval = frame_interval;
    a.unit = text_or_null(unit);
    a.y_unit = text_or_null(y_unit);
    a.z_unit = text_or_null(z_unit);
    a.time_unit = text_or_null(time_unit);
    a.like = like.get();
    return a;
}

void bind_arrays(nb::module_ &module)
{
    nb::class_<output_array>(module, "Output")
        .def("view", view_of)
        .def_prop_ro("axes", text_of<&imgfilter_array::axes>)
        .def_prop_ro("unit", text_of<&imgfilter_array::unit>)
        .def_prop_ro("y_unit", text_of<&imgfilter_array::y_unit>)
        .def_prop_ro("z_unit", text_of<&imgfilter_array::z_unit>)
        .def_prop_ro("time_unit", text_of<&imgfilter_array::time_unit>)
        .def_prop_ro("pixel_width", number_of<&imgfilter_array::pixel_width>)
        .def_prop_ro("pixel_height", number_of<&imgfilter_array::pixel_height>)
        .def_prop_ro("pixel_depth", number_of<&imgfilter_array::pixel_depth>)
        .def_prop_ro("frame_interval", number_of<&imgfilter_array::frame_interval>);

    nb::class_<input_array>(module, "Input")
        .def(
            "__init__",
            [](input_array *self, const nb::ndarray<nb::ro> &pixels, const output_array *like) {
                new (self) input_array();
                self->pixels = pixels;
                self->like.reset(like ? imgfilter_array_ref(like->array.get()) : nullptr);
            },
            "pixels"_a.noconvert(), "like"_a.none())
        .def_rw("axes", &input_array::axes)
        .def_rw("unit", &input_array::unit)
        .def_rw("y_unit", &input_array::y_unit)
        .def_rw("z_unit", &input_array::z_unit)
        .def_rw("time_unit", &input_array::time_unit)
        .def_rw("pixel_width", &input_array::pixel_width)
        .def_rw("pixel_height", &input_array::pixel_height)
        .def_rw("pixel_depth", &input_array::pixel_depth)
        .def_rw("frame_interval", &input_array::frame_interval);
}
