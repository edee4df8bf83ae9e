#include "columns.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *extra; /* the word that asks for it */
    uint32_t stages;
} columns[COLUMN_IDS] = {
    [COLUMN_AREA] = {"Area", NULL, 0},
    [COLUMN_MEAN] = {"Mean", NULL, 0},
    [COLUMN_MIN] = {"Min", NULL, 0},
    [COLUMN_MAX] = {"Max", NULL, 0},
    [COLUMN_STD_DEV] = {"StdDev", "std", 0},
    [COLUMN_MODE] = {"Mode", "mode", STAGE_RANKS},
    [COLUMN_X] = {"X", "centroid", 0},
    [COLUMN_Y] = {"Y", "centroid", 0},
    [COLUMN_XM] = {"XM", "center-of-mass", STAGE_MOMENTS},
    [COLUMN_YM] = {"YM", "center-of-mass", STAGE_MOMENTS},
    [COLUMN_PERIMETER] = {"Perim.", "perimeter", 0},
    [COLUMN_BX] = {"BX", "bounds", 0},
    [COLUMN_BY] = {"BY", "bounds", 0},
    [COLUMN_WIDTH] = {"Width", "bounds", 0},
    [COLUMN_HEIGHT] = {"Height", "bounds", 0},
    [COLUMN_MAJOR] = {"Major", "ellipse", STAGE_SPREAD},
    [COLUMN_MINOR] = {"Minor", "ellipse", STAGE_SPREAD},
    [COLUMN_ANGLE] = {"Angle", "ellipse", STAGE_SPREAD},
    [COLUMN_CIRCULARITY] = {"Circ.", "shape", 0},
    [COLUMN_ASPECT_RATIO] = {"AR", "shape", STAGE_SPREAD},
    [COLUMN_ROUNDNESS] = {"Round", "shape", STAGE_SPREAD},
    [COLUMN_SOLIDITY] = {"Solidity", "shape", STAGE_HULL},
    [COLUMN_FERET] = {"Feret", "feret", STAGE_HULL},
    [COLUMN_FERET_X] = {"FeretX", "feret", STAGE_HULL},
    [COLUMN_FERET_Y] = {"FeretY", "feret", STAGE_HULL},
    [COLUMN_FERET_ANGLE] = {"FeretAngle", "feret", STAGE_HULL},
    [COLUMN_MIN_FERET] = {"MinFeret", "feret", STAGE_HULL},
    [COLUMN_INT_DEN] = {"IntDen", "integrated-density", 0},
    [COLUMN_RAW_INT_DEN] = {"RawIntDen", "integrated-density", 0},
    [COLUMN_MEDIAN] = {"Median", "median", STAGE_RANKS},
    [COLUMN_SKEWNESS] = {"Skew", "skewness", STAGE_MOMENTS},
    [COLUMN_KURTOSIS] = {"Kurt", "kurtosis", STAGE_MOMENTS},
    [COLUMN_AREA_FRACTION] = {"%Area", "area-fraction", 0},
    [COLUMN_UNIT] = {"Unit", NULL, 0},
    [COLUMN_REGION] = {"Region", NULL, 0},
    [COLUMN_ROI] = {"Roi", NULL, 0},
    [COLUMN_ROI_NAME] = {"RoiName", NULL, 0},
    [COLUMN_COUNT] = {"Count", NULL, 0},
    [COLUMN_TOTAL_AREA] = {"Total Area", NULL, 0},
    [COLUMN_AVERAGE_SIZE] = {"Average Size", NULL, 0},
};

void add_columns(column_list *list, column_set set)
{
    for (int id = 0; id < COLUMN_IDS; id++)
        if ((set & ~list->set) >> id & 1)
            list->ids[list->count++] = (uint8_t)id;
    list->set |= set;
}

void add_declared_columns(column_list *list, const imf_filter *filter)
{
    for (uint32_t i = 0; i < filter->column_count; i++)
        for (int id = 0; id < COLUMN_IDS; id++)
            if (strcmp(filter->columns[i].name, columns[id].name) == 0)
                add_columns(list, (column_set)1 << id);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static column_set columns_for_word(const char *text, size_t length)
{
    column_set set = 0;
    for (int id = 0; id < COLUMN_IDS; id++) {
        const char *word = columns[id].extra;
        if (word && (is_word(text, length, word) || is_word(text, length, "all")))
            set |= (column_set)1 << id;
    }
    return set;
}

static imf_status refuse_word(const imf_job *job, const char *text, int length)
{
    char words[256] = "all";
    for (int id = 1; id < COLUMN_IDS; id++) {
        const char *word = columns[id].extra, *before = columns[id - 1].extra;
        if (word && !(before && strcmp(word, before) == 0))
            snprintf(words + strlen(words), sizeof words - strlen(words), ", %s", word);
    }
    return imf_fail(job, IMF_ERR_USAGE,
                    "extra= has no measurement '%.*s'; it takes %s. Area, Mean, Min and Max are "
                    "always given",
                    length < 40 ? length : 40, text, words);
}

column_set parse_extra(const imf_job *job, const char *text)
{
    static const char separators[] = ", ";
    column_set set = 0;
    if (!text)
        return set;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);
        const column_set named = columns_for_word(text, length);
        if (!named && !is_word(text, length, "none"))
            refuse_word(job, text, (int)length);
        set |= named;
        text += length;
    }
    return set;
}

imf_status announce_columns(const imf_job *job, const column_list *list)
{
    imf_column chosen[COLUMN_IDS];
    for (int i = 0; i < list->count; i++)
        chosen[i] = (imf_column){columns[list->ids[i]].name, ""};
    return imf_set_columns(job, chosen, list->count);
}

uint32_t stages_of(column_set set)
{
    uint32_t stages = 0;
    for (int id = 0; id < COLUMN_IDS; id++)
        if (set >> id & 1)
            stages |= columns[id].stages;
    return stages;
}

bool centroid_leaves_nan_out(column_set wanted, const imf_image *image)
{
    return image->type == IMF_F32 && wanted & COLUMN_BIT(X) && !(stages_of(wanted) & STAGE_SPREAD);
}

uint32_t stages_of_selections(column_set wanted, const imf_image *image)
{
    uint32_t stages = stages_of(wanted);
    if (wanted & (COLUMN_BIT(PERIMETER) | COLUMN_BIT(CIRCULARITY)))
        stages |= STAGE_LOOPS;
    if (centroid_leaves_nan_out(wanted, image))
        stages |= STAGE_MOMENTS;
    return stages;
}

double work_of(uint32_t stages)
{
    return (stages & STAGE_RANKS ? 5 : 0) + (stages & STAGE_WALKS ? 1 : 0);
}

double bytes_of(uint32_t stages)
{
    return (stages & STAGE_RANKS ? 4 : 0) + (stages & STAGE_WALKS ? 1 : 0);
}
