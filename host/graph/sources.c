#include "graph/sources.h"

#include "base/text.h"
#include "graph/path_template.h"
#include "graph/roi_selection.h"

#include <string.h>

void source_init(run_source *s, const run *r, image_source *source)
{
    s->reader =
        (reader){.source = source, .cpu = r->queues->cpu, .keeps_all = r->options.keep_slices};
}

const bound_image *sources_find_bound(const run *r, const char *name)
{
    for (int i = 0; name && i < r->options.bound_count; i++)
        if (name_equals(r->options.bound[i].name, name))
            return &r->options.bound[i];
    return NULL;
}

static bool open_file(run *r, run_source *s, bool is_fixed, error *err)
{
    read_options options = r->options.read;
    options.is_second_image = true;
    if (s->is_labels && options.palette != PALETTE_INDICES)
        options.palette = PALETTE_LABELS;

    image_source *source = NULL;
    if (is_fixed && r->options.shared &&
        !shared_images_get(r->options.shared, s->path, &options, &source, err))
        return false;
    s->is_owned = !source;
    if (!source)
        source = codec_open(s->path, &options, NULL, err);
    source_init(s, r, source);
    return source != NULL;
}

run_source *sources_open(run *r, const image_ref *ref, bool is_labels, error *err)
{
    const bound_image *bound = sources_find_bound(r, ref->name);
    if (!bound && !chain_check_kept(r->chain, ref, err))
        return NULL;
    image_source *given = bound ? bound->source : NULL;
    const char *path = given ? bound->name : NULL;
    if (!given)
        path =
            bound ? bound->path : path_template_fill(ref->path, run_input_name(r), &r->memory, err);
    if (!path)
        return NULL;
    for (run_source *s = r->input.next; s; s = s->next) {
        const bool is_same_file = s->is_bound == (bound != NULL) && !strcmp(s->path, path);
        const bool reads_alike = s->is_labels == is_labels || !s->reader.source->has_palette;
        if (given ? s->reader.source == given : is_same_file && reads_alike)
            return s;
    }

    run_source *s = arena_alloc(&r->memory, 1, sizeof *s);
    if (!s) {
        (void)fail_memory(err);
        return NULL;
    }
    *s = (run_source){
        .next = r->input.next, .path = path, .is_labels = is_labels, .is_bound = bound != NULL};
    if (given)
        source_init(s, r, given);
    else if (!open_file(r, s, !path_is_template(ref->path), err))
        return NULL;
    r->input.next = s;
    return s;
}

bool sources_check_mask(const imf_image *mask, const char *name, const imf_image *shape, error *err)
{
    if (mask->colors != 1)
        return fail(err, IMF_ERR_USAGE,
                    "%s: a selection must be one gray image; make one with 'convert type=gray8'",
                    name);
    if (mask->width != shape->width || mask->height != shape->height)
        return fail(err, IMF_ERR_USAGE, "it is %d x %d, but the selection %s is %d x %d",
                    shape->width, shape->height, name, mask->width, mask->height);
    return true;
}

static bool select_by_mask(run *r, selection *s, reader *file, const imf_image *shape, bool invert,
                           error *err)
{
    const char *name = file->source->name;
    const imf_image *mask = &file->source->info.shape;
    if (!sources_check_mask(mask, name, shape, err))
        return false;
    if (imf_slice_count(mask) != 1)
        return fail(err, IMF_ERR_USAGE,
                    "%s: a selection must be one gray image; make one with 'z-project method=max'",
                    name);

    slice_group drawn;
    if (!reader_read(file, (imf_slices){0, 1, 1}, 0, r->queues, &drawn, err))
        return false;
    const bool ok = selection_from_mask(s, &drawn.frame, mask, invert, r->queues, err);
    frame_release(&drawn.frame);
    if (!ok)
        return fail_within(err, "%s", name);
    return true;
}

bool sources_select(run *r, selection *s, const char *text, const imf_image *shape, bool invert,
                    error *err)
{
    if (selection_is_rois(text)) {
        text = path_template_fill(text, run_input_name(r), &r->memory, err);
        return text && selection_from_rois(s, text, shape, invert, r->queues, err);
    }
    if (!selection_is_file(text))
        return selection_from_text(s, text, shape, invert, r->queues, err);
    run_source *file = sources_open(r, &(image_ref){.path = text}, true, err);
    return file && select_by_mask(r, s, &file->reader, shape, invert, err);
}

void sources_close(run *r)
{
    for (run_source *s = &r->input; s; s = s->next) {
        reader_close(&s->reader);
        if (s->is_owned)
            s->reader.source->close(s->reader.source);
    }
}
