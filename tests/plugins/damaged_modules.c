/* Modules that claim to fit any GPU, and that no driver can load. */
#include <imgfilter/module.h>

static const char bad_ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry invert() { no.such.instruction; }\n";
static const char future_ptx[] = ".version 99.0\n.target sm_50\n.address_size 64\n"
                                 ".visible .entry invert() { ret; }\n";

static const imf_module bad = {sizeof(imf_module), IMF_MODULE_PTX, "compute_52", bad_ptx,
                               sizeof bad_ptx - 1};
static const imf_module future = {sizeof(imf_module), IMF_MODULE_PTX, "compute_50", future_ptx,
                                  sizeof future_ptx - 1};

const imf_module *const imf_modules[] = {&bad, &future, NULL};
