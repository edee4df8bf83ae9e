#include "base/paths.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

path_text path_folder(const char *path)
{
    const int length = (int)(path_leaf(path) - path);
    path_text folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", length > 1 ? length - 1 : 1,
             length ? path : ".");
    return folder;
}

size_t path_next_part(const char **rest)
{
    for (;; ++*rest) {
        *rest += strspn(*rest, "/");
        const size_t length = strcspn(*rest, "/");
        if (length != 1 || **rest != '.')
            return length;
    }
}

path_text path_tidy(const char *path)
{
    path_text tidy;
    tidy.text[0] = '\0';
    const char *separator = *path == '/' ? "/" : "";
    for (size_t length; (length = path_next_part(&path)); path += length, separator = "/")
        text_append(tidy.text, sizeof tidy.text, "%s%.*s", separator, (int)length, path);
    return tidy;
}

bool paths_coincide(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    if (path_is_dash(a) || path_is_dash(b))
        return strcmp(a, b) == 0;
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return S_ISREG(first.st_mode) && is_same_file(&first, &second);
    if (strcmp(path_leaf(a), path_leaf(b)) != 0)
        return false;
    if (stat(path_folder(a).text, &first) == 0 && stat(path_folder(b).text, &second) == 0)
        return is_same_file(&first, &second);
    return strcmp(path_tidy(a).text, path_tidy(b).text) == 0;
}

static bool make_one_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return true;
    if (errno != EEXIST || stat(path, &status) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}

/* "new/../old" names nothing until "new" is made, and then a folder that nobody has checked. */
static bool climbs_out_of_missing_folder(const char *path)
{
    const char *rest = path, *end = path;
    for (size_t length; (length = path_next_part(&rest)); rest += length)
        if (length == 2 && strncmp(rest, "..", 2) == 0)
            end = rest + length;
    path_text climb;
    snprintf(climb.text, sizeof climb.text, "%.*s", (int)(end - path), path);
    return end > path && access(climb.text, F_OK) != 0;
}

bool path_make_folder(const char *path, error *err)
{
    if (make_one_folder(path))
        return true;
    if (errno == ENOENT && strchr(path, '/')) {
        if (climbs_out_of_missing_folder(path))
            return fail(err, IMF_ERR_WRITE, "%s: the folder before .. does not exist", path);
        path_text above = path_tidy(path);
        for (char *slash = above.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            if (!make_one_folder(above.text))
                return fail(err, IMF_ERR_WRITE, "%s: cannot make the folder: %s", above.text,
                            strerror(errno));
        }
        if (make_one_folder(above.text))
            return true;
    }
    return fail(err, IMF_ERR_WRITE, "%s: cannot make the folder: %s", path, strerror(errno));
}

bool path_folder_is_empty(const char *path, const char *ignored)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT;
    bool is_empty = true;
    errno = 0;
    for (const struct dirent *entry; is_empty && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        is_empty = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
                   (ignored && strcmp(name, ignored) == 0);
    }
    is_empty = is_empty && errno == 0;
    closedir(folder);
    return is_empty;
}

int file_identity_compare(const void *a, const void *b)
{
    const file_identity *first = a, *second = b;
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}
