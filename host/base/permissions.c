#include "base/permissions.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char POSIX_ACL[] = "system.posix_acl_access", NFS4_ACL[] = "system.nfs4_acl";

/* True if the new file then has the old one's ACL of this kind, or if neither has one. */
static bool copy_acl(const char *path, int fd, const char *kind)
{
    const ssize_t size = getxattr(path, kind, NULL, 0);
    if (size < 0 && errno == ENOTSUP)
        return true;
    if (size < 0 && errno == ENODATA) /* the new file may have inherited one from its folder */
        return fremovexattr(fd, kind) == 0 || errno == ENODATA || errno == ENOTSUP;
    if (size <= 0)
        return size == 0;

    void *acl = malloc((size_t)size);
    bool copied = false;
    if (acl && getxattr(path, kind, acl, (size_t)size) == size)
        copied = fsetxattr(fd, kind, acl, (size_t)size, 0) == 0;
    free(acl);
    return copied;
}

void permissions_copy(const char *path, const struct stat *old, int fd)
{
    bool keeps_group = fchown(fd, old->st_uid, old->st_gid) == 0;
    if (!keeps_group)
        keeps_group = fchown(fd, (uid_t)-1, old->st_gid) == 0;
    const bool keeps_acl = copy_acl(path, fd, POSIX_ACL);

    /* With a POSIX ACL, the group's bits are also the limit for its named users and groups. */
    mode_t mode = old->st_mode & 0777;
    if (!keeps_group || !keeps_acl)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(fd, mode);

    /* An NFSv4 ACL comes last, because setting the mode rewrites it. */
    if (keeps_group && !copy_acl(path, fd, NFS4_ACL))
        fchmod(fd, mode & S_IRWXU);
}
