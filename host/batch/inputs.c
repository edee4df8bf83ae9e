#include "batch/inputs.h"

#include "base/numbers.h"
#include "base/text.h"
#include "batch/name_list.h"
#include "batch/outputs.h"
#include "batch/search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = UINT16_MAX, MAX_INPUTS = 1 << 30 };

/* The state of inputs_gather(). */
typedef struct gathering {
    input_list *list;
    folder_search search;
    bool found_any;     /* that exists */
    error first_absent; /* says why nothing was found */
} gathering;

static const char *folder_of(const batch_file *file)
{
    return (const char *)file - file->folder_distance;
}

path_text batch_file_path(const batch_file *file)
{
    path_text path;
    stpcpy(stpcpy(path.text, folder_of(file)), file->leaf);
    return path;
}

int batch_file_compare(const batch_file *a, const batch_file *b)
{
    return strcmp(folder_of(a), folder_of(b)) == 0
               ? strcmp(a->leaf, b->leaf)
               : strcmp(batch_file_path(a).text, batch_file_path(b).text);
}

static bool make_room(input_list *list, size_t bytes)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        const batch_file **files = reallocarray(list->files, capacity, sizeof(batch_file *));
        if (!files)
            return false;
        list->files = files;
        list->capacity = capacity;
    }
    if (list->free_bytes < bytes) {
        list->free_space = arena_alloc(&list->memory, PIECE_BYTES, 1);
        list->free_bytes = list->free_space ? PIECE_BYTES : 0;
        list->last_folder = NULL;
    }
    return list->free_space != NULL;
}

/* The pieces are zeroed, so a text that is copied in has its end. */
static void *take_space(input_list *list, size_t bytes)
{
    void *space = list->free_space;
    bytes = (size_t)round_up((int64_t)bytes, _Alignof(batch_file));
    list->free_space += bytes;
    list->free_bytes -= bytes;
    return space;
}

static bool add_file(input_list *list, const char *path, bool keeps_folders, error *err)
{
    if (strlen(path) >= PATH_MAX)
        return fail(err, IMF_ERR_READ, "%.200s...: the path is too long", path);
    if (list->count == MAX_INPUTS)
        return fail(err, IMF_ERR_USAGE, "a batch takes at most %d inputs", MAX_INPUTS);
    if (!make_room(list, 2 * PATH_MAX))
        return fail_memory(err);

    const char *leaf = path_leaf(path), *last = list->last_folder;
    const size_t folder_length = (size_t)(leaf - path), leaf_bytes = strlen(leaf) + 1;
    if (!last || strncmp(last, path, folder_length) != 0 || last[folder_length])
        list->last_folder = memcpy(take_space(list, folder_length + 1), path, folder_length);

    batch_file *file = take_space(list, sizeof *file + leaf_bytes);
    file->folder_distance = (uint16_t)((const char *)file - list->last_folder);
    file->keeps_folders = keeps_folders;
    memcpy(file->leaf, leaf, leaf_bytes);
    list->files[list->count++] = file;
    return true;
}

/* Returns what follows the last ".." in a path. */
static const char *downward_part(const char *path)
{
    const char *start = path;
    for (size_t length; (length = path_next_part(&path)); path += length)
        if (length == 2 && strncmp(path, "..", 2) == 0)
            start = path + length;
    return start;
}

static void narrow_common_folder(input_list *list, const char *folder)
{
    folder = downward_part(folder);
    if (list->common_depth < 0) {
        list->common_folder = path_tidy(folder);
        list->common_depth = INT_MAX;
    }
    const char *common = list->common_folder.text;
    int depth = 0;
    for (; depth < list->common_depth; depth++) {
        const size_t length = path_next_part(&folder);
        if (!length || path_next_part(&common) != length || strncmp(common, folder, length) != 0)
            break;
        folder += length;
        common += length;
    }
    list->common_depth = depth;
}

path_text inputs_output_name(const input_list *list, const batch_file *file)
{
    const path_text path = batch_file_path(file);
    const char *name = downward_part(file->keeps_folders ? path.text : file->leaf);
    for (int depth = 0; file->keeps_folders && depth < list->common_depth; depth++) {
        const size_t length = path_next_part(&name);
        name += length;
    }
    path_next_part(&name);
    return path_tidy(name);
}

