#include "cli/options.h"

#include "base/number_text.h"
#include "base/parallel.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_whole(const char *text, double least, double most, double *value, error *err)
{
    if (number_parse(text, value) && *value >= least && *value <= most && *value == floor(*value))
        return true;
    return fail(err, IMF_ERR_USAGE, "it must be a whole number from %.0f to %.0f", least, most);
}

static bool parse_int(const char *text, int least, int most, int *out, error *err)
{
    double value;
    if (!parse_whole(text, least, most, &value, err))
        return false;
    *out = (int)value;
    return true;
}

static bool parse_device(options *o, const char *text, error *err)
{
    static const char numbered[] = "cuda:";
    o->devices.gpu.index = 0;
    o->devices.device = name_equals(text, "auto")  ? DEVICE_AUTO
                        : name_equals(text, "cpu") ? DEVICE_CPU
                                                   : DEVICE_CUDA;
    o->names_one_gpu = strncasecmp(text, numbered, strlen(numbered)) == 0 &&
                       parse_int(text + strlen(numbered), 0, 1023, &o->devices.gpu.index, err);
    if (o->devices.device != DEVICE_CUDA || o->names_one_gpu || name_equals(text, "cuda"))
        return true;
    return fail(err, IMF_ERR_USAGE,
                "it must be auto, cpu, cuda or cuda:N; cuda is the GPU, and N counts GPUs from 0");
}

static bool parse_module(options *o, const char *text, error *err)
{
    for (int32_t kind = IMF_MODULE_CUBIN; module_kind_name(kind); kind++) {
        o->devices.gpu.only_module = kind;
        if (name_equals(text, module_kind_name(kind)))
            return true;
    }
    return fail(err, IMF_ERR_USAGE, "it must be cubin, ptx or source");
}

static bool parse_threads(options *o, const char *text, error *err)
{
    return parse_int(text, 1, PARALLEL_MAX_THREADS, &o->threads, err);
}

static bool parse_repeats(options *o, const char *text, error *err)
{
    return parse_int(text, 1, 100000, &o->repeats, err);
}

static bool parse_gpu_memory(options *o, const char *text, error *err)
{
    static const char prefixes[] = "kmgt";
    char *unit;
    double bytes = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
    }
    if (!(bytes >= 1 && bytes < 0x1p60) || (*unit && !name_equals(unit, "b")) ||
        strpbrk(text, "xX"))
        return fail(err, IMF_ERR_USAGE, "it must be a size such as 512M or 2G");
    o->devices.gpu.memory_limit = (size_t)bytes;
    return true;
}

static bool parse_max_pixels(options *o, const char *text, error *err)
{
    double value;
    if (!parse_whole(text, 1, 1e15, &value, err))
        return false;
    o->image.read.max_pixels = (int64_t)value;
    return true;
}

static bool parse_series(options *o, const char *text, error *err)
{
    if (name_equals(text, "all"))
        o->image.read.series = SERIES_ALL;
    else if (!parse_int(text, 1, INT32_MAX, &o->image.read.series, err))
        return fail(err, IMF_ERR_USAGE, "it must be a number from 1, or all");
    return true;
}

static bool parse_palette(options *o, const char *text, error *err)
{
    if (name_equals(text, "colors"))
        o->image.read.palette = PALETTE_COLORS;
    else if (name_equals(text, "indices"))
        o->image.read.palette = PALETTE_INDICES;
    else
        return fail(err, IMF_ERR_USAGE, "it must be colors or indices");
    return true;
}

/* Where another option's last value counts, a second file or selection would be lost in silence. */
static bool set_once(const char **field, const char *text, error *err)
{
    if (*field)
        return fail(err, IMF_ERR_USAGE, "it is already %s; a command takes only one", *field);
    *field = text;
    return true;
}

static bool parse_roi(options *o, const char *text, error *err)
{
    if (!set_once(&o->image.roi, text, err))
        return false;
    return selection_check_text(text, err);
}

static bool parse_table(options *o, const char *text, error *err)
{
    if (names_other_format(text, "csv"))
        return fail(err, IMF_ERR_USAGE,
                    "a table is always CSV, which spreadsheets open; end its name in .csv");
    return set_once(&o->table, text, err);
}

