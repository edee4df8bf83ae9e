/* Resizing with averaging, when at least one axis shrinks. */
#ifndef PLUGINS_GEOMETRY_AVERAGING_H
#define PLUGINS_GEOMETRY_AVERAGING_H

#include "sampling.h"

imf_status resize_by_averaging(const imf_job *job, const resizing *how, imf_buffer src,
                               imf_buffer dst);

#endif
