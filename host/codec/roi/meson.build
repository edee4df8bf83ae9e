host_sources += files('fill.c', 'outlines.c', 'read.c', 'read_set.c', 'shapes.c', 'write.c', 'write_set.c')
host_deps += dependency('libzip', include_type: 'system')
