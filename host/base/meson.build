host_sources += files(
  'arena.c', 'background.c', 'cpus.c', 'error.c', 'json.c', 'log.c', 'output_file.c', 'parallel.c',
  'text.c')
