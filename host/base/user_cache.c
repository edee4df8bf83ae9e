#include "base/user_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

bool user_cache_path(path_text *path, const char *name_format, ...)
{
    char name[NAME_MAX];
    va_list values;
    va_start(values, name_format);
    vsnprintf(name, sizeof name, name_format, values);
    va_end(values);

    const char *cache = getenv("XDG_CACHE_HOME");
    const bool has_cache = cache && *cache == '/';
    const char *root = has_cache ? cache : getenv("HOME");
    return root && *root &&
           snprintf(path->text, PATH_MAX, "%s%s/imgfilter/%s", root, has_cache ? "" : "/.cache",
                    name) < PATH_MAX;
}

void user_cache_prepare(path_text path)
{
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path.text, 0700); /* private, since it holds code that will be run */
        *slash = '/';
    }
}

/* The time of access is set by hand, since many file systems are mounted not to keep it. */
void user_cache_touch(const char *path)
{
    const struct timespec times[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    utimensat(AT_FDCWD, path, times, 0);
}

typedef struct cached_file {
    const char *name;
    time_t used;
    off_t size;
} cached_file;

static int compare_newest_first(const void *a, const void *b)
{
    const time_t first = ((const cached_file *)a)->used, second = ((const cached_file *)b)->used;
    return (first < second) - (first > second);
}

static void remove_oldest(int folder, struct dirent **entries, int count, const char *spared)
{
    cached_file *files = calloc((size_t)count, sizeof *files);
    if (!files)
        return;
    size_t file_count = 0;
    off_t total = 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (strcmp(name, spared) == 0)
            total += status.st_size;
        else
            files[file_count++] = (cached_file){name, status.st_atime, status.st_size};
    }
    qsort(files, file_count, sizeof *files, compare_newest_first);
    for (size_t i = 0; i < file_count; i++) {
        total += files[i].size;
        if (total > USER_CACHE_FOLDER_BYTES)
            unlinkat(folder, files[i].name, 0);
    }
    free(files);
}

void user_cache_trim(const char *added)
{
    const int folder = open(path_folder(added).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    struct dirent **entries = NULL;
    const int count = scandirat(folder, ".", &entries, NULL, NULL);
    if (count > 0)
        remove_oldest(folder, entries, count, path_leaf(added));
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    close(folder);
}
