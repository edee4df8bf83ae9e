#include "cli/sequence_folder.h"

#include "batch/search.h"
#include "files/sequence.h"

typedef struct found_path {
    struct found_path *next;
    const char *path;
} found_path;

typedef struct found_paths {
    found_path *last;
    int32_t count;
    const char *out;
    arena *memory;
} found_paths;

static bool add_path(void *context, const char *path, error *err)
{
    found_paths *found = context;
    if (paths_coincide(path, found->out))
        return fail(err, IMF_ERR_USAGE,
                    "%s: the output is one of the sequence's images; write it to another folder",
                    found->out);
    const found_path item = {found->last, arena_strdup(found->memory, path)};
    found->last = item.path ? arena_copy(found->memory, &item, sizeof item) : NULL;
    found->count++;
    if (!found->last)
        return fail_memory(err);
    return true;
}

static bool find_images(const char *folder, const options *o, found_paths *found, error *err)
{
    struct stat status;
    if (o->image.read.series == SERIES_ALL)
        return fail(err, IMF_ERR_USAGE, "--sequence takes one series; give --series a number");
    if (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return fail(err, IMF_ERR_USAGE, "%s: with --sequence, IN is a folder", folder);
    const folder_search search = {.include = o->include, .found = add_path, .context = found};
    if (!search_folder(&search, folder, err))
        return false;
    if (found->count == 0)
        return search_fail_empty(&search, folder, err);
    return true;
}

image_source *sequence_folder_open(const char *folder, const char *out, const options *o,
                                   arena *memory, error *err)
{
    found_paths found = {.out = out, .memory = memory};
    if (!find_images(folder, o, &found, err))
        return NULL;
    const char **paths = arena_alloc(memory, (size_t)found.count, sizeof *paths);
    if (!paths) {
        (void)fail_memory(err);
        return NULL;
    }
    int32_t at = 0;
    for (const found_path *item = found.last; item; item = item->next)
        paths[at++] = item->path;
    return sequence_open(folder, paths, found.count, &o->image.read, err);
}
