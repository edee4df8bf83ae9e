/* Who may read and write a file. */
#ifndef BASE_PERMISSIONS_H
#define BASE_PERMISSIONS_H

#include <sys/stat.h>

/* Gives the new file `fd` the owner, group, mode and ACL of the file at `path`, whose status is
 * `old`. Only root can keep another user as the owner. Where the group or the ACL cannot be kept,
 * the group gets no more than everybody else had, so that nobody gains access. */
void permissions_copy(const char *path, const struct stat *old, int fd);

#endif
