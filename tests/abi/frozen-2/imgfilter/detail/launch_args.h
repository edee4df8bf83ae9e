/* Turns the arguments of imf_launch into an array of imf_arg, which lasts to the end of the call.
 * Not for direct use. */
#ifndef IMGFILTER_DETAIL_LAUNCH_ARGS_H
#define IMGFILTER_DETAIL_LAUNCH_ARGS_H

#ifdef __cplusplus

extern "C++" {
template <class T> inline imf_arg imf_arg_of_(const T &value)
{
    return {&value, __is_class(T) ? IMF_ARG_STRUCT : IMF_ARG_INTEGER, sizeof value};
}
template <class T> inline imf_arg imf_arg_of_(T *const &value)
{
    return {&value, IMF_ARG_POINTER, sizeof value};
}
inline imf_arg imf_arg_of_(const float &value)
{
    return {&value, IMF_ARG_REAL, sizeof value};
}
inline imf_arg imf_arg_of_(const double &value)
{
    return {&value, IMF_ARG_REAL, sizeof value};
}
inline imf_arg imf_arg_of_(const imf_buffer &value)
{
    return {&value, IMF_ARG_PLANES, sizeof value};
}

struct imf_arg_list_ {
    imf_arg args[IMF_MAX_ARGS];
    const imf_arg *first() const
    {
        return args;
    }
};
}

#define IMF_ARG_(value) imf_arg_of_(value),
#define IMF_ARGS_(...)  (imf_arg_list_{{IMF_EACH_(IMF_ARG_, __VA_ARGS__)}}.first())

#else

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
/* clang-format off */
#define IMF_ARG_KIND_(value) \
    _Generic((value), imf_buffer: IMF_ARG_PLANES, default: IMF_KIND_(value) & IMF_ARG_KIND_MASK)
/* clang-format on */

/* The comma turns an array into a pointer; the literal gives any value an address. */
#define IMF_TYPE_OF_(value) __typeof__((void)0, (value))
#define IMF_ARG_(value)                                                                            \
    {(IMF_TYPE_OF_(value)[1]){value}, IMF_ARG_KIND_(value), sizeof(IMF_TYPE_OF_(value))},
#define IMF_ARGS_(...) ((const imf_arg[]){IMF_EACH_(IMF_ARG_, __VA_ARGS__)})
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

#endif

#endif
