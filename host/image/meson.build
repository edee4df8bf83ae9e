host_sources += files('info.c', 'lut.c', 'memory_image.c', 'planes.c')
