/* Arrays on their way into the library and out of it, by DLPack. */
#ifndef PYTHON_CORE_ARRAYS_H
#define PYTHON_CORE_ARRAYS_H

#include "library.h"

#include <nanobind/ndarray.h>

#include <optional>
#include <string>

/* An image that the library made. */
struct output_array {
    /* Takes over a reference. */
    explicit output_array(const imgfilter_array *held) : array(held)
    {
    }

    owned<const imgfilter_array, imgfilter_array_unref> array;
};

using array_view = nb::ndarray<nb::array_api>;

/* The pixels of an Output, which the view keeps alive. */
array_view view_of(nb::handle output);

/* An image of the caller's, which is held for as long as this lives. */
struct input_array {
    nb::ndarray<nb::ro> pixels;
    std::optional<std::string> axes, unit, y_unit, z_unit, time_unit;
    double pixel_width = 0, pixel_height = 0, pixel_depth = 0, frame_interval = 0;
    owned<const imgfilter_array, imgfilter_array_unref> like;

    /* The result points into this object. */
    imgfilter_array describe() const;
};

void bind_arrays(nb::module_ &module);

#endif