static int compare_paths(const void *a, const void *b)
{
    return batch_file_compare(*(const batch_file *const *)a, *(const batch_file *const *)b);
}

void inputs_sort(const batch_file **files, size_t count)
{
    if (count > 1)
        qsort(files, count, sizeof(batch_file *), compare_paths);
}

static bool add_found(void *context, const char *path, error *err)
{
    gathering *g = context;
    g->found_any = true;
    return add_file(g->list, path, true, err);
}

static void explain_empty_folder(gathering *g, const char *path)
{
    error *why = &g->first_absent;
    search_fail_empty(&g->search, path, why);
    if (!g->search.recursive)
        text_append(why->message, sizeof why->message, "; -r looks in the folders within it");
}

static bool add_folder(gathering *g, const char *path, error *err)
{
    input_list *list = g->list;
    const size_t first = list->count;
    narrow_common_folder(list, path);
    if (!search_folder(&g->search, path, err))
        return false;
    if (list->count > first)
        inputs_sort(list->files + first, list->count - first);
    else if (g->first_absent.status == IMF_OK)
        explain_empty_folder(g, path);
    return true;
}

/* A file that is missing is added all the same, to fail in its turn. */
static bool add_named(gathering *g, const char *path, bool is_listed, error *err)
{
    if (path_is_dash(path))
        return fail(err, IMF_ERR_USAGE,
                    "a batch cannot read an image from standard input; '--files-from -' reads "
                    "names from it");
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode) && !is_zarr_store(path))
        return add_folder(g, path, err);

    if (!exists && g->first_absent.status == IMF_OK)
        error_set(&g->first_absent, IMF_ERR_READ, "%s: cannot read: %s", path, strerror(errno));
    if (exists)
        g->found_any = true;
    /* A list's title, or a mistyped name in it, must not move the other files' outputs. */
    if (is_listed && exists)
        narrow_common_folder(g->list, path_folder(path).text);
    return add_file(g->list, path, is_listed && exists, err);
}

static bool add_listed(void *context, const char *path, error *err)
{
    return add_named(context, path, true, err);
}

static bool add_all(gathering *g, const batch_options *o, error *err)
{
    for (int i = 0; i < o->chain->file_count; i++)
        if (!add_named(g, o->chain->files[i], false, err))
            return false;
    if (o->list_file && !name_list_read(o->list_file, o->nul_separated, add_listed, g, err))
        return false;
    if (g->found_any)
        return true;
    if (g->first_absent.status == IMF_OK)
        return fail(err, IMF_ERR_READ, "%s: the list has no names", name_list_title(o->list_file));
    *err = g->first_absent;
    return false;
}

static bool pass_over(folder_search *search, const char *folder)
{
    const char **folders =
        reallocarray(search->passed_over, search->passed_over_count + 1, sizeof *folders);
    if (!folders)
        return false;
    search->passed_over = folders;
    folders[search->passed_over_count++] = folder;
    return true;
}

/* -o may name a folder for each value of the sweep, and for as many series as have been written. */
static bool pass_over_output_folders(folder_search *search, const batch_options *o, arena *memory)
{
    const char *last = "";
    for (variant v = {0}; o->output_folder && v.sweep_index < o->chain->sweep.count;
         v.sweep_index++) {
        for (v.series = outputs_first_series(o);; v.series++) {
            const char *folder = outputs_folder(o, v, memory);
            if (!folder)
                return false;
            if (strcmp(folder, last) == 0)
                break;
            last = folder;
            if (!pass_over(search, folder))
                return false;
            if (!v.series || access(folder, F_OK) != 0)
                break;
        }
    }
    return true;
}

bool inputs_gather(input_list *list, const batch_options *options, error *err)
{
    *list = (input_list){.common_depth = -1};
    gathering g = {.list = list,
                   .search = {.recursive = options->recursive,
                              .include = options->include,
                              .found = add_found,
                              .context = &g}};
    bool ok;
    if (pass_over_output_folders(&g.search, options, &list->memory))
        ok = add_all(&g, options, err);
    else
        ok = fail_memory(err);
    free(g.search.passed_over);
    return ok;
}

void inputs_free(input_list *list)
{
    free(list->files);
    arena_free(&list->memory);
}
