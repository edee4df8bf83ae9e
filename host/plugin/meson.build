host_sources += files('job_memory.c', 'job.c', 'params.c', 'plugin_file.c', 'registry.c')
