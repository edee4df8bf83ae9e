cli_sources = files(
  'bench.c', 'commands.c', 'doctor.c', 'help.c', 'help_filter.c', 'info.c', 'list.c', 'main.c',
  'options.c', 'run.c', 'signals.c')
