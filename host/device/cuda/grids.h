/* Runs a launch on a GPU, as one CUDA grid or as several. */
#ifndef DEVICE_CUDA_GRIDS_H
#define DEVICE_CUDA_GRIDS_H

#include "device/device.h"

bool cuda_launch(queue *q, const launch *l, error *err);

#endif
