#include "batch/search.h"

#include "base/arena.h"
#include "base/log.h"
#include "base/text.h"
#include "codec/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct walk {
    const folder_search *search;
    void *seen; /* a tree of the folders' identities */
    /* Links to folders wait their turn, so that a folder with two names is found by its own. */
    const char **links;
    size_t link_count;
    /* Images in formats that we do not read, and the first of their names in sorted order. */
    size_t left_out_count;
    char left_out_example[NAME_MAX + 1];
    char path[PATH_MAX + NAME_MAX + 2];
    arena memory;
} walk;

bool has_image_extension(const char *path)
{
    const file_format format = format_from_input_path(path);
    return format != FORMAT_NONE && format != FORMAT_CSV;
}

static bool has_seen(const walk *w, file_identity folder)
{
    return tfind(&folder, &w->seen, file_identity_compare) != NULL;
}

static bool mark_seen(walk *w, file_identity folder, error *err)
{
    const void *kept = arena_copy(&w->memory, &folder, sizeof folder);
    if (!kept || !tsearch(kept, &w->seen, file_identity_compare))
        return fail_memory(err);
    return true;
}

static bool defer_link(walk *w, error *err)
{
    const char **links = reallocarray(w->links, w->link_count + 1, sizeof *links);
    if (!links)
        return fail_memory(err);
    w->links = links;
    links[w->link_count] = arena_strdup(&w->memory, w->path);
    if (!links[w->link_count++])
        return fail_memory(err);
    return true;
}

/* The folders are looked up each time, since another shard may make the output folder during this
 * search. */
static bool is_passed_over(const folder_search *search, const struct stat *folder)
{
    struct stat other;
    for (size_t i = 0; i < search->passed_over_count; i++)
        if (stat(search->passed_over[i], &other) == 0 && is_same_file(folder, &other))
            return true;
    return false;
}

static bool fail_folder(const char *path, error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_READ), "%s: cannot read the folder: %s", path,
                strerror(errno));
}

static bool read_folder(walk *w, DIR *folder, error *err);

static bool descend(walk *w, error *err)
{
    struct stat status;
    if (stat(w->path, &status) != 0)
        return w->search->found(w->search->context, w->path, err);
    if (has_seen(w, file_identity_of(&status)) || is_passed_over(w->search, &status))
        return true;
    if (!mark_seen(w, file_identity_of(&status), err))
        return false;
    DIR *folder = opendir(w->path);
    if (!folder && errno == ENOMEM)
        return fail_folder(w->path, err);
    if (!folder)
        return w->search->found(w->search->context, w->path, err);
    return read_folder(w, folder, err);
}

/* Returns a DT_ type. What cannot be told, such as a broken link, counts as a file. */
static int type_of(DIR *folder, const char *name, int flags)
{
    struct stat status;
    return fstatat(dirfd(folder), name, &status, flags) == 0 ? IFTODT(status.st_mode) : DT_REG;
}

static void count_left_out(walk *w, const char *name)
{
    if (w->left_out_count++ == 0 || strcmp(name, w->left_out_example) < 0)
        snprintf(w->left_out_example, sizeof w->left_out_example, "%s", name);
}

static bool is_included(const folder_search *search, const char *name)
{
    for (int i = 0; i < search->include.count; i++)
        if (fnmatch(search->include.items[i], name, 0) == 0)
            return true;
    return search->include.count == 0;
}

static bool visit(walk *w, DIR *folder, const struct dirent *entry, error *err)
{
    const char *name = entry->d_name;
    const int own_type =
        entry->d_type == DT_UNKNOWN ? type_of(folder, name, AT_SYMLINK_NOFOLLOW) : entry->d_type;
    const int type = own_type == DT_LNK ? type_of(folder, name, 0) : own_type;
    const bool is_image_folder =
        type == DT_DIR && strcasestr(name, ".zarr") && is_zarr_store(w->path);
    if ((type != DT_DIR || is_image_folder) && !is_included(w->search, name))
        return true;
    if (is_image_folder || (type == DT_REG && has_foreign_image_extension(name))) {
        count_left_out(w, name);
        return true;
    }
    if (type == DT_DIR && w->search->recursive) {
        if (own_type == DT_LNK)
            return defer_link(w, err);
        return descend(w, err);
    }
    if (type != DT_REG || !has_image_extension(name))
        return true;
    return w->search->found(w->search->context, w->path, err);
}

/* Closes the folder, whose name is w->path. */
static bool read_folder(walk *w, DIR *folder, error *err)
{
    const size_t length = strlen(w->path);
    const char *separator = w->path[length - 1] == '/' ? "" : "/";
    bool ok = true;
    for (const struct dirent *entry; ok && (errno = 0, entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        text_append(w->path, sizeof w->path, "%s%s", separator, entry->d_name);
        ok = visit(w, folder, entry, err);
        w->path[length] = '\0';
    }
    if (ok && errno != 0)
        ok = fail_folder(w->path, err);
    closedir(folder);
    return ok;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Links are followed in a fixed order, so that every shard gives a folder the same name. */
static bool follow_links(walk *w, error *err)
{
    for (size_t next = 0, sorted = 0; next < w->link_count; next++) {
        if (next == sorted) {
            sorted = w->link_count;
            qsort(w->links + next, sorted - next, sizeof *w->links, compare_texts);
        }
        snprintf(w->path, sizeof w->path, "%s", w->links[next]);
        if (!descend(w, err))
            return false;
    }
    return true;
}

static bool mark_root_and_above(walk *w, const char *root, error *err)
{
    struct stat status;
    snprintf(w->path, sizeof w->path, "%s", root);
    while (stat(w->path, &status) == 0 && !has_seen(w, file_identity_of(&status))) {
        if (!mark_seen(w, file_identity_of(&status), err))
            return false;
        text_append(w->path, sizeof w->path, "/..");
    }
    return true;
}

static void free_nothing(void *item)
{
    (void)item;
}

static bool walk_from(walk *w, const char *root, error *err)
{
    if (!mark_root_and_above(w, root, err))
        return false;
    snprintf(w->path, sizeof w->path, "%s", root);
    DIR *folder = opendir(root);
    if (!folder)
        return fail_folder(root, err);
    if (!read_folder(w, folder, err))
        return false;
    return follow_links(w, err);
}

bool search_fail_empty(const folder_search *search, const char *root, error *err)
{
    return fail(err, IMF_ERR_READ, "%s: the folder has no PNG, JPEG or TIFF files%s", root,
                search->include.count ? " that match --include" : "");
}

bool search_folder(const folder_search *search, const char *root, error *err)
{
    walk w = {.search = search};
    const bool ok = walk_from(&w, root, err);
    if (ok && w.left_out_count > 0)
        log_line(LOG_NOTICE, "%s: left out %zu %s that imgfilter does not read, such as %s", root,
                 w.left_out_count,
                 w.left_out_count == 1 ? "image in a format" : "images in formats",
                 w.left_out_example);
    tdestroy(w.seen, free_nothing);
    free(w.links);
    arena_free(&w.memory);
    return ok;
}
