/* Lays out the sorting networks of rank/network.h for a disc. */
#ifndef RANK_NETWORKS_H
#define RANK_NETWORKS_H

#include "rank/network.h"

#include <imgfilter/plugin.h>

/* The least whole radius whose disc holds this one. */
int network_radius(disc window);

/* For the GPU's kernel of that radius. */
void list_network_taps(disc window, network_taps *taps);

typedef struct cpu_network {
    network_program program;
    const exchange *exchanges; /* the job's memory */
    int scratch_bytes;
} cpu_network;

imf_status make_cpu_network(const imf_job *job, disc window, imf_type type, cpu_network *network);

#endif
