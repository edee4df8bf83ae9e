/* Turns a window or fold kernel into a tuned one. Both devices copy a patch of the input with its
 * margin, and then give the body a span of one row: many pixels on the CPU, one in a GPU thread.
 * A fold's loop over the span is its innermost, which is the only one that compilers vectorise.
 * Not for direct use. */
#ifndef IMGFILTER_DETAIL_KERNEL_WINDOW_H
#define IMGFILTER_DETAIL_KERNEL_WINDOW_H

enum { IMF_GPU_PATCH_THREAD_ROWS_ = 4 };
enum { IMF_STEP_START_, IMF_STEP_NEIGHBOUR_, IMF_STEP_END_ };

IMF_FN imf_window imf_moved_right_(imf_window window, int by)
{
    window.centre_ += by;
    window.x_ += by;
    return window;
}

/* The largest dx in row dy of the shape; -1 if the row is empty. */
IMF_FN int imf_row_reach_(imf_shape shape, int dy)
{
    const int left = shape.radius_squared - dy * dy;
    return left < 0 ? -1 : imf_min(shape.reach_x, (int)sqrtf((float)left));
}

/* The window of pixel (x, y) in a patch that was copied to its scratch memory. */
IMF_FN imf_window imf_window_at_(imf_tile patch, imf_src src, imf_shape shape, int x, int y,
                                 bool is_copied)
{
    const int pitch = patch.x1 - patch.x0 + 2 * shape.reach_x;
    const int offset = (y - patch.y0 + shape.reach_y) * pitch + (x - patch.x0 + shape.reach_x);
    const float *centre = (const float *)patch.scratch + (is_copied ? offset : 0);
    const imf_window window = {shape, src, centre, pitch, x, y, patch.z, is_copied};
    return window;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */

#if IMF_GPU

enum { IMF_SPAN_ = 1 };

IMF_FN void imf_copy_patch_(imf_tile patch, imf_src src, imf_shape shape)
{
    const int width = patch.x1 - patch.x0 + 2 * shape.reach_x;
    const int height = patch.y1 - patch.y0 + 2 * shape.reach_y;
    const int left = patch.x0 - shape.reach_x, top = patch.y0 - shape.reach_y;
    for (int column = threadIdx.x; column < width; column += IMF_GPU_PATCH_WIDTH_) {
        _Pragma("unroll 4")
        for (int row = threadIdx.y; row < height; row += IMF_GPU_PATCH_THREAD_ROWS_)
            ((float *)patch.scratch)[row * width + column] =
                imf_get_clamped(src, left + column, top + row, patch.z);
    }
    __syncthreads();
}

#define IMF_THREAD_ROWS_(name, is_copied, ...)                                                     \
    for (int y = tile.y0 + threadIdx.y; x < tile.x1 && y < tile.y1;                                \
         y += IMF_GPU_PATCH_THREAD_ROWS_)                                                          \
        imf_span_##name(imf_window_at_(tile, imf_input, imf_plan_.shape, x, y, is_copied), 1       \
                        IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));

#define IMF_EACH_SPAN_(name, ...)                                                                  \
    const int x = tile.x0 + threadIdx.x;                                                           \
    if (imf_plan_.is_copied) {                                                                     \
        imf_copy_patch_(tile, imf_input, imf_plan_.shape);                                         \
        IMF_THREAD_ROWS_(name, true, __VA_ARGS__)                                                  \
    } else {                                                                                       \
        IMF_THREAD_ROWS_(name, false, __VA_ARGS__)                                                 \
    }

#else

enum { IMF_SPAN_ = IMF_CPU_PATCH_WIDTH_ };

IMF_FN void imf_copy_patch_(imf_tile patch, imf_src src, imf_shape shape)
{
    const int width = patch.x1 - patch.x0 + 2 * shape.reach_x, left = patch.x0 - shape.reach_x;
    const int begin = imf_clamp(-left, 0, width), end = imf_clamp(src.width - left, begin, width);
    float *row = (float *)patch.scratch;
    for (int y = patch.y0 - shape.reach_y; y < patch.y1 + shape.reach_y; y++, row += width) {
        const int inside = imf_clamp(y, 0, src.height - 1);
        const float first = imf_get(src, 0, inside, patch.z);
        const float last = imf_get(src, src.width - 1, inside, patch.z);
        for (int i = 0; i < begin; i++)
            row[i] = first;
        IMF_INDEPENDENT
        for (int i = begin; i < end; i++)
            row[i] = imf_get(src, left + i, inside, patch.z);
        for (int i = end; i < width; i++)
            row[i] = last;
    }
}

#define IMF_EACH_SPAN_(name, ...)                                                                  \
    imf_tile imf_patch = tile;                                                                     \
    for (imf_patch.y0 = tile.y0; imf_patch.y0 < tile.y1; imf_patch.y0 = imf_patch.y1) {            \
        imf_patch.y1 = imf_patch.y0 + imf_min(tile.y1 - imf_patch.y0, IMF_CPU_PATCH_HEIGHT_);      \
        for (imf_patch.x0 = tile.x0; imf_patch.x0 < tile.x1; imf_patch.x0 = imf_patch.x1) {        \
            imf_patch.x1 = imf_patch.x0 + imf_min(tile.x1 - imf_patch.x0, IMF_CPU_PATCH_WIDTH_);   \
            imf_copy_patch_(imf_patch, imf_input, imf_plan_.shape);                                \
            for (int y = imf_patch.y0; y < imf_patch.y1; y++)                                      \
                imf_span_##name(                                                                   \
                    imf_window_at_(imf_patch, imf_input, imf_plan_.shape, imf_patch.x0, y, true),  \
                    imf_patch.x1 - imf_patch.x0 IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));              \
        }                                                                                          \
    }

