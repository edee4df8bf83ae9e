#include "runner/workpiece.h"

bool workpiece_open(workpiece *w, image_source *source, const chain *c, lane *l,
                    const workpiece_options *options, error *err)
{
    *w = (workpiece){.request = {.chain = c,
                                 .swept_value = c->sweep.first,
                                 .lane = l,
                                 .input = input_open(source, l, options->keep_slices, err),
                                 .selection = options->roi ? &w->selection : NULL,
                                 .images = &w->images,
                                 .max_pixels = read_max_pixels(&options->read),
                                 .cancel = options->cancel}};
    return w->request.input && named_images_open(&w->images, c, &options->read, l, err) &&
           (!options->roi || selection_open(&w->selection, options->roi, source, l, err));
}

void workpiece_close(workpiece *w)
{
    selection_close(&w->selection);
    named_images_close(&w->images);
    input_close(w->request.input);
}
