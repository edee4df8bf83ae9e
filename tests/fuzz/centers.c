/* The table of clusters that kmeans reads back. */
#include "fuzz.h"
#include "graph/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char parameter[64];
    snprintf(parameter, sizeof parameter, "centers=%s", fuzz_file(data, size));
    const char *const words[] = {"kmeans", parameter};
    chain c;
    error err;
    fuzz_require(
        chain_parse(&c, fuzz_plugins(), &(chain_words){.words = words, .count = 2}, &err) ||
            err.status == IMF_ERR_READ || err.status == IMF_ERR_USAGE,
        "a bad table is blamed, not the filter");
    chain_free(&c);
    return 0;
}
