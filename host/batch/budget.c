#include "batch/budget.h"

#include "base/parallel.h"

#include <math.h>
#include <poll.h>

/* The hungriest filters take this many copies of an image, or this many bytes for a pixel. */
enum { IMAGE_COPIES = 4, LEAST_PIXEL_BYTES = 24 };
enum { IDLE_MS = 1 };

static uint64_t estimate_for_image(const imf_image *shape)
{
    const int copies_bytes = IMAGE_COPIES * image_plane_count(shape) * imf_type_size(shape->type);
    return (uint64_t)shape->width * (uint64_t)shape->height *
           (uint64_t)(copies_bytes > LEAST_PIXEL_BYTES ? copies_bytes : LEAST_PIXEL_BYTES);
}

/* A filter need not declare its memory, so the run's own figure may be too low. */
uint64_t budget_estimate(const run *r, const imf_image *input, const imf_image *output)
{
    const double usual =
        fmax((double)estimate_for_image(input), (double)estimate_for_image(output));
    return (uint64_t)fmin(fmax(usual, run_peak_bytes(r)), 0x1p60);
}

void budget_init(budget *b, uint64_t total)
{
    *b = (budget){.total = total};
    pthread_mutex_init(&b->lock, NULL);
}

uint64_t budget_lower(budget *b, uint64_t total)
{
    pthread_mutex_lock(&b->lock);
    if (total < b->total)
        b->total = total ? total : 1;
    total = b->total;
    pthread_mutex_unlock(&b->lock);
    return total;
}

static bool has_room(const budget *b, uint64_t bytes)
{
    return b->taken == 0 || (b->taken < b->total && bytes <= b->total - b->taken);
}

uint64_t budget_take(budget *b, uint64_t bytes)
{
    pthread_mutex_lock(&b->lock);
    const uint64_t ticket = b->next_ticket++;
    while (ticket != b->serving || !has_room(b, bytes)) {
        pthread_mutex_unlock(&b->lock);
        if (!parallel_help())
            poll(NULL, 0, IDLE_MS);
        pthread_mutex_lock(&b->lock);
    }
    bytes = bytes < b->total ? bytes : b->total;
    b->serving++;
    b->taken += bytes;
    pthread_mutex_unlock(&b->lock);
    return bytes;
}

void budget_give(budget *b, uint64_t bytes)
{
    pthread_mutex_lock(&b->lock);
    b->taken -= bytes;
    pthread_mutex_unlock(&b->lock);
}
