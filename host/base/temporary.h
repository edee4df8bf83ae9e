/* The file that an output is written to, in its target's folder, before it takes the target's name.
 *
 * Where the file system allows, it has no name at all, so that even SIGKILL leaves nothing.
 * Elsewhere it is .NAME.imgfilter-N.tmp and is locked while it is open. A signal handler can remove
 * those of this process, and the next writer of NAME removes one whose writer has died. */
#ifndef BASE_TEMPORARY_H
#define BASE_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts zeroed, and must stay where it is while it has a name. */
typedef struct temporary {
    char *name;
    struct temporary *_Atomic *registration;
} temporary;

/* Both return a descriptor for reading and writing, or -1 with the cause in errno. The first falls
 * back on the second. */
int temporary_create(temporary *t, const char *target, mode_t mode);
int temporary_create_named(temporary *t, const char *target, mode_t mode);

/* Puts the file, which is open as `fd`, in the target's place in one step. False, with the cause in
 * errno, leaves the target as it was. */
bool temporary_publish(temporary *t, int fd, const char *target);

/* Makes a file for another program to write, called PREFIX PID-SERIAL.tmp. It needs no lock, and
 * so can be closed at once. */
int temporary_create_scratch(temporary *t, const char *prefix);

/* Frees the name of a file that the caller has renamed. */
void temporary_forget(temporary *t);

/* Removes the file's name, if it has one. Call it before closing the file. */
void temporary_remove(temporary *t);

/* Removes the temporary that a killed writer of `target` left. */
void temporary_remove_leftover(const char *target);

/* Removes all of this process's temporaries, for a signal handler that then ends the process. */
void temporaries_abandon(void);

#endif
