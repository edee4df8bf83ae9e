#include "batch/boot_id.h"

#include <stdio.h>
#include <string.h>

boot_id boot_id_now(void)
{
    boot_id id = {""};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return id;
    if (fscanf(file, "%63s", id.text) != 1)
        id.text[0] = '\0';
    fclose(file);
    return id;
}

bool boot_line_is_current(const char *line)
{
    boot_id id;
    return sscanf(line, "boot %63s", id.text) == 1 && strcmp(id.text, boot_id_now().text) == 0;
}
