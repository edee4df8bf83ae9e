/* imgfilter._core: libimgfilter as it is, for the Python package to build on. _core.pyi describes
 * it. */
#include "arrays.h"
#include "filters.h"
#include "run.h"

#include <vector>

namespace
{

struct context {
    owned<imgfilter_context, imgfilter_context_free> loaded;
};

/* A list of str or paths, as an array that ends with NULL. */
class word_list
{
  public:
    explicit word_list(const nb::list &words)
    {
        for (const nb::handle word : words) {
            encoded.push_back(to_bytes(word));
            pointers.push_back(encoded.back().c_str());
        }
        pointers.push_back(nullptr);
    }

    const char *const *data() const
    {
        return pointers.data();
    }

  private:
    std::vector<nb::bytes> encoded;
    std::vector<const char *> pointers;
};

context open_context(const nb::list &plugin_folders, uint64_t gpu_memory, bool is_verbose)
{
    const word_list folders(plugin_folders);
    imgfilter_context_options options = {};
    options.struct_size = sizeof options;
    options.flags = IMGFILTER_USE_ENVIRONMENT | (is_verbose ? IMGFILTER_VERBOSE : 0);
    options.plugin_folders = folders.data();
    options.gpu_memory_limit = gpu_memory;
    options.log = queue_log_line;
    return call([&](imgfilter_error *error) {
        context opened;
        opened.loaded.reset(imgfilter_context_new(&options, error));
        return opened;
    });
}

chain parse_text(context &self, nb::handle text)
{
    const nb::bytes encoded = to_bytes(text);
    const char *steps = encoded.c_str();
    return call([&](imgfilter_error *error) {
        chain made;
        made.parsed.reset(imgfilter_chain_parse(self.loaded.get(), steps, error));
        return made;
    });
}

chain parse_words(context &self, const nb::list &words)
{
    const word_list steps(words);
    return call([&](imgfilter_error *error) {
        chain made;
        made.parsed.reset(imgfilter_chain_from_words(self.loaded.get(), steps.data(), error));
        return made;
    });
}

output_array read_file(context &self, nb::handle path, const imgfilter_options &options)
{
    const nb::bytes encoded = to_bytes(path);
    const char *name = encoded.c_str();
    return call([&](imgfilter_error *error) {
        return output_array(imgfilter_read(self.loaded.get(), name, &options, error));
    });
}

void write_file(context &self, nb::handle path, const input_array &image,
                const imgfilter_options &options)
{
    const nb::bytes encoded = to_bytes(path);
    const char *name = encoded.c_str();
    const imgfilter_array array = image.describe();
    call([&](imgfilter_error *error) {
        return imgfilter_write(self.loaded.get(), name, &array, &options, error);
    });
}

} // namespace

NB_MODULE(_core, module)
{
    /* Python need not free every array at exit, and nanobind would print those that are left. */
    nb::set_leak_warnings(false);
    bind_arrays(module);
    bind_run(module);

    nb::class_<context>(module, "Context")
        .def("filters", [](const context &self) { return describe_filters(self.loaded.get()); })
        .def("parse_text", parse_text)
        .def("parse_words", parse_words)
        .def("read", read_file)
        .def("write", write_file)
        .def(
            "trim", [](context &self) { imgfilter_context_trim(self.loaded.get()); },
            nb::call_guard<nb::gil_scoped_release>());

    module.def("open_context", open_context);
    module.def("set_threads", imgfilter_set_threads);
    module.attr("VERSION") = imgfilter_version();

#define EXPORT(name) module.attr(#name) = (int)IMGFILTER_##name
    EXPORT(ON_ANY);
    EXPORT(ON_CPU);
    EXPORT(ON_CUDA);
    EXPORT(NO_IMAGE);
    EXPORT(NO_TABLE);
    EXPORT(NO_KEPT);
    EXPORT(TO_GPU);
    EXPORT(COLOR_PLANES);
    EXPORT(PALETTE_COLORS);
    EXPORT(PALETTE_INDICES);
    EXPORT(COMPRESS_FAST);
    EXPORT(COMPRESS_SMALL);
    EXPORT(COMPRESS_NONE);
}
