/* Inverts gray8 images, except that something goes wrong on those of one width. */
#include <imgfilter/plugin.h>

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { UNLUCKY_WIDTH = 13 };
enum { FAIL, CRASH, ABORT, EXIT, KILL, HANG, FAULT, CROWDED };

typedef struct {
    int32_t kind, pause, level;
    double work;
    const imf_image *with;
} mishap_params;

static const imf_param params[] = {
    {IMF_CHOICE(mishap_params, kind), .choices = "fail|crash|abort|exit|kill|hang|fault|crowded",
     .help = "What goes wrong; 'crowded' is out of memory while another image is being filtered"},
    {IMF_INT(mishap_params, pause), .max = 10000, .unit = "ms",
     .help = "How long each image takes"},
    {IMF_INT(mishap_params, level), .max = 100, .help = "Only appears in the table"},
    {IMF_FLOAT(mishap_params, work), .max = 1e12, .unit = "ns", .help = "What setup() claims"},
    {IMF_IMAGE(mishap_params, with), .flags = IMF_ANY_SIZE, .help = "Is not looked at"},
};

static const imf_column columns[] = {{"Width", "Of the image"}, {"Level", "As given"}};

static atomic_int running;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->work = ((const mishap_params *)job->params)->work;
    return IMF_OK;
}

static imf_status go_wrong(const imf_job *job, int32_t kind, bool has_company)
{
    switch (kind) {
    case FAIL:
        return imf_fail(job, IMF_ERR_FILTER, "an unlucky width");
    case CRASH:
        return raise(SIGSEGV);
    case ABORT:
        abort();
    case EXIT:
        _exit(0);
    case KILL:
        return raise(SIGKILL);
    case HANG:
        for (;;)
            pause();
    case CROWDED:
        return has_company ? imf_fail(job, IMF_ERR_MEMORY, "out of memory") : IMF_OK;
    default:
        return IMF_OK;
    }
}

static imf_status run(const imf_job *job)
{
    const mishap_params *p = job->params;
    bool has_company = ++running > 1;
    poll(NULL, 0, p->pause);
    has_company |= --running > 0;

    if (has_company)
        imf_note(job, "company", 1);

    const bool is_unlucky = job->in->width == UNLUCKY_WIDTH;
    const imf_status status = is_unlucky ? go_wrong(job, p->kind, has_company) : IMF_OK;
    if (status != IMF_OK)
        return status;
    const int64_t stray_by = is_unlucky && p->kind == FAULT ? INT64_C(1) << 46 : 0;
    imf_launch(job, "negate", imf_over(job->dst), job->src, job->dst, stray_by);
    return imf_add_rows(job, (const imf_cell[]){{.number = job->in->width}, {.number = p->level}},
                        1);
}

static const imf_filter mishap = {
    .name = "mishap",
    .summary = "Invert, or go wrong",
    .accepts = IMF_GRAY8,
    IMF_PARAMS(mishap_params, params),
    IMF_COLUMNS(columns),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN(VERSION, &mishap);
