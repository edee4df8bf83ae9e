#include "batch/memory_limit.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Finds the first line that holds `label`, and gives what follows it; "" if there is none. */
static char *text_after(const char *path, const char *label, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    char *found = NULL;
    while (file && !found && fgets(line, PATH_MAX, file))
        found = strstr(line, label);
    if (file)
        fclose(file);
    line[found ? strcspn(line, "\n") : 0] = '\0';
    return found ? found + strlen(label) : line;
}

static double number_after(const char *path, const char *label)
{
    char line[PATH_MAX];
    const double number = strtod(text_after(path, label, line), NULL);
    return number > 0 ? number : INFINITY; /* as for "max", or a missing file */
}

/* The tightest from this process's group up to the root. */
static double cgroup_limit(const char *label, const char *mount, const char *file)
{
    char line[PATH_MAX], path[PATH_MAX + 64];
    char *group = text_after("/proc/self/cgroup", label, line);
    double limit = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        limit = fmin(limit, number_after(path, ""));
    }
    return limit;
}

static double resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

uint64_t memory_limit(void)
{
    const double machine = number_after("/proc/meminfo", "MemAvailable:") * 1024;
    const double groups =
        fmin(cgroup_limit("0::", "/sys/fs/cgroup", "memory.max"),
             cgroup_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    const double process = fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
    return (uint64_t)fmin(fmin(machine, groups), fmin(process, 0x1p60));
}
