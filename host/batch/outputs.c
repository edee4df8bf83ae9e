#include "batch/outputs.h"

#include "batch/search.h"
#include "files/output_names.h"

#include <string.h>

static bool sweeps_images(const batch_options *o)
{
    return o->chain->sweep.param && o->write.format != FORMAT_CSV;
}

static bool names_sweep(const batch_options *o, const char *folder)
{
    return sweeps_images(o) && name_has_variant_field(folder, &o->chain->sweep, false);
}

int outputs_per_input(const batch_options *o)
{
    const sweep *s = &o->chain->sweep;
    return !o->output_folder ? 0 : sweeps_images(o) ? s->count : 1;
}

const char *outputs_folder(const batch_options *o, int n, arena *memory)
{
    const sweep *s = &o->chain->sweep;
    return names_sweep(o, o->output_folder)
               ? name_fill_variant(o->output_folder, s, (variant){.sweep_index = n}, memory)
               : o->output_folder;
}

const char *outputs_path(const batch_options *o, path_text name, int n, arena *memory)
{
    const char *folder = outputs_folder(o, n, memory);
    if (!folder)
        return NULL;
    const char *separator = strchr(folder, '\0')[-1] == '/' ? "" : "/";

    /* What we write is no longer an instrument's file, so a.lsm becomes a.tif. */
    file_format format = o->write.format;
    if (format == FORMAT_NONE && format_from_path(name.text) == FORMAT_NONE)
        format = format_from_input_path(name.text);
    const bool converts = format != FORMAT_NONE;
    if (converts && has_image_extension(name.text))
        *strrchr(name.text, '.') = '\0';
    const char *path = arena_printf(memory, "%s%s%s%s%s", folder, separator, name.text,
                                    converts ? "." : "", format_extension(format));

    const sweep *s = &o->chain->sweep;
    return path && sweeps_images(o) && !names_sweep(o, o->output_folder)
               ? name_add_variant(path, "", s, (variant){.sweep_index = n}, memory)
               : path;
}

path_text outputs_root(const batch_options *o)
{
    path_text root;
    snprintf(root.text, sizeof root.text, "%s", o->output_folder);
    while (names_sweep(o, root.text))
        root = path_folder(root.text);
    return root;
}
