#include "base/wording.h"

static const wording OF_LIBRARY = {.series = "the option series",
                                   .max_pixels = "the option max_pixels",
                                   .palette_indices = "palette=indices",
                                   .palette_colors = "palette=colors",
                                   .plugin_folder = "the plugin folder",
                                   .sequence_files = "a narrower pattern"};

static const wording *current = &OF_LIBRARY;

const wording *option_wording(void)
{
    return current;
}

void option_wording_set(const wording *w)
{
    current = w;
}
