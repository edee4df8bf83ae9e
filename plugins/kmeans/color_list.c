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

/* Threads that shared a histogram would spend their time fetching it from each other. So on the
 * CPU each stretch of pixels is first sorted by red, and then one thread counts all of one red. */

enum { REDS = 256, STRETCH_PIXELS = 1 << 16 };

typedef struct stretch {
    uint32_t starts[REDS + 1];
    uint16_t green_blue[STRETCH_PIXELS];
} stretch;

typedef struct counting {
    const point_set *pixels;
    stretch *stretches;
    int64_t stretch_count;
    uint32_t *histogram;
} counting;

/* Part of a row. */
typedef struct span {
    const uint8_t *red, *green, *blue, *mask;
    int length;
} span;

/* The longest span from `*at`, which is in raster order within the area, and moves past it. */
static span take_span(const point_set *pixels, int64_t *at, int64_t end)
{
    const imf_rect area = pixels->space.area;
    const int64_t column = *at % area.width, x = area.x + column, y = area.y + *at / area.width;
    const int length = (int)(end - *at < area.width - column ? end - *at : area.width - column);
    *at += length;
    const imf_buffer image = pixels->image;
    const uint8_t *red = (const uint8_t *)IMF_ROW(image, y, 0) + x;
    return (span){red, red + image.stride, red + 2 * image.stride,
                  pixels->space.masked ? (const uint8_t *)IMF_ROW(pixels->mask, y, 0) + x : NULL,
                  length};
}

/* Neighbours tend to have the same red. They take turns between several counters for it, so
 * that none waits for the one before. */
enum { TURNS = 4 };

/* Advances a counter for each pixel, and stores the pixel where it pointed if there is `out`. */
IMF_FN void deal_span(span s, uint32_t next[REDS][TURNS], uint16_t *out)
{
    int i = 0;
    for (; !s.mask && s.length - i >= TURNS; i += TURNS) {
        uint32_t places[TURNS];
        IMF_UNROLL
        for (int turn = 0; turn < TURNS; turn++)
            places[turn] = next[s.red[i + turn]][turn]++;
        IMF_UNROLL
        for (int turn = 0; turn < TURNS; turn++)
            if (out)
                out[places[turn]] = (uint16_t)color_key(0, s.green[i + turn], s.blue[i + turn]);
    }
    for (; i < s.length; i++) {
        if (s.mask && !s.mask[i])
            continue;
        const uint32_t place = next[s.red[i]][i % TURNS]++;
        if (out)
            out[place] = (uint16_t)color_key(0, s.green[i], s.blue[i]);
    }
}

static void sort_stretch(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    const counting *c = context;
    const imf_rect area = c->pixels->space.area;
    const int64_t first = index * STRETCH_PIXELS, left = (int64_t)area.width * area.height - first;
    const int64_t end = first + (left < STRETCH_PIXELS ? left : STRETCH_PIXELS);
    stretch *sorted = &c->stretches[index];

    uint32_t next[REDS][TURNS] = {{0}}, total = 0;
    for (int64_t at = first; at < end;)
        deal_span(take_span(c->pixels, &at, end), next, NULL);
    for (int red = 0; red < REDS; red++) {
        sorted->starts[red] = total;
        for (int turn = 0; turn < TURNS; turn++) {
            const uint32_t count = next[red][turn];
            next[red][turn] = total;
            total += count;
        }
    }
    sorted->starts[REDS] = total;
    /* Writing in order first fetches the memory far faster than the scattered stores would. */
    memset(sorted->green_blue, 0, sizeof sorted->green_blue);
    for (int64_t at = first; at < end;)
        deal_span(take_span(c->pixels, &at, end), next, sorted->green_blue);
}

static void count_red(void *context, int64_t red, int32_t thread)
{
    (void)thread;
    const counting *c = context;
    uint32_t *counts = c->histogram + color_key((int)red, 0, 0);
    memset(counts, 0, COLOR_COUNT / REDS * sizeof *counts);
    for (const stretch *s = c->stretches; s < c->stretches + c->stretch_count; s++)
        for (uint32_t i = s->starts[red], end = s->starts[red + 1]; i < end; i++)
            counts[s->green_blue[i]]++;
}

static void count_on_cpu(const point_set *pixels, imf_buffer histogram)
{
    const imf_job *job = pixels->job;
    const imf_rect area = pixels->space.area;
    const int64_t count = ((int64_t)area.width * area.height - 1) / STRETCH_PIXELS + 1;
    const imf_buffer sorted = imf_alloc_array(job, IMF_BYTES, count * (int64_t)sizeof(stretch));
    if (!sorted.data || !histogram.data)
        return;
    counting c = {pixels, sorted.data, count, histogram.data};
    imf_parallel(job, count, sort_stretch, &c);
    imf_parallel(job, REDS, count_red, &c);
    imf_release(job, sorted);
}

static imf_buffer count_colors(const point_set *pixels)
{
    const imf_job *job = pixels->job;
    const imf_buffer histogram = imf_alloc_array(job, IMF_U32, COLOR_COUNT);
    if (job->device == IMF_DEVICE_CPU) {
        count_on_cpu(pixels, histogram);
    } else {
        imf_fill(job, histogram, 0);
        imf_launch(job, "kmeans_count_colors", imf_over_rect(pixels->space.area, 1), pixels->image,
                   pixels->mask, pixels->space.masked, histogram);
    }
    return histogram;
}

imf_status list_colors(const point_set *pixels, point_set *list)
{
    const imf_job *job = pixels->job;
    const imf_extent cells = imf_over_size(CELL_COUNT, 1, 1);
    uint32_t *starts = imf_memory(job, (CELL_COUNT + 1) * sizeof *starts);
    if (!starts)
        return IMF_ERR_MEMORY;
    const imf_buffer histogram = count_colors(pixels);
    const imf_buffer sizes = imf_alloc_array(job, IMF_U32, CELL_COUNT);
    imf_launch(job, "kmeans_size_cells", cells, histogram, sizes);
    const imf_status status = imf_read(job, sizes, starts + 1);
    if (status != IMF_OK)
        return status;
    starts[0] = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        starts[cell + 1] += starts[cell];

    const int height = pieces((int)starts[CELL_COUNT], BLOCK_PATCHES * BATCH) * PATCH_SIDE;
    const imf_buffer planes = imf_alloc(job, IMF_U8, LIST_WIDTH, height, WEIGHT_PLANE + 1);
    imf_fill(job, planes, 0);
    imf_launch(job, "kmeans_list_cells", cells, histogram,
               imf_upload(job, IMF_U32, starts, CELL_COUNT + 1), planes);
    imf_release(job, histogram);

    *list = *pixels;
    list->image = planes;
    list->mask = imf_plane(planes, WEIGHT_PLANE);
    list->space.area = (imf_rect){0, 0, LIST_WIDTH, height};
    list->space.masked = list->space.weighted = true;
    return summarise_points(list);
}
