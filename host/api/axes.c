#include "api/axes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* By AXIS_, which is also the order of planes in memory. */
static const char LETTERS[] = "TZCSYX";

/* The order in which a result takes new axes. */
static const int USUAL_ORDER[AXIS_COUNT] = {AXIS_T, AXIS_Z, AXIS_C, AXIS_Y, AXIS_X, AXIS_S};

enum { MAX_SAMPLES = 4 };

char axis_letter(int name)
{
    return LETTERS[name];
}

static int place_of(const axes *a, int name)
{
    for (int i = 0; i < a->count; i++)
        if (a->names[i] == name)
            return i;
    return -1;
}

int64_t axes_length(const axes *a, int name)
{
    const int place = place_of(a, name);
    return place < 0 ? 1 : a->lengths[place];
}

/* NULL if the shape could mean several things. */
static const char *default_letters(const imgfilter_array *array)
{
    const int64_t last = array->shape[array->dimensions - 1];
    const bool has_colors = last == 1 || last == 3 || last == 4;
    if (array->dimensions == 2)
        return "YX";
    if (array->dimensions == 3 && last != 2)
        return has_colors ? "YXS" : "ZYX";
    return array->dimensions == 4 && has_colors ? "ZYXS" : NULL;
}

static bool ask_for_letters(int dimensions, error *err)
{
    if (dimensions == 3)
        return fail(err, IMF_ERR_USAGE,
                    "its last axis is 2 long, so name its axes: 'YXC' for two channels, 'YXS' for "
                    "gray and alpha, or 'ZYX' for a stack");
    return fail(err, IMF_ERR_USAGE, "it has %d dimensions, so name its axes, such as '%s'",
                dimensions,
                dimensions == 4   ? "TCYX"
                : dimensions == 5 ? "TZCYX"
                                  : "TZCYXS");
}

static bool read_letters(axes *a, const char *letters, const imgfilter_array *array, error *err)
{
    if (strlen(letters) != (size_t)array->dimensions)
        return fail(err, IMF_ERR_USAGE, "it has %d dimensions, but its axes are '%s'",
                    array->dimensions, letters);
    for (a->count = 0; a->count < array->dimensions; a->count++) {
        const char *found = strchr(LETTERS, toupper((unsigned char)letters[a->count]));
        if (!found)
            return fail(err, IMF_ERR_USAGE,
                        "its axes are '%s', but each must be T, Z, C, Y, X, or S for colours",
                        letters);
        if (place_of(a, (int)(found - LETTERS)) >= 0)
            return fail(err, IMF_ERR_USAGE, "its axes, '%s', have %c twice", letters, *found);
        a->names[a->count] = (int)(found - LETTERS);
        a->lengths[a->count] = array->shape[a->count];
    }
    if (place_of(a, AXIS_X) < 0 || place_of(a, AXIS_Y) < 0)
        return fail(err, IMF_ERR_USAGE, "its axes, '%s', must have both Y and X", letters);
    return true;
}

static bool check_lengths(const axes *a, error *err)
{
    double planes = 1;
    for (int i = 0; i < a->count; i++) {
        if (a->lengths[i] < 1 || a->lengths[i] > INT32_MAX)
            return fail(err, IMF_ERR_USAGE,
                        "its %c axis is %" PRId64 " long, and must be from 1 to %d",
                        LETTERS[a->names[i]], a->lengths[i], INT32_MAX);
        if (a->names[i] < AXIS_Y)
            planes *= (double)a->lengths[i];
    }
    if (axes_length(a, AXIS_S) > MAX_SAMPLES)
        return fail(err, IMF_ERR_USAGE,
                    "its S axis is %" PRId64
                    " long, but a pixel has at most RGB and alpha; call channels C",
                    axes_length(a, AXIS_S));
    if (planes > INT32_MAX)
        return fail(err, IMF_ERR_USAGE, "it has more than %d planes", INT32_MAX);
    return true;
}

bool axes_parse(axes *a, const imgfilter_array *array, error *err)
{
    if (array->dimensions < 2 || array->dimensions > AXIS_COUNT)
        return fail(err, IMF_ERR_USAGE, "an image has 2 to %d dimensions, and this array has %d",
                    AXIS_COUNT, array->dimensions);
    if (!array->shape)
        return fail(err, IMF_ERR_USAGE, "it has no shape");
    const char *letters = array->axes ? array->axes : default_letters(array);
    if (!letters)
        return ask_for_letters(array->dimensions, err);
    if (!read_letters(a, letters, array, err))
        return false;
    return check_lengths(a, err);
}

static void insert(axes *a, int place, int name, int64_t length)
{
    for (int i = a->count++; i > place; i--) {
        a->names[i] = a->names[i - 1];
        a->lengths[i] = a->lengths[i - 1];
    }
    a->names[place] = name;
    a->lengths[place] = length;
}

/* Before the first axis that usually follows it. */
static int place_for(const axes *a, int rank)
{
    int place = a->count;
    for (int later = rank + 1; later < AXIS_COUNT; later++) {
        const int found = place_of(a, USUAL_ORDER[later]);
        if (found >= 0 && found < place)
            place = found;
    }
    return place;
}

axes axes_of_result(const imf_image *shape, const axes *input)
{
    const int64_t lengths[AXIS_COUNT] = {
        [AXIS_T] = shape->frames,   [AXIS_Z] = shape->depth,
        [AXIS_C] = shape->channels, [AXIS_S] = image_plane_count(shape),
        [AXIS_Y] = shape->height,   [AXIS_X] = shape->width};
    axes a = {0};
    for (int i = 0; input && i < input->count; i++) {
        const int name = input->names[i];
        if (name >= AXIS_Y || lengths[name] > 1 || input->lengths[i] == 1)
            insert(&a, a.count, name, lengths[name]);
    }
    for (int rank = 0; rank < AXIS_COUNT; rank++) {
        const int name = USUAL_ORDER[rank];
        if (place_of(&a, name) < 0 && (name >= AXIS_Y || lengths[name] > 1))
            insert(&a, place_for(&a, rank), name, lengths[name]);
    }
    return a;
}
