#include "plain_kmeans.h"

#include <math.h>
#include <stdlib.h>

static const imf_image *shape_of(const plain_problem *p)
{
    return &p->image->source.info.shape;
}

static double white_of(const plain_problem *p)
{
    const imf_type type = shape_of(p)->type;
    return type == IMF_U8 ? 255 : type == IMF_U16 ? 65535 : 1;
}

bool plain_counts(const plain_problem *p, int x, int y)
{
    const imf_image *shape = shape_of(p);
    const imf_rect a = p->area;
    bool counts = x >= a.x && x < a.x + a.width && y >= a.y && y < a.y + a.height;
    for (int color = 0; color < shape->colors; color++)
        counts = counts && isfinite(sample_at(p->image, x, y, color));
    return counts && (!image_has_alpha(shape) || sample_at(p->image, x, y, shape->colors) > 0);
}

static void convert_to_lab(double color[3], int colors, double white)
{
    static const double to_xyz[3][3] = {{0.4124564, 0.3575761, 0.1804375},
                                        {0.2126729, 0.7151522, 0.0721750},
                                        {0.0193339, 0.1191920, 0.9503041}};
    double linear[3], f[3];
    for (int i = 0; i < 3; i++) {
        const double v = color[colors == 3 ? i : 0] / white;
        linear[i] = v > 0.04045 ? pow((v + 0.055) / 1.055, 2.4) : v / 12.92;
    }
    for (int i = 0; i < 3; i++) {
        const double *row = to_xyz[i];
        const double t = (row[0] * linear[0] + row[1] * linear[1] + row[2] * linear[2]) /
                         (row[0] + row[1] + row[2]);
        f[i] = t > pow(6.0 / 29, 3) ? cbrt(t) : t / (3 * pow(6.0 / 29, 2)) + 4.0 / 29;
    }
    color[0] = 116 * f[1] - 16;
    color[1] = colors == 3 ? 500 * (f[0] - f[1]) : 0;
    color[2] = colors == 3 ? 200 * (f[1] - f[2]) : 0;
}

plain_point plain_point_at(const plain_problem *p, int x, int y)
{
    const imf_image *shape = shape_of(p);
    const double longer = fmax(shape->width, shape->height);
    plain_point point = {{0, 0, 0, (x + 0.5) / longer, (y + 0.5) / longer}};
    for (int color = 0; color < shape->colors; color++)
        point.at[color] = sample_at(p->image, x, y, color);
    if (p->lab)
        convert_to_lab(point.at, shape->colors, white_of(p));
    return point;
}

double plain_distance(const plain_problem *p, plain_point a, plain_point b)
{
    const double range = p->lab ? 100 : white_of(p);
    double distance = 0;
    for (int axis = 0; axis < PLAIN_AXES; axis++) {
        const double gap = a.at[axis] - b.at[axis];
        distance += (axis < 3 ? p->color_weight : p->distance_weight * range * range) * gap * gap;
    }
    return distance;
}

int plain_nearest(const plain_problem *p, plain_point point, const plain_point *centers, int k)
{
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < k; i++) {
        const double distance = plain_distance(p, point, centers[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

static bool take_step(const plain_problem *p, const plain_point *points, int count,
                      plain_point *centers, int k)
{
    struct {
        plain_point sum;
        int members;
    } *clusters = calloc(k, sizeof *clusters);
    ck_assert_ptr_nonnull(clusters);
    for (int i = 0; i < count; i++) {
        const int nearest = plain_nearest(p, points[i], centers, k);
        clusters[nearest].members++;
        for (int axis = 0; axis < PLAIN_AXES; axis++)
            clusters[nearest].sum.at[axis] += points[i].at[axis];
    }
    bool full = true;
    for (int i = 0; i < k; i++) {
        full = full && clusters[i].members > 0;
        for (int axis = 0; full && axis < PLAIN_AXES; axis++)
            centers[i].at[axis] = clusters[i].sum.at[axis] / clusters[i].members;
    }
    free(clusters);
    return full;
}

bool plain_lloyd(const plain_problem *p, int steps, plain_point *centers, int k)
{
    const imf_image *shape = shape_of(p);
    plain_point *points = calloc((size_t)shape->width * shape->height, sizeof *points);
    ck_assert_ptr_nonnull(points);
    int count = 0;
    for (int y = 0; y < shape->height; y++)
        for (int x = 0; x < shape->width; x++)
            if (plain_counts(p, x, y))
                points[count++] = plain_point_at(p, x, y);
    for (int i = 0; i < k; i++)
        centers[i] = points[(int)((i + 0.5) * count / k)];
    bool full = true;
    for (int step = 0; full && step < steps; step++)
        full = take_step(p, points, count, centers, k);
    free(points);
    return full;
}
