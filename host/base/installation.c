#include "base/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

static path_text prefix_of_program(void)
{
    path_text program = {""};
    if (readlink("/proc/self/exe", program.text, sizeof program.text - 1) < 0)
        return program;
    return path_folder(path_folder(program.text).text);
}

/* The loader's origin is absolute, so it still holds if the program has changed its folder. */
static path_text prefix_of_library(struct link_map *library)
{
    path_text origin, folder;
    if (dlinfo(library, RTLD_DI_ORIGIN, origin.text) != 0 || !realpath(origin.text, folder.text))
        return (path_text){""};
    const char *rest = LIB_DIR;
    for (size_t length; (length = path_next_part(&rest)); rest += length)
        folder = path_folder(folder.text);
    return folder;
}

path_text installation_prefix(void)
{
    static const char anchor = 0;
    Dl_info unused;
    struct link_map *object;
    const bool is_library =
        dladdr1(&anchor, &unused, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0];
    return is_library ? prefix_of_library(object) : prefix_of_program();
}
