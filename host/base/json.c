#include "base/json.h"

#include "base/number_text.h"
#include "base/text.h"

#include <math.h>

static void put_quoted(FILE *out, const char *text)
{
    fputc_unlocked('"', out);
    while (*text) {
        const unsigned char byte = (unsigned char)*text;
        const int length = utf8_length(text);
        if (length == 0)
            fprintf(out, "\\udc%02x", byte);
        else if (byte < ' ' || byte == 0x7f)
            fprintf(out, "\\u%04x", byte);
        else if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else
            for (int i = 0; i < length; i++)
                fputc_unlocked(text[i], out);
        text += length ? length : 1;
    }
    fputc_unlocked('"', out);
}

static void begin_value(json *j, const char *key)
{
    if (j->needs_comma)
        fputs_unlocked(", ", j->out);
    if (key) {
        put_quoted(j->out, key);
        fputs_unlocked(": ", j->out);
    }
    j->needs_comma = true;
}

static void begin_group(json *j, const char *key, char bracket)
{
    begin_value(j, key);
    fputc_unlocked(bracket, j->out);
    j->depth++;
    j->needs_comma = false;
}

static void end_group(json *j, char bracket)
{
    fputc_unlocked(bracket, j->out);
    j->needs_comma = --j->depth > 0;
    if (j->depth == 0)
        fputc_unlocked('\n', j->out);
}

void json_begin_object(json *j, const char *key)
{
    begin_group(j, key, '{');
}

void json_begin_array(json *j, const char *key)
{
    begin_group(j, key, '[');
}

void json_end_object(json *j)
{
    end_group(j, '}');
}

void json_end_array(json *j)
{
    end_group(j, ']');
}

void json_string(json *j, const char *key, const char *text)
{
    begin_value(j, key);
    if (text)
        put_quoted(j->out, text);
    else
        fputs_unlocked("null", j->out);
}

void json_number(json *j, const char *key, double value)
{
    if (!isfinite(value)) {
        json_string(j, key, isnan(value) ? NULL : value > 0 ? "inf" : "-inf");
        return;
    }
    begin_value(j, key);
    fputs_unlocked(number_format(value).text, j->out);
}

void json_bool(json *j, const char *key, bool value)
{
    begin_value(j, key);
    fputs_unlocked(value ? "true" : "false", j->out);
}
