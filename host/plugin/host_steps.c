#include "plugin/host_steps.h"

#include <stdlib.h>

static const imf_param keep_params[] = {
    {IMF_TEXT(host_step_params, as), .flags = IMF_REQUIRED,
     .help = "The name: a letter, then letters, digits, - and _"},
};

static const imf_param use_params[] = {
    {IMF_IMAGE(host_step_params, image), .flags = IMF_REQUIRED | IMF_ANY_SIZE,
     .help = "The image to go on with"},
};

static const imf_param select_params[] = {
    {IMF_TEXT(host_step_params, roi), .flags = IMF_REQUIRED,
     .help = "X,Y,W,H, a shape, a mask's or ROI's file, @NAME for the pixels where that image is "
             "not 0, or none"},
    {IMF_BOOL(host_step_params, invert), .help = "Select what lies outside it"},
};

static const imf_param save_params[] = {
    {IMF_TEXT(host_step_params, to), .flags = IMF_REQUIRED,
     .help = "The file, which may hold {name}, {dir} or {path/OLD/NEW}"},
};

#define HOST_STEP(table)                                                                           \
    IMF_PARAMS(host_step_params, table), .accepts = IMF_GRAY | IMF_RGB, .category = "Branches"

static const imf_filter steps[] = {
    [STEP_KEEP] = {.name = "keep",
                   .summary = "Name the image at this point, and pass it on",
                   .description = "Any image parameter after it may be @NAME, or @NAME:2 for the "
                                  "image's second channel.",
                   .example = "as=nuclei",
                   .keywords = "duplicate, rename, branch",
                   HOST_STEP(keep_params)},
    [STEP_USE] =
        {.name = "use",
         .summary = "Go on with a kept image, or with a file",
         .description =
             "The steps before it must end in keep or save. The input's selection holds again "
             "if the image has the input's size.",
         .example = "image=@input",
         .keywords = "open, window, branch",
         HOST_STEP(use_params)},
    [STEP_SELECT] = {.name = "select",
                     .summary = "Set the selection for the steps that follow",
                     .description = "A kept mask with several slices gives each slice a selection "
                                    "of its own.",
                     .example = "roi=10,10,200,100",
                     .keywords = "roi, selection, region",
                     HOST_STEP(select_params)},
    [STEP_SAVE] = {.name = "save",
                   .summary = "Write the image at this point, or a table, and pass the image on",
                   .description =
                       "A name ending in .csv gets the table of the last step before it that makes "
                       "one. In a batch the file goes under -o: a path with {name} is a file for "
                       "each input, and a .csv without it is one table for the whole batch.",
                   .example = "to={name}-mask.png",
                   .keywords = "write, export, output",
                   HOST_STEP(save_params)},
};

plugin *host_steps_open(void)
{
    plugin *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    *p = (plugin){.path = "built-in",
                  .version = IMGFILTER_VERSION,
                  .program.name = "imgfilter",
                  .is_built_in = true,
                  .filter_count = COUNT_OF(steps)};
    p->filters = arena_alloc(&p->memory, COUNT_OF(steps), sizeof(filter));
    if (!p->filters) {
        free(p);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        p->filters[i] = (filter){.abi = steps[i], .plugin = p};
    return p;
}

step_kind step_kind_of(const filter *f)
{
    return f->plugin->is_built_in ? (step_kind)(f - f->plugin->filters) : STEP_FILTER;
}
