#include "ellipse.h"

/* ImageJ's constants, to its digits. */
static const double QUARTER_TURN = 1.5707963267949, ROOT_OF_PI = 1.772453851;
static const double VARIANCE_OF_A_PIXEL = 0.08333333, NEARLY_ZERO = 1e-6;

ellipse ellipse_of_rectangle(imf_rect bounds)
{
    const double across = bounds.width * 2.0 / ROOT_OF_PI, down = bounds.height * 2.0 / ROOT_OF_PI;
    return down > across ? (ellipse){down, across, 90} : (ellipse){across, down, 0};
}

/* Returns the variances and the covariance of the pixels' positions. */
static second_moments central_moments(const shape_sums *shape, second_moments spread,
                                      imf_rect bounds)
{
    const imf_rect own = bounds_of(shape);
    const double n = shape->pixels, dx = own.x - bounds.x, dy = own.y - bounds.y;
    const double own_x = (double)(shape->sum_x - (uint64_t)own.x * shape->pixels);
    const double own_y = (double)(shape->sum_y - (uint64_t)own.y * shape->pixels);
    const double xx = spread.xx + 2 * dx * own_x + n * dx * dx;
    const double yy = spread.yy + 2 * dy * own_y + n * dy * dy;
    const double xy = spread.xy + dx * own_y + dy * own_x + n * dx * dy;
    const double mean_x = (own_x + n * dx) / n, mean_y = (own_y + n * dy) / n;
    return (second_moments){
        (xx + VARIANCE_OF_A_PIXEL * n) / n - mean_x * mean_x,
        (yy + VARIANCE_OF_A_PIXEL * n) / n - mean_y * mean_y,
        xy / n - mean_x * mean_y,
    };
}

static double unless_zero(double divisor)
{
    return divisor == 0 ? NEARLY_ZERO : divisor;
}

ellipse fit_ellipse(const shape_sums *shape, second_moments spread, imf_rect bounds)
{
    if (shape->pixels == 0)
        return (ellipse){NAN, NAN, NAN};
    /* The ellipse is a x^2 + 2 b x y + c y^2 = 1, with y upward. */
    const second_moments m = central_moments(shape, spread, bounds);
    const double scale = fmax(4 * fabs(m.yy * m.xx - m.xy * m.xy), NEARLY_ZERO);
    double a = m.yy / scale, c = m.xx / scale;
    const double b = m.xy / scale;

    double theta = 0.5 * imf_atan2(2 * b / unless_zero(a - c), 1);
    if (theta < 0)
        theta += QUARTER_TURN;
    if (b > 0) {
        theta += QUARTER_TURN;
    } else if (b == 0 && c > a) {
        theta = 0;
        a = m.xx / scale;
        c = m.yy / scale;
    } else if (b == 0 && c < a) {
        theta = QUARTER_TURN;
    }

    const double shear = b * imf_cos(theta) / unless_zero(imf_sin(theta));
    const double first = sqrt(1 / fabs(c + shear)), second = sqrt(1 / fabs(a - shear));
    const double to_area = sqrt(shape->pixels / (IMF_PI * first * second));
    const double angle = 180 * theta / IMF_PI;
    return (ellipse){fmax(first, second) * to_area * 2, fmin(first, second) * to_area * 2,
                     angle == 180 ? 0 : angle};
}