#endif

#define IMF_SPAN_BODY_(name, ...)                                                                  \
    IMF_FN void imf_span_##name(const imf_window imf_first, const int imf_count                    \
                                IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

/* Ends with the head of the function that does a span. */
#define IMF_SPAN_KERNEL_(name, ...)                                                                \
    IMF_SPAN_BODY_(name, __VA_ARGS__);                                                             \
    IMF_WIDEST_TUNED_(name, (IMF_GPU_PATCH_WIDTH_, IMF_GPU_PATCH_THREAD_ROWS_),                    \
                      (IMF_GPU_PATCH_WIDTH_, IMF_GPU_PATCH_HEIGHT_), (imf_src, imf_input),         \
                      (imf_window_plan_, imf_plan_), __VA_ARGS__)                                  \
    {                                                                                              \
        IMF_EACH_SPAN_(name, __VA_ARGS__)                                                          \
    }                                                                                              \
    IMF_SPAN_BODY_(name, __VA_ARGS__)

#define IMF_CALL_ITEM_(name, ...)                                                                  \
    imf_item_##name(imf_first.x_ + imf_i, imf_first.y_, imf_first.z_,                              \
                    imf_moved_right_(imf_first, imf_i) __VA_ARGS__)

#define IMF_WINDOW_(name, ...)                                                                     \
    IMF_WINDOW_BODY_(name, __VA_ARGS__);                                                           \
    IMF_SPAN_KERNEL_(name, __VA_ARGS__)                                                            \
    {                                                                                              \
        IMF_INDEPENDENT                                                                            \
        for (int imf_i = 0; imf_i < imf_count; imf_i++)                                            \
            IMF_CALL_ITEM_(name, IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__));                             \
    }                                                                                              \
    IMF_WINDOW_BODY_(name, __VA_ARGS__)

#define IMF_WINDOW_BODY_(name, ...) IMF_ITEM_BODY_(name, (const imf_window, window), __VA_ARGS__)

/* The body's own parameters come apart from the kernel's, of which there may be 14. */
#define IMF_FOLD_BODY_(name, ...)                                                                  \
    IMF_FN void imf_item_##name(                                                                   \
        const int x __attribute__((unused))                                                        \
        IMF_EACH_(IMF_FORMAL_, (const int, y), (const int, z), (const imf_window, window),         \
                  (const int, imf_step), (const int, dx), (const int, dy),                         \
                  (imf_totals_##name *, totals))                                                   \
        IMF_EACH_(IMF_FORMAL_, __VA_ARGS__))

/* A span keeps an array for each total, so that a vector loads neighbouring pixels' at once. */
#define IMF_MEMBER_(pair)        IMF_MEMBER_OF_ pair
#define IMF_MEMBER_OF_(type, name) type name;
#define IMF_ARRAY_(pair)         IMF_ARRAY_OF_ pair
#define IMF_ARRAY_OF_(type, name)  type imf_all_##name[IMF_SPAN_];
#define IMF_TAKE_(pair)          IMF_TAKE_OF_ pair
#define IMF_TAKE_OF_(type, name)                                                                   \
    imf_totals.name = imf_step == IMF_STEP_START_ ? 0 : imf_all_##name[imf_i];
#define IMF_KEEP_(pair)          IMF_KEEP_OF_ pair
#define IMF_KEEP_OF_(type, name)   imf_all_##name[imf_i] = imf_totals.name;

#define IMF_FOLD_STEP_(name, totals, step, dx, dy, ...)                                            \
    IMF_INDEPENDENT                                                                                \
    for (int imf_i = 0; imf_i < imf_count; imf_i++) {                                              \
        const int imf_step = step;                                                                 \
        imf_totals_##name imf_totals;                                                              \
        IMF_EACH_(IMF_TAKE_, IMF_UNWRAP_ totals)                                                   \
        IMF_CALL_ITEM_(name, , imf_step, dx, dy, &imf_totals IMF_EACH_(IMF_ACTUAL_, __VA_ARGS__)); \
        IMF_EACH_(IMF_KEEP_, IMF_UNWRAP_ totals)                                                   \
    }

#define IMF_FOLD_(name, totals, ...)                                                               \
    typedef struct { IMF_EACH_(IMF_MEMBER_, IMF_UNWRAP_ totals) } imf_totals_##name;               \
    IMF_FOLD_BODY_(name, __VA_ARGS__);                                                             \
    IMF_SPAN_KERNEL_(name, __VA_ARGS__)                                                            \
    {                                                                                              \
        IMF_EACH_(IMF_ARRAY_, IMF_UNWRAP_ totals)                                                  \
        IMF_FOLD_STEP_(name, totals, IMF_STEP_START_, 0, 0, __VA_ARGS__)                           \
        for (int imf_dy = -imf_first.shape.reach_y; imf_dy <= imf_first.shape.reach_y; imf_dy++) { \
            const int imf_reach = imf_row_reach_(imf_first.shape, imf_dy);                         \
            for (int imf_dx = -imf_reach; imf_dx <= imf_reach; imf_dx++) {                         \
                IMF_FOLD_STEP_(name, totals, IMF_STEP_NEIGHBOUR_, imf_dx, imf_dy, __VA_ARGS__)     \
            }                                                                                      \
        }                                                                                          \
        IMF_FOLD_STEP_(name, totals, IMF_STEP_END_, 0, 0, __VA_ARGS__)                             \
    }                                                                                              \
    IMF_FOLD_BODY_(name, __VA_ARGS__)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
