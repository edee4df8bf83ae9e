/* Tells whether the machine has restarted since a file was written, and so may have lost writes. */
#ifndef BATCH_BOOT_ID_H
#define BATCH_BOOT_ID_H

#include <stdbool.h>

/* Names this run of the machine, from one restart to the next; empty if that cannot be told. */
typedef struct boot_id {
    char text[64];
} boot_id;

boot_id boot_id_now(void);

/* Whether a line of a state file is "boot ID", for the present ID. */
bool boot_line_is_current(const char *line);

#endif