static bool parse_report(options *o, const char *text, error *err)
{
    if (names_other_format(text, "json"))
        return fail(err, IMF_ERR_USAGE,
                    "a report is always lines of JSON; end its name in .jsonl, or give --table for "
                    "measurements");
    return set_once(&o->report, text, err);
}

static bool parse_format(options *o, const char *text, error *err)
{
    o->write.format = format_from_name(text);
    if (o->write.format == FORMAT_NONE)
        return fail(err, IMF_ERR_USAGE, "it must be png, jpeg, tiff, csv or zip");
    return true;
}

static bool parse_quality(options *o, const char *text, error *err)
{
    return parse_int(text, 1, 100, &o->write.quality, err);
}

static bool parse_compression(options *o, const char *text, error *err)
{
    if (name_equals(text, "fast"))
        o->write.compression = COMPRESSION_FAST;
    else if (name_equals(text, "small"))
        o->write.compression = COMPRESSION_SMALL;
    else if (name_equals(text, "none"))
        o->write.compression = COMPRESSION_NONE;
    else
        return fail(err, IMF_ERR_USAGE, "it must be fast, small or none");
    return true;
}

static bool parse_plugin_path(options *o, const char *text, error *err)
{
    (void)err;
    o->plugin_folders[o->plugin_folder_count++] = text;
    return true;
}

static bool parse_include(options *o, const char *text, error *err)
{
    if (strchr(text, '/'))
        return fail(err, IMF_ERR_USAGE, "it is matched against a file's name, which has no /");
    o->include.items[o->include.count++] = text;
    return true;
}

static bool parse_shard(options *o, const char *text, error *err)
{
    char index[32];
    const char *slash = strchr(text, '/');
    snprintf(index, sizeof index, "%.*s", (int)strcspn(text, "/"), text);
    if (slash && parse_int(slash + 1, 1, INT32_MAX, &o->shard_count, err) &&
        parse_int(index, 0, o->shard_count - 1, &o->shard_index, err))
        return true;
    return fail(err, IMF_ERR_USAGE, "it must be I/N, with I from 0 to N - 1");
}

static bool parse_timeout(options *o, const char *text, error *err)
{
    if (number_parse(text, &o->timeout_seconds) && o->timeout_seconds > 0 &&
        o->timeout_seconds < 1e9)
        return true;
    return fail(err, IMF_ERR_USAGE, "it must be a number of seconds above 0");
}

#define SETS(field) .offset = offsetof(options, field)

