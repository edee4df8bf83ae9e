/* The CPU as a device. Its queues finish each piece of work before they return. */
#ifndef DEVICE_CPU_H
#define DEVICE_CPU_H

#include "device/device.h"

/* Its pool is also where the host's own pixel memory comes from. NULL when memory runs out. */
device *cpu_device_open(void);

/* Host memory with no device, whose limit would take files to find out. */
void cpu_pool_init(pool *p, size_t limit);

#endif
