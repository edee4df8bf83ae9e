#include "codec/tiff/units.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct known_unit {
    bool is_time;
    double size; /* in metres or seconds */
    const char *ome_name;
    const char *names[8]; /* ours is first */
} known_unit;

/* The micro sign also comes as Greek mu and in Latin-1, and the angstrom has a sign of its own. */
static const known_unit units[] = {
    {false, 1e3, "km", {"km"}},
    {false, 1, "m", {"m", "meter", "metre"}},
    {false, 1e-1, "dm", {"dm"}},
    {false, 0.0254, "in", {"inch", "in", "inches"}},
    {false, 1e-2, "cm", {"cm", "centimeter", "centimetre"}},
    {false, 1e-3, "mm", {"mm", "millimeter", "millimetre"}},
    {false,
     1e-6,
     "&#181;m",
     {UNIT_MICRON, "\u03bcm", "\xb5m", "um", "micron", "microns", "micrometer", "micrometre"}},
    {false, 1e-9, "nm", {"nm", "nanometer", "nanometre"}},
    {false, 1e-10, "&#197;", {"\u00c5", "\u212b", "\xc5", "angstrom"}},
    {false, 1e-12, "pm", {"pm"}},
    {true, 86400, "d", {"d", "day", "days"}},
    {true, 3600, "h", {"h", "hr", "hour", "hours"}},
    {true, 60, "min", {"min", "minute", "minutes"}},
    {true, 1, "s", {UNIT_SECOND, "sec", "second", "seconds"}},
    {true, 1e-3, "ms", {"ms", "msec"}},
    {true, 1e-6, "&#181;s", {"\u00b5s", "\u03bcs", "us", "usec"}},
    {true, 1e-9, "ns", {"ns", "nsec"}},
    {true, 1e-12, "ps", {"ps"}},
};

static const known_unit *find_unit(const char *name)
{
    for (const known_unit *unit = units; name && unit < units + COUNT_OF(units); unit++)
        for (size_t i = 0; i < COUNT_OF(unit->names) && unit->names[i]; i++)
            if (strcmp(name, unit->names[i]) == 0)
                return unit;
    return NULL;
}

bool quantity_is_known(quantity q)
{
    return isfinite(q.size) && q.size > 0;
}

/* Drops the error of a conversion, so that 25 nm is 0.025 microns and not a little less. */
static double round_to_decimal(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    return strtod(text, NULL);
}

quantity quantity_in(quantity q, const char *unit)
{
    const known_unit *from = find_unit(q.unit), *to = find_unit(unit);
    if (!from || !to || from->is_time != to->is_time)
        return q;
    if (from == to)
        return (quantity){q.size, unit};
    const quantity converted = {round_to_decimal(q.size * (from->size / to->size)), unit};
    return quantity_is_known(converted) ? converted : q;
}

const char *unit_usual_name(const char *unit)
{
    const known_unit *known = find_unit(unit);
    return known ? known->names[0] : NULL;
}

const char *unit_ome_length(const char *unit)
{
    const known_unit *known = find_unit(unit);
    return known && !known->is_time ? known->ome_name : NULL;
}

const char *unit_ome_time(const char *unit)
{
    const known_unit *known = find_unit(unit);
    return known && known->is_time ? known->ome_name : NULL;
}
