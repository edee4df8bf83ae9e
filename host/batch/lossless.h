/* Keeps masks, labels and measured values out of JPEG, which would change them. */
#ifndef BATCH_LOSSLESS_H
#define BATCH_LOSSLESS_H

#include "batch/plan.h"

/* Sets the lossless_format of the outputs that need one, so that their names are known before any
 * work starts. It finds them by setting the chain up for the header of the first JPEG that suits
 * it. A child process does the setting up, since it runs the plugins' code. */
bool lossless_choose_formats(batch_plan *plan, error *err);

#endif
