/* Running a chain, and turning its results into Python's objects. */
#ifndef PYTHON_CORE_RUN_H
#define PYTHON_CORE_RUN_H

#include "library.h"

struct chain {
    owned<imgfilter_chain, imgfilter_chain_free> parsed;
};

void bind_run(nb::module_ &module);

#endif
