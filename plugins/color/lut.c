/* ImageJ's LutLoader. Only the image's description changes. */
#include "filters.h"
#include "luts.h"

typedef struct lut_params {
    int32_t name;
} lut_params;

static const imf_param params[] = {
    {IMF_CHOICE(lut_params, name), .flags = IMF_REQUIRED, .choices = LUT_NAMES,
     .help = "The colours from the low end of the display range to the high end"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int table = ((const lut_params *)job->params)->name;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work = 0;
    if (table != LUT_GRAYS)
        return plan_luts(job, plan->out, &table, 1);
    plan->out->luts = NULL;
    plan->out->lut_count = 0;
    return IMF_OK;
}

const imf_filter lut_filter = {
    .name = "lut",
    .summary = "Show a gray image in the colours of a lookup table",
    .category = "Colour and type",
    .keywords = "colormap, false colour, pseudocolor, heat map, palette",
    .imagej = "Image > Lookup Tables",
    .description =
        "No sample changes, so measurements stay what they were. A TIFF keeps the table, "
        "and stack-to-rgb turns it into RGB pixels. Every channel gets the same table.",
    .example = "name=fire",
    .accepts = IMF_GRAY,
    IMF_PARAMS(lut_params, params),
    .setup = setup,
};
