/* Files under names of the form PREFIX PID-SERIAL.tmp, which a signal handler can remove. */
#ifndef BASE_TEMPORARY_H
#define BASE_TEMPORARY_H

#include <sys/types.h>

/* Must stay where it is while it has a name. */
typedef struct temporary {
    char *name;
    struct temporary *_Atomic *registration;
} temporary;

/* A descriptor for reading and writing; or -1, with the cause in errno. */
int temporary_create(temporary *t, const char *prefix);

/* For a file that has been renamed; and for one that has not. Both take a zeroed temporary. */
void temporary_forget(temporary *t);
void temporary_remove(temporary *t);

/* Removes all of this process's. For a signal handler that then ends the process. */
void temporaries_abandon(void);

/* Removes those with this prefix that a killed process left; 0 is any process. */
void temporaries_remove_leftovers(const char *prefix, pid_t writer);

#endif
