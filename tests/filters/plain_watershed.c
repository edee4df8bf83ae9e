/* The watershed and its kin. This treats the image as a whole, searches from every candidate, and
 * looks at every waiting pixel in every pass, as ImageJ does. */
#include "plain_binary.h"

#include <math.h>
#include <stdlib.h>

typedef struct pixel {
    float distance, height;
    int level, waits_at;
    bool listed, done, summit, flattened, set;
} pixel;

typedef struct map {
    const memory_image *mask;
    int width, area;
    pixel *pixels;
    float least, greatest;
    int *list, listed;
    int64_t *candidates; /* order and position */
    int candidate_count;
    int *points, point_count;
    float tolerance, rise;
    bool is_gray; /* has no background, and its distances are its values */
    bool excludes_edges;
} map;

/* -1 outside the image. */
static int neighbor(const map *m, int at, int d)
{
    const int x = at % m->width + step_x[d % 8], y = at / m->width + step_y[d % 8];
    return is_inside(m->mask, x, y) ? y * m->width + x : -1;
}

static bool on_border(const map *m, int at)
{
    return neighbor(m, at, 7) < 0 || neighbor(m, at, 3) < 0;
}

static float peak_height(const map *m, int at)
{
    const float distance = m->pixels[at].distance;
    if (distance == 0 || on_border(m, at))
        return distance;
    float least = distance + 0.5f * sqrtf(2);
    bool any_ridge = false;
    for (int d = 0; d < 4; d++) {
        const float a = m->pixels[neighbor(m, at, d)].distance;
        const float b = m->pixels[neighbor(m, at, d + 4)].distance;
        const bool ridge = distance >= a && distance >= b;
        least = fminf(least, (ridge ? (a + b) / 2 : fminf(a, b)) + (d % 2 ? sqrtf(2) : 1));
        any_ridge |= ridge;
    }
    return any_ridge ? least : distance;
}

static int descending(const void *a, const void *b)
{
    return *(const int64_t *)a < *(const int64_t *)b ? 1 : -1;
}

static void find_candidates(map *m)
{
    for (int at = 0; at < m->area; at++) {
        const pixel *p = &m->pixels[at];
        bool is_candidate = p->distance > m->least && !(m->excludes_edges && on_border(m, at));
        for (int d = 0; d < 8; d++) {
            const int n = neighbor(m, at, d);
            if (n >= 0 && m->pixels[n].distance > p->distance && m->pixels[n].height > p->height)
                is_candidate = false;
        }
        if (!is_candidate)
            continue;
        const float order = (p->height - m->least) * (float)(2e9 / (m->greatest - m->least));
        m->candidates[m->candidate_count++] = (int64_t)fmin(order, INT32_MAX) << 32 | at;
    }
    qsort(m->candidates, m->candidate_count, sizeof(int64_t), descending);
}

static void enlist(map *m, int at)
{
    m->pixels[at].listed = true;
    m->list[m->listed++] = at;
}

static void clear_list(map *m)
{
    while (m->listed > 0)
        m->pixels[m->list[--m->listed]].listed = false;
}

/* Returns, of the listed pixels as high as the first, the nearest to their mean. */
static int central_top(const map *m)
{
    const float top = m->pixels[m->list[0]].height;
    double x = 0, y = 0, count = 0, least = INFINITY;
    for (int i = 0; i < m->listed; i++) {
        const int is_top = m->pixels[m->list[i]].height == top, row = m->list[i] / m->width;
        x += is_top * (m->list[i] % m->width);
        y += is_top * row;
        count += is_top;
    }
    int nearest = -1;
    for (int i = 0; i < m->listed; i++) {
        const int row = m->list[i] / m->width;
        const double dx = x / count - m->list[i] % m->width, dy = y / count - row;
        if (m->pixels[m->list[i]].height == top && dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            nearest = m->list[i];
        }
    }
    return nearest;
}

