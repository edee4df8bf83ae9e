host_sources += files('calibration.c', 'info.c', 'lut.c', 'memory_image.c', 'planes.c')
