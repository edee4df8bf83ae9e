#include "color_list.h"

#include "kmeans/colors.h"

/* A list costs about three steps, and a histogram of fixed size, which steps repay sooner when
 * there are more clusters. */
enum { MIN_STEPS = 3, MIN_PIXELS_TIMES_K = 1 << 25 };

bool worth_listing(const model *m, int64_t pixels, int iterations)
{
    return m->kind->type == IMF_U8 && weighted_axes(m) == AXES_RGB && iterations >= MIN_STEPS &&
           pixels * m->k >= MIN_PIXELS_TIMES_K;
}

/* In an image of noise every band meets every cell and takes 17 MB, so there are only as many as
 * keep the memory in proportion to the image. */
enum { MIN_BANDS = 4, PIXELS_PER_BAND = 5 << 20 };

static imf_buffer count_colors(const point_set *pixels)
{
    const imf_job *job = pixels->job;
    const imf_rect area = pixels->space.area;
    imf_extent extent = imf_over_rect(area, 1);
    imf_buffer counts;
    if (job->device == IMF_DEVICE_CPU) {
        const int bands = imf_min(job->threads, MIN_BANDS + (int)(pixels->count / PIXELS_PER_BAND));
        const int64_t carries = (int64_t)divide_up(area.height, bands) * area.width / CARRY + 1;
        const size_t bytes = sizeof(band_counts) + carries * sizeof(band_carry);
        counts = imf_alloc(job, IMF_U32, (int32_t)(bytes / sizeof(uint32_t)), bands, 1);
        extent = imf_over_size(1, 1, bands);
    } else {
        counts = imf_alloc_array(job, IMF_U32, COLOR_COUNT);
        imf_fill(job, counts, 0);
    }
    imf_launch(job, "kmeans_count_colors", extent, pixels->image, pixels->mask, pixels->space,
               counts);
    return counts;
}

imf_status list_colors(const point_set *pixels, point_set *list)
{
    const imf_job *job = pixels->job;
    const imf_extent cells = imf_over_size(CELL_COUNT, 1, 1);
    uint32_t *starts = imf_memory(job, (CELL_COUNT + 1) * sizeof *starts);
    if (!starts)
        return IMF_ERR_MEMORY;
    const imf_buffer counts = count_colors(pixels);
    const imf_buffer sizes = imf_alloc_array(job, IMF_U32, CELL_COUNT);
    imf_launch(job, "kmeans_size_cells", cells, counts, sizes);
    const imf_status status = imf_read(job, sizes, starts + 1);
    if (status != IMF_OK)
        return status;
    starts[0] = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        starts[cell + 1] += starts[cell];

    const int height = divide_up((int)starts[CELL_COUNT], LIST_PATCHES * BATCH) * PATCH_SIDE;
    const imf_buffer planes = imf_alloc(job, IMF_U8, LIST_WIDTH, height, WEIGHT_PLANE + 1);
    imf_fill(job, planes, 0);
    imf_launch(job, "kmeans_list_cells", cells, counts,
               imf_upload(job, IMF_U32, starts, CELL_COUNT + 1), planes);
    imf_release(job, counts);

    *list = *pixels;
    list->image = planes;
    list->mask = imf_plane(planes, WEIGHT_PLANE);
    list->space.area = (imf_rect){0, 0, LIST_WIDTH, height};
    list->space.masked = list->space.weighted = true;
    return summarise_points(list, true);
}
