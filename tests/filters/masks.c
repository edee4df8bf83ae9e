#include "masks.h"

#include <stdlib.h>
#include <string.h>

const int step_x[8] = {0, 1, 1, 1, 0, -1, -1, -1};
const int step_y[8] = {-1, -1, 0, 1, 1, 1, 0, -1};

void *new_array(size_t count, size_t size)
{
    void *array = calloc(count, size);
    ck_assert_ptr_nonnull(array);
    return array;
}

static uint8_t *pixel_of(const memory_image *mask, int x, int y)
{
    return (uint8_t *)mask->planes.data + y * mask->planes.pitch + x;
}

static void paint(memory_image *mask, int x, int y, bool foreground)
{
    if (is_inside(mask, x, y))
        *pixel_of(mask, x, y) = foreground ? 255 : 0;
}

bool is_foreground(const memory_image *mask, int x, int y)
{
    return is_inside(mask, x, y) && *pixel_of(mask, x, y);
}

int count_foreground(const memory_image *mask)
{
    int count = 0;
    for (int y = 0; y < height_of(mask); y++)
        for (int x = 0; x < width_of(mask); x++)
            count += is_foreground(mask, x, y);
    return count;
}

static void add_speckle(memory_image *mask, random_state *r, double density, bool foreground)
{
    for (int y = 0; y < height_of(mask); y++)
        for (int x = 0; x < width_of(mask); x++)
            if (random_unit(r) < density)
                paint(mask, x, y, foreground);
}

static void add_stroke(memory_image *mask, random_state *r, int radius, int length, bool foreground)
{
    int x = random_between(r, 0, width_of(mask)), y = random_between(r, 0, height_of(mask));
    for (int direction = random_between(r, 0, 7); length-- > 0;) {
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (dx * dx + dy * dy <= radius * radius + radius / 2)
                    paint(mask, x + dx, y + dy, foreground);
        direction = (direction + random_between(r, 7, 9)) % 8;
        x += step_x[direction];
        y += step_y[direction];
    }
}

memory_image *random_mask(random_state *r, int largest_side)
{
    const int width = random_between(r, 1, random_bits(r) % 8 ? largest_side : 3);
    const int height = random_between(r, 1, random_bits(r) % 8 ? largest_side : 3);
    memory_image *mask = new_image(IMF_U8, width, height, 1);
    const int kind = random_between(r, 0, 3);
    if (kind == 0) {
        add_speckle(mask, r, random_unit(r), true);
        return mask;
    }
    const int radius = kind == 1 ? 2 : random_between(r, 4, 20);
    for (int i = 0; i <= width * height / (kind == 1 ? 150 : 3 * radius * radius); i++)
        add_stroke(mask, r, random_between(r, 0, radius), kind == 1 ? 40 : 3, i % 7 != 6);
    if (kind == 3)
        add_speckle(mask, r, 0.002, false);
    return mask;
}

memory_image *noise_mask(random_state *r, int side, double density)
{
    memory_image *mask = new_image(IMF_U8, side, side, 1);
    add_speckle(mask, r, density, true);
    return mask;
}

memory_image *drawn_mask(const char *rows)
{
    const int width = (int)strcspn(rows, "|"), height = (int)strlen(rows) / (width + 1);
    memory_image *mask = new_image(IMF_U8, width, height, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            paint(mask, x, y, rows[y * (width + 1) + x] == '#');
    return mask;
}

memory_image *filled_mask(int width, int height)
{
    memory_image *mask = new_image(IMF_U8, width, height, 1);
    for (int y = 0; y < height; y++)
        memset(pixel_of(mask, 0, y), 255, width);
    return mask;
}

memory_image *checkerboard_mask(int side)
{
    memory_image *mask = new_image(IMF_U8, side, side, 1);
    for (int y = 0; y < side; y++)
        for (int x = y % 2; x < side; x += 2)
            paint(mask, x, y, true);
    return mask;
}

memory_image *dotted_mask(int width, int height)
{
    memory_image *mask = new_image(IMF_U8, width, height, 1);
    for (int y = 0; y < height; y += 2)
        for (int x = 0; x < width; x += 2)
            paint(mask, x, y, true);
    return mask;
}

memory_image *spiral_mask(int side)
{
    memory_image *mask = new_image(IMF_U8, side, side, 1);
    int x = 0, y = 0;
    paint(mask, x, y, true);
    for (int arm = 0, length = side - 1; length > 0; arm++) {
        const int direction = (2 + 2 * arm) % 8;
        for (int i = 0; i < length; i++) {
            x += step_x[direction];
            y += step_y[direction];
            paint(mask, x, y, true);
        }
        if (arm > 0 && arm % 2 == 0)
            length -= 2;
    }
    return mask;
}
