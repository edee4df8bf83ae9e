host_sources += files(
  'allowance.c', 'arena.c', 'background.c', 'cpus.c', 'error.c', 'installation.c', 'json.c',
  'log.c', 'number_text.c', 'output_file.c', 'parallel.c', 'paths.c',
  'permissions.c', 'temporary.c', 'text.c', 'text_buffer.c',
  'subprocess.c', 'user_cache.c', 'wording.c')
