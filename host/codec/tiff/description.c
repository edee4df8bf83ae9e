#include "codec/tiff/description.h"

#include "base/number_text.h"
#include "base/text.h"
#include "base/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A longer value is cut. */
enum { MAX_VALUE_LENGTH = 255 };

typedef struct value_text {
    char text[MAX_VALUE_LENGTH + 1];
} value_text;

bool description_is_imagej(const char *text)
{
    return strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0;
}

/* The value on the last line with this key; empty if there is none. */
static value_text find_value(const char *text, const char *key)
{
    value_text value = {""};
    const size_t length = strlen(key);
    for (const char *line = text; *line; line += strspn(line, "\r\n")) {
        const size_t line_length = strcspn(line, "\r\n");
        if (strncmp(line, key, length) == 0 && line[length] == '=') {
            const size_t size = line_length - length - 1;
            snprintf(value.text, sizeof value.text, "%.*s",
                     size < MAX_VALUE_LENGTH ? (int)size : MAX_VALUE_LENGTH, line + length + 1);
        }
        line += line_length;
    }
    return value;
}

static double find_number(const char *text, const char *key, double otherwise)
{
    const value_text value = find_value(text, key);
    double number;
    return number_parse(value.text, &number) && isfinite(number) ? number : otherwise;
}

int32_t description_count(const char *text, const char *key, int32_t otherwise)
{
    const double count = find_number(text, key, 0);
    return count >= 1 && count <= INT32_MAX ? (int32_t)count : otherwise;
}

static bool find_flag(const char *text, const char *key)
{
    const value_text value = find_value(text, key);
    return strcmp(value.text, "true") == 0;
}

/* A byte that is not UTF-8 is Latin-1, in which older versions wrote the micro sign. */
static uint32_t take_character(const char **text)
{
    const int length = utf8_length(*text);
    uint32_t character = (uint8_t) * (*text)++;
    if (length > 1)
        character &= 0x7fU >> length;
    for (int i = 1; i < length; i++)
        character = character << 6 | (*(*text)++ & 0x3f);
    return character;
}

