/* The regions filter. ImageJ does this with Create Selection on each label, and then Measure. */
#include "../common/integers.h"
#include "../common/label_images.h"
#include "../common/refusals.h"
#include "filters.h"
#include "labels.h"
#include "measurements.h"
#include "overlay.h"

enum { SHOW_IMAGE, SHOW_OVERLAY };

typedef struct regions_params {
    const imf_image *labels, *redirect, *count;
    const char *extra;
    int32_t show;
    bool numbers;
} regions_params;

static const imf_param params[] = {
    {IMF_IMAGE(regions_params, labels), .flags = IMF_LABELS,
     .help = "The label image; by default the current image, unless that looks like a picture"},
    {IMF_IMAGE(regions_params, redirect),
     .help = "The image whose values are measured; by default the current image"},
    {IMF_IMAGE(regions_params, count), .flags = IMF_LABELS,
     .help = "Another label image, or a mask: adds Count, the number of its labels or particles "
             "whose centroid lies in the region"},
    EXTRA_PARAM(regions_params),
    {IMF_CHOICE(regions_params, show), .choices = "image|overlay",
     .help = "The output image: the current one, or the regions' outlines in colour on the image "
             "that is measured"},
    {IMF_BOOL(regions_params, numbers),
     .help = "With show=overlay, write each label on its region"},
};

static const imf_column columns[] = {{"Region", "Its label"}, OBJECT_COLUMNS};

static void choose_columns(const imf_job *job, column_list *list)
{
    const regions_params *p = job->params;
    add_declared_columns(list, &regions_filter);
    add_columns(list, parse_extra(job, p->extra));
    if (p->count)
        add_columns(list, COLUMN_BIT(COUNT));
}

static imf_status validate(const imf_job *job)
{
    const regions_params *p = job->params;
    if (p->numbers && p->show != SHOW_OVERLAY)
        return imf_fail(job, IMF_ERR_USAGE, "numbers=true needs show=overlay");
    column_list list = {0};
    choose_columns(job, &list);
    return announce_columns(job, &list);
}

static const imf_image *given_or_current(const imf_job *job, const imf_image *given)
{
    return given ? given : job->in;
}

static imf_status check_label_image(const imf_job *job, const imf_image *image, const char *name)
{
    if (image->colors == 1 || image->flags & IMF_IMAGE_UNDECIDED_PALETTE)
        return check_palette_decided(job, image);
    return imf_fail(job, IMF_ERR_USAGE,
                    "%s is in colour, but labels are the values of a gray image", name);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const regions_params *p = job->params;
    column_list *list = job->state;
    choose_columns(job, list);
    plan->flags = IMF_PLAN_REENTRANT;
    const bool is_gray = job->in->colors == 1 && given_or_current(job, p->redirect)->colors == 1;
    if (is_gray && p->show == SHOW_IMAGE && !p->count && !job->has_selection)
        plan->flags |= IMF_PLAN_JOINS_SLICES;
    plan->bytes_per_sample = bytes_of(stages_of(list->set));
    plan->output = IMF_OUTPUT_UNCHANGED;
    if (p->show == SHOW_OVERLAY) {
        plan->output = IMF_OUTPUT_VALUES;
        plan->out->type = IMF_U8;
        plan->out->colors = 3;
        plan->selection = IMF_SELECTION_IGNORED;
        plan->range = IMF_RANGE_RESET;
    }
    plan->work *= 2 + work_of(stages_of(list->set));
    check_label_image(job, given_or_current(job, p->labels),
                      p->labels ? "labels=" : "there is no labels=, and the current image");
    if (p->count)
        check_label_image(job, p->count, "count=");
    check_measurable(job, given_or_current(job, p->redirect));
    return check_labelling_size(job);
}

typedef struct label_slices {
    const imf_image *image;
    imf_buffer planes; /* one for each slice of the call, with no labels outside the selection */
    object_runs objects;
    imf_buffer raw_labels;    /* on the device */
    const uint32_t *raw_list; /* the same in host memory */
    const label_start *starts;
} label_slices;

static double label_at(const label_slices *labels, int32_t object)
{
    return label_of(labels->image, labels->raw_list[object]);
}

