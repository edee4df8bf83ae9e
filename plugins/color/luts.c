#include "luts.h"

#include "common/hsb.h"

#include <string.h>
#include <strings.h>

enum { KNOTS = 32, KNOT_SPACING = IMF_LUT_SIZE / KNOTS };

static const uint8_t fire[3][KNOTS] = {
    {0,   0,   1,   25,  49,  73,  98,  122, 146, 162, 173, 184, 195, 207, 217, 229,
     240, 252, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255},
    {0,  0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   14,  35,  57,
     79, 101, 117, 133, 147, 161, 175, 190, 205, 219, 234, 248, 255, 255, 255, 255},
    {0, 61, 96, 130, 165, 192, 220, 227, 210, 181, 151, 122, 93, 64,  35,  5,
     0, 0,  0,  0,   0,   0,   0,   0,   0,   0,   0,   35,  98, 160, 223, 255}};

static const uint8_t ice[3][KNOTS] = {
    {0,   0,   0,   0,   0,   0,   19,  29,  50,  48,  79,  112, 134, 158, 186, 201,
     217, 229, 242, 250, 250, 250, 250, 251, 250, 250, 250, 250, 251, 251, 243, 230},
    {156, 165, 176, 184, 190, 196, 193, 184, 171, 162, 146, 125, 107, 93, 81, 87,
     92,  97,  95,  93,  93,  90,  85,  69,  64,  54,  47,  35,  19,  0,  4,  0},
    {140, 147, 158, 166, 170, 176, 209, 220, 234, 225, 236, 246, 250, 251, 250, 250,
     245, 230, 230, 222, 202, 180, 163, 142, 123, 114, 106, 94,  84,  64,  26,  27}};

static const bool slot_colors[SLOT_COUNT][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1},
                                                {0, 1, 1}, {1, 0, 1}, {1, 1, 0}};

static int between_knots(const uint8_t knots[KNOTS], int entry)
{
    const int knot = entry / KNOT_SPACING, past = entry % KNOT_SPACING;
    const int next = imf_min(knot + 1, KNOTS - 1);
    return ((KNOT_SPACING - past) * knots[knot] + past * knots[next]) / KNOT_SPACING;
}

static uint8_t component(int table, int color, int entry)
{
    switch (table) {
    case LUT_FIRE:
        return (uint8_t)between_knots(fire[color], entry);
    case LUT_ICE:
        return (uint8_t)between_knots(ice[color], entry);
    default:
        return (uint8_t)color_of_hsb((float)entry / 255, 1, 1, color);
    }
}

void fill_lut(imf_lut *lut, int table)
{
    uint8_t *const colors[] = {lut->red, lut->green, lut->blue};
    for (int color = 0; color < 3; color++) {
        const bool has_color = table < SLOT_COUNT && slot_colors[table][color];
        for (int entry = 0; entry < IMF_LUT_SIZE; entry++)
            colors[color][entry] =
                table < SLOT_COUNT ? (uint8_t)(has_color * entry) : component(table, color, entry);
    }
}

int find_lut(const char *name, size_t length)
{
    const char *known = LUT_NAMES;
    for (int table = 0; table <= LUT_SPECTRUM; table++) {
        const size_t known_length = strcspn(known, "|");
        if (length == known_length && strncasecmp(name, known, length) == 0)
            return table;
        known += known_length + 1;
    }
    return -1;
}

imf_status plan_luts(const imf_job *job, imf_image *out, const int *tables, int count)
{
    imf_lut *luts = imf_memory(job, count * sizeof *luts);
    if (!luts)
        return IMF_ERR_MEMORY;
    for (int i = 0; i < count; i++)
        fill_lut(&luts[i], tables[i]);
    out->luts = luts;
    out->lut_count = count;
    return IMF_OK;
}