static uint32_t take_escaped_character(const char **text)
{
    const char *at = *text;
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return take_character(text);
    const char digits[] = {at[2], at[3], at[4], at[5], '\0'};
    *text += 6;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Control characters, surrogates and characters beyond U+FFFF become question marks. */
static char *put_utf8(char *out, uint32_t character)
{
    if (character < ' ' || (character >= 0x7f && character < 0xa0) ||
        (character >= 0xd800 && character < 0xe000) || character > 0xffff)
        character = '?';
    const int trailing = (character >= 0x80) + (character >= 0x800);
    *out++ = (char)((trailing ? 0xff80U >> trailing : 0) | character >> 6 * trailing);
    for (int i = trailing - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (character >> 6 * i & 0x3f));
    return out;
}

/* Leaves `name` as it is if the key is missing. */
static bool find_name(const char *text, const char *key, const char **name, arena *memory)
{
    const value_text value = find_value(text, key);
    char decoded[2 * MAX_VALUE_LENGTH], *end = decoded;
    for (const char *at = value.text + strspn(value.text, " "); *at;)
        end = put_utf8(end, take_escaped_character(&at));
    if (end == decoded)
        return true;
    *name = arena_copy(memory, decoded, end - decoded);
    return *name != NULL;
}

static bool parse_stack(const char *text, image_info *info, arena *memory)
{
    imf_image *shape = &info->shape;
    stack_info *stack = &info->stack;
    shape->pixel_depth = fabs(find_number(text, "spacing", 0));
    shape->origin_z = find_number(text, "zorigin", 0);
    shape->frame_interval = find_number(text, "finterval", 0);
    stack->frames_per_second = find_number(text, "fps", 0);
    stack->is_hyperstack = find_flag(text, "hyperstack");
    stack->loops = find_flag(text, "loop");
    return find_name(text, "zunit", &shape->z_unit, memory) &&
           find_name(text, "tunit", &shape->time_unit, memory) &&
           find_name(text, "mode", &stack->channel_mode, memory);
}

bool description_undoes_offset(const image_info *info)
{
    enum { STRAIGHT_LINE = 0 };
    const value_calibration *values = info->value_formula;
    return info->shape.type == IMF_U16 && values && values->function == STRAIGHT_LINE &&
           values->coefficients[0] == INT16_MIN && values->coefficients[1] == 1;
}

static bool parse_values(const char *text, image_info *info, arena *memory)
{
    const double function = find_number(text, "cf", -1);
    if (function < 0 || function > INT16_MAX)
        return true;
    value_calibration *values = arena_alloc(memory, 1, sizeof *values);
    if (!values)
        return false;
    values->function = (int)function;
    values->clips_at_zero = find_flag(text, "zeroclip");
    for (int i = 0; i < MAX_COEFFICIENTS; i++) {
        values->coefficients[i] = find_number(text, (char[]){'c', (char)('0' + i), '\0'}, NAN);
        if (isnan(values->coefficients[i]))
            break;
        values->coefficient_count++;
    }
    info->value_formula = values;
    if (description_undoes_offset(info)) {
        info->value_formula = image_is_signed(&info->shape) ? NULL : values;
        info->shape.flags |= IMF_IMAGE_SIGNED;
    }
    return find_name(text, "vunit", &info->shape.value_unit, memory);
}

bool description_parse(const char *text, image_info *info, arena *memory)
{
    imf_image *shape = &info->shape;
    shape->origin_x = find_number(text, "xorigin", 0);
    shape->origin_y = find_number(text, "yorigin", 0);

    const double low = find_number(text, "min", 0), high = find_number(text, "max", 0);
    if (shape->colors == 1 && low <= high && (low != 0 || high != 0))
        info->range = (display_range){.known = true, .low = low, .high = high};

    return find_name(text, "unit", &shape->unit, memory) &&
           find_name(text, "yunit", &shape->y_unit, memory) && parse_stack(text, info, memory) &&
           parse_values(text, info, memory);
}

static void put_number(FILE *out, const char *key, double value)
{
    fprintf(out, "%s=%s\n", key, number_format(value).text);
}

static void put_unless(FILE *out, const char *key, double value, double usual)
{
    if (value != usual)
        put_number(out, key, value);
}

static void put_name(FILE *out, const char *key, const char *name)
{
    if (!name)
        return;
    fprintf(out, "%s=", key);
    while (*name) {
        const uint32_t character = take_character(&name);
        if (character >= ' ' && character <= '~' && character != '\\')
            fputc((int)character, out);
        else
            fprintf(out, "\\u%04X", character <= 0xffff ? character : '?');
    }
    fputc('\n', out);
}

bool description_counts_planes(const imf_image *shape)
{
    return shape->colors == 1 || shape->type == IMF_U8;
}

static void put_dimensions(FILE *out, const image_info *info)
{
    const imf_image *shape = &info->shape;
    if (description_counts_planes(shape))
        put_unless(out, "images", imf_slice_count(shape), 1);
    put_unless(out, "channels", shape->channels, 1);
    put_unless(out, "slices", shape->depth, 1);
    put_unless(out, "frames", shape->frames, 1);
    const int dimensions = (shape->channels > 1) + (shape->depth > 1) + (shape->frames > 1);
    if (dimensions > (info->stack.is_hyperstack ? 0 : 1))
        fputs("hyperstack=true\n", out);
    if (shape->channels > 1)
        put_name(out, "mode", info->stack.channel_mode);
}

static void put_values(FILE *out, const value_calibration *values, const char *unit)
{
    put_number(out, "cf", values->function);
    for (int i = 0; i < values->coefficient_count; i++)
        fprintf(out, "c%d=%s\n", i, number_format(values->coefficients[i]).text);
    put_name(out, "vunit", unit);
    if (values->clips_at_zero)
        fputs("zeroclip=true\n", out);
}

static void put_description(FILE *out, const image_info *info, display_range range)
{
    const imf_image *shape = &info->shape;
    const stack_info *stack = &info->stack;
    /* Readers go by the version to know which keys and layout to expect. */
    fputs("ImageJ=1.53t\n", out);
    put_dimensions(out, info);
    put_name(out, "unit", shape->unit);
    if (info->value_formula)
        put_values(out, info->value_formula, shape->value_unit);
    put_unless(out, "finterval", shape->frame_interval, 0);
    put_name(out, "tunit", shape->time_unit);
    if (shape->unit && shape->y_unit && strcmp(shape->unit, shape->y_unit) != 0)
        put_name(out, "yunit", shape->y_unit);
    put_name(out, "zunit", shape->z_unit);
    put_unless(out, "spacing", shape->pixel_depth, 0);
    put_unless(out, "fps", stack->frames_per_second, 0);
    if (imf_slice_count(shape) > 1)
        fprintf(out, "loop=%s\n", stack->loops ? "true" : "false");

    const bool is_plain = shape->type == IMF_U8 && range.low == 0 && range.high == UINT8_MAX;
    if (range.known && shape->colors == 1 && !is_plain && isfinite(range.high - range.low)) {
        put_number(out, "min", range.low);
        put_number(out, "max", range.high);
    }
    put_unless(out, "xorigin", shape->origin_x, 0);
    put_unless(out, "yorigin", shape->origin_y, 0);
    put_unless(out, "zorigin", shape->origin_z, 0);
}

const char *description_format(const image_info *info, display_range range, arena *memory)
{
    text_buffer buffer;
    error no_memory;
    const char *kept = NULL;
    if (text_buffer_open(&buffer, &no_memory)) {
        put_description(buffer.out, info, range);
        if (text_buffer_close(&buffer, &no_memory))
            kept = arena_strdup(memory, buffer.text);
    }
    free(buffer.text);
    return kept;
}
