/* ImageJ's ScaleBar, drawn into the pixels. The bar is ImageJ's. The label is in our own font, so
 * that it does not depend on the fonts installed. */
#include "../common/arrays.h"
#include "../common/calibration.h"
#include "../common/copying.h"
#include "../common/painting.h"
#include "../common/text.h"
#include "black_and_white.h"
#include "filters.h"

enum { LOWER_RIGHT, LOWER_LEFT, UPPER_RIGHT, UPPER_LEFT };
enum { WHITE, BLACK };
enum { LABEL_BYTES = 64, LABEL_GAP = 3 /* dots between the bar and the label */ };

typedef struct bar_params {
    double width;
    int32_t thickness, position, color;
    bool text;
    int32_t text_height; /* 0 if left out */
} bar_params;

static const imf_param params[] = {
    {IMF_FLOAT(bar_params, width), .flags = IMF_REQUIRED, .min = 1e-12, .max = 1e12,
     .help = "The length, in the image's unit, or in pixels if it has none. As in ImageJ, a part "
             "of a pixel is dropped"},
    {IMF_INT(bar_params, thickness), .unit = "px", .min = 1, .max = 10000, .initial = 4,
     .help = "The height of the bar"},
    {IMF_CHOICE(bar_params, position), .choices = "lower-right|lower-left|upper-right|upper-left",
     .help = "The corner"},
    {IMF_CHOICE(bar_params, color), .choices = "white|black",
     .help = "In 16 bits and floats, these are the ends of the display range"},
    {IMF_BOOL(bar_params, text), .help = "Write the length under the bar"},
    {IMF_INT(bar_params, text_height), .flags = IMF_OPTIONAL, .unit = "px", .min = GLYPH_BASELINE,
     .max = 700,
     .help = "The height of the digits, rounded to a multiple of 7. Left out, it is about a 30th "
             "of the image's shorter side"},
};

typedef struct bar_layout {
    imf_rect bar;
    glyph glyphs[LABEL_BYTES];
    int32_t glyph_count, text_scale;
} bar_layout;

static const char *unit_label(const char *unit)
{
    if (!unit)
        return "px";
    return is_micrometre(unit) ? "\u00b5m" : unit;
}

static int text_scale(const imf_job *job)
{
    const bar_params *p = job->params;
    const int height =
        p->text_height ? p->text_height : imf_min(job->in->width, job->in->height) / 30;
    return imf_max(1, (height + GLYPH_BASELINE / 2) / GLYPH_BASELINE);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const bar_params *p = job->params;
    const imf_image *in = job->in;
    bar_layout *layout = job->state;
    char length[LABEL_BYTES];
    snprintf(length, sizeof length, "%.10g %.20s", p->width, unit_label(in->unit));
    const char *label = p->text ? length : "";
    const int scale = text_scale(job);
    layout->text_scale = scale;
    const int label_width = text_width(label, scale);

    /* The bar and its label are centred on each other, in a box that keeps the margin. */
    const double bar_width = trunc(p->width / in->pixel_width);
    const double box_width = fmax(bar_width, label_width);
    const int box_height = p->thickness + (p->text ? (LABEL_GAP + GLYPH_HEIGHT) * scale : 0);
    const int margin = (int)(((int64_t)in->width + in->height) / 100); /* as in ImageJ */
    if (bar_width < 1)
        return imf_fail(job, IMF_ERR_USAGE, "a bar of %s is less than one pixel long", length);
    if (box_width + margin > in->width || box_height + margin > in->height)
        return imf_fail(job, IMF_ERR_USAGE,
                        "a bar of %s takes %.0f x %d pixels, and the image is only %d x %d", length,
                        box_width + margin, box_height + margin, in->width, in->height);

    const bool is_left = p->position == LOWER_LEFT || p->position == UPPER_LEFT;
    const int left = is_left ? margin : in->width - margin - (int)box_width;
    const int top = p->position >= UPPER_RIGHT ? margin : in->height - margin - box_height;
    layout->bar =
        (imf_rect){left + (int)(box_width - bar_width) / 2, top, (int)bar_width, p->thickness};
    layout->glyph_count =
        place_text(layout->glyphs, label, left + ((int)box_width - label_width) / 2,
                   top + p->thickness + LABEL_GAP * scale, scale);

    plan_black_and_white(job, plan);
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= 0.1;
    return IMF_OK;
}

static void draw(const imf_job *job, imf_buffer src, imf_buffer dst, float sample)
{
    const bar_layout *layout = job->state;
    copy_whole_rows(job, dst, src);
    paint(job, dst, layout->bar, sample);
    draw_text(job, dst, layout->glyphs, layout->glyph_count,
              (glyph_pen){.color = {sample, sample, sample}, .scale = layout->text_scale});
}

static imf_status run(const imf_job *job)
{
    const bar_params *p = job->params;
    draw(job, job->src, job->dst, shown_as(job, p->color == WHITE));
    if (job->dst_alpha.data)
        draw(job, job->src_alpha, job->dst_alpha, imf_white(job->in->type));
    return job_status(job);
}

const imf_filter scale_bar_filter = {
    .name = "scale-bar",
    .summary = "Draw a bar of a known length in a corner",
    .category = "Drawing",
    .keywords = "scalebar, ruler, figure",
    .imagej = "Analyze > Tools > Scale Bar",
    .description = "The bar is drawn into the pixels of every slice, so put it after any step that "
                   "measures. If the file has no calibration, set-scale gives it one.",
    .example = "width=20 text=true",
    .state_size = sizeof(bar_layout),
    IMF_PARAMS(bar_params, params),
    .setup = setup,
    .run = run,
};
