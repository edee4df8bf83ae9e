#include "base/cpus.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first line of a file that starts with `prefix`; "" if there is none. */
static void read_line(const char *path, const char *prefix, char *line, int size)
{
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, size, file))
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    line[found ? strcspn(line, "\n") : 0] = '\0';
    if (file)
        fclose(file);
}

static double quota_in_cpus(const char *quota, const char *period)
{
    const double cpus = strtod(quota, NULL) / strtod(period, NULL);
    return cpus > 0 ? cpus : INFINITY; /* "max", -1 and a missing file all mean no limit */
}

static double cgroup_v1_quota(void)
{
    char quota[32], period[32];
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", quota, sizeof quota);
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", period, sizeof period);
    return quota_in_cpus(quota, period);
}

/* The tightest quota from this process's group up to the root. */
static double cgroup_v2_quota(void)
{
    static const char prefix[] = "0::";
    char group[PATH_MAX], path[PATH_MAX + 32], limit[64];
    read_line("/proc/self/cgroup", prefix, group, sizeof group);

    double cpus = INFINITY;
    for (char *end = *group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group + strlen(prefix));
        read_line(path, "", limit, sizeof limit);
        cpus = fmin(cpus, quota_in_cpus(limit, limit + strcspn(limit, " ")));
    }
    return cpus;
}

int cpus_available(void)
{
    cpu_set_t allowed;
    const double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, ceil(fmin(cpus, fmin(cgroup_v1_quota(), cgroup_v2_quota()))));
}

bool cpus_have_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !getenv("IMGFILTER_NO_AVX2");
#else
    return false;
#endif
}