const option option_table[] = {
    {"--output", "DIR", FOR_BATCH, "The folder to write to, laid out like the input folders",
     SETS(output_folder), .short_name = "-o"},
    {"--recursive", NULL, FOR_BATCH, "Descend into folders", SETS(recursive), .short_name = "-r"},
    {"--sequence", NULL, FOR_RUN, "IN is a folder, whose images are the slices of one stack",
     SETS(sequence)},
    {"--include", "PATTERN", FOR_WRITING, "In folders, take only names that match; may be repeated",
     .parse = parse_include},
    {"--files-from", "FILE", FOR_BATCH, "Read input names, one a line; - is standard input",
     SETS(list_file)},
    {"--null", NULL, FOR_BATCH, "The names are separated by NUL instead", SETS(nul_separated),
     .short_name = "-0"},
    {"--resume", NULL, FOR_BATCH, "Skip inputs that are finished and unchanged", SETS(resume)},
    {"--overwrite", NULL, FOR_BATCH, "Also replace files that no batch wrote for the same input",
     SETS(overwrite)},
    {"--shard", "I/N", FOR_BATCH, "Take part I, from 0, of N parts of the inputs",
     .parse = parse_shard},
    {"--timeout", "SECONDS", FOR_BATCH | FOR_CHECK,
     "Fail a file, or one run of a check, that takes longer", .parse = parse_timeout},
    {"--fail-fast", NULL, FOR_BATCH, "Stop at the first failure", SETS(fail_fast)},
    {"--dry-run", NULL, FOR_BATCH, "Print the plan only", SETS(dry_run)},
    {"--chain", "FILE", FOR_CHAINS, "Take the steps from this file, in place of CHAIN",
     SETS(chain_file)},
    {"--table", "FILE", FOR_WRITING, "Write, as CSV, the table of the last step that makes one",
     .parse = parse_table},
    {"--roi", "X,Y,W,H|FILE", FOR_CHAINS,
     "Select a rectangle, oval:X,Y,W,H, polygon:X,Y,..., ImageJ's ROIs, or a mask",
     .parse = parse_roi},
    {"--format", "png|jpeg|tiff|csv|zip", FOR_WRITING, "The output's format, whatever its name",
     .parse = parse_format},
    {"--quality", "N", FOR_WRITING, "JPEG quality, 1 to 100 (default 90)", .parse = parse_quality},
    {"--compression", "fast|small|none", FOR_WRITING, "Default: fast for PNG, none for TIFF",
     .parse = parse_compression},
    {"--strip", NULL, FOR_WRITING, "Drop metadata", SETS(write.strip)},
    {"--report", "FILE", FOR_WRITING, "Write a line of JSON for each input", .parse = parse_report},
    {"--repeats", "N", FOR_BENCH, "Timed runs (default: as many as fit half a second)",
     .parse = parse_repeats},
    {"--device", "auto|cpu|cuda|cuda:N", FOR_DEVICES, "Default: IMGFILTER_DEVICE, or auto",
     .parse = parse_device},
    {"--module", "cubin|ptx|source", FOR_DEVICES | FOR_DOCTOR,
     "Use the GPU, and only this form of its code", .parse = parse_module},
    {"--threads", "N", FOR_DEVICES, "Default: the CPUs this process may use",
     .parse = parse_threads},
    {"--gpu-memory", "SIZE", FOR_DEVICES, "The most GPU memory to take, such as 2G",
     .parse = parse_gpu_memory},
    {"--max-pixels", "N", FOR_CHAINS | FOR_INFO, "Refuse a larger slice (default 2000000000)",
     .parse = parse_max_pixels},
    {"--series", "N|all", FOR_CHAINS | FOR_INFO,
     "Which image, from 1, of a file that holds several", .parse = parse_series},
    {"--palette", "colors|indices", FOR_CHAINS | FOR_INFO, "What a palette image's samples are",
     .parse = parse_palette},
    {"--plugin-path", "DIR", FOR_PLUGINS, "Search here first for plugins; may be repeated",
     .parse = parse_plugin_path},
    {"--json", NULL, FOR_JSON, "Print JSON", SETS(json)},
    {"--verbose", NULL, FOR_ALL, "Say which device and module and why, and the times",
     SETS(verbose), .short_name = "-v"},
    {"--quiet", NULL, FOR_ALL, "Say only errors", SETS(quiet), .short_name = "-q"},
    {"--help", NULL, FOR_ALL, "Show help", SETS(help), .short_name = "-h"},
    {"--version", NULL, FOR_ALL, "Show the version", SETS(version)},
    {0},
};

static uint64_t bit_of(const option *opt)
{
    return UINT64_C(1) << (opt - option_table);
}

static const option *find_option(const char *name)
{
    for (const option *opt = option_table; opt->name; opt++)
        if (name_equals(name, opt->name) || (opt->short_name && !strcmp(name, opt->short_name)))
            return opt;
    return NULL;
}

const char *option_flag(const char *name)
{
    for (const option *opt = option_table; opt->name; opt++)
        if (name_equals(name, opt->name + strlen("--")))
            return opt->name;
    return NULL;
}

static bool joins_short_options(const char *name)
{
    const char *letter = name + 1;
    while (*letter && find_option((const char[]){'-', *letter, '\0'}))
        letter++;
    return !*letter && letter > name + 1;
}

static bool fail_unknown_option(const char *name, error *err)
{
    if (name_equals(name, "--gpu") || name_equals(name, "--cuda") || name_equals(name, "--cpu"))
        return fail(err, IMF_ERR_USAGE,
                    "there is no option '%s'; write --device cuda for the GPU, or --device cpu",
                    name);
    suggestion nearest = {.typed = name};
    for (const option *opt = option_table; opt->name; opt++)
        suggestion_offer(&nearest, opt->name);
    const char *otherwise = name[1] == '-' ? "; a filter's parameters are written name=value"
                                           : "; put -- before a file whose name starts with -";
    return fail(err, IMF_ERR_USAGE, "there is no option '%s'%s", name,
                joins_short_options(name) ? "; write each short option as a word of its own"
                                          : suggestion_hint(&nearest, otherwise));
}

