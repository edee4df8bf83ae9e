#include "base/allowance.h"

#include "base/paths.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A cgroup of version 1 that has no limit shows nearly 2^63. */
static const double UNLIMITED_BYTES = 0x1p60;

/* Returns what follows `label` on the first line that has it, or "". */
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

/* Returns 0 for "max", and for a missing file. */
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

/* Returns this process's group in the hierarchy that has a controller; "" is that of version 2.
 * The lines are of the form 4:cpu,cpuacct:/a/group. */
static path_text own_group(const char *controller)
{
    path_text group = {""}, line;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return group;
    while (fgets(line.text, sizeof line.text, file)) {
        char *rest = line.text;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        while (rest && controllers)
            if (strcmp(strsep(&controllers, ","), controller) == 0)
                snprintf(group.text, sizeof group.text, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    fclose(file);
    return group;
}

/* Returns the tightest limit from this process's group up to the root. In a container the root is
 * the container's group, and the folders below it may be missing. */
static double cgroup_limit(const char *controller, double (*limit_in)(const char *))
{
    char mount[64], group[2 * PATH_MAX];
    snprintf(mount, sizeof mount, "/sys/fs/cgroup/%s", controller);
    snprintf(group, sizeof group, "%s%s", mount, own_group(controller).text);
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
    const double quota = fmin(cgroup_limit("", cpus_in_v2), cgroup_limit("cpu", cpus_in_v1));
    return (int)fmax(1, ceil(fmin(cpus, quota)));
}

static double resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

static double ulimit_bytes(void)
{
    return fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
}

uint64_t cgroup_memory_limit(void)
{
    const double limit = fmin(cgroup_limit("", memory_in_v2), cgroup_limit("memory", memory_in_v1));
    return limit < UNLIMITED_BYTES ? (uint64_t)limit : 0;
}

uint64_t allowed_memory(void)
{
    const double machine = or_unlimited(number_after("/proc", "meminfo", "MemAvailable:") * 1024);
    const double groups = or_unlimited((double)cgroup_memory_limit());
    return (uint64_t)fmin(fmin(machine, groups), fmin(ulimit_bytes(), UNLIMITED_BYTES));
}

static memory_ceiling lower_of(memory_ceiling a, memory_ceiling b)
{
    return b.bytes < a.bytes ? b : a;
}

static double installed_bytes;

static void find_installed_bytes(void)
{
    struct sysinfo info = {0};
    sysinfo(&info);
    installed_bytes =
        or_unlimited(((double)info.totalram + (double)info.totalswap) * info.mem_unit);
}

memory_ceiling fatal_memory_ceiling(uint64_t cgroup_bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_installed_bytes);
    const memory_ceiling machine = {installed_bytes, "this machine's memory"};
    const memory_ceiling group = {or_unlimited((double)cgroup_bytes),
                                  "the limit of this job's cgroup"};
    return lower_of(machine, group);
}

memory_ceiling lowest_memory_ceiling(uint64_t cgroup_bytes)
{
    const memory_ceiling process = {ulimit_bytes(), "the limit of ulimit"};
    return lower_of(fatal_memory_ceiling(cgroup_bytes), process);
}
