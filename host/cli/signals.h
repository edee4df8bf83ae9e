#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <signal.h>
#include <stddef.h>

/* From here on, an interrupt or a crash removes unfinished files before the process ends. An
 * interrupt exits with 128 plus the signal; a crash inside a filter names it, and exits with 5. */
void signals_install(void);

/* The signals that count as interrupts; not those that the process was started ignoring. */
sigset_t signals_interrupts(void);

/* The message about a crash goes into `buffer`, which must be zeroed, and not to standard error. */
void signals_divert_crash_message(char *buffer, size_t size);

#endif