/* Takes the next word from `*rest`, unless it is another option. A negative number is a value. */
static const char *take_value(char ***rest)
{
    const char *word = **rest;
    return !word || strncmp(word, "--", 2) == 0 || find_option(word) ? "" : *(*rest)++;
}

/* Takes an option and its value from the start of `*rest`. */
static bool take_option(options *o, char ***rest, error *err)
{
    const char *word = *(*rest)++, *equals = strchr(word, '=');
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const option *opt = find_option(name);
    if (!opt)
        return fail_unknown_option(name, err);
    o->given |= bit_of(opt);

    void *field = (char *)o + opt->offset;
    if (!opt->value) {
        *(bool *)field = true;
        if (equals)
            return fail(err, IMF_ERR_USAGE, "%s takes no value", name);
        return true;
    }
    const char *value = equals ? equals + 1 : take_value(rest);
    if (!*value)
        return fail(err, IMF_ERR_USAGE, "%s needs a value: %s", name, opt->value);
    const bool is_taken = opt->parse ? opt->parse(o, value, err) : set_once(field, value, err);
    if (!is_taken)
        return fail_within(err, "%s %s", name, value);
    return true;
}

bool options_parse(options *o, int argc, char **argv, error *err)
{
    *o = (options){0};
    o->words = arena_alloc(&o->memory, (size_t)argc, sizeof(char *));
    o->plugin_folders = arena_alloc(&o->memory, (size_t)argc, sizeof(char *));
    o->include.items = arena_alloc(&o->memory, (size_t)argc, sizeof(char *));
    if (!o->words || !o->plugin_folders || !o->include.items)
        return fail_memory(err);

    char **rest = argv + 1;
    while (*rest && strcmp(*rest, "--") != 0) {
        if ((*rest)[0] == '-' && (*rest)[1]) {
            if (!take_option(o, &rest, err))
                return false;
        } else if (o->command) {
            o->words[o->word_count++] = *rest++;
        } else {
            o->command = *rest++;
        }
    }
    o->files_from = o->word_count;
    while (*rest && *++rest)
        o->words[o->word_count++] = *rest;
    return true;
}

void options_free(options *o)
{
    arena_free(&o->memory);
}

static bool settle_device(options *o, error *err)
{
    const bool is_given = o->given & bit_of(find_option("--device"));
    const char *variable = getenv("IMGFILTER_DEVICE");
    if (!is_given && variable && *variable && !parse_device(o, variable, err))
        return fail_within(err, "IMGFILTER_DEVICE=%s", variable);
    if (!o->devices.gpu.only_module)
        return true;
    if (is_given && o->devices.device == DEVICE_CPU)
        return fail(err, IMF_ERR_USAGE, "--module is for a GPU, and cannot go with --device cpu");
    o->devices.device = DEVICE_CUDA;
    return true;
}

bool options_settle(options *o, unsigned command_bit, error *err)
{
    if (command_bit == FOR_RUN && o->output_folder)
        return fail(
            err, IMF_ERR_USAGE,
            "run does not take -o; name the output after the input, or use batch for a folder");
    for (const option *opt = option_table; opt->name; opt++)
        if ((o->given & bit_of(opt)) && !(opt->commands & command_bit))
            return fail(err, IMF_ERR_USAGE, "%s does not take %s; see 'imgfilter help %s'",
                        o->command, opt->short_name ? opt->short_name : opt->name, o->command);
    if (command_bit == FOR_RUN && o->include.count && !o->sequence)
        return fail(err, IMF_ERR_USAGE, "--include goes with --sequence, or with batch");
    if (o->verbose && o->quiet)
        return fail(err, IMF_ERR_USAGE, "-v and -q cannot go together");
    /* /tmp is often held in memory, which would defeat the purpose. */
    const char *temporary_folder = getenv("TMPDIR");
    o->image.spill_folder = temporary_folder && *temporary_folder ? temporary_folder : "/var/tmp";
    if (command_bit & FOR_DEVICES)
        return settle_device(o, err);
    return true;
}
