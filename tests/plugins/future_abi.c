#include <imgfilter/plugin.h>

const imf_plugin imgfilter_plugin = {.struct_size = sizeof(imf_plugin), .abi = IMF_ABI_VERSION + 1};
