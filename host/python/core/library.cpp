#include "library.h"

#include <cstring>
#include <mutex>
#include <string>
#include <vector>

namespace
{

std::mutex log_lock;
std::vector<std::pair<int32_t, std::string>> log_lines;

PyObject *exception_for(imf_status status)
{
    switch (status) {
    case IMF_ERR_USAGE:
        return PyExc_ValueError;
    case IMF_ERR_READ:
    case IMF_ERR_WRITE:
        return PyExc_OSError;
    case IMF_ERR_MEMORY:
        return PyExc_MemoryError;
    default:
        return PyExc_RuntimeError;
    }
}

void flush_log()
{
    decltype(log_lines) lines;
    {
        const std::scoped_lock held(log_lock);
        lines.swap(log_lines);
    }
    for (const auto &[level, line] : lines) {
        const nb::object logger = nb::module_::import_("logging").attr("getLogger")("imgfilter");
        logger.attr(level == IMGFILTER_LOG_NOTICE ? "warning" : "info")(to_str(line.c_str()));
    }
}

} // namespace

nb::object to_str(const char *text)
{
    if (!text)
        return nb::none();
    PyObject *decoded = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
    if (!decoded)
        throw nb::python_error();
    return nb::steal(decoded);
}

nb::bytes to_bytes(nb::handle text)
{
    PyObject *encoded = nullptr;
    if (!PyUnicode_FSConverter(text.ptr(), &encoded))
        throw nb::python_error();
    return nb::steal<nb::bytes>(encoded);
}

void queue_log_line(void * /*unused*/, int32_t level, const char *line)
{
    const std::scoped_lock held(log_lock);
    log_lines.emplace_back(level, line);
}

void finish_call(const imgfilter_error &error)
{
    flush_log();
    if (error.status == IMF_OK)
        return;
    PyErr_SetObject(exception_for(error.status), to_str(error.message).ptr());
    throw nb::python_error();
}
