#include "plain_binary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void plain_morphology(memory_image *mask, bool dilates, int iterations, int count, imf_rect area)
{
    int *differing = new_array((size_t)area.width * area.height, sizeof(int));
    for (int iteration = 0; iteration < iterations; iteration++) {
        for (int i = 0; i < area.width * area.height; i++) {
            const int x = area.x + i % area.width, y = area.y + i / area.width;
            differing[i] = 0;
            for (int d = 0; d < 8; d++)
                differing[i] += is_foreground(mask, x + step_x[d], y + step_y[d]) == dilates;
        }
        for (int i = 0; i < area.width * area.height; i++)
            if (differing[i] >= count)
                set_sample(mask, area.x + i % area.width, area.y + i / area.width, 0,
                           dilates ? 255 : 0);
    }
    free(differing);
}

memory_image *plain_fill_holes(const memory_image *mask)
{
    memory_image *filled = filled_mask(width_of(mask), height_of(mask));
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < width_of(mask) * height_of(mask); i++) {
            const int x = i % width_of(mask), y = i / width_of(mask);
            for (int d = 0; d < 8; d += 2) {
                if (!is_foreground(mask, x, y) && is_foreground(filled, x, y) &&
                    !is_foreground(filled, x + step_x[d], y + step_y[d])) {
                    set_sample(filled, x, y, 0, 0);
                    changed = true;
                }
            }
        }
    }
    return filled;
}

static void sweep(const memory_image *mask, int dx, int dy, float *distances)
{
    const int width = width_of(mask), height = height_of(mask);
    int *sources = new_array((size_t)width * height, sizeof(int));
    for (int y = dy > 0 ? 0 : height - 1; y >= 0 && y < height; y += dy) {
        for (int x = dx > 0 ? 0 : width - 1; x >= 0 && x < width; x += dx) {
            const int visited[3][2] = {{x, y - dy}, {x - dx, y - dy}, {x - dx, y}};
            const int at = y * width + x;
            int64_t least = is_foreground(mask, x, y) ? INT32_MAX : 0;
            sources[at] = least ? -1 : at;
            for (int i = 0; i < 3; i++) {
                const int source = is_inside(mask, visited[i][0], visited[i][1])
                                       ? sources[visited[i][1] * width + visited[i][0]]
                                       : -1;
                const int64_t across = source % width - x, down = source / width - y;
                if (source >= 0 && across * across + down * down < least) {
                    least = across * across + down * down;
                    sources[at] = source;
                }
            }
            distances[at] = fminf(distances[at], sqrtf((float)least));
        }
    }
    free(sources);
}

float *plain_distances(const memory_image *mask)
{
    const int area = width_of(mask) * height_of(mask);
    float *distances = new_array(area, sizeof(float));
    for (int i = 0; i < area; i++)
        distances[i] = INFINITY;
    for (int corner = 0; corner < 4; corner++)
        sweep(mask, corner % 2 ? -1 : 1, corner / 2 ? -1 : 1, distances);
    return distances;
}

memory_image *plain_distance_map(const memory_image *mask)
{
    const int width = width_of(mask);
    memory_image *map = new_image(IMF_U8, width, height_of(mask), 1);
    float *distances = plain_distances(mask);
    for (int i = 0; i < width * height_of(mask); i++)
        set_sample(map, i % width, i / width, 0, fminf(floorf(distances[i] + 0.5f), 255));
    free(distances);
    return map;
}

/* Clears at once the pixels whose code is listed, and returns how many. */
static int thinning_pass(memory_image *mask, const char *codes)
{
    bool is_listed[256] = {false};
    for (char *end; *codes; codes = end)
        is_listed[strtol(codes, &end, 10)] = true;
    const int width = width_of(mask), area = width * height_of(mask);
    int *cleared = new_array(area, sizeof(int)), count = 0;
    for (int at = 0; at < area; at++) {
        const int x = at % width, y = at / width;
        int code = 0;
        for (int d = 0; d < 8 && is_foreground(mask, x, y); d++)
            code |= is_foreground(mask, x + step_x[d], y + step_y[d]) << (d + 1) % 8;
        if (is_listed[code])
            cleared[count++] = at;
    }
    for (int i = 0; i < count; i++)
        set_sample(mask, cleared[i] % width, cleared[i] / width, 0, 0);
    free(cleared);
    return count;
}

memory_image *plain_skeletonize(const memory_image *mask)
{
    static const char *const passes[2][2] = {
        {"6 7 10 11 12 14 15 28 30 31 40 60 112 120 124 130 131 134 135 143 159 160 161 193 194 "
         "195 198 199 207 225 227 231 240 241 243",
         "7 10 15 26 28 30 31 40 56 60 62 63 96 104 108 112 120 124 126 130 135 160 176 192 193 "
         "195 199 224 225 240 241 248 249 252"},
        {"3 129 226", "24 26 27 46 48 58 154 184"},
    };
    memory_image *thin = new_image(IMF_U8, width_of(mask), height_of(mask), 1);
    memcpy(thin->planes.data, mask->planes.data, mask->planes.pitch * height_of(mask));
    for (int stage = 0; stage < 2; stage++) {
        for (int cleared = 1; cleared > 0;) {
            cleared = thinning_pass(thin, passes[stage][0]);
            cleared += thinning_pass(thin, passes[stage][1]);
        }
    }
    return thin;
}

memory_image *plain_expand_labels(const memory_image *labels, double distance, bool ring)
{
    const int width = width_of(labels), height = height_of(labels);
    memory_image *expanded = new_image(labels->planes.type, width, height, 1);
    int *least = new_array((size_t)width * height, sizeof(int)); /* squared distances, plus 1 */
    for (int source = 0; source < width * height; source++) {
        const int x = source / height, y = source % height;
        const float label = sample_at(labels, x, y, 0);
        for (int at = 0; label != 0 && at < width * height; at++) {
            const int dx = at % width - x, dy = at / width - y, square = dx * dx + dy * dy;
            if (sqrt(square) > distance || (least[at] > 0 && least[at] <= square + 1))
                continue;
            least[at] = square + 1;
            set_sample(expanded, at % width, at / width, 0, ring && square == 0 ? 0 : label);
        }
    }
    free(least);
    return expanded;
}
