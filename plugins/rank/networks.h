/* Lays out the sorting networks of rank/network.h for a disc. */
#ifndef PLUGINS_RANK_NETWORKS_H
#define PLUGINS_RANK_NETWORKS_H

#include "rank/network.h"

#include <imgfilter/plugin.h>

/* The least whole radius whose disc holds this one. */
int network_radius(disc window);

network_layout lay_out_gpu_network(disc window, imf_type type);

typedef struct cpu_network {
    network_program program;
    const exchange *exchanges; /* the job's memory */
    int scratch_bytes;
} cpu_network;

imf_status make_cpu_network(const imf_job *job, disc window, imf_type type, cpu_network *network);

#endif
