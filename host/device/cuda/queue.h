/* A GPU's queue is a CUDA stream. These are members of its device_ops. */
#ifndef DEVICE_CUDA_QUEUE_H
#define DEVICE_CUDA_QUEUE_H

#include "device/device.h"

bool cuda_open_queue(queue *q, error *err);
void cuda_close_queue(queue *q);
bool cuda_copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
               block *host_block, error *err);
bool cuda_fill(queue *q, const imf_buffer *planes, uint8_t byte, error *err);
bool cuda_wait(queue *q, error *err);
bool cuda_order(queue *q, void *stream, stream_order order, error *err);

#endif
