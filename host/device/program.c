#include "device/program.h"

#include "base/text.h"

#include <string.h>

program program_of(const imf_plugin *plugin, const char *name)
{
    program p = {.name = name, .kernels = plugin->kernels, .modules = plugin->modules};
    p.may_rely_on_block_index = plugin->abi == 1;
    if (p.kernels)
        p.kernel_count = (int)(plugin->kernels_end - plugin->kernels);
    while (p.modules && p.modules[p.module_count])
        p.module_count++;
    return p;
}

bool program_runs_on_cpu(const program *p)
{
    for (int i = 0; i < p->kernel_count; i++)
        if (p->kernels[i]->cpu)
            return true;
    return p->kernel_count == 0;
}

int program_find_kernel(const program *p, const char *name, error *err)
{
    for (int i = 0; i < p->kernel_count; i++)
        if (strcmp(p->kernels[i]->name, name) == 0)
            return i;

    error_set(err, IMF_ERR_FILTER, "there is no kernel '%s'; the plugin declares %s", name,
              p->kernel_count ? "" : "none");
    for (int i = 0; i < p->kernel_count; i++)
        text_append(err->message, sizeof err->message, "%s%s", i ? ", " : "", p->kernels[i]->name);
    return -1;
}

declaration kernel_declaration(const imf_kernel *kernel)
{
    declaration d = {""};
    text_append(d.text, sizeof d.text, "%s(", kernel->name);
    for (int i = 0; i < kernel->param_count; i++)
        text_append(d.text, sizeof d.text, "%s%s", i ? ", " : "", kernel->params[i].declaration);
    text_append(d.text, sizeof d.text, ")");
    return d;
}
