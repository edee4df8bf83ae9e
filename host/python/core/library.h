/* What every part of the extension module needs to call libimgfilter from Python. */
#ifndef PYTHON_CORE_LIBRARY_H
#define PYTHON_CORE_LIBRARY_H

#include <imgfilter/imgfilter.h>
#include <nanobind/nanobind.h>

#include <memory>

namespace nb = nanobind;

template <auto function> struct release_with {
    template <typename T> void operator()(T *object) const
    {
        function(object);
    }
};

/* One of the library's objects, which `release` frees. */
template <typename T, auto release> using owned = std::unique_ptr<T, release_with<release>>;

/* Returns None for NULL. Bytes that are not UTF-8 are escaped, as in Python's file names. */
nb::object to_str(const char *text);

/* The reverse, for a str or a path. The result has no NUL. */
nb::bytes to_bytes(nb::handle text);

/* The `log` of every context. It only queues the line, since it may run on any thread. */
void queue_log_line(void *unused, int32_t level, const char *line);

/* Ends a call to the library: hands the queued lines to Python's logging, and raises the
 * exception that fits `error`, if that holds one. */
void finish_call(const imgfilter_error &error);

/* Calls `function(&error)` without the GIL, and returns its result or raises its error. */
template <typename Function> auto call(Function function)
{
    imgfilter_error error;
    error.status = IMF_OK;
    auto result = [&] {
        const nb::gil_scoped_release unlocked;
        return function(&error);
    }();
    finish_call(error);
    return result;
}

#endif
