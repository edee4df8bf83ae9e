#include <imgfilter/plugin.h>

typedef struct {
    float gain;
} gain_params;

static const imf_param params[] = {{IMF_FLOAT(gain_params, gain), .min = 1, .max = 2}};
static const imf_filter amplify = {.name = "amplify", IMF_PARAMS(gain_params, params)};

IMF_PLUGIN("1", &amplify);
