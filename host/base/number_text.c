#include "base/number_text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The C library returns a static object for this locale, so the call cannot fail. */
locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

bool number_parse(const char *text, double *value)
{
    char *end;
    *value = strtod_l(text, &end, c_locale());
    return end != text && !*end && !strpbrk(text, "xX");
}

static char *put_whole(char *at, uint64_t value)
{
    if (value >= 10)
        at = put_whole(at, value / 10);
    *at = (char)('0' + value % 10);
    return at + 1;
}

/* Adds decimals until they lie nearer to the number than to its neighbours, which are 2^-bits
 * away. In units of half that, the arithmetic is exact. */
static void put_decimals(char *at, double fraction, int bits)
{
    const unsigned __int128 one = (unsigned __int128)2 << bits;
    unsigned __int128 rest = (unsigned __int128)(uint64_t)ldexp(fraction, bits) * 2, slack = 1;
    for (;;) {
        rest *= 10;
        slack *= 10;
        const int digit = (int)(rest >> (bits + 1));
        rest &= one - 1;
        const bool is_last = rest < slack || one - rest < slack;
        const bool rounds_up = is_last && 2 * rest + digit % 2 > one;
        *at++ = (char)('0' + digit + rounds_up);
        if (is_last)
            return;
    }
}

/* Without printf, whose search for the fewest digits would take most of a batch's time. */
static number_text format_plain(double value, int precision_bits)
{
    number_text out = {"-"};
    const double size = fabs(value), whole = floor(size);
    char *end = put_whole(out.text + (value < 0), (uint64_t)whole);
    if (size != whole) {
        *end++ = '.';
        put_decimals(end, size - whole, precision_bits - 1 - ilogb(size));
    }
    return out;
}

static number_text format_shortest(double value, bool is_float)
{
    if (isnan(value))
        return (number_text){"NaN"};
    if (isinf(value))
        return value > 0 ? (number_text){"Infinity"} : (number_text){"-Infinity"};
    if (value == 0 || (fabs(value) >= 1e-4 && fabs(value) < 1e15))
        return format_plain(value, is_float ? FLT_MANT_DIG : DBL_MANT_DIG);

    const locale_t callers = uselocale(c_locale());
    number_text out;
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if ((is_float ? strtof(out.text, NULL) : strtod(out.text, NULL)) == value)
            break;
    }
    uselocale(callers);
    return out;
}

number_text number_format(double value)
{
    return format_shortest(value, false);
}

number_text number_format_float(float value)
{
    return format_shortest(value, true);
}

number_text bytes_format(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;

    number_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", amount != floor(amount), amount, units[unit]);
    return out;
}
