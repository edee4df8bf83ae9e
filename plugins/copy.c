#include <imgfilter/plugin.h>

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work = 0;
    return IMF_OK;
}

static const imf_filter copy = {
    .name = "copy",
    .summary = "Change nothing, and so convert between formats",
    .category = "Colour and type",
    .keywords = "format, duplicate, export",
    .imagej = "File > Save As",
    .setup = setup,
};

IMF_PLUGIN("1.0", &copy);
