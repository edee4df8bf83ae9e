/* Applies a macro to each of up to 16 arguments. Not for direct use. */
#ifndef IMGFILTER_DETAIL_EACH_H
#define IMGFILTER_DETAIL_EACH_H

#define IMF_UNWRAP_(...)       __VA_ARGS__
#define IMF_APPLY_(macro, ...) macro(__VA_ARGS__)

#define IMF_COUNT_(...)                                                                            \
    IMF_17TH_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define IMF_17TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) q

#define IMF_EACH_(f, ...)           IMF_EACH_OF_(IMF_COUNT_(__VA_ARGS__), f, __VA_ARGS__)
#define IMF_EACH_OF_(count, f, ...) IMF_EACH_N_(count, f, __VA_ARGS__)
#define IMF_EACH_N_(count, f, ...)  IMF_EACH_##count##_(f, __VA_ARGS__)
#define IMF_EACH_1_(f, a)           f(a)
#define IMF_EACH_2_(f, a, ...)      f(a) IMF_EACH_1_(f, __VA_ARGS__)
#define IMF_EACH_3_(f, a, ...)      f(a) IMF_EACH_2_(f, __VA_ARGS__)
#define IMF_EACH_4_(f, a, ...)      f(a) IMF_EACH_3_(f, __VA_ARGS__)
#define IMF_EACH_5_(f, a, ...)      f(a) IMF_EACH_4_(f, __VA_ARGS__)
#define IMF_EACH_6_(f, a, ...)      f(a) IMF_EACH_5_(f, __VA_ARGS__)
#define IMF_EACH_7_(f, a, ...)      f(a) IMF_EACH_6_(f, __VA_ARGS__)
#define IMF_EACH_8_(f, a, ...)      f(a) IMF_EACH_7_(f, __VA_ARGS__)
#define IMF_EACH_9_(f, a, ...)      f(a) IMF_EACH_8_(f, __VA_ARGS__)
#define IMF_EACH_10_(f, a, ...)     f(a) IMF_EACH_9_(f, __VA_ARGS__)
#define IMF_EACH_11_(f, a, ...)     f(a) IMF_EACH_10_(f, __VA_ARGS__)
#define IMF_EACH_12_(f, a, ...)     f(a) IMF_EACH_11_(f, __VA_ARGS__)
#define IMF_EACH_13_(f, a, ...)     f(a) IMF_EACH_12_(f, __VA_ARGS__)
#define IMF_EACH_14_(f, a, ...)     f(a) IMF_EACH_13_(f, __VA_ARGS__)
#define IMF_EACH_15_(f, a, ...)     f(a) IMF_EACH_14_(f, __VA_ARGS__)
#define IMF_EACH_16_(f, a, ...)     f(a) IMF_EACH_15_(f, __VA_ARGS__)

#endif
