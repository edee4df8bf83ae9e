#include "batch/state_folder.h"

#include "batch/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_stream(const char *path)
{
    struct stat status;
    return path_is_dash(path) || strncmp(path, "/dev/std", 8) == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool state_folder_locate(state_folder *s, const batch_options *o, error *err)
{
    *s = (state_folder){0};
    if (!o->output_folder && is_stream(o->table))
        return !o->resume ||
               fail(err, IMF_ERR_USAGE, "--resume needs -o, or a --table that is a plain file");
    const path_text root = o->output_folder ? outputs_root(o) : path_folder(o->table);
    const bool has_slash = strchr(root.text, '\0')[-1] == '/';
    s->path = arena_printf(&s->memory, "%s%s.imgfilter", root.text, has_slash ? "" : "/");
    return s->path || fail_memory(err);
}

/* Runs of one shard that overlap in time take the turns 1, 2 and so on. */
static const char *prefix_for(state_folder *s, const batch_options *o, int turn)
{
    char suffix[16] = "";
    if (turn > 1)
        snprintf(suffix, sizeof suffix, "+%d", turn);
    const char *table = o->output_folder ? "" : path_leaf(o->table);
    return arena_printf(&s->memory, "%s/%.100s%s%d-of-%d%s.", s->path, table, *table ? "." : "",
                        o->shard_index, o->shard_count ? o->shard_count : 1, suffix);
}

/* A lock of this kind ends with the process, and is not inherited. A file system that has no locks
 * counts as granting it. */
static bool try_lock(FILE *file)
{
    return fcntl(fileno(file), F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           (errno != EACCES && errno != EAGAIN);
}

bool state_folder_claim(state_folder *s, const batch_options *o, error *err)
{
    if (!s->path)
        return true;
    if (!path_make_folder(s->path, err))
        return false;
    for (int turn = 1;; turn++) {
        const char *prefix = prefix_for(s, o, turn);
        const char *name = prefix ? arena_printf(&s->memory, "%slock", prefix) : NULL;
        if (!name)
            return fail_memory(err);
        FILE *lock = fopen(name, s->lock ? "r+e" : "ae");
        if (!lock)
            return s->lock || fail(err, error_status_from_errno(IMF_ERR_WRITE),
                                   "%s: cannot write: %s", name, strerror(errno));

        const bool is_free = try_lock(lock);
        if (is_free)
            temporaries_remove_leftovers(prefix, 0);
        if (is_free && !s->lock) {
            s->lock = lock;
            s->prefix = prefix;
        } else {
            fclose(lock);
        }
    }
}

bool state_folder_shares_disk(const state_folder *s, const char *path)
{
    struct stat own, other;
    return s->path && stat(s->path, &own) == 0 && stat(path_folder(path).text, &other) == 0 &&
           own.st_dev == other.st_dev;
}

void state_folder_clear(const state_folder *s, pid_t writer)
{
    if (s->prefix)
        temporaries_remove_leftovers(s->prefix, writer);
}

void state_folder_close(state_folder *s)
{
    if (s->lock)
        fclose(s->lock);
    arena_free(&s->memory);
}