static void find_summit(map *m, int start)
{
    float top = m->pixels[start].height;
    int noted = -1;
    bool qualified = true;
    enlist(m, start);
    for (int i = 0; i < m->listed; i++) {
        for (int d = 0; d < 8; d++) {
            const int n = neighbor(m, m->list[i], d);
            if (n < 0 || m->pixels[n].listed || (!m->is_gray && m->pixels[n].distance == 0))
                continue;
            const float height = m->pixels[n].height;
            if (m->pixels[n].done || height > top + m->rise) {
                qualified = false;
                break;
            }
            if (height >= top - m->tolerance)
                enlist(m, n);
            noted = height > top ? n : noted;
            top = fmaxf(top, height);
            if (m->excludes_edges && height == top && on_border(m, n)) {
                qualified = false;
                break;
            }
        }
    }
    if (noted < 0 && qualified)
        m->points[m->point_count++] = central_top(m);
    for (int i = 0; noted < 0 && i < m->listed; i++) {
        m->pixels[m->list[i]].done = true;
        m->pixels[m->list[i]].summit = qualified;
    }
    clear_list(m);
    if (noted >= 0)
        find_summit(m, noted);
}

static void assign_levels(map *m)
{
    const double offset = 1 - (m->greatest - 1.0) * (1.0 / 253 / 2 - 1e-6);
    const double scale = fmin(1, 253 / (m->greatest - 1.0));
    for (pixel *p = m->pixels; p < m->pixels + m->area; p++) {
        const double level = fmin(fmax(1 + floor((p->distance - offset) * scale + 0.5), 1), 254);
        p->level = p->distance == 0 ? 0 : p->summit ? 255 : (int)level;
    }
}

static void flatten(map *m, int start)
{
    int water = m->pixels[start].level + 1, before = 1;
    enlist(m, start);
    for (bool touched = false; !touched && water > 0;) {
        water--;
        before = m->listed;
        for (int i = 0; i < m->listed * 8 && !touched; i++) {
            const int n = neighbor(m, m->list[i / 8], i);
            if (n < 0 || m->pixels[n].listed || m->pixels[n].level < water)
                continue;
            touched = m->pixels[n].summit || m->pixels[n].flattened;
            if (!touched)
                enlist(m, n);
        }
    }
    for (int i = 0; i < before; i++) {
        m->pixels[m->list[i]].level = water;
        m->pixels[m->list[i]].flattened = true;
    }
    clear_list(m);
}

static bool is_set(const map *m, int at, int d)
{
    return neighbor(m, at, d) >= 0 && m->pixels[neighbor(m, at, d)].set;
}

static bool counts_as_set(const map *m, int at, int d)
{
    return is_set(m, at, d) || (d % 2 && (is_set(m, at, d + 7) || is_set(m, at, d + 1)));
}

/* Over the listed pixels; returns how many it set. */
static int flood_pass(map *m, int direction, int *chosen)
{
    int count = 0;
    for (int i = 0; i < m->listed; i++) {
        const int at = m->list[i];
        if (m->pixels[at].set || !is_set(m, at, direction + 4))
            continue;
        int changes = 0;
        for (int d = 0; d < 8; d++)
            changes += counts_as_set(m, at, d) != counts_as_set(m, at, d + 1);
        if (changes <= 2)
            chosen[count++] = at;
    }
    for (int i = 0; i < count; i++)
        m->pixels[chosen[i]].set = true;
    return count;
}

static void flood_level(map *m, int level, int next_level, int *chosen)
{
    static const int order[8] = {7, 3, 1, 5, 0, 4, 2, 6};
    for (int at = 0; at < m->area; at++)
        if (m->pixels[at].waits_at == level)
            enlist(m, at);
    for (int pass = 0, idle = 0; idle < 8; pass++)
        idle = flood_pass(m, order[pass % 8], chosen) ? 0 : idle + 1;
    for (int i = 0; i < m->listed * 8; i++) {
        const int at = m->list[i / 8], n = neighbor(m, at, i);
        if (!m->pixels[at].set && (n < 0 || m->pixels[n].level == 0))
            m->pixels[at].waits_at = next_level;
    }
    clear_list(m);
}

