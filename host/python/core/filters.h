/* The filters' descriptions, as Python's dicts and lists. */
#ifndef PYTHON_CORE_FILTERS_H
#define PYTHON_CORE_FILTERS_H

#include "library.h"

/* Returns a list of the FilterInfo that _core.pyi describes. */
nb::list describe_filters(const imgfilter_context *context);

#endif
