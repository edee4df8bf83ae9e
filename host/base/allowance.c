#include "base/allowance.h"

#include "base/paths.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* What follows `label` on the first line that has it; "" if none does, or there is no file. */
static path_text text_after(const char *folder, const char *name, const char *label)
{
    path_text line;
    snprintf(line.text, sizeof line.text, "%s/%s", folder, name);
    FILE *file = fopen(line.text, "re");
    const char *found = NULL;
    while (file && !found && fgets(line.text, sizeof line.text, file))
        found = strstr(line.text, label);
    if (file)
        fclose(file);

    path_text rest = {""};
    if (found)
        sscanf(found + strlen(label), "%4095[^\n]", rest.text);
    return rest;
}

/* 0 for "max", or a missing file. */
static double number_after(const char *folder, const char *name, const char *label)
{
    return strtod(text_after(folder, name, label).text, NULL);
}

static double cpus_in_v1(const char *group)
{
    return number_after(group, "cpu.cfs_quota_us", "") /
           number_after(group, "cpu.cfs_period_us", "");
}

static double cpus_in_v2(const char *group)
{
    return number_after(group, "cpu.max", "") / number_after(group, "cpu.max", " ");
}

static double memory_in_v1(const char *group)
{
    return number_after(group, "memory.limit_in_bytes", "");
}

static double memory_in_v2(const char *group)
{
    return number_after(group, "memory.max", "");
}

static double or_unlimited(double limit)
{
    return limit > 0 ? limit : INFINITY;
}

/* The tightest limit from this process's group, which `label` marks, up to the root. */
static double cgroup_limit(const char *label, const char *mount, double (*limit_in)(const char *))
{
    char group[2 * PATH_MAX];
    snprintf(group, sizeof group, "%s%s", mount, text_after("/proc/self", "cgroup", label).text);
    double limit = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group + strlen(mount), '/')) {
        *end = '\0';
        limit = fmin(limit, or_unlimited(limit_in(group)));
    }
    return limit;
}

int allowed_cpus(void)
{
    cpu_set_t allowed;
    const double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : (double)sysconf(_SC_NPROCESSORS_ONLN);
    const double quota = fmin(cgroup_limit("0::", "/sys/fs/cgroup", cpus_in_v2),
                              cgroup_limit(":cpu,cpuacct:", "/sys/fs/cgroup/cpu", cpus_in_v1));
    return (int)fmax(1, ceil(fmin(cpus, quota)));
}

static double resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

uint64_t allowed_memory(void)
{
    const double machine = or_unlimited(number_after("/proc", "meminfo", "MemAvailable:") * 1024);
    const double groups = fmin(cgroup_limit("0::", "/sys/fs/cgroup", memory_in_v2),
                               cgroup_limit(":memory:", "/sys/fs/cgroup/memory", memory_in_v1));
    const double process = fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
    return (uint64_t)fmin(fmin(machine, groups), fmin(process, 0x1p60));
}