static void flood(map *m)
{
    bool has_pixels[256] = {true, true};
    for (pixel *p = m->pixels; p < m->pixels + m->area; p++) {
        p->set = p->summit;
        p->waits_at = p->level;
        has_pixels[p->level] = true;
    }
    int *chosen = new_array(m->area, sizeof(int));
    for (int level = 254, next; level > 0; level = next) {
        for (next = level - 1; !has_pixels[next];)
            next--;
        flood_level(m, level, next, chosen);
    }
    free(chosen);
}

static map new_map(const memory_image *image, const float *values)
{
    map m = {image, width_of(image), width_of(image) * height_of(image), .least = INFINITY,
             .greatest = -INFINITY};
    m.pixels = new_array(m.area, sizeof(pixel));
    m.list = new_array(m.area, sizeof(int));
    m.points = new_array(m.area, sizeof(int));
    m.candidates = new_array(m.area, sizeof(int64_t));
    for (int at = 0; at < m.area; at++) {
        const float value = values ? values[at] : sample_at(image, at % m.width, at / m.width, 0);
        m.pixels[at].distance = m.pixels[at].height = value;
        m.least = fminf(m.least, value);
        m.greatest = fmaxf(m.greatest, value);
    }
    return m;
}

static void free_map(map *m)
{
    free(m->pixels);
    free(m->list);
    free(m->points);
    free(m->candidates);
}

static void find_summits(map *m)
{
    find_candidates(m);
    for (int i = 0; i < m->candidate_count; i++)
        if (!m->pixels[(int32_t)m->candidates[i]].done)
            find_summit(m, (int32_t)m->candidates[i]);
}

static map summits_of_mask(const memory_image *mask)
{
    float *distances = plain_distances(mask);
    map m = new_map(mask, distances);
    free(distances);
    for (int at = 0; at < m.area; at++)
        m.pixels[at].height = peak_height(&m, at);
    m.tolerance = 0.5f;
    m.rise = 1.1f * (sqrtf(2) / 2);
    find_summits(&m);
    return m;
}

memory_image *plain_watershed(const memory_image *mask)
{
    map m = summits_of_mask(mask);
    assign_levels(&m);
    for (int i = 0; i < m.candidate_count; i++) {
        const int at = (int32_t)m.candidates[i];
        if (!m.pixels[at].summit && !m.pixels[at].flattened)
            flatten(&m, at);
    }
    flood(&m);

    memory_image *result = new_image(IMF_U8, m.width, height_of(mask), 1);
    for (int at = 0; at < m.area; at++)
        if (m.candidate_count ? m.pixels[at].set : m.pixels[at].distance > 0)
            set_sample(result, at % m.width, at / m.width, 0, 255);
    free_map(&m);
    return result;
}

memory_image *plain_ultimate_points(const memory_image *mask)
{
    map m = summits_of_mask(mask);
    memory_image *result = new_image(IMF_F32, m.width, height_of(mask), 1);
    for (const int *at = m.points; at < m.points + m.point_count; at++)
        set_sample(result, *at % m.width, *at / m.width, 0, m.pixels[*at].distance);
    free_map(&m);
    return result;
}

plain_maxima plain_find_maxima(const memory_image *image, float prominence, bool excludes_edges)
{
    map m = new_map(image, NULL);
    m.is_gray = true;
    m.excludes_edges = excludes_edges;
    m.tolerance = prominence;
    m.rise = image->planes.type == IMF_F32 ? 1.1f * ((m.greatest - m.least) / 2e9f) : 0;
    find_summits(&m);

    const plain_maxima found = {new_image(IMF_U8, m.width, height_of(image), 1), m.points,
                                m.point_count};
    for (int at = 0; at < m.area; at++)
        if (m.pixels[at].summit || m.candidate_count == 0)
            set_sample(found.summits, at % m.width, at / m.width, 0, 255);
    m.points = NULL;
    free_map(&m);
    return found;
}
