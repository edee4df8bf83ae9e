/* A filter for each way to get a plan or a call to the host wrong; mistakes.c has the launches. */
#include <imgfilter/plugin.h>

#include <signal.h>

static imf_status copy(const imf_job *job)
{
    return imf_copy(job, job->dst, job->src);
}

/* A filter whose setup() is `statement`. */
#define IN_SETUP(filter, statement)                                                                \
    static imf_status setup_##filter(const imf_job *job, imf_plan *plan)                           \
    {                                                                                              \
        (void)job, (void)plan;                                                                     \
        statement;                                                                                 \
        return IMF_OK;                                                                             \
    }                                                                                              \
    static const imf_filter filter = {.name = #filter, .setup = setup_##filter, .run = copy}

/* A filter whose run() is `statement`. */
#define IN_RUN(filter, statement)                                                                  \
    static imf_status run_##filter(const imf_job *job)                                             \
    {                                                                                              \
        imf_buffer buffer = job->dst;                                                              \
        (void)buffer;                                                                              \
        statement;                                                                                 \
        return IMF_OK;                                                                             \
    }                                                                                              \
    static const imf_filter filter = {.name = #filter, .run = run_##filter}

IN_SETUP(unknown_layout, plan->layout = 9);
IN_SETUP(two_colors, plan->out->colors = 2);
IN_SETUP(no_width, plan->out->width = 0);
IN_SETUP(more_slices, plan->out->depth = 2);
IN_SETUP(idle_split, plan->flags = IMF_PLAN_SPLITS);
IN_SETUP(dense_split, (plan->flags = IMF_PLAN_SPLITS, plan->layout = IMF_LAYOUT_DENSE));
IN_SETUP(changed_after_all, (plan->output = IMF_OUTPUT_UNCHANGED, plan->out->width = 1));
IN_SETUP(deep_mask, (plan->output = IMF_OUTPUT_MASK, plan->out->type = IMF_U16));
IN_SETUP(early_alloc, imf_alloc_array(job, IMF_U8, 1));
IN_SETUP(endless_memory, imf_memory(job, UINT64_MAX));
static const imf_filter no_run = {.name = "no-run"};

IN_RUN(empty_alloc, imf_alloc_array(job, IMF_U8, 0));
IN_RUN(absent_buffer, imf_fill(job, job->dst_alpha, 0));
IN_RUN(empty_view, imf_fill(job, imf_crop(buffer, (imf_rect){0, 0, 0, 1}), 0));
IN_RUN(upside_down_view, (buffer.pitch = -buffer.pitch, imf_fill(job, buffer, 0)));
IN_RUN(unaligned_view, (buffer.type = IMF_U16, buffer.pitch = 1, imf_fill(job, buffer, 0)));
IN_RUN(unlike_copy, imf_copy(job, imf_alloc_array(job, IMF_U8, 1), job->src));
IN_RUN(foreign_fetch, imf_fetch(job, job->out, 0, &buffer, NULL));
IN_RUN(missing_slice, imf_fetch(job, job->in, 7, &buffer, NULL));
IN_RUN(undeclared_needs, imf_fetch_needed(job, 0));
IN_RUN(undeclared_rows, imf_add_rows(job, &(imf_cell){0}, 1));
IN_RUN(long_note, imf_note(job, "a key that goes on for forty bytes or more", 0));
IN_RUN(empty_palette, imf_set_palette(job, (const uint8_t[3]){0}, 0));
IN_RUN(silent_failure, return IMF_ERR_FILTER);
IN_RUN(false_cancel, return IMF_ERR_CANCELLED);
IN_RUN(crash_after_fetch, (imf_fetch(job, job->in, 0, &buffer, NULL), raise(SIGFPE)));

IMF_PLUGIN("1", &unknown_layout, &two_colors, &no_width, &more_slices, &idle_split, &dense_split,
           &changed_after_all, &deep_mask, &early_alloc, &endless_memory, &no_run, &empty_alloc,
           &absent_buffer, &empty_view, &upside_down_view, &unaligned_view, &unlike_copy,
           &foreign_fetch, &missing_slice, &undeclared_needs, &undeclared_rows, &long_note,
           &empty_palette, &silent_failure, &false_cancel, &crash_after_fetch);