static imf_buffer keep_selected(const imf_job *job, imf_buffer plane)
{
    const int masked = job->selection_mask.data != NULL;
    const imf_buffer mask = mask_or_dummy(job, job->selection_mask);
    const imf_buffer selected = imf_alloc(job, plane.type, plane.width, plane.height, 1);
    imf_fill(job, selected, 0);
    imf_launch(job, "copy_selected_labels", imf_over_rect(job->selection, 1), plane, mask, masked,
               selected);
    return selected;
}

static imf_status open_labels(const imf_job *job, const imf_image *image, label_slices *labels)
{
    *labels = (label_slices){
        .image = image, .planes = repeated_plane(fetch_matching(job, image), job->slices.count)};
    if (job->has_selection)
        labels->planes = keep_selected(job, labels->planes);
    labels->starts = find_labels_of_planes(job, labels->planes, zero_sample(image),
                                           &labels->objects, &labels->raw_labels);
    if (!labels->starts || labels->objects.object_count == 0)
        return job_status(job);
    labels->raw_list = host_view(job, labels->raw_labels);
    double greatest = 0;
    for (int32_t i = 0; labels->raw_list && i < labels->objects.object_count; i++)
        greatest = fmax(greatest, label_at(labels, i));
    return labels->raw_list ? check_labels_are_exact(job, image, greatest) : job_status(job);
}

static imf_status check_are_no_pictures(const imf_job *job, const label_slices *labels)
{
    imf_status status = IMF_OK;
    for (int32_t z = 0; labels->raw_list && z < labels->planes.depth && status == IMF_OK; z++) {
        const label_start start = labels->starts[z], end = labels->starts[z + 1];
        const object_runs own = {.run_count = end.run - start.run,
                                 .object_count = end.object - start.object};
        status = check_is_no_picture(job, imf_plane(labels->planes, z), job->selection, &own,
                                     labels->raw_list + start.object,
                                     "threshold + particles redirect=@input");
    }
    return status;
}

static bool is_mask(const label_slices *labels)
{
    return labels->image->type == IMF_U8 && labels->objects.object_count == 1 &&
           labels->raw_list[0] == UINT8_MAX;
}

/* Returns, for each region, how many of the objects of `image` have their centroid in it. Returns
 * NULL on failure. */
static const uint32_t *count_objects(const imf_job *job, const label_slices *regions,
                                     const imf_image *image)
{
    label_slices counted;
    if (open_labels(job, image, &counted) != IMF_OK)
        return NULL;
    if (is_mask(&counted)) {
        imf_release(job, counted.objects.runs);
        find_objects(job, pack_foreground(job, counted.planes, whole_image(job)),
                     CONNECT_SIDES_AND_CORNERS, &counted.objects);
    }
    const imf_buffer counts = alloc_zeroed(job, IMF_U32, regions->objects.object_count);
    for (portion part = {0}; next_portion(job, &counted.objects, &part);)
        imf_launch(job, "count_centroids", over_items(part.count), part.shape_records,
                   regions->planes, zero_sample(regions->image), regions->raw_labels,
                   regions->objects.object_count, counts);
    imf_release(job, counted.objects.runs);
    return host_view(job, counts);
}

static imf_status write_labels(const imf_job *job, const label_slices *regions)
{
    const int32_t count = regions->objects.object_count;
    number_place *places = imf_memory(job, count * sizeof *places);
    double *numbers = imf_memory(job, count * sizeof *numbers);
    for (portion part = {0}; next_portion(job, &regions->objects, &part);) {
        const shape_sums *shapes = host_view(job, part.shape_records);
        for (int32_t i = 0; shapes && places && numbers && i < part.count; i++) {
            places[part.first + i] =
                (number_place){centroid_pixel(shapes[i].sum_x, shapes[i].pixels),
                               centroid_pixel(shapes[i].sum_y, shapes[i].pixels)};
            numbers[part.first + i] = label_at(regions, part.first + i);
        }
    }
    if (job_status(job) != IMF_OK)
        return job_status(job);
    return draw_numbers(job, places, numbers, count);
}

static imf_status draw_overlay(const imf_job *job, const label_slices *regions)
{
    const regions_params *p = job->params;
    draw_backdrop(job, given_or_current(job, p->redirect));
    if (regions->objects.object_count == 0)
        return job_status(job);
    imf_launch(job, "draw_label_outlines", over_items(regions->objects.run_count),
               regions->objects.runs, regions->planes, job->dst);
    if (p->numbers)
        write_labels(job, regions);
    return job_status(job);
}

