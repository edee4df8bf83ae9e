#include "filters.h"

namespace
{

/* By IMF_PARAM_. */
constexpr const char *KINDS[] = {"", "int", "float", "bool", "choice", "text", "image", "table"};

nb::dict describe(const imf_param &param)
{
    nb::dict info;
    info["name"] = to_str(param.name);
    info["kind"] = KINDS[param.kind];
    info["required"] = (param.flags & IMF_REQUIRED) != 0;
    info["optional"] = (param.flags & IMF_OPTIONAL) != 0;
    info["min"] = param.min;
    info["max"] = param.max;
    info["initial"] = param.initial;
    info["initial_text"] = to_str(param.initial_text);
    info["choices"] = to_str(param.choices);
    info["unit"] = to_str(param.unit);
    info["help"] = to_str(param.help);
    return info;
}

nb::dict describe(const imf_filter &filter)
{
    nb::list params;
    for (int32_t i = 0; const imf_param *param = imgfilter_filter_param(&filter, i); i++)
        params.append(describe(*param));
    nb::dict columns;
    for (int32_t i = 0; const imf_column *column = imgfilter_filter_column(&filter, i); i++)
        columns[to_str(column->name)] = to_str(column->help);

    nb::dict info;
    info["name"] = to_str(filter.name);
    info["summary"] = to_str(filter.summary);
    info["description"] = to_str(filter.description);
    info["imagej"] = to_str(filter.imagej);
    info["params"] = params;
    info["columns"] = columns;
    return info;
}

} // namespace

nb::list describe_filters(const imgfilter_context *context)
{
    nb::list filters;
    for (int32_t i = 0; const imf_filter *filter = imgfilter_context_filter(context, i); i++)
        filters.append(describe(*filter));
    return filters;
}
