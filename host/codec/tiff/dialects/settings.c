#include "codec/tiff/dialects/settings.h"

#include "base/number_text.h"
#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

static bool starts_name(const char *text, const char *at)
{
    while (at > text && at[-1] == ' ')
        at--;
    return at == text || strchr("\r\n|.", at[-1]);
}

setting settings_find(const char *text, const char *name)
{
    setting value = {""};
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
        const char *equals = skip_spaces(at + strlen(name));
        if (*equals != '=' || !starts_name(text, at))
            continue;
        const char *start = skip_spaces(equals + 1);
        int64_t length = smaller((int64_t)strcspn(start, "\r\n|"), sizeof value.text - 1);
        while (length > 0 && start[length - 1] == ' ')
            length--;
        memcpy(value.text, start, length);
        break;
    }
    return value;
}

double settings_number(const char *text, const char *name)
{
    const setting value = settings_find(text, name);
    return number_or_zero(value.text);
}

int32_t count_or(double number, int32_t otherwise)
{
    const bool is_count = number >= 1 && number <= INT32_MAX && number == floor(number);
    return is_count ? (int32_t)number : otherwise;
}

double number_or_zero(const char *text)
{
    double number;
    if (!text || !number_parse(text, &number) || !isfinite(number))
        return 0;
    return number;
}
