#include "batch/state_folder.h"

#include "base/log.h"
#include "base/text.h"
#include "batch/outputs.h"

#include <dirent.h>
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

static int shard_count(const batch_options *o)
{
    return o->shard_count ? o->shard_count : 1;
}

bool state_folder_locate(state_folder *s, const batch_options *o, error *err)
{
    *s = (state_folder){0};
    if (!o->output_folder && is_stream(o->table)) {
        if (o->resume)
            return fail(err, IMF_ERR_USAGE, "--resume needs -o, or a --table that is a plain file");
        return true;
    }
    const path_text root = o->output_folder ? outputs_root(o) : path_folder(o->table);
    const bool has_slash = strchr(root.text, '\0')[-1] == '/';
    s->path = arena_printf(&s->memory, "%s%s" STATE_FOLDER_NAME, root.text, has_slash ? "" : "/");
    if (!s->path)
        return fail_memory(err);

    /* Batches that write only tables may share a folder, so their files are named after those. */
    char table[128] = "";
    if (!o->output_folder)
        snprintf(table, sizeof table, "%.100s.", path_leaf(o->table));
    s->prefix =
        arena_printf(&s->memory, "%s/%s%d-of-%d.", s->path, table, o->shard_index, shard_count(o));
    s->lock_path = arena_printf(&s->memory, "%s/%slock", s->path, table);
    if (!s->prefix || !s->lock_path)
        return fail_memory(err);
    return true;
}

void state_folder_close(state_folder *s)
{
    if (s->is_locked)
        close(s->lock);
    arena_free(&s->memory);
}

/* Shard I of N locks the I-th of N parts of a range of bytes. So two batches exclude each other
 * exactly when their shards overlap, even if they divide the inputs differently. */
static struct flock shard_range(const batch_options *o)
{
    const int64_t all = INT32_MAX;
    const int64_t start = all * o->shard_index / shard_count(o);
    const int64_t end = all * (o->shard_index + 1) / shard_count(o);
    return (struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
}

/* The lock belongs to the open file, so it lasts until the workers have ended too. A file system
 * that has no locks counts as granting it. */
bool state_folder_lock(state_folder *s, const batch_options *o, error *err)
{
    if (!s->path)
        return true;
    if (!path_make_folder(s->path, err))
        return false;
    s->lock = open(s->lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (s->lock < 0)
        return state_file_fail(s->lock_path, err);
    s->is_locked = true;

    struct flock range = shard_range(o);
    if (fcntl(s->lock, F_OFD_SETLK, &range) == 0 || (errno != EACCES && errno != EAGAIN))
        return true;
    log_line(LOG_NOTICE, "%s: waiting for another batch that is writing there",
             o->output_folder ? o->output_folder : o->table);
    while (fcntl(s->lock, F_OFD_SETLKW, &range) != 0)
        if (errno != EINTR)
            return state_file_fail(s->lock_path, err);
    return true;
}

bool state_folder_each(const state_folder *s, const char *suffix, state_file_fn *visit,
                       void *context, error *err)
{
    DIR *folder = s->path ? opendir(s->path) : NULL;
    if (!folder)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", s->path, entry->d_name);
        if (ends_with(entry->d_name, suffix))
            ok = visit(context, path, err);
    }
    closedir(folder);
    return ok;
}

bool state_file_fail(const char *path, error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_WRITE), "%s: cannot write: %s", path,
                strerror(errno));
}
