/* ScanImage's two-photon movies. The pages run by channel, then by the frames taken at one depth,
 * then by depth, then by volume. The settings are MATLAB's `name = value` lines, in the Software
 * tag since 2016 and in the description before. The resolution tags are true. */
#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/settings.h"

#include <math.h>
#include <string.h>

/* Each version has its own names for a setting. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static setting find_any(const char *settings, const char *const *names)
{
    setting value = {""};
    for (; *names && !*value.text; names++)
        value = settings_find(settings, *names);
    return value;
}

static double find_number(const char *settings, const char *const *names)
{
    const setting value = find_any(settings, names);
    return number_or_zero(value.text);
}

static bool find_flag(const char *settings, const char *const *names, bool otherwise)
{
    const setting value = find_any(settings, names);
    if (!*value.text)
        return otherwise;
    return strcmp(value.text, "true") == 0 || strcmp(value.text, "1") == 0;
}

/* 0 if the text is not ScanImage's settings. The channels are listed like "[1;2]" or "[1 3]". */
static int32_t count_channels(const char *settings)
{
    static const char digits[] = "0123456789";
    const setting list = find_any(
        settings, NAMES("SI.hChannels.channelSave", "SI5.channelsSave", "SI4.channelsSave"));
    int32_t count = 0;
    for (const char *at = list.text; (at = strpbrk(at, digits)); at += strspn(at, digits))
        count++;
    return count ? count : count_or(settings_number(settings, "state.acq.numberOfChannelsSave"), 0);
}

static bool recognizes(const dialect_input *in)
{
    return count_channels(in->software) > 0 || count_channels(in->description) > 0;
}

/* How the frames of one channel make a volume. */
typedef struct volume_plan {
    int32_t depth, frames_per_depth;
    int32_t flyback_frames; /* taken while the focus returns to the top, and of no plane */
    double interval;        /* between frames at one depth, in seconds; 0 if it is irregular */
} volume_plan;

static volume_plan find_volume_plan(const char *settings)
{
    const int32_t averaged =
        count_or(find_number(settings, NAMES("hScan2D.logAverageFactor", "loggingAveragingFactor",
                                             "SI5.logAverageFactor")),
                 1);
    const double frame_period = find_number(settings, NAMES("scanFramePeriod")) * averaged;
    const int32_t depth = count_or(
        find_number(settings, NAMES("hStackManager.actualNumSlices", "hStackManager.numSlices",
                                    "stackNumSlices", "state.acq.numberOfZSlices")),
        1);
    if (depth == 1 || !find_flag(settings, NAMES("hStackManager.enable"), true))
        return (volume_plan){1, 1, 0, frame_period};

    double frames = find_number(settings, NAMES("hStackManager.framesPerSlice", "acqNumFrames",
                                                "state.acq.numberOfFrames"));
    if (find_flag(settings, NAMES("state.acq.averaging"), false))
        frames = 1;
    volume_plan plan = {depth, count_or(frames / averaged, 1), 0, 0};
    if (!find_flag(settings, NAMES("hFastZ.enable", "fastZEnable"), false))
        return plan;

    if (find_flag(settings, NAMES("hFastZ.discardFlybackFrames", "fastZDiscardFlybackFrames"),
                  true))
        plan.flyback_frames = count_or(
            find_number(settings, NAMES("hFastZ.numDiscardFlybackFrames", "fastZNumDiscardFrames")),
            0);
    /* Before 2020 a fast stack had one frame at each depth, whatever framesPerSlice said. */
    if (!find_flag(settings, NAMES("hStackManager.enable"), false))
        plan.frames_per_depth = 1;
    if (plan.frames_per_depth == 1)
        plan.interval = frame_period * ((double)depth + plan.flyback_frames);
    return plan;
}

static void drop_flyback_frames(plane_table *planes, int32_t pages_per_volume, int32_t kept)
{
    int32_t count = 0;
    for (int32_t i = 0; i < planes->count; i++)
        if (i % pages_per_volume < kept)
            planes->places[count++] = planes->places[i];
    plane_table_shorten(planes, count);
}

static bool describe(const dialect_input *in, image_layout *layout, error *err)
{
    const char *settings = count_channels(in->software) > 0 ? in->software : in->description;
    plane_table *planes = &layout->planes;
    const int32_t channels = count_channels(settings);
    if (planes->count % channels != 0)
        return fail_read(err, "its last frame is not whole: it has %d pages for %d channels",
                         planes->count, channels);

    volume_plan plan = find_volume_plan(settings);
    const int32_t frames = planes->count / channels;
    int64_t volume_frames = (int64_t)plan.depth * plan.frames_per_depth + plan.flyback_frames;
    if (frames % volume_frames != 0) {
        dialect_notice(in,
                       "its %d frames are not a whole number of volumes of %d depths, so they are "
                       "read as a movie of one depth",
                       frames, plan.depth);
        plan = (volume_plan){1, 1, 0, 0};
        volume_frames = 1;
    }
    drop_flyback_frames(planes, (int32_t)volume_frames * channels,
                        plan.depth * plan.frames_per_depth * channels);

    if (plan.depth > 1) {
        const double step = find_number(
            settings, NAMES("actualStackZStepSize", "stackZStepSize", "state.acq.zStepSize"));
        layout->calibration.depth = (quantity){fabs(step), UNIT_MICRON};
    }
    layout->calibration.frame_interval = (quantity){plan.interval, UNIT_SECOND};
    const axis_list axes = {4,
                            {{AXIS_CHANNEL, channels},
                             {AXIS_TIME, plan.frames_per_depth},
                             {AXIS_DEPTH, plan.depth},
                             {AXIS_TIME, (int32_t)(frames / volume_frames)}}};
    return plane_table_arrange(planes, &axes, 0, err);
}

const tiff_dialect scanimage_dialect = {"ScanImage", .recognizes = recognizes,
                                        .describe = describe};
