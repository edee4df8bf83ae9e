#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* From here on, an interrupt or a crash removes unfinished files before the process ends. An
 * interrupt exits with 128 plus the signal; a crash inside a filter names it, and exits with 5. */
void signals_install(void);

#endif
