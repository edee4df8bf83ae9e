/* Takes alpha along when pixels move. ImageJ has no alpha, so the weighting by it is our own. */
#ifndef PLUGINS_GEOMETRY_ALPHA_H
#define PLUGINS_GEOMETRY_ALPHA_H

#include <imgfilter/plugin.h>

/* Makes `dst` from `src`, which are a slice's colours or its alpha. */
typedef imf_status planes_fn(const imf_job *job, imf_buffer src, imf_buffer dst);

imf_status on_colors_and_alpha(const imf_job *job, planes_fn *make);

/* In the functions below, `mixes` says whether a new pixel is a mean of several. Its colours are
 * then weighted by their alpha, unless they are already, and `make` is also given floats. */

bool needs_alpha_weights(const imf_job *job, bool mixes);

/* Plans a filter that writes alpha, and whose run() changes nothing in its state. Call it once
 * plan->out has its size. */
void plan_alpha(const imf_job *job, imf_plan *plan, bool mixes);

imf_status on_weighted_colors(const imf_job *job, planes_fn *make, bool mixes);

#endif
