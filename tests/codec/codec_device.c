#include "codec_device.h"

#include "device/cpu/cpu.h"
#include "device/gpu.h"
#include "support/suite.h"

codec_device cpu_codec_device(void)
{
    static queue cpu;
    if (!cpu.device)
        cpu.device = cpu_device_open();
    ck_assert_ptr_nonnull(cpu.device);
    return (codec_device){&cpu, &cpu.device->memory};
}

codec_device test_codec_device(void)
{
    static queue gpu;
    codec_device on = cpu_codec_device();
    if (!testing_gpu())
        return on;
    if (!gpu.device) {
        error err;
        device *opened = gpu_open(&(gpu_options){0}, &err);
        assert_ok(opened, err);
        assert_ok(queue_open(&gpu, opened, &err), err);
    }
    on.queue = &gpu;
    return on;
}
