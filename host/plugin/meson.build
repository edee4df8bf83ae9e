host_sources += files('compile.c', 'job_memory.c', 'host_steps.c', 'index.c', 'job.c', 'keywords.c', 'params.c', 'plugin_file.c',
                      'registry.c', 'source_plugin.c')