typedef struct measured_regions {
    const label_slices *labels;
    uint32_t stages;
    portion part;
    object_values values;
    const uint32_t *counts; /* with count= */
} measured_regions;

static bool compute_region_row(const void *context, int32_t index, row_writer *writer)
{
    const measured_regions *regions = context;
    measured_object object;
    describe_object(&object, &regions->part, index - regions->part.first, writer->image);
    object.values = values_of(&regions->values, index);
    recognize_rectangle(&object, writer->image);
    compute_row(writer, &object);
    writer->numbers[COLUMN_REGION] = label_at(regions->labels, index);
    writer->numbers[COLUMN_COUNT] = regions->counts ? regions->counts[index] : 0;
    return true;
}

static imf_status measure_all_values(const imf_job *job, measured_regions *regions)
{
    const regions_params *p = job->params;
    const imf_image *image = given_or_current(job, p->redirect);
    if (p->count)
        regions->counts = count_objects(job, regions->labels, p->count);
    regions->stages = stages_of_selections(((const column_list *)job->state)->set, image);
    const imf_buffer planes = repeated_plane(fetch_matching(job, image), job->slices.count);
    const measured_image source = prepare_image(job, image, planes, regions->stages);
    return measure_values(job, &regions->labels->objects, source, regions->stages,
                          &regions->values);
}

static imf_status measure_next_shapes(const imf_job *job, measured_regions *regions)
{
    const object_runs *objects = &regions->labels->objects;
    portion *part = &regions->part;
    next_portion(job, objects, part);
    const imf_status status =
        finish_portion(job, objects, &regions->values.source, regions->stages, part);
    for (int32_t i = 0; status == IMF_OK && job->slices.count > 1 && i < part->count; i++)
        unstack_shape(job, &part->shapes[i]);
    return status;
}

static imf_status add_region_rows(const imf_job *job, const label_slices *labels)
{
    const regions_params *p = job->params;
    measured_regions regions = {.labels = labels};
    if (labels->objects.object_count > 0 && measure_all_values(job, &regions) != IMF_OK)
        return job_status(job);
    row_writer rows;
    open_rows(&rows, job, job->state, given_or_current(job, p->redirect));
    const portion *part = &regions.part;
    for (int32_t z = 0, first = 0; z < labels->planes.depth; z++) {
        const int32_t plane_end = labels->starts[z + 1].object;
        imf_begin_plane(job, z);
        imf_note(job, "count", plane_end - first);
        for (int32_t end; first < plane_end; first = end) {
            if (first == part->first + part->count && measure_next_shapes(job, &regions) != IMF_OK)
                return job_status(job);
            end = imf_min(plane_end, part->first + part->count);
            add_rows(&rows, first, end, compute_region_row, &regions);
        }
        flush_rows(&rows);
    }
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const regions_params *p = job->params;
    const bool has_table = job->wants & IMF_WANT_TABLE;
    if (!has_table && p->show != SHOW_OVERLAY)
        return IMF_OK;
    label_slices regions;
    imf_status status = open_labels(job, given_or_current(job, p->labels), &regions);
    if (status == IMF_OK && !p->labels)
        status = check_are_no_pictures(job, &regions);
    if (status == IMF_OK && p->show == SHOW_OVERLAY)
        status = draw_overlay(job, &regions);
    if (status != IMF_OK)
        return status;
    return has_table ? add_region_rows(job, &regions)
                     : imf_note(job, "count", regions.objects.object_count);
}

const imf_filter regions_filter = {
    .name = "regions",
    .summary = "Measure each object of a label image",
    .category = "Measuring",
    .keywords = "labels, regionprops, cells, roi manager, cellpose, stardist, foci",
    .imagej = "Edit > Selection > Create Selection; Analyze > Measure",
    .description =
        "A label is a value above 0, and its object is all the pixels that have it, joined or "
        "not. A mask is therefore one object; `particles` numbers its parts. Each slice gives a "
        "row for each of its labels, in ascending order, and the image passes through. One label "
        "image serves every channel.\n\n"
        "Unlike that of `particles`, Perim. includes the boundaries of holes. With a selection, "
        "only the pixels inside it count.",
    .example = "labels=labels.tif extra=integrated-density,shape",
    .state_size = sizeof(column_list),
    IMF_PARAMS(regions_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
};
