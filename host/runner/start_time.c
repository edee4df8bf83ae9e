#include "runner/start_time.h"

#include "base/user_cache.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>

static const char FORMAT[] = "imgfilter cuda-start 1\n";
static const double QUICK_START_MS = 75;

static bool find_path(path_text *path)
{
    struct utsname machine;
    return uname(&machine) == 0 && user_cache_path(path, "cuda-start/%s", machine.nodename);
}

double start_time_expected(void)
{
    path_text path;
    FILE *file = find_path(&path) ? fopen(path.text, "re") : NULL;
    if (!file)
        return QUICK_START_MS;
    char text[64] = "", *end;
    const bool is_known = fread(text, 1, sizeof text - 1, file) > strlen(FORMAT) &&
                          strncmp(text, FORMAT, strlen(FORMAT)) == 0;
    fclose(file);
    const long ms = strtol(text + strlen(FORMAT), &end, 10);
    return is_known && ms > 0 && *end == '\n' ? (double)ms : QUICK_START_MS;
}

void start_time_record(double ms)
{
    /* One slow start must not keep runs from the GPU, since only they can correct it. */
    const double before = start_time_expected();
    const double after = (before + fmin(ms, 3 * before)) / 2;
    path_text path;
    if (!find_path(&path))
        return;
    user_cache_prepare(path);
    FILE *file = fopen(path.text, "we");
    if (!file)
        return;
    fprintf(file, "%s%.0f\n", FORMAT, after);
    fclose(file);
}
