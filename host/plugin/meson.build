host_sources += files('holdings.c', 'job.c', 'params.c', 'plugin_file.c', 'registry.c')
