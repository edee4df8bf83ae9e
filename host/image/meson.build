host_sources += files('info.c', 'memory_image.c', 'planes.c')
