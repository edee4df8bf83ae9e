/* Where imgfilter's own files are. */
#ifndef BASE_INSTALLATION_H
#define BASE_INSTALLATION_H

#include "base/paths.h"

/* Found from the shared library, or the program, that holds this code. Empty if that is unknown. */
path_text installation_prefix(void);

#endif
