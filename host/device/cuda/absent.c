/* Stands in for the CUDA back end in a build without the toolkit. */
#include "device/gpu.h"

static void explain(error *err)
{
    error_set(err, IMF_ERR_DEVICE, "this imgfilter was built without CUDA (%s)", WHY_NO_CUDA);
}

gpu_survey gpu_look(void)
{
    gpu_survey survey = {0};
    explain(&survey.why_none);
    return survey;
}

device *gpu_open(const gpu_options *options, error *err)
{
    (void)options;
    explain(err);
    return NULL;
}

void gpu_restore_thread(void)
{
}
