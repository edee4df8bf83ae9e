/* A plugin that spoils its own declaration as it loads, in the way that MISDECLARE names. */
#include <imgfilter/plugin.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    float gain, offset;
} gain_params;

static imf_param params[] = {{IMF_FLOAT(gain_params, gain), .min = 1, .max = 2, .initial = 1},
                             {IMF_FLOAT(gain_params, offset)}};
static imf_column columns[] = {{"Gain", ""}};
static imf_filter amplify = {
    .name = "amplify", IMF_PARAMS(gain_params, params), IMF_COLUMNS(columns)};
static const imf_filter *filters[] = {&amplify, NULL};

const imf_plugin imgfilter_plugin = {.struct_size = sizeof(imf_plugin),
                                     .abi = IMF_ABI_VERSION,
                                     .filter_size = sizeof(imf_filter),
                                     .param_size = sizeof(imf_param),
                                     .column_size = sizeof(imf_column),
                                     .filters = filters};

static bool is_asked_for(const char *fault)
{
    const char *asked = getenv("MISDECLARE");
    return asked && strcmp(asked, fault) == 0;
}

__attribute__((constructor)) static void spoil(void)
{
    if (is_asked_for("no-filters"))
        filters[0] = NULL;
    if (is_asked_for("filter-name"))
        amplify.name = "3d blur";
    if (is_asked_for("param-name"))
        params[1].name = NULL;
    if (is_asked_for("kind"))
        params[0].kind = 0;
    if (is_asked_for("field"))
        params[0].kind = IMF_PARAM_TEXT;
    if (is_asked_for("choices"))
        params[0].kind = IMF_PARAM_CHOICE;
    if (is_asked_for("default"))
        params[0].initial = 0;
    if (is_asked_for("twice"))
        params[1].name = "Gain";
    if (is_asked_for("column"))
        columns[0].name = NULL;
}
